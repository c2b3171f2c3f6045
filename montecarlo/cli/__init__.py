"""The command line: arguments in, text out. Commands import what they need when they run."""

import atexit
import gc
from collections.abc import Sequence

from montecarlo.cli.app import new_app
from montecarlo.cli.commands import balance, catalog, dice, report, runs
from montecarlo.cli.errors import guarded

_OBJECTS_BETWEEN_COLLECTIONS = 200_000

app = new_app()
for _commands in (runs, report, balance, catalog, dice):
    _commands.register(app)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. It ends in SystemExit: 0, 2 for bad input, 130 for Ctrl-C, or 143 for SIGTERM."""
    if arguments is None:  # the process is our own
        # Imports make many objects and no garbage, and what is left at the end needs no search for any.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
    with guarded():
        app(arguments, prog_name="montecarlo")
