"""A roll of dice as an immutable value."""

from __future__ import annotations

import warnings
from contextvars import ContextVar
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from montecarlo.dice import draws, odds
from montecarlo.dice.formula import Formula
from montecarlo.dice.limits import MAX_TOTAL
from montecarlo.dice.notation import parse
from montecarlo.dice.tables import tested
from montecarlo.errors import InputError, InputWarning

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from pydantic_core import CoreSchema

MAX_ROLLS = 250_000_000  # a gigabyte of totals
_ROWS_IN_A_NOTEBOOK = 60
# True while the engine records a scenario's rules.
IN_RULES = ContextVar("in_rules", default=False)
OWN_LUCK = (
    "Rules are read once for all trials, so every trial would get the same numbers. Take all chance from "
    'the `dice` that start and step are handed: dice.roll("1d6", "a label").'
)


class Dice:
    """A roll, written as at the table: `3d6`, `1d-2`, `4d6kh3`, `4dF`, `2d6ro1`, `6d10!cs>=8`, `3d6<=12`.

    >>> Dice("2D + 1")
    Dice('2d+1')
    >>> Dice("3d") == Dice("3d6"), Dice("3d").mean
    (True, 10.5)
    """

    __slots__ = ("_formula", "_plan", "_shorthand", "_written")
    _written: Formula
    _formula: Formula  # its terms sorted, so that equal dice draw alike
    _shorthand: bool
    _plan: draws.DrawPlan | None

    def __new__(cls, text: str | int | Dice) -> Dice:
        written, shorthand, doubts = parse(_as_text(text))
        for doubt in doubts:
            warnings.warn(doubt, InputWarning, stacklevel=2)
        self = super().__new__(cls)
        object.__setattr__(self, "_written", written)
        object.__setattr__(self, "_formula", written.ordered())
        object.__setattr__(self, "_shorthand", shorthand)
        object.__setattr__(self, "_plan", None)
        return self

    @property
    def min(self) -> int:
        """The least total."""
        return self._formula.least

    @property
    def max(self) -> int:
        """The greatest total."""
        return self._formula.greatest

    @property
    def mean(self) -> float:
        """The average total."""
        return odds.mean(self._formula)

    def odds(self) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """The possible totals, ascending, and the probability of each, as read-only arrays."""
        return odds.odds(self._formula)

    def distribution(self) -> pd.Series[float]:
        """The exact probability of each possible total.

        >>> Dice("1d2x10").distribution().to_dict()
        {10: 0.5, 20: 0.5}
        """
        import pandas as pd

        totals, chances = self.odds()
        return pd.Series(chances.copy(), index=pd.Index(totals.copy(), name="total"), name="probability")

    def chance(
        self, *, at_least: float | None = None, at_most: float | None = None, exactly: float | None = None
    ) -> float:
        """The probability that the total is within the bounds. A test such as `3d6<=12` needs none.

        >>> Dice("1d20").chance(at_least=11, at_most=15), Dice("1d4>=4").chance()
        (0.25, 0.25)
        """
        totals, chances = self.odds()
        tests = ((np.greater_equal, at_least), (np.less_equal, at_most), (np.equal, exactly))
        bounds = [(test, bound) for test, bound in tests if bound is not None]
        if wrong := [bound for _, bound in bounds if not isinstance(bound, Real) or bound != bound]:
            raise InputError(f"A total is compared with a number, not {wrong[0]!r}.")
        if not bounds and not self._formula.test:
            raise InputError(f"Say which totals of {self} you mean: give at_least, at_most or exactly.")
        met = np.all([test(totals, bound) for test, bound in bounds] or [totals == 1], axis=0)
        return 1.0 if met.all() else min(float(chances[met].sum()), 1.0)

    def plot(self, *others: str | int | Dice, view: str = "exactly", ax: Axes | None = None) -> Axes:
        """Draw the chance of "exactly", "at_least" or "at_most" each total, beside those of any others."""
        from montecarlo.dice import views

        rolls = {str(dice): dice._written for dice in (self, *map(Dice, others))}
        return views.Comparison(rolls, view).plot(ax)

    def roll(self, n: int, seed: int | None = None) -> NDArray[np.int32]:
        """An array of `n` totals. The same `n` and seed give the same array."""
        if IN_RULES.get():
            raise InputError(f"A rule calls {self!r}.roll(). {OWN_LUCK}")
        if not _is_whole(n) or not 0 <= n <= MAX_ROLLS:
            raise InputError(
                f"The number of rolls must be a whole number from 0 to the limit of {MAX_ROLLS:,}."
            )
        if seed is not None and (not _is_whole(seed) or seed < 0):
            raise InputError("The seed must be a whole number, 0 or more, or None for fresh luck.")
        return draws.roll(self._formula, int(n), np.random.SFC64(seed))

    def draw(self, uniform: draws.Uniform) -> NDArray[Any]:
        """Totals made of someone else's randomness, in the narrowest signed dtype that holds them.

        `uniform(k, m)` gives the roll's k-th independent word: a fresh array of integers uniform on
        [0, m), in the narrowest unsigned dtype, which this may overwrite.
        """
        if (plan := self._plan) is None:
            object.__setattr__(self, "_plan", plan := draws.DrawPlan(self._formula))
        return plan.draw(uniform)

    def __add__(self, bonus: int) -> Dice:
        if not _is_whole(bonus):
            return NotImplemented
        raised = self._written.plus(Formula(constant=int(_as_text(bonus))))
        return Dice(raised.notation(self._shorthand))

    __radd__ = __add__

    def __sub__(self, penalty: int) -> Dice:
        return self + -int(penalty) if _is_whole(penalty) else NotImplemented

    def __eq__(self, other: object) -> bool:
        return self._formula == other._formula if isinstance(other, Dice) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._formula)

    def __str__(self) -> str:
        return self._written.notation(self._shorthand)

    def __repr__(self) -> str:
        return f"Dice({str(self)!r})"

    def _repr_html_(self) -> str:
        from montecarlo import display
        from montecarlo.dice import views

        return display.as_html(views.Comparison({str(self): self._written}).sheet(_ROWS_IN_A_NOTEBOOK))

    def __reduce__(self) -> tuple[type[Dice], tuple[str]]:
        return type(self), (str(self),)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("Dice cannot be changed: make new ones.")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("Dice cannot be changed: make new ones.")

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, _handler: object) -> CoreSchema:
        from pydantic_core import core_schema

        return core_schema.no_info_plain_validator_function(
            cls,
            json_schema_input_schema=core_schema.union_schema(
                [core_schema.str_schema(), core_schema.int_schema()]
            ),
            serialization=core_schema.plain_serializer_function_ser_schema(
                _serialise, return_schema=core_schema.str_schema()
            ),
        )


