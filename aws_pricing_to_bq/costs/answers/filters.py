"""Turns the accounts, services and tags that a user asks about into a condition."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from aws_pricing_to_bq.costs.answers.groups import kept_tag
from aws_pricing_to_bq.costs.preferences import Preferences
from aws_pricing_to_bq.dataset.aws_names import service_code
from aws_pricing_to_bq.errors import UnknownNameError, UsageError
from aws_pricing_to_bq.names import Names
from aws_pricing_to_bq.warehouse import Warehouse

Tags = Names | Mapping[str, str]


def account_ids(warehouse: Warehouse, names: Sequence[str]) -> list[str]:
    """Each is an id, a name or a nickname. Accounts may share a name."""
    known = defaultdict(list)
    sql = "SELECT account_id, account_name, account_nickname FROM cloudstats_dim_account_names"
    rows = list(warehouse.query(sql).tuples)
    for row in rows:
        for name in filter(None, row):
            known[name.casefold()].append(row[0])
    found = []
    for name in names:
        if not (ids := known.get(name.casefold()) or known.get(re.sub("[- ]", "", name).zfill(12))):
            raise UnknownNameError("account", name, (each for row in rows for each in row if each))
        found += ids
    return found


def service_codes(warehouse: Warehouse, names: Sequence[str]) -> list[str]:
    rows = warehouse.query("SELECT DISTINCT product_code, bill_product_code FROM cur_clean_kinds").tuples
    codes = {code for row in rows for code in row if code}
    return [service_code(name, codes) for name in names]


def tag_conditions(tags: Tags, preferences: Preferences, parameters: dict[str, Any]) -> list[str]:
    """Values of one key are alternatives, and an empty one means untagged. They are added to `parameters`."""
    if isinstance(tags, Mapping):
        tags = [f"{key}={value}" for key, value in tags.items()]
    values = defaultdict(list)
    for text in [tags] if isinstance(tags, str) else tags or ():
        key, sign, value = text.partition("=")
        if not sign:
            raise UsageError(f"--tag takes KEY=VALUE, or KEY= for what is untagged, not {text!r}")
        values[kept_tag(key, preferences)].append(value)
    parameters.update(values)
    return [f"COALESCE({column}, '') IN UNNEST(@{column})" for column in values]
