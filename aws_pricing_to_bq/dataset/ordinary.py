"""What makes a SKU the ordinary one among an instance type's look-alikes."""

# What a SKU counts as where its file lacks the attribute, in lower case.
_ASSUMED = {
    "operating_system": "linux",
    "tenancy": "shared",
    "software": "na",
    "capacity_status": "used",
    "market_option": "ondemand",
}


def equals(column: str, lower_case: str) -> str:
    return f"LOWER(COALESCE({column}, '{_ASSUMED.get(column, '')}')) = {lower_case}"


# A condition for each column.
ORDINARY = {
    **{column: equals(column, f"'{value}'") for column, value in _ASSUMED.items()},
    "license_model": "LOWER(COALESCE(license_model, '')) NOT LIKE 'bring your own%'",
    # Surcharges and Outposts rates have the attributes of the instance itself.
    "usage_type": "NOT REGEXP_CONTAINS(COALESCE(usage_type, ''), 'ExtendedSupport|SyncDurability|Outpost')",
}
