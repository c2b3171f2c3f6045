"""The command line: arguments in, text out. Commands import what they need when they run."""

from collections.abc import Sequence

from montecarlo.cli.app import new_app
from montecarlo.cli.commands import balance, catalog, dice, report, runs
from montecarlo.cli.errors import guarded

app = new_app()
for _commands in (runs, report, balance, catalog, dice):
    _commands.register(app)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. It ends in SystemExit: 0, 2 for bad input, 130 for Ctrl-C, or 143 for SIGTERM."""
    with guarded():
        app(arguments, prog_name="montecarlo")
