"""What the user tells us: account names, and the tags to keep. They are stored, so later loads need not repeat them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from aws_pricing_to_bq.costs.columns import athena_name
from aws_pricing_to_bq.errors import PricingError, UsageError
from aws_pricing_to_bq.names import folded
from aws_pricing_to_bq.typed_input.csv_files import open_csv

MAX_TAGS = 50
_HEADINGS = {
    "account_id": ("accountid", "id", "account", "accountnumber"),
    "name": ("name", "accountname"),
    "nickname": ("nickname", "accountnickname", "accountnick"),
    "owner": ("owner", "accountowner"),
}


class Account(Struct, frozen=True):
    account_id: str
    name: str | None = None
    nickname: str | None = None
    owner: str | None = None


class Preferences(Struct, frozen=True):
    accounts: tuple[Account, ...] = ()
    tags: tuple[str, ...] = ()
    name_tag: str = ""  # its value stands for an instance's or volume's id
    movers_by: tuple[str, ...] = ()  # `account`, or kept tags

    def __post_init__(self) -> None:
        columns = self.tag_columns
        if len(columns) > MAX_TAGS:
            raise UsageError(f"at most {MAX_TAGS} tags can be kept")
        for tag, column in zip(self.tags, columns, strict=True):
            if column == "tag_" or len(column) > 200:
                raise UsageError(f"tag {tag!r} gives no column name: it needs 1 to 196 letters or digits of ASCII")
            if columns.count(column) > 1:
                raise UsageError(f"tag {tag!r} and another would share the column {column}; keep one of them")
        if unknown := [name for name in self.movers_by if name != "account" and tag_column(name) not in columns]:
            raise UsageError(f"--movers-by takes `account` or a tag kept with --tag, not {unknown[0]!r}")

    def updated(self, changes: Mapping[str, Any]) -> "Preferences":
        """A tag that goes no longer splits the movers."""
        kept = {tag_column(tag) for tag in changes.get("tags", self.tags)}
        movers_by = tuple(name for name in self.movers_by if name == "account" or tag_column(name) in kept)
        return Preferences(**{**asdict(self), "movers_by": movers_by, **changes})

    @property
    def tag_columns(self) -> list[str]:
        return [tag_column(tag) for tag in self.tags]

    @property
    def mover_columns(self) -> list[str]:
        return list(dict.fromkeys("account_id" if name == "account" else tag_column(name) for name in self.movers_by))


def tag_column(tag: str) -> str:
    """`user:CostCenter` becomes `tag_cost_center`."""
    return f"tag_{athena_name(tag.removeprefix('user:'))}"


def read_accounts(path: Path) -> tuple[Account, ...]:
    """A CSV file with an account id and a name, and optionally a nickname and an owner."""
    file = open_csv(path, str(path), lambda names: {"account_id", "name"} <= set(map(_meaning, names)))
    if not file:
        raise PricingError(f"{path} has no header with the columns account_id and name (and nickname, owner)")
    meanings = [_meaning(name) for name in file.names]
    if twice := [meaning for meaning in _HEADINGS if meanings.count(meaning) > 1]:
        raise PricingError(f"{path}, line {file.header_line}: two columns could be the {twice[0]}; keep one")
    accounts: dict[str, Account] = {}
    for line, cells in file.rows():
        if any(cells[len(meanings) :]) or any("\n" in cell for cell in cells):
            raise PricingError(f"{path}, line {line}: the fields do not fit the header; check its quotes")
        values = {meaning: cell for meaning, cell in zip(meanings, cells, strict=False) if meaning}
        written = values.pop("account_id", "")
        # The console shows ids with hyphens, and spreadsheets drop their leading zeros.
        if not (digits := re.fullmatch(r"'?([0-9]{1,13})", re.sub(r"(?<=\d{4})[- ](?=\d{4})", "", written))):
            raise PricingError(f"{path}, line {line}: {written!r} is no account id; write its 12 digits as text")
        account_id = digits[1].zfill(12) if len(digits[1]) >= 7 else digits[1]
        account = Account(account_id, **{meaning: value for meaning, value in values.items() if value})
        if accounts.setdefault(account.account_id, account) != account:
            raise PricingError(f"{path}, line {line}: account {account.account_id} is named twice, differently")
    return tuple(accounts[account_id] for account_id in sorted(accounts))


def _meaning(heading: str) -> str | None:
    return next((meaning for meaning, spellings in _HEADINGS.items() if folded(heading) in spellings), None)
