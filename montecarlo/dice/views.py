"""Rolls as tables and plots: one, several side by side, or a curve over a range of some number."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from montecarlo.dice.distribution import Chances, Totals
from montecarlo.dice.formula import Formula
from montecarlo.dice.odds import mean, odds
from montecarlo.display import TextTable
from montecarlo.errors import InputError, suggest

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Each roll under its notation.
Rolls = Mapping[str, Formula]
VIEWS = {"exactly": "exactly", "at_least": "at least", "at_most": "at most"}
# An endless tail is shown until what lies beyond is rarer than this.
_RAREST_LISTED, _RAREST_DRAWN = 1e-4, 1e-3


def chances(roll: Formula, view: str, totals: Totals) -> Chances:
    """The chance of exactly, at least or at most each of these totals."""
    if view not in VIEWS:
        raise InputError(f"There is no view {view!r}. {suggest(str(view), VIEWS)}")
    own, each = odds(roll)
    before, after = np.searchsorted(own, totals), np.searchsorted(own, totals, "right")
    if view == "exactly":
        return np.where(after > before, each.take(before, mode="clip"), 0)
    # Each tail is summed from its own end, so that tiny chances keep their digits.
    tail = np.r_[0, (each if view == "at_most" else each[::-1]).cumsum()[:-1].clip(max=1), 1]
    return tail[after if view == "at_most" else len(own) - before]  # type: ignore[no-any-return]


class Comparison(NamedTuple):
    """One roll, or several side by side."""

    rolls: Rolls
    view: Any = "exactly"

    def frame(self) -> pd.DataFrame:
        """Every figure. For one roll it has all three views, and for several a column each."""
        rolls, view = self
        totals = _totals(rolls, 0)
        if len(rolls) > 1:
            columns = {name: chances(roll, view, totals) for name, roll in rolls.items()}
        else:
            (roll,) = rolls.values()
            columns = {each.replace("exactly", "probability"): chances(roll, each, totals) for each in VIEWS}
        return pd.DataFrame(columns, pd.Index(totals, name="total"))

    def sheet(self, most_rows: int | None = None) -> TextTable:
        rolls, view = self
        if _are_tests(rolls):
            rows = [[name, _figure(roll), roll.words] for name, roll in rolls.items()]
            return TextTable("The chance of passing", ["roll", "chance", "read as"], rows, figures=[1])
        totals = _totals(rolls, _RAREST_LISTED)
        notes = [f"{name} is {roll.words}." for name, roll in rolls.items()]
        if len(totals) < len(_totals(rolls, 0)):
            notes.append(
                f"The totals go on without end. Those not listed are rarer than {_RAREST_LISTED:.2%}."
            )
        if most_rows and (stride := -(-len(totals) // most_rows)) > 1:
            notes.append(f"One total in {stride:,} is listed. distribution() gives them all.")
            totals = totals[::stride]
        if len(rolls) > 1:
            title, columns = _title(rolls, view), {name: (roll, view) for name, roll in rolls.items()}
        else:
            title, columns = _title(rolls), {VIEWS[each]: (*rolls.values(), each) for each in VIEWS}  # type: ignore[misc]
        cells = [_percents(roll, each, totals) for roll, each in columns.values()]
        rows = [[f"{total:,}", *row] for total, *row in zip(totals.tolist(), *cells, strict=True)]
        if len(rolls) > 1:
            rows.append(["mean", *(_number(mean(roll)) for roll in rolls.values())])
        return TextTable(title, ["total", *columns], rows, notes, range(len(columns) + 1))

    def plot(self, ax: Axes | None) -> Axes:
        from montecarlo import plots

        rolls, view = self
        totals = _totals(rolls, _RAREST_DRAWN)
        tables = {name: _exact(chances(roll, view, totals), totals) for name, roll in rolls.items()}
        if _are_tests(rolls):
            table = _exact([mean(roll) for roll in rolls.values()], list(rolls))
            return plots.estimates(table, ax=ax, title="The chance of passing", percent=True)
        if len(rolls) == 1:
            return plots.distribution(*tables.values(), ax=ax, title=_title(rolls), xlabel="Total", view=view)
        return _lines(tables, ax, _title(rolls, view), "Total", f"Chance of {VIEWS[view]} this", percent=True)


class Curves(NamedTuple):
    """For each notation with a range in it, the roll at each number."""

    curves: Mapping[str, Mapping[int, Formula]]

    def frame(self) -> pd.DataFrame:
        """A column of means for each roll. That of a test is its chance."""
        means = {
            name: {number: mean(roll) for number, roll in curve.items()}
            for name, curve in self.curves.items()
        }
        return pd.DataFrame(means).sort_index().rename_axis("number")

    def sheet(self) -> TextTable:
        rows = [
            [
                f"{number:,}",
                *(_figure(curve[number]) if number in curve else "" for curve in self.curves.values()),
            ]
            for number in sorted(set().union(*self.curves.values()))
        ]
        notes = [
            f"At {min(curve):,}, {name} is {curve[min(curve)].words}." for name, curve in self.curves.items()
        ]
        return TextTable(self._title, ["number", *self.curves], rows, notes, range(len(self.curves) + 1))

    def plot(self, ax: Axes | None) -> Axes:
        tables = {name: _exact(means.dropna(), means.dropna().index) for name, means in self.frame().items()}
        percent = all(self._tests)
        title = self._title if len(self.curves) > 1 else f"{next(iter(self.curves))}: {self._title.lower()}"
        return _lines(tables, ax, title, "The number in the range", "Chance" if percent else "Mean", percent)

    @property
    def _tests(self) -> list[bool]:
        return [bool(curve[min(curve)].test) for curve in self.curves.values()]

    @property
    def _title(self) -> str:
        tests = self._tests
        what = "chance of passing" if all(tests) else "mean, or chance of passing," if any(tests) else "mean"
        return f"The {what} at each number of the range"


def _lines(
    tables: Mapping[Any, pd.DataFrame], ax: Axes | None, title: str, xlabel: str, ylabel: str, percent: bool
) -> Axes:
    from montecarlo import plots

    table = pd.concat(tables, names=["roll", "x"]).reset_index()
    series = "roll" if len(tables) > 1 else None
    return plots.lines(
        table, x="x", series=series, ax=ax, title=title, xlabel=xlabel, ylabel=ylabel, percent=percent
    )


def _exact(figures: Any, index: Any) -> pd.DataFrame:
    return pd.DataFrame(dict.fromkeys(("estimate", "ci_low", "ci_high"), np.array(figures)), index)


def _are_tests(rolls: Rolls) -> bool:
    return all(roll.test for roll in rolls.values())


def _totals(rolls: Rolls, rarest: float) -> Totals:
    """Those of any of the rolls, but for the far part of an endless tail."""
    shown = []
    for roll in rolls.values():
        totals = odds(roll).totals
        below, above = (rarest * end for end in roll.is_cut)
        is_near = (chances(roll, "at_most", totals) >= below) & (chances(roll, "at_least", totals) >= above)
        shown.append(totals[is_near])
    return np.unique(np.concatenate(shown))


def _title(rolls: Rolls, view: str = "") -> str:
    if view:
        return f"The chance of {VIEWS[view]} each total"
    ((name, roll),) = rolls.items()
    reach = {
        (False, False): f"from {roll.least:,} to {roll.greatest:,}",
        (False, True): f"from {roll.least:,} up",
        (True, False): f"from {roll.greatest:,} down",
        (True, True): "any total",
    }
    return f"{name}: {reach[roll.is_cut]}, on average {_number(mean(roll))}"


def _number(value: float) -> str:
    return f"{round(value, 4) + 0.0:,.15g}"


def _figure(roll: Formula) -> str:
    return _percents(roll, "exactly", np.ones(1, np.int64))[0] if roll.test else _number(mean(roll))


def _percents(roll: Formula, view: str, totals: Totals) -> Sequence[str]:
    """Never 0% or 100% for what is only nearly so."""
    own, (goes_below, goes_above) = odds(roll).totals, roll.is_cut
    first = np.searchsorted(own, totals) if view != "at_most" else np.zeros_like(totals)
    last = np.searchsorted(own, totals, "right") if view != "at_least" else np.full_like(totals, len(own))
    is_beyond = ((totals < own[0]) & goes_below) | ((totals > own[-1]) & goes_above)
    figures = zip(chances(roll, view, totals).tolist(), last - first, is_beyond, strict=True)
    return [_percent(chance, covered, len(own), beyond) for chance, covered, beyond in figures]


def _percent(chance: float, totals: int, of: int, is_beyond_cut: bool) -> str:
    if chance > 0.99995:
        return "100%" if totals == of and not is_beyond_cut else ">99.99%"
    if not totals:
        return "<1e-13%" if is_beyond_cut else "0%"
    if chance < 1e-300:
        return "<1e-298%"
    return f"{100 * chance:.2f}%" if chance >= 0.001 else f"{100 * chance:.2g}%"
