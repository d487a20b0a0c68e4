"""An invented price list with the look-alikes and spellings that AWS's has."""

from tests.support.offers import V1, term

PLAN = "AWSComputeSavingsPlan"
LINUX = {
    "instanceType": "m7g.large",
    "vcpu": "2",
    "memory": "8 GiB",
    "physicalProcessor": "AWS Graviton3 Processor",
    "operatingSystem": "Linux",
    "tenancy": "Shared",
    "preInstalledSw": "NA",
    "licenseModel": "No License required",
    "capacitystatus": "Used",
    "marketoption": "OnDemand",
    "usagetype": "BoxUsage:m7g.large",
    "operation": "RunInstances",
}


def tiers(sku, steps, code="JRTCKXETXF", unit="GB-Mo", attributes=None, **dimension):
    """One term, from each tier's beginning, end and price."""
    ((key, body),) = term(sku, "0", code, attributes=attributes).items()
    body["priceDimensions"] = {
        f"{key}.{begin}": {"rateCode": f"{key}.{begin}", "description": f"tier of {sku}", "unit": unit}
        | {"beginRange": str(begin), "endRange": str(end), "pricePerUnit": {"USD": price}}
        | dimension
        for begin, end, price in steps
    }
    return {key: body}


def reserved(sku, code, lease, payment, hourly, fee=None, offering="standard"):
    attributes = {"LeaseContractLength": lease, "PurchaseOption": payment}
    terms = term(sku, hourly, code, attributes=attributes | ({"OfferingClass": offering} if offering else {}))
    if fee:
        dimension = {"rateCode": f"{sku}.{code}.FEE", "unit": "Quantity", "pricePerUnit": {"USD": fee}}
        terms[f"{sku}.{code}"]["priceDimensions"][dimension["rateCode"]] = dimension
    return terms


def document(products, reserved_terms=None, family="Compute Instance"):
    """From each SKU's attributes and its on-demand terms or hourly price."""
    return {
        "products": {
            sku: {"sku": sku, "productFamily": attributes.get("family", family)}
            | {"attributes": {name: value for name, value in attributes.items() if name != "family"}}
            for sku, (attributes, _) in products.items()
        },
        "terms": {
            "OnDemand": {
                sku: term(sku, price) if isinstance(price, str) or "CNY" in price else price
                for sku, (_, price) in products.items()
            },
            "Reserved": reserved_terms or {},
        },
    }


def plans(rates):
    """From each plan's family, years and payment, and its rates by discounted SKU."""
    products, terms = [], []
    for (family, years, payment), prices in rates.items():
        sku = f"{family}{years}{payment[0]}"
        attributes = {"purchaseOption": payment, "purchaseTerm": f"{years}yr"}
        products.append({"sku": sku, "productFamily": f"{family}SavingsPlans", "attributes": attributes})
        listed = [
            {"rateCode": f"{sku}.{of}", "discountedSku": of, "discountedServiceCode": "AmazonEC2", "unit": "Hrs"}
            | {"discountedUsageType": LINUX["usagetype"], "discountedRate": {"price": price, "currency": "USD"}}
            for of, price in prices.items()
        ]
        terms.append({"sku": sku, "leaseContractLength": {"duration": years, "unit": "year"}, "rates": listed})
    return {"products": products, "terms": {"savingsPlan": terms}}


def sized(name, vcpus, memory, **more):
    hardware = {"instanceType": name, "vcpu": vcpus, "memory": memory, "physicalProcessor": "Intel Xeon"}
    return LINUX | hardware | {"usagetype": f"BoxUsage:{name}"} | more


