"""Commands about the user's own bill."""

import typer

app = typer.Typer()
