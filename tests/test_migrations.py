"""Stored formats move in ordered steps that survive a kill, and only what a change touches is rewritten."""

from dataclasses import replace

import pytest

from aws_pricing_to_bq import library
from aws_pricing_to_bq.costs import tables as cost_tables
from aws_pricing_to_bq.costs.format import FORMAT as BILL_FORMAT
from aws_pricing_to_bq.costs.models import build
from aws_pricing_to_bq.dataset import setup, tables
from aws_pricing_to_bq.dataset.format import FORMAT
from aws_pricing_to_bq.warehouse.migrations import Migration
from aws_pricing_to_bq.warehouse.schema import View
from tests.costs.reports import line, load, write
from tests.support.offers import V1, offer


@pytest.fixture
def loaded(product, tree, tmp_path):
    tree.publish("AmazonEC2", V1, {"us-east-1": offer({"a": "1"})})
    product.load(on=1)
    load(product, write(tmp_path / "bill.csv", [line()]))
    return product


@pytest.mark.parametrize("stored", [FORMAT, BILL_FORMAT], ids=["prices", "bill"])
def test_steps_run_in_order_and_only_one_that_was_killed_runs_again(loaded, stored):
    ran = []

    def step(name):
        def apply(_):
            ran.append(name)
            if ran == ["first", "second"]:
                raise KeyboardInterrupt

        return Migration(name, apply)

    later = replace(stored, migrations=[*stored.migrations, step("first"), step("second")])
    with pytest.raises(KeyboardInterrupt):
        later.upgrade(loaded.warehouse)
    assert later.read(loaded.warehouse)["format_version"] == stored.version + 1
    for _ in range(2):
        assert later.upgrade(loaded.warehouse)["format_version"] == stored.version + 2
    assert ran == ["first", "second", "second"]

    readers = [["cur", "show"], ["cur", "check"]] if stored is BILL_FORMAT else [["price", "a.large"], ["runs"]]
    for command in (*readers, ["cur", "refresh"]):
        assert f"this release knows {stored.version}; upgrade" in loaded.cli(*command).stderr


def test_our_own_steps_are_safe_to_repeat(loaded):
    for stored in (FORMAT, BILL_FORMAT):
        before = stored.read(loaded.warehouse)
        for step in stored.migrations:
            step.apply(loaded.warehouse)
        assert stored.read(loaded.warehouse) == before


def test_a_view_or_model_that_a_release_lacks_is_dropped_and_a_users_own_stays(loaded, monkeypatch):
    ours, theirs = (View(name, "", "SELECT 1 AS n", dataset=tables.PRICES) for name in ("aws_retired", "my_view"))
    with monkeypatch.context() as patch:
        patch.setattr(setup, "DEFINITIONS", (*setup.DEFINITIONS, ours))
        library.setup(loaded.settings)
    loaded.warehouse.define([theirs])
    assert loaded.warehouse.missing([ours, theirs]) == []
    loaded.load(on=1)
    assert loaded.warehouse.missing([ours, theirs]) == ["aws_retired"]

    models = build.models
    monkeypatch.setattr(build, "models", lambda preferences: models(preferences)[:-1])
    load(loaded)
    last = models(build.Preferences())[-1].table
    assert loaded.warehouse.missing([last, cost_tables.DELIVERIES]) == [last.name]


def test_a_changed_description_rewrites_no_rows(loaded, monkeypatch):
    reworded = [replace(each, description="New words") if each is tables.RUNS else each for each in setup.DEFINITIONS]
    monkeypatch.setattr(setup, "DEFINITIONS", tuple(reworded))
    monkeypatch.setattr(cost_tables, "DELIVERIES", replace(cost_tables.DELIVERIES, description="New words"))
    loaded.load(on=1)
    assert loaded.value("SELECT COUNT(*) FROM pricing_snapshots") == 1
    assert not load(loaded).has_rebuilt_models
