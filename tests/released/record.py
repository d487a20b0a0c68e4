"""Records what a release stores and answers: `python -m tests.released.record CHECKOUT FORMAT_VERSION`.

Each archive has the warehouse, one export and the answers. BigQuery's is the emulator's tables, rows and views.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from aws_pricing_to_bq.postgres.exports import Exports
from aws_pricing_to_bq.sample.tree import PriceTree
from aws_pricing_to_bq.warehouse.export_location import export_bucket
from tests.costs.reports import write
from tests.released import story
from tests.support.emulators import running_emulators
from tests.support.product import Product
from tests.test_reference_evaluator import bill

DATASETS = ("BQ_DATASET", "BQ_COST_DATASET")
_INPUTS = Path("/tmp/example")  # the warehouse notes where it read each file
_LOAD = "import aws_pricing_to_bq as p, datetime as d; p.load(now=d.datetime(2026, 3, {}, tzinfo=d.UTC))"


def record(checkout, product, folder):
    def run(*arguments, program=("-m", "aws_pricing_to_bq")):
        command, env = [sys.executable, *program, *map(str, arguments)], os.environ | product.variables
        return subprocess.run(command, cwd=checkout, env=env, stdout=subprocess.PIPE, text=True).stdout

    tree = PriceTree(_INPUTS / "prices")
    for day, publish in ((1, story.publish_first), (8, story.publish_second)):
        publish(tree)
        run(program=("-c", _LOAD.format(day)))
    run("cur", "load", write(_INPUTS / "bill.csv", bill()), "--tag", "team")
    (_INPUTS / "sync.toml").write_text(f'[[integrations]]\nname = "rows"\nquery = "{story.EXPORTED}"\n')
    run("pg-sync", _INPUTS / "sync.toml", "--no-import")
    answers = [json.loads(run(*question, "--format", "json")) for question in story.QUESTIONS]
    (folder / "answers.json").write_text(json.dumps(answers))
    bucket = Exports(export_bucket(product.settings, None, "pg-sync"), "rows").bucket
    for name in bucket.names():
        with bucket.fetched(name) as file:
            (folder / "exports" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, folder / "exports" / name)
    shutil.rmtree(_INPUTS)


def _bigquery_contents(product, log):
    client, tables = product.warehouse.client, []
    sent = (json.loads(line).get("query", "") for line in log.read_text().splitlines())
    views = [sql for sql in sent if re.match("CREATE OR REPLACE (VIEW|TABLE FUNCTION)", sql)]
    derived = {
        re.search(r"(\w+)`(?!\.)", sql.partition(".")[2])[1] for sql in views
    }  # the emulator lists all as tables
    for dataset in DATASETS:
        for listed in client.list_tables(product.variables[dataset]):
            if listed.table_id not in derived:
                table = client.get_table(listed.reference)
                texts = (
                    f"TO_JSON_STRING(`{f.name}`)" if f.field_type == "JSON" else f"CAST(`{f.name}` AS STRING)"
                    for f in table.schema
                )
                where = " WHERE ingestion_date > DATE '2000-01-01'" if table.require_partition_filter else ""
                rows = client.query(f"SELECT {', '.join(texts)} FROM `{table.reference}`{where}").result()
                tables.append({"resource": table.to_api_repr(), "rows": [list(row) for row in rows]})
    text = re.sub(r"http://127.0.0.1:\d+", "", json.dumps({"tables": tables, "views": views}))
    for dataset in DATASETS:
        text = text.replace(product.variables[dataset], dataset)
    return text


def main(checkout, version):
    os.environ["LENIENT_JSON_LOADS"] = "1"
    shutil.rmtree(_INPUTS, ignore_errors=True)
    base = {"AWS_PRICING_BASE_URL": str(_INPUTS / "prices"), "NO_GCE_CHECK": "true"}
    with TemporaryDirectory() as temporary, running_emulators(Path(temporary)) as emulators:
        for engine in ("duckdb", "bigquery"):
            (folder := Path(temporary, f"recorded-{engine}")).mkdir()
            file = Path(temporary, "prices.duckdb")
            product = Product(
                engine, base | ({"DUCKDB_PATH": str(file)} if engine == "duckdb" else emulators.variables())
            )
            record(checkout, product, folder)
            if engine == "duckdb":
                shutil.copy(file, folder)
            else:
                (folder / "bigquery.json").write_text(_bigquery_contents(product, Path(temporary, "statements.jsonl")))
            with tarfile.open(Path(__file__).with_name(f"format-{version}-{engine}.tar.xz"), "w:xz") as archive:
                archive.add(folder, ".")


if __name__ == "__main__":
    main(*sys.argv[1:])
