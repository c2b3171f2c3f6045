"""The command line: arguments in, text out. Commands import what they need when they run."""

import atexit
import gc
from collections.abc import Callable, Sequence

from montecarlo.cli.app import Command, new_app
from montecarlo.cli.commands import balance, catalog, dice, report, runs
from montecarlo.cli.errors import guarded
from montecarlo.cli.request import with_request

_OBJECTS_BETWEEN_COLLECTIONS = 200_000

app = new_app()
_COMMANDS: dict[str, Callable[..., None]] = {
    "run": with_request(runs.run, "plot"),
    "narrate": runs.narrate,
    "report": report.report,
    "sweep": with_request(balance.sweep),
    "compare": with_request(balance.compare),
    "tune": with_request(balance.tune),
    "sensitivity": with_request(balance.sensitivity),
    "best-tactics": with_request(balance.best_tactics, "tactics"),
    "list": catalog.list_scenarios,
    "describe": catalog.describe,
    "init": catalog.init,
    "check": catalog.check,
}
for _name, _command in _COMMANDS.items():
    app.command(_name, cls=Command)(_command)
# So that -1d4 is a roll, and not an option.
app.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})(dice.dice)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. It ends in SystemExit: 0, 2 for bad input, 130 for Ctrl-C, or 143 for SIGTERM."""
    if arguments is None:  # the process is our own
        # Imports make many objects and no garbage, and what is left at the end needs no search for any.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
    with guarded():
        app(arguments, prog_name="montecarlo")
