"""The command that fills PostgreSQL."""

import typer

app = typer.Typer()
