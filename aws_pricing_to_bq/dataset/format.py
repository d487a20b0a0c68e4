"""The price dataset's stored format, and the steps that lead to it. docs/architecture.md says how to add one."""

from aws_pricing_to_bq.dataset import tables
from aws_pricing_to_bq.dataset.changes import describe_stored_changes
from aws_pricing_to_bq.dataset.snapshots import LATEST_GENERATION
from aws_pricing_to_bq.warehouse.migrations import Migration, StoredFormat, recording_derived

_VIEWS_OF_VERSION_1 = (
    "aws_pricing_as_of aws_instances_as_of aws_instances aws_instance_prices_as_of aws_instance_prices "
    "aws_purchase_options_as_of aws_purchase_options aws_usage_prices_as_of aws_usage_prices aws_quote"
)

FORMAT = StoredFormat(
    tables.FORMAT,
    [
        recording_derived(tables.FORMAT, _VIEWS_OF_VERSION_1),
        Migration("say what each change is for", describe_stored_changes),
    ],
    "the price list",
)
DESCRIBES_CHANGES = 3  # the first version whose change feed says what each row is for


def lock() -> str:
    """Opens every transaction that writes periods. It is undone unless `@generation` is still the latest."""
    return FORMAT.lock(f"({LATEST_GENERATION}) = @generation")
