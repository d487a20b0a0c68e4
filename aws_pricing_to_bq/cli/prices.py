"""Commands that look prices up."""

import typer

app = typer.Typer()
