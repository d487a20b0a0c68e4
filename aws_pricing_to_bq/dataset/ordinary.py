"""What makes a SKU the ordinary one among an instance type's look-alikes.

Each list holds the values that are known to be ordinary, so a variant that AWS invents is not.
"""

from aws_pricing_to_bq.dataset.aws_names import ANY_PREFIX

# What a SKU counts as where its file lacks the attribute, in lower case.
_ASSUMED = {
    "operating_system": "linux",
    "tenancy": "shared",
    "software": "na",
    "capacity_status": "used",
    "market_option": "ondemand",
}
_ENGINES = "mysql|mariadb|postgresql|oracle|sql server|db2|aurora mysql|aurora postgresql|amazon aurora"
_USAGES = (
    # EC2's say again what the tenancy and the capacity status do.
    "BoxUsage|DedicatedUsage|HostBoxUsage|HostUsage|UnusedBox|UnusedDed|Reservation|DedicatedRes",
    "InstanceUsage|InstanceUsageIOOptimized|Multi-AZUsage|Multi-AZClusterUsage|MirrorUsage",
    "NodeUsage|ESInstance|Node",
    "Host|Train|Notebk|Processing|Processing_DW|Tsform|AsyncInf|Cluster|Studio|Studio_DW|RStudio",
)
_ORDINARY_USAGE = f"^{ANY_PREFIX}*(?:{'|'.join(_USAGES)})(?::|$)"


def equals(column: str, lower_case: str) -> str:
    return f"LOWER(COALESCE({column}, '{_ASSUMED.get(column, '')}')) = {lower_case}"


def _absent_or(value: str, lower_case: str) -> str:
    listed = ", ".join(f"'{each}'" for each in ("", *filter(None, lower_case.split("|"))))
    return f"LOWER(COALESCE({value}, '')) IN ({listed})"


def _attribute(name: str, lower_case: str = "") -> dict[str, str]:
    return {name: _absent_or(f"JSON_VALUE(attributes, '$.{name}')", lower_case)}


# A condition for each column of aws_instances or attribute.
ORDINARY = {
    **{column: equals(column, f"'{value}'") for column, value in _ASSUMED.items()},
    # A Mac runs only on a Dedicated Host.
    "tenancy": "(LOWER(COALESCE(tenancy, 'shared')) = IF(instance_type LIKE 'mac%.%', 'host', 'shared'))",
    "license_model": _absent_or("license_model", "no license required|license included"),
    "engine": _absent_or("engine", f"{_ENGINES}|redis|valkey|memcached"),
    # Surcharges have the attributes of the instance itself.
    "usage_type": (f"COALESCE(REGEXP_CONTAINS(usage_type, r'{_ORDINARY_USAGE}'), usage_type IS NULL)"),
    **_attribute("locationType", "aws region|aws local zone|aws wavelength zone"),
    **_attribute("deploymentOption", "single-az|multi-az|multi-az (readable standbys)|multi-az (sql server mirror)"),
    **_attribute("deploymentModel"),
}
