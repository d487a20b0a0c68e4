"""AWS's codes as people type them, and the prefixes by which its usage types name a region."""

from collections.abc import Collection

from aws_pricing_to_bq.dataset.regions import NAMES, named_region
from aws_pricing_to_bq.errors import UnknownNameError

# One of USE1-, EU- and us-east-1-, in any letter case. The continents are spelled out, since EC2- and GB- are none.
REGION_PREFIX = r"(?i:eu|(?:af|ap|ca|cn|eu|il|me|mx|sa|ug|us)[a-z]{1,2}\d{1,2}|cn\d|[a-z]{2}(?:-gov)?-[a-z]+-\d)-"

# Also those of zones, such as DEN1- and USE1WL1BNA1-. It goes by shape alone, so try a name as it stands first.
_ZONE_CODE = r"[a-z]{2}-[a-z]+-\d-(?:[a-z]{3}-\d|wl\d(?:-[a-z]{3}\d)?)"
ANY_PREFIX = rf"(?:(?i:{_ZONE_CODE}|[a-z]{{3,4}}\d[a-z0-9]*)-|{REGION_PREFIX})"

DATA_TRANSFER = "AWSDataTransfer"  # prices what a bill shows under the service that sent it
LICENSE_FEES = "AmazonRDSOCPULicenseFees"  # prices the licences of RDS instances with unbundledLicensing
BEDROCK_OFFERS = ("AmazonBedrock", "AmazonBedrockFoundationModels")  # the second is sold through Marketplace

_OTHER_NAMES = {
    "opensearch": "amazones",
    "elasticsearch": "amazones",
    "fargate": "amazonecs",
    "ebs": "amazonec2",
    "aurora": "amazonrds",
    "sqs": "awsqueueservice",
    "emr": "elasticmapreduce",
}


def service_code(name: str, codes: Collection[str]) -> str:
    """`s3` is enough for AmazonS3."""
    known = {code.lower().removeprefix(prefix): code for prefix in ("aws", "amazon", "") for code in sorted(codes)}
    lower = "".join(name.lower().split())
    if code := name if name in codes else known.get(lower) or known.get(_OTHER_NAMES.get(lower, "")):
        return code
    raise UnknownNameError("service", name, codes)


def region_code(name: str, codes: Collection[str]) -> str:
    """`ireland` is enough for eu-west-1."""
    known = {code.lower(): code for code in codes}
    if code := known.get(named_region(name) or "".join(name.lower().split())):
        return code
    raise UnknownNameError("region", name, [*codes, *(each for each, code in NAMES.items() if code in known)])
