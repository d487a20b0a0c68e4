"""Runs local-bigquery with DuckDB unable to download extensions. Usage: bigquery_server.py FOLDER [ARGS]"""

import sys
import sysconfig
from pathlib import Path

import duckdb

extensions = Path(sys.argv.pop(1)).resolve()
plain_connect = duckdb.connect
OFFLINE = {
    "autoinstall_known_extensions": False,
    "custom_extension_repository": str(extensions / "none"),
    "autoinstall_extension_repository": str(extensions / "none"),
    "extension_directory": str(extensions),
}


def link_extensions_from_wheels():
    with plain_connect(config=OFFLINE) as connection:
        target = extensions / f"v{duckdb.__version__}" / connection.execute("PRAGMA platform").fetchone()[0]
    target.mkdir(parents=True)
    for file in Path(sysconfig.get_paths()["purelib"]).glob("duckdb_extension_*/extensions/*/*.duckdb_extension"):
        (target / file.name).symlink_to(file)


def offline_connect(*args, config=None, **kwargs):
    config = (config or {}) | OFFLINE
    zone = config.pop("TimeZone", None)  # at connect time this would ask for the icu extension
    connection = plain_connect(*args, config=config, **kwargs)
    if zone:
        connection.execute("SET GLOBAL TimeZone = ?", [zone])
    return connection


link_extensions_from_wheels()
duckdb.connect = offline_connect

from local_bigquery.cli import main  # noqa: E402 (it must see the offline connect)

main()
