-- A pattern for USE1-, EU-, USE1-APN1- and us-east-1-. The codes are spelled out, since EC2- and GB- are no regions.
r'^(?:(?:EU|(?:US[EW]|UG[EW]|AP[ENS]|EU[CNSW]|CA[NW]|SAE|AFS|ME[CS]|ILC|MXC|CN[NW]?|CNW)\d{1,2}|[a-z]{2}(?:-gov)?-[a-z]+-\d)-)+'
