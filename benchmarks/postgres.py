"""pg-sync's import, beside batched INSERTs and psql's \\copy. Usage: python -m benchmarks.postgres [ROWS]

Each fills the same empty table, on a loopback server with default settings. CPU and memory are the client's.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from aws_pricing_to_bq.bucket.folder import FolderBucket
from aws_pricing_to_bq.postgres.exports import Exports
from aws_pricing_to_bq.postgres.shards import copy_blocks
from aws_pricing_to_bq.sample.ec2 import ec2_document
from aws_pricing_to_bq.sample.tree import PriceTree
from benchmarks import inputs
from benchmarks.measure import PRODUCT, Measured, heading, measure, program, require_same, show
from tests.support import postgres

SHAPES = {"without their JSON": "EXCEPT (attributes, term_attributes, price_per_unit_raw)", "whole": ""}


@inputs.cached
def ec2_50mb(folder: Path) -> None:
    document = ec2_document(inputs.VIRGINIA, inputs.FIRST, types=100)
    PriceTree(folder).publish("AmazonEC2", inputs.FIRST.version, {inputs.VIRGINIA.code: document})


class Trial:
    def __init__(self, database: postgres.Database, folder: Path) -> None:
        self.database, self.folder = database, folder
        self.variables = database.variables() | {"DUCKDB_PATH": folder / "prices.duckdb"}
        self.prices = measure([*PRODUCT, "load"], self.variables | {"AWS_PRICING_BASE_URL": ec2_50mb()}).count("rows")

    def compare(self, shape: str, rows: int) -> None:
        heading(f"{rows:,} price rows, {shape}, into PostgreSQL")
        self.database.run("DROP TABLE IF EXISTS prices")
        self.export(shape, rows // 4)
        quarter = self.fill(rows // 4, *self.sync("--no-export"))
        show("our export from DuckDB", self.export(shape, rows))
        ours = self.fill(rows, *self.sync("--no-export"))
        exports = Exports(FolderBucket(self.folder / "prices.duckdb.exports/pg-sync"), f"{shape} {rows}")
        manifest, ready = exports.manifest(exports.ids()[0]), self.folder / "ready"
        with ready.open("wb") as file:
            file.writelines(copy_blocks(exports, manifest, {}))
        psql = self.fill(rows, postgres.program("psql"), "-Xc", f"\\copy prices FROM '{ready}'")
        inserts = self.fill(rows, *program("rivals.inserts", "prices", Path(str(exports), manifest.export_id)))
        self.write_arrays(ready)
        ready_inserts = self.fill(rows, *program("rivals.inserts", "prices", ready))
        show("batched INSERTs of the same export", inserts, f"{inserts.wall_s / ours.wall_s:.1f}x our time")
        show("batched INSERTs of ready text", ready_inserts, f"{ready_inserts.wall_s / ours.wall_s:.1f}x our time")
        show("psql \\copy of a ready file", psql)
        show("our import", ours, f"{ours.wall_s / psql.wall_s:.2f}x psql's time")
        show("our import of a quarter", quarter)

    def export(self, shape: str, rows: int) -> Measured:
        copies = f"UNNEST(GENERATE_ARRAY(1, {rows // self.prices + 1})) AS copy"
        query = f"SELECT p.* {SHAPES[shape]}, copy FROM aws_pricing AS p, {copies} LIMIT {rows}"
        keys = f'name = "{shape} {rows}"\nquery = "{query}"\ntarget_pg_table = "public.prices"'
        (self.folder / "sync.toml").write_text(f"[[integrations]]\n{keys}\n")
        return measure(self.sync("--no-import"), self.variables)

    def sync(self, option: str) -> tuple[object, ...]:
        return (*PRODUCT, "pg-sync", self.folder / "sync.toml", option)

    def fill(self, rows: int, *command: object) -> Measured:
        if self.database.run("SELECT to_regclass('prices')") != [(None,)]:
            self.database.run("TRUNCATE prices")
        self.database.run("CHECKPOINT")
        measured = measure(command, self.variables)
        require_same("rows", rows, self.database.run("SELECT count(*) FROM prices")[0][0])
        return measured

    def write_arrays(self, path: Path) -> None:
        with self.database.connect() as db, db.cursor().copy("COPY prices TO STDOUT") as copy, path.open("wb") as file:
            file.writelines(msgspec.json.encode(row) + b"\n" for row in copy.rows())


def main(rows: int = 2_000_000) -> None:
    with postgres.running_postgres() as database, TemporaryDirectory() as folder:
        trial = Trial(database, Path(folder))
        for shape in SHAPES:
            trial.compare(shape, rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
