"""DuckDB alone: download the files, and unnest their JSON in SQL into one wide table."""

import os
import shutil
import sys
from pathlib import Path
from urllib.request import urlopen

import duckdb

from benchmarks.listing import offer_files


def main(folder: Path) -> None:
    base, download = os.environ["AWS_PRICING_BASE_URL"], folder / "offer.json"
    sql = Path(__file__).with_suffix(".sql").read_text()
    with duckdb.connect(folder / "alone.duckdb", config={"autoinstall_known_extensions": False}) as connection:
        for number, file in enumerate(offer_files(base)):
            with urlopen(base + file.url) as response, download.open("wb") as out:
                shutil.copyfileobj(response, out, 1024 * 1024)
            target = "INSERT INTO prices" if number else "CREATE TABLE prices AS"
            connection.execute(f"{target} {sql}", {"path": str(download), "region": file.key.region_code})
        print(f"rows={len(connection.table('prices'))}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
