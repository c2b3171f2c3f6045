"""Chooses between numpy and machine code, from counted work. It never reads the clock."""

import logging
import os
from dataclasses import dataclass
from functools import cache

from montecarlo.errors import InputError

VARIABLE, BACK_ENDS = "MONTECARLO_BACKEND", ("auto", "numpy", "native")
_OLDEST_LLVMLITE = (0, 45)
HOW_TO_INSTALL = "In this project's folder, run `pip install '.[fast]'`."

# Prices, in seconds on the machine of docs/performance.md. Only speed depends on them.
_NUMPY_CALL, _NUMPY_ROW, _NUMPY_STEP = 0.7e-6, 0.17e-9, 30e-6
_FIRST_USE, _EACH_USE, _ASSEMBLING_A_NODE = 0.2, 0.002, 7e-6
# The share of numpy's time that machine code saves.
_SAVED = 0.75
# Many small runs, as in a sweep, foretell more. Work that is done counts for so much of work to come.
_WEIGHT_OF_THE_PAST = 0.5
# What fusing saves for each node and row, and what it costs for each line of code that the process lacks.
_FUSED_ROW, _COMPILING_A_LINE = 0.015e-9, 180e-6
_LONG_RUN = 10.0


@dataclass
class Ledger:
    """What this process has spent on numpy's steps, and whether it has machine code yet."""

    spent: float = 0.0
    has_compiled: bool = False
    may_advise: bool = True

    def spend(self, seconds: float) -> None:
        self.spent += seconds
        if self.may_advise and self.spent > _LONG_RUN and back_end() == "auto" and not is_installed():
            self.may_advise = False
            logging.getLogger("montecarlo").warning(
                "Long runs are several times quicker with the extra `fast`, and give the same numbers. %s",
                HOW_TO_INSTALL,
            )


LEDGER = Ledger()


@cache
def is_installed() -> bool:
    """numba may have brought an llvmlite that is too old."""
    from importlib.metadata import PackageNotFoundError, version

    try:
        return tuple(map(int, version("llvmlite").split(".")[:2])) >= _OLDEST_LLVMLITE
    except PackageNotFoundError:
        return False


def back_end() -> str:
    name = os.environ.get(VARIABLE) or "auto"
    if name not in BACK_ENDS:
        raise InputError(f"{VARIABLE} must be one of {', '.join(BACK_ENDS)}, not {name!r}.")
    if name == "native" and not is_installed():
        raise InputError(f"{VARIABLE}=native needs the extra `fast`. {HOW_TO_INSTALL}")
    return name


def numpy_seconds(nodes: int, rows: int) -> float:
    """For one step."""
    return _NUMPY_STEP + nodes * (_NUMPY_CALL + rows * _NUMPY_ROW)


def steps_to_come(step: int) -> int:
    """Trials are taken to last twice as long again. Once a wrong guess is cheap, it is a bolder one."""
    return 2 * step + (4 if LEDGER.has_compiled else 1)


def repays_compiling(nodes: int, seconds_to_come: float, has_tape: bool) -> bool:
    """Whether to compile a step, given what numpy would spend on the rest of the run."""
    # Cutting a tape for numpy takes as long as assembling does.
    price = _EACH_USE + (nodes * _ASSEMBLING_A_NODE if has_tape else 0)
    if not LEDGER.has_compiled:
        price += _FIRST_USE
        seconds_to_come += _WEIGHT_OF_THE_PAST * LEDGER.spent
    return _SAVED * seconds_to_come >= price and is_installed()


def repays_fusing(nodes: int, rows_played: int, rows_to_come: float, new_lines: int) -> bool:
    saved = (rows_to_come + _WEIGHT_OF_THE_PAST * rows_played) * nodes * _FUSED_ROW
    # The step is assembled again to find its lines, and that is wasted if they are too many.
    return saved >= 2 * nodes * _ASSEMBLING_A_NODE + _EACH_USE + new_lines * _COMPILING_A_LINE