def nudged(dice: Dice, by: int) -> Dice:
    """The dice with a bonus. A test stays a test, and gets it on its right side.

    >>> nudged(Dice("3d6<=12"), 1), nudged(Dice("1d8"), -1)
    (Dice('3d6<=13'), Dice('1d8-1'))
    """
    if not (table := dice._written.test) or not table.test:
        return dice + by
    left, relation, right = table.test
    return Dice(Formula((tested(left, relation, right.plus(Formula(constant=by))),)).notation())


def _serialise(value: object) -> str:
    """In a union such as `Dice | None` pydantic offers every value to each member, until one takes it."""
    from pydantic_core import PydanticSerializationUnexpectedValue

    if not isinstance(value, Dice):
        raise PydanticSerializationUnexpectedValue("Expected Dice")
    return str(value)


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _as_text(value: Any) -> str:
    if isinstance(value, str | Dice):
        return str(value)
    if not _is_whole(value):
        shown = repr(value) if isinstance(value, float | bool | None) else f"a {type(value).__name__}"
        raise InputError(f"Dice are text such as '2d6+1', or a whole number, not {shown}.")
    if abs(int(value)) > MAX_TOTAL:
        raise InputError(f"That number is too large for dice: the limit is {MAX_TOTAL:,}.")
    return str(int(value))
