"""Find out what a tabletop house rule really does, and what its numbers should be."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from montecarlo.version import __version__ as __version__

# Each name is imported on first use, so that the command line starts at once.
_HOMES = {
    "errors": ("InputError", "InputWarning"),
    "dice": ("Dice",),
    "scenario": (
        "Column", "Counter", "Metric", "Params", "Roller", "Scenario", "State", "Tactic",
        "all_of", "any_of", "chosen", "clamp", "maximum", "minimum", "param", "pick", "when", "where",
        "words",
    ),
    "engine.sampler.narrator": ("play",),
    "runner.result": ("Result",),
    "runner.api": ("run",),
    "balance": ("compare", "sensitivity", "sweep", "tune"),
    "files": ("load", "load_house_rules", "load_roster"),
    "report": ("write_report",),
    "explorer": ("explore",),
}  # fmt: skip
_GAMES = ("adnd", "gurps", "shattered")
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = [*_HOME_OF, *_GAMES]

if TYPE_CHECKING:
    from montecarlo import adnd as adnd
    from montecarlo import gurps as gurps
    from montecarlo import shattered as shattered
    from montecarlo.balance import compare as compare
    from montecarlo.balance import sensitivity as sensitivity
    from montecarlo.balance import sweep as sweep
    from montecarlo.balance import tune as tune
    from montecarlo.dice import Dice as Dice
    from montecarlo.engine.sampler.narrator import play as play
    from montecarlo.errors import InputError as InputError
    from montecarlo.errors import InputWarning as InputWarning
    from montecarlo.explorer import explore as explore
    from montecarlo.files import load as load
    from montecarlo.files import load_house_rules as load_house_rules
    from montecarlo.files import load_roster as load_roster
    from montecarlo.report import write_report as write_report
    from montecarlo.runner.api import run as run
    from montecarlo.runner.result import Result as Result
    from montecarlo.scenario import *  # noqa: F403


def __getattr__(name: str) -> Any:
    if name in _GAMES:
        return import_module(f"{__name__}.{name}")
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
