"""Commands about what changed."""

import typer

app = typer.Typer()
