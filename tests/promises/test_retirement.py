"""What leaves the snapshot, and what is loaded again although AWS changed nothing."""

import sys

from tests.promises.checks import failure_line, on_bigquery_if_thorough, statuses
from tests.support.offers import V1, V2, offer, savings_plan

ONE = offer({"a": "1"})


def files(product, on=None):
    return {f"{service}/{region}" for service, region, _ in product.prices(on)}


@on_bigquery_if_thorough
def test_retired_services_and_regions_leave_within_the_filters_and_stay_in_history(product, tree):
    for service in ("EC2", "S3", "Old"):
        tree.publish(service, V1, {"north": ONE, "south": ONE})
    product.load(on=1)
    everything = files(product)
    tree.retire("Old")
    tree.publish("EC2", V2, {"north": ONE})
    assert product.load(on=2, regions="north").retired == 1
    assert files(product) == everything - {"Old/north"}
    assert product.load(on=3).retired == 2
    assert files(product) == files(product, on=3) == {"EC2/north", "S3/north", "S3/south"}
    assert files(product, on=1) == everything
    assert product.value("SELECT COUNT(*) FROM aws_pricing_versions") == 3


@on_bigquery_if_thorough
def test_empty_index_or_losing_over_half_needs_allow_shrink(product, tree):
    tree.publish("EC2", V1, {"r": offer(dict.fromkeys("abc", "1"))})
    tree.publish("S3", V1, {"r": ONE})
    product.load(on=1)
    before = product.prices()
    tree.write("/offers/v1.0/aws/index.json", {"offers": {}})
    assert "index is empty, so nothing was published; if that is right, run again with --allow-shrink" in failure_line(
        product.cli("load")
    )
    tree.publish("EC2", V2, {"r": offer({})})
    assert "would fall from 4 to 1, so nothing was published" in failure_line(product.cli("load"))
    tree.publish("EC2", V2, {})
    assert "EC2: its region index is empty; if that is right, run again with --allow" in product.cli("load").stderr
    assert product.prices() == before
    assert product.cli("load", "--allow-shrink").exit_code == 0
    assert files(product) == {"S3/r"}
    assert statuses(product) == ["succeeded", "failed", "failed", "partial", "succeeded"]


def test_options_and_a_new_reader_reload_the_files_concerned(product, tree, monkeypatch):
    tree.publish_plan("Plan", V1, {"r": savings_plan(dict.fromkeys("abc", "1"))})
    tree.publish("EC2", V1, {"r": offer({"a": "1"}, dict.fromkeys("abc", "1"))}, plan="Plan")
    tree.publish("S3", V1, {"r": ONE})
    product.load(on=1)
    everything = product.prices()
    product.variables |= {"AWS_INCLUDE_RESERVED": "false", "AWS_INCLUDE_SAVINGS_PLANS": "false"}
    assert product.load(on=2).changed == 1
    assert product.prices() == {("EC2", "r", "a.T"): 1, ("S3", "r", "a.T"): 1}
    product.variables |= {"AWS_INCLUDE_RESERVED": "true", "AWS_INCLUDE_SAVINGS_PLANS": "true"}
    assert product.load(on=2).changed == 2
    for name, module in list(sys.modules.items()):
        if name.startswith("aws_pricing_to_bq.") and "REVISION" in vars(module):
            monkeypatch.setattr(module, "REVISION", module.REVISION + 1)
    assert product.load(on=3).changed == 3
    assert product.json("load", "--dry-run") == []
    assert product.prices() == product.prices(on=3) == everything
