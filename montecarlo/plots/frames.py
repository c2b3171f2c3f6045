"""Reading and checking the tables that figures are drawn from."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from montecarlo.errors import InputError, suggest
from montecarlo.plots.style import NOT_ALLOWED
from montecarlo.stats.digits import as_label, number

Floats = NDArray[np.float64]
ESTIMATES = ("estimate", "ci_low", "ci_high")


class EstimateColumns(NamedTuple):
    value: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, table: pd.DataFrame) -> "EstimateColumns":
        return cls(*(floats(table[column]) for column in ESTIMATES))

    @property
    def uncertain(self) -> NDArray[np.bool_]:
        """The rows with an interval to draw."""
        return np.asarray(np.isfinite(self.low) & np.isfinite(self.high) & (self.high > self.low))

    def margin(self, row: int) -> float:
        """How far the interval reaches from the estimate, on its longer side."""
        reach = float(max(self.high[row] - self.value[row], self.value[row] - self.low[row]))
        return reach if 0 < reach < np.inf else 0.0

    def label(self, row: int, percent: bool) -> str:
        return number(self.value[row], percent, margin=self.margin(row))


def require(table: pd.DataFrame, *columns: str | None) -> None:
    for column in columns:
        if column is not None and column not in table.columns:
            hint = suggest(column, map(str, table.columns))
            raise InputError(f"The table to plot has no column {column!r}. {hint}")


def require_rows(table: pd.DataFrame, *keys: str | None) -> None:
    """The table has estimates, and at most one for each combination of the `keys` columns."""
    require(table, *ESTIMATES, *keys)
    if table.empty:
        raise InputError("The table to plot has no rows.")
    used = list(dict.fromkeys(key for key in keys if key is not None))
    if used and table[used].astype(str).duplicated().any():
        raise InputError(
            f"The table has several rows for the same {' and '.join(used)}, which would hide each other. "
            "Keep one metric, and one value of every other parameter."
        )


def gaps(table: pd.DataFrame) -> list[str]:
    """What to say of each row if it has no figure: its `gap`, or that the rules do not allow it."""
    return table["gap"].tolist() if "gap" in table else [NOT_ALLOWED] * len(table)


def why_missing(table: pd.DataFrame) -> str:
    """One key for all the rows that have no figure."""
    return ", or ".join(dict.fromkeys(gaps(table[np.isnan(floats(table["estimate"]))])))


def floats(column: "pd.Series[float] | pd.Index[float]") -> Floats:
    return np.asarray(column.to_numpy(dtype=float, na_value=np.nan))


def is_numeric(column: "pd.Series[float] | pd.Index[float]") -> bool:
    kind = pd.api.types.infer_dtype(column, skipna=False)
    return kind in ("integer", "floating", "mixed-integer-float") and bool(np.isfinite(floats(column)).all())


def is_whole(values: Floats) -> bool:
    return bool(np.all(values == np.round(values)))


def groups(table: pd.DataFrame, series: str | None) -> list[tuple[str, pd.DataFrame]]:
    """Each series with its name, in the table's order."""
    if series is None:
        return [("", table)]
    names = np.array([as_label(value) for value in table[series]])
    return [(str(each), table[names == each]) for each in dict.fromkeys(names)]
