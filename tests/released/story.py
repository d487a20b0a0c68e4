"""What a release is given and asked when its stored data is recorded. All of it is invented."""

from tests.support.offers import V1, V2, savings_plan
from tests.test_reference_evaluator import catalog

EXPORTED = "SELECT sku, price_per_unit, effective_date FROM aws_pricing WHERE term_type = 'OnDemand' AND unit = 'Hrs'"
_SHOWN = ("services", "daily", "iceberg", "movers", "unused", "buying", "list", "above-list", "price-effects")
_VIEWS = ("aws_instances", "aws_instance_prices", "aws_purchase_options", "aws_usage_prices", "aws_pricing_changes")
QUESTIONS = [
    ["price", "m7g.large"],
    ["price", "m7g.large", "--as-of", "2026-03-02"],
    ["compare", "m7g.large", "--region", "us-east-1"],
    ["search", "datatransfer"],
    [
        "quote",
        "--service",
        "ec2",
        "--region",
        "us-east-1",
        "--usage-type",
        "DataTransfer-Out-Bytes",
        "--quantity",
        "150",
    ],
    ["changes"],
    ["runs"],
    ["cur", "check"],
    *(["cur", "show", name] for name in _SHOWN),
    *(["query", f"SELECT * FROM {name}"] for name in (*_VIEWS, "aws_pricing", "cloudstats", "cloudstats_bill")),
    ["query", "SELECT * FROM aws_pricing_as_of(DATE '2026-03-02')"],
    ["query", "SELECT * FROM aws_pricing_history WHERE ingestion_date >= DATE '2026-03-01'"],
]


def publish_first(tree):
    _publish(tree, V1, catalog("0.0816", {"old": "1"}))


def publish_second(tree, version=V2):
    """With another version, it is a republication in which no price changes."""
    _publish(tree, version, catalog("0.0734", {"new": "2"}))


def _publish(tree, version, document):
    plan = savings_plan({"m7g": "0.0577"})
    plan["products"][0]["attributes"]["purchaseOption"] = "No Upfront"
    tree.publish_plan("ComputePlan", version, {"us-east-1": plan})
    tree.publish("AmazonEC2", version, {"us-east-1": document}, plan="ComputePlan")
