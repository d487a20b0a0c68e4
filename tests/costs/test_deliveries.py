"""Which files count, and what a load replaces."""

import shutil
import signal
import sys
from datetime import date
from decimal import Decimal

import pytest

from aws_pricing_to_bq.costs import store
from aws_pricing_to_bq.costs.ingest.deliveries import find_deliveries
from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.sample.bill import write_bill
from tests.costs.reports import PAYER, days, deliver, line, load, totals, write

FOCUS_LINE = {
    "BillingAccountId": PAYER,
    "BillingPeriodStart": "2024-04-01T00:00:00Z",
    "ChargePeriodStart": "2024-04-02T00:00:00Z",
    "ChargeCategory": "Usage",
    "BilledCost": "1",
    "EffectiveCost": "1",
}
_KILL_BEFORE_THE_LAST_MODEL = """
import os, signal
from aws_pricing_to_bq.cli import main
from aws_pricing_to_bq.warehouse.duckdb import engine as duckdb

def run(connection, sql, parameters, plain=duckdb._run):
    if sql.startswith("INSERT INTO cloudstats_bill "):
        os.kill(os.getpid(), signal.SIGKILL)
    plain(connection, sql, parameters)

duckdb._run = run
main()
"""


def actions(result):
    return [(f"{period.date_month:%Y-%m}", period.action) for period in result.periods]


def found_files(*sources):
    return sorted(file.path.parts[-2:] for each in find_deliveries([*map(str, sources)], None) for file in each.files)


def test_only_the_current_manifests_files_count_and_any_month_can_be_restated(local, tmp_path):
    old = {"period": "20200101-20200201"}
    deliver(tmp_path, "a", [line("2020-01-05", "7")], **old)
    deliver(tmp_path, "b", [line(cost="100")])
    deliver(tmp_path, "c", [line(cost="1")], [line(cost="1")], [])
    deliver(tmp_path, "d", [line(cost="1000")], is_current=False)  # still arriving
    assert actions(load(local, tmp_path / "prefix")) == [("2020-01", "loaded"), ("2024-04", "loaded")]
    assert totals(local) == {"2020-01": (1, 7), "2024-04": (2, 2)}

    deliver(tmp_path, "e", [line("2020-01-05", "3"), line("2020-01-06", "2")], **old)
    replaced, unchanged = local.json("cur", "load", tmp_path / "prefix")
    assert (replaced["action"], replaced["record_cnt"], replaced["replaced_record_cnt"]) == ("replaced", 2, 1)
    assert unchanged["action"] == "unchanged"
    assert totals(local) == {"2020-01": (2, 5), "2024-04": (2, 2)}
    assert local.value("SELECT SUM(cost) FROM cloudstats") == 7


def test_loose_files_are_chunks_and_payers_live_side_by_side(local, tmp_path):
    first = write(tmp_path / "loose/early.csv", [line(cost="1"), line("2024-05-01", "10")])
    write(tmp_path / "loose/late.csv", [line("2024-04-20", "1"), line(cost="4", payer="999900001111")])
    load(local, tmp_path / "loose")
    assert totals(local) == {"2024-04": (3, 6), "2024-05": (1, 10)}

    assert actions(load(local, first, force=True)) == [("2024-04", "replaced"), ("2024-05", "replaced")]
    assert totals(local) == {"2024-04": (2, 5), "2024-05": (1, 10)}

    load(local, tmp_path / "loose")
    assert totals(local) == {"2024-04": (3, 6), "2024-05": (1, 10)}
    with pytest.raises(PricingError, match="names no payer account, so it may repeat"):
        load(local, write(tmp_path / "anonymous.csv", [line(payer="")]))


def test_a_member_accounts_report_does_not_replace_anothers(local, tmp_path):
    first, second = (write(tmp_path / f"{n}.csv", [line(cost=str(n), account=str(n) * 12)]) for n in (3, 4))
    load(local, first)
    with pytest.raises(PricingError, match="lacks account 333333333333, which is loaded"):
        load(local, second)
    assert totals(local) == {"2024-04": (1, 3)}
    load(local, second, force=True)
    assert totals(local) == {"2024-04": (1, 4)}


def test_days_that_no_report_reaches_move_nothing(local, tmp_path):
    spans = [
        (PAYER, "AmazonEC2", "2024-10-01", "2024-10-12"),
        (PAYER, "AmazonEC2", "2024-11-01", "2024-11-14"),
        ("999900001111", "AmazonEC2", "2024-10-25", "2024-11-08"),
        ("999900002222", "AmazonRDS", "2024-10-01", "2024-10-31"),
    ]
    lines = [line(day, "100", payer=payer, product=name) for payer, name, *ends in spans for day in days(*ends)]
    load(local, write(tmp_path / "flat.csv", lines), tags=["team"], movers_by=["team"])
    load(local, tags=[""])
    sql = "SELECT product_code, current_avg_cost, delta_3, delta_12 FROM cloudstats_wow_cost_movers"
    assert local.tuples(sql) == [("AmazonEC2", 200, 0, 0)]