_WINDOWS = LINUX | {"operatingSystem": "Windows", "operation": "RunInstances:0002"}
_VIRGINIA = {
    "RESERVATION": (LINUX | {"capacitystatus": "AllocatedCapacityReservation", "usagetype": "Res:m7g.large"}, "0"),
    "UNUSED": (LINUX | {"capacitystatus": "UnusedCapacityReservation", "usagetype": "UnusedBox:m7g.large"}, "0.08"),
    "LINUX": (LINUX, "0.0816"),
    "BLOCK": (LINUX | {"marketoption": "CapacityBlock", "operation": "RunInstances:CB"}, "0"),
    "DEDICATED": (LINUX | {"tenancy": "Dedicated", "usagetype": "DedicatedUsage:m7g.large"}, "0.0865"),
    "SQL": (LINUX | {"preInstalledSw": "SQL Web", "operation": "RunInstances:0200"}, "0.15"),
    "WINDOWS": (_WINDOWS, "0.1736"),
    "BYOL": (_WINDOWS | {"licenseModel": "Bring your own license", "operation": "RunInstances:0800"}, "0.0816"),
    "FEE": ({"instanceType": "m7g.large", "usagetype": "EBSOptimized:m7g.large"}, "0.01"),
    "SMALL": (sized("c5.2xlarge", "8", "16 GiB"), "0.34"),
    "FITS": (sized("m5.2xlarge", "8", "32 GiB"), "0.384"),
    "HUGE": (sized("x1.32xlarge", "128", "1,952 GiB"), "13.338"),
    "GPU": (sized("g4dn.2xlarge", "8", "32 GiB", gpu="1"), "0.752"),
    "UNPRICED": (sized("p5e.48xlarge", "192", "2048 GiB", gpu="8"), "0"),
    "MAC": (sized("mac1.metal", "12", "32 GiB", tenancy="Host"), "0"),
    "GP3": (
        {"family": "Storage", "usagetype": "EBS:VolumeUsage.gp3", "volumeType": "General Purpose"},
        tiers("GP3", [(0, "Inf", "0.08")], description="=1+1 provisioned, 100% SSD"),
    ),
}
_RESERVED = {
    "LINUX": reserved("LINUX", "A", "1yr", "No Upfront", "0.054")
    | reserved("LINUX", "B", "3 yr", "AllUpfront", "0", "845", "Convertible")
    | reserved("LINUX", "C", "1 yr", "PartialUpfront", "0.0257", "225")
    | reserved("LINUX", "D", "3yr", "Heavy Utilization", "0.02", "500", None)
    | reserved("LINUX", "E", "1yr", "Light Utilization", "0.06", "100", None),
    "WINDOWS": reserved("WINDOWS", "A", "1yr", "No Upfront", "0.146"),
}
_PLANS = {
    ("Compute", 1, "No Upfront"): {"LINUX": "0.0599", "WINDOWS": "0.1519", "UNUSED": "0.0598"},
    ("Compute", 3, "All Upfront"): {"LINUX": "0.0377"},
    ("EC2Instance", 1, "Partial Upfront"): {"LINUX": "0.0513"},
}
_DB = {"instanceType": "db.m7g.large", "vcpu": "2", "memory": "8 GiB", "deploymentOption": "Single-AZ"}
_CACHE = {"instanceType": "cache.m5.large", "vcpu": "2", "memory": "6.38 GiB", "cacheEngine": "Redis"}
_ML = {"vCpu": "4", "memory": "16 GiB", "gpu": "1", "physicalCpu": "AMD EPYC 7R32"}
_SEARCH = {"instanceType": "r6g.large.search", "vcpu": "2", "memoryGib": "16"}
_OTHERS = {
    ("AmazonRDS", "Database Instance"): {
        "MYSQL": (_DB | {"databaseEngine": "MySQL"}, "0.168"),
        "PG1": (_DB | {"databaseEngine": "PostgreSQL"}, "0.178"),
        "PG2": (_DB | {"databaseEngine": "PostgreSQL", "deploymentOption": "Multi-AZ"}, "0.356"),
    },
    ("AmazonElastiCache", "Cache Instance"): {
        "REDIS": (_CACHE | {"usagetype": "NodeUsage:cache.m5.large"}, "0.156"),
        "SURCHARGE": (_CACHE | {"usagetype": "USE1-ExtendedSupportYr3-NodeUsage:cache.m5.large"}, "0.1"),
    },
    ("AmazonES", "Amazon OpenSearch Service Instance"): {"ES": (_SEARCH, "0.167")},
    ("AmazonRedshift", "Compute Instance"): {
        "NODE": ({"instanceType": "ra3.xlplus", "vcpu": "4", "memory": "32 GiB"}, "1.086"),
        "SCALING": ({"instanceType": "ra3.xlplus", "family": "Redshift Concurrency Scaling"}, "0.0003"),
    },
    ("AmazonSageMaker", "ML Instance"): {
        "HOSTING": (_ML | {"instanceType": "ml.g5.xlarge-Hosting", "component": "Hosting"}, "1.408"),
        "TRAINING": (
            _ML | {"instanceType": "ml.g5.xlarge-Training", "component": "Training"},
            tiers("TRAINING", [(0, 50, "0"), (50, "Inf", "1.409")], unit="Hours"),
        ),
    },
}

STORAGE_TIERS = [(512000, "Inf", "0.021"), (0, 51200, "0.023"), (51200, 512000, "0.022")]
SECONDS_TIERS = [(0, 6_000_000_000, "0.0000166667"), (6_000_000_000, "Inf", "0.000015")]


def _storage(prefix):
    free = tiers("STORAGE", [(0, 5, "0")], "FREE", appliesTo=["STORAGE"])
    usages = {
        "STORAGE": ("TimedStorage-ByteHrs", tiers("STORAGE", STORAGE_TIERS) | free),
        "SECONDS": ("GB-Second", tiers("SECONDS", SECONDS_TIERS, unit="Seconds")),
        "KEYS": ("Keys", tiers("KEYS", [(0, 20000, "0"), (20001, "Inf", "0.5")])),
        "CAPPED": ("Capped", tiers("CAPPED", [(0, 100, "1")])),
        "TWIN1": ("Twin", "1"),
        "TWIN2": ("Twin", "2"),
    }
    products = {sku: ({"usagetype": prefix + name, "group": sku.lower()}, t) for sku, (name, t) in usages.items()}
    return document(products, family="Storage")


def publish_catalog(tree):
    older = {name: LINUX[name] for name in ("instanceType", "vcpu", "memory", "usagetype")}
    ec2 = {
        "us-east-1": document(_VIRGINIA, _RESERVED),
        "us-west-2": document({"OREGON": (older, "0.0770000001")}),
        "us-west-2-lax-1": document({"ZONE": (LINUX | {"locationType": "AWS Local Zone"}, "0.098")}),
        "cn-north-1": document({"BEIJING": (LINUX, {"CNY": "0.09"})}),
    }
    tree.publish_plan(PLAN, V1, {"us-east-1": plans(_PLANS)})
    tree.publish("AmazonEC2", V1, ec2, plan=PLAN)
    for (service, family), products in _OTHERS.items():
        tree.publish(service, V1, {"us-east-1": document(products, family=family)})
    yuan = document({"YUAN": ({"usagetype": "CNN1-Twin"}, {"CNY": "7"})}, family="Storage")
    tree.publish("AmazonS3", V1, {"us-east-1": _storage(""), "eu-west-1": _storage("EU-"), "cn-north-1": yuan})
