"""Notices a scenario that still has the rules of a notebook cell which has since been run again."""

import sys
import warnings
from types import FunctionType

from montecarlo.errors import InputWarning


def warn_if_redefined(model: type) -> None:
    """Python leaves an object with the class that made it, and a class with the bases that it had."""
    cells = vars(sys.modules["__main__"])
    for each in (each for each in model.__mro__ if each.__module__ == "__main__"):
        latest = cells.get(each.__qualname__)
        if _replaces(latest, each):
            warnings.warn(
                f"{each.__name__} has been defined again, but this {model.__name__} still plays by the old "
                "one. To use the new rules, run the cells below that definition again.",
                InputWarning,
                stacklevel=2,
            )
            return


def _replaces(latest: object, model: type) -> bool:
    if isinstance(function := getattr(model, "_function", None), FunctionType):
        return isinstance(latest, FunctionType) and latest is not function
    # `class Climb(Climb)` adds to a class, and does not replace it.
    return isinstance(latest, type) and not issubclass(latest, model)
