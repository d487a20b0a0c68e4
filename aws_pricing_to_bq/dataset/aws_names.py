"""AWS's codes as people type them, and the prefixes by which its usage types name a region."""

from collections.abc import Collection

from aws_pricing_to_bq.errors import UnknownNameError

# One of USE1-, EU- and us-east-1-, in any letter case. The continents are spelled out, since EC2- and GB- are none.
REGION_PREFIX = r"(?i:eu|(?:af|ap|ca|cn|eu|il|me|mx|sa|ug|us)[a-z]{1,2}\d{1,2}|cn\d|[a-z]{2}(?:-gov)?-[a-z]+-\d)-"

_OTHER_NAMES = {"opensearch": "amazones", "elasticsearch": "amazones", "fargate": "amazonecs", "global": "aws-other"}


def service_code(name: str, codes: Collection[str]) -> str:
    """`s3` is enough for AmazonS3."""
    known = {code.lower().removeprefix(prefix): code for prefix in ("aws", "amazon", "") for code in sorted(codes)}
    return name if name in codes else _code("service", name, known)


def region_code(name: str, codes: Collection[str]) -> str:
    return _code("region", name, {code.lower(): code for code in codes})


def _code(kind: str, name: str, known: dict[str, str]) -> str:
    lower = "".join(name.lower().split())
    if code := known.get(lower) or known.get(_OTHER_NAMES.get(lower, "")):
        return code
    raise UnknownNameError(kind, name, known.values())
