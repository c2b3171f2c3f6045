"""Chooses the chart that suits a grid of cases."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from montecarlo import plots
from montecarlo.balance import phrases
from montecarlo.balance.cases import Case
from montecarlo.engine.outcomes.estimates import ESTIMATE_COLUMNS
from montecarlo.engine.program.metrics import MetricInfo
from montecarlo.errors import InputError
from montecarlo.params.inventory import parameters
from montecarlo.params.names import fold
from montecarlo.stats import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_JOINED_ROWS = 60


def varying_keys(cells: Sequence[Case]) -> list[str]:
    keys = list(cells[0].labels)
    return [key for key in keys if len({str(cell.labels[key]) for cell in cells}) > 1] or keys[:1]


def _with_unit(key: str, cells: Sequence[Case]) -> str:
    """An axis's label. Values given as text, such as "10 kg", bring their own units."""
    scenario = next((cell.scenario for cell in cells if cell.scenario is not None), None)
    if scenario is None or any(isinstance(cell.labels[key], str) for cell in cells):
        return key
    unit = next((each.unit for each in parameters(scenario) if fold(each.key) == fold(key)), "")
    return f"{key} ({unit})" if unit and not key.endswith(unit) else key


def draw_grid(
    cells: Sequence[Case],
    estimates: Sequence[Estimate],
    info: MetricInfo,
    title: str,
    ax: "Axes | None",
    *,
    marks: Sequence[plots.Mark] = (),
    best: Case | None = None,
    ruled_out: Sequence[Case] = (),
) -> "Axes":
    """Lines for one parameter, and a heat map for more: any beyond the second share its rows."""
    first, *rest = varying_keys(cells)
    table = pd.DataFrame(list(estimates), columns=ESTIMATE_COLUMNS)
    table[f"{first} "] = [cell.labels[first] for cell in cells]
    common: dict[str, Any] = {
        "ax": ax,
        "title": title,
        "xlabel": _with_unit(first, cells),
        "percent": info.is_chance,
    }
    if not rest:
        # The first kind of mark is a star, so the best goes first.
        kinds = ((f"best: {best}", [best]), ("breaks a limit", ruled_out))
        points = [
            plots.Mark(words, figure.estimate, cell.labels[first])
            for words, marked in kinds
            for cell, figure in zip(cells, estimates, strict=True)
            if any(cell is each for each in marked)
        ]
        return plots.lines(table, x=f"{first} ", ylabel=info.label, marks=[*marks, *points], **common)
    table["rest"] = [
        ", ".join(phrases.value(cell.labels[key]) for key in rest) if rest[1:] else cell.labels[rest[0]]
        for cell in cells
    ]
    if rest[1:] and table["rest"].nunique() > _MAX_JOINED_ROWS:
        raise InputError("There are too many combinations to draw. Vary two parameters, or use the table.")
    return plots.heat_map(
        table,
        x=f"{first} ",
        y="rest",
        ylabel=", ".join(_with_unit(key, cells) for key in rest),
        label=info.label,
        **common,
    )
