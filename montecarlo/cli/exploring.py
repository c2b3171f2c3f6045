"""The exploring commands."""

import typer


def register(app: typer.Typer) -> None:
    """Add each command, as in `app.command()(run)`."""
