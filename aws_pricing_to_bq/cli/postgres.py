"""The command that fills PostgreSQL."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from aws_pricing_to_bq.cli.command import EXIT_FAILURE, command
from aws_pricing_to_bq.logs import printable, tell

app = typer.Typer()


@app.command("pg-sync")
def pg_sync(
    config: Annotated[Path, typer.Argument(metavar="CONFIG", help="A TOML file, or BQ2PG's .edn file.")],
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Run only this integration. May be repeated.")
    ] = None,
    no_export: Annotated[bool, typer.Option("--no-export", help="Only import; needs no warehouse.")] = False,
    no_import: Annotated[bool, typer.Option("--no-import", help="Only export; needs no PostgreSQL.")] = False,
    allow_gap: Annotated[
        bool, typer.Option("--allow-gap", help="Go on although an earlier export was pruned before its import.")
    ] = False,
    allow_shrink: Annotated[
        bool, typer.Option("--allow-shrink", help="Let `replace` take away over half of a table's rows.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Count the rows, check the tables, and write nothing.")
    ] = False,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="EXPORT_ID", help="Pass over this export for good. May be repeated.")
    ] = None,
) -> None:
    """Copy the rows of queries into PostgreSQL tables.

    Example: aws-pricing-to-bq pg-sync examples/instance_prices.toml
    """
    with command("pg-sync") as settings:
        from aws_pricing_to_bq import library

        outcomes = library.pg_sync(
            config,
            settings,
            only=only or (),
            export=not no_export,
            import_=not no_import,
            allow_gap=allow_gap,
            allow_shrink=allow_shrink,
            skip=skip or (),
            dry_run=dry_run,
        )
        for each in outcomes:
            if each.error:
                tell(f"pg-sync failed: {each.name}: {each.error}", logging.ERROR)
            status = "failed" if each.error else "ok"
            fields = {
                "name": each.name,
                "status": status,
                "exported": each.exported_rows,
                "imported": each.imported_rows,
            }
            fields |= {"host": each.host, "database": each.database, "table": each.table}
            print(printable(" ".join(f"{name}={value}" for name, value in fields.items() if value is not None)))
        if dry_run:
            tell("dry run: nothing was written")
        if any(each.error for each in outcomes):
            raise typer.Exit(EXIT_FAILURE)