def two_deliveries(folder):
    deliver(deliver(folder, "one", [line()], is_current=False), "two", [line(), line()], is_current=False)
    return "one/r-Manifest.json", "two/r-Manifest.json"


def two_deliveries_without_manifests(folder):
    two_deliveries(folder)
    for manifest in list(folder.rglob("*.json")):
        manifest.unlink()
    return "one/r-1.csv.gz", "two/r-1.csv.gz"


def cur_and_focus(folder):
    return write(folder / "cur.csv", [line()]).name, write(folder / "focus.csv", [FOCUS_LINE]).name


def a_copy(folder):
    return write(folder / "april (1).csv", [line()]).name, write(folder / "april.csv", [line()]).name


def unpacked_beside_packed(folder):
    return write(folder / "r-1.csv", [line()]).name, write(folder / "r-1.csv.gz", [line()]).name


@pytest.mark.parametrize(
    "arrange", [two_deliveries, two_deliveries_without_manifests, cur_and_focus, a_copy, unpacked_beside_packed]
)
def test_rivals_are_both_named_and_nothing_is_loaded(local, tmp_path, arrange):
    names = arrange(tmp_path / "reports")
    result = local.cli("cur", "load", tmp_path / "reports")
    assert result.exit_code == 1
    assert all(name in result.stderr.splitlines()[-1] for name in (*names, "2024-04"))
    assert store.read(local.warehouse).parts == ()


def test_a_copied_report_is_found_from_any_level(tmp_path):
    deliver(deliver(tmp_path, "old", [line()]), "new", [line()])
    month = shutil.move(tmp_path / "prefix/r", tmp_path / "renamed") / "20240401-20240501"
    for source in (tmp_path, month, month / "r-Manifest.json", month / "new"):
        assert found_files(source) == [("new", "r-1.csv.gz")]
    (month / "new/r-1.csv.gz").unlink()
    (delivery,) = find_deliveries([str(tmp_path)], None)
    assert "lists prefix/r/20240401-20240501/new/r-1.csv.gz, which is not there" in delivery.problem


def test_every_layout_of_the_invented_bill_gives_the_same_rows(local, tmp_path):
    results = []
    for layout in ("legacy-csv", "legacy-parquet", "cur2-csv", "cur2-parquet"):
        write_bill(tmp_path / layout, date(2026, 3, 2), days=3, layout=layout, seed=1, files_per_month=2)
        count = write_bill(tmp_path / layout, date(2026, 3, 2), days=3, layout=layout)
        assert load(local, tmp_path / layout, tags=["team"], name_tag="Name").rows == count
        rows = local.tuples("SELECT * EXCEPT (account_name, account_display_name) FROM cloudstats")
        results.append(sorted(rows, key=repr))
    assert all(rows == results[0] for rows in results)
    assert (
        local.value("SELECT SUM(edp_discount) FROM cloudstats WHERE tag_team = 'web' AND resource_name = 'web-server'")
        < 0
    )
    assert local.cli("cur", "check").exit_code == 0


@pytest.mark.skipif(sys.platform == "win32", reason="SIGKILL")
def test_a_killed_load_changes_nothing_and_its_repeat_cleans_up(local, tmp_path):
    load(local, deliver(tmp_path, "first", [line(cost="1")]) / "prefix")
    deliver(tmp_path, "second", [line(cost="2"), line(cost="0.5")])
    killed = local.start("cur", "load", tmp_path / "prefix", program=("-c", _KILL_BEFORE_THE_LAST_MODEL))
    killed.communicate()
    assert killed.returncode == -signal.SIGKILL
    assert (totals(local), local.value("SELECT COUNT(*) FROM cur_line_items")) == ({"2024-04": (1, 1)}, 1)
    assert local.warehouse.bucket.names()

    load(local, tmp_path / "prefix")
    assert totals(local) == {"2024-04": (2, Decimal("2.5"))}
    assert local.warehouse.bucket.names() == []


def test_a_run_that_is_overtaken_plans_again(local, tmp_path, monkeypatch):
    def overtaken(*arguments, publish=store.publish, **options):
        monkeypatch.undo()
        load(local, write(tmp_path / "may.csv", [line("2024-05-03", "2")]))
        return publish(*arguments, **options)

    monkeypatch.setattr(store, "publish", overtaken)
    load(local, write(tmp_path / "april.csv", [line()]))
    assert totals(local) == {"2024-04": (1, 1), "2024-05": (1, 2)}
    assert local.value("SELECT COUNT(*) FROM cur_deliveries") == 2


def test_a_manifest_without_files_does_not_bring_back_an_older_delivery(tmp_path):
    deliver(tmp_path, "old", [line()])
    (tmp_path / "prefix/r/20240401-20240501/old/r-Manifest.json").unlink()
    (tmp_path / "prefix/r/20240401-20240501/r-Manifest.json").write_text('{"reportKeys": []}')
    assert found_files(tmp_path) == []
