"""The baseline and the variant side by side: a picture, a sentence and a table."""

from dataclasses import replace
from html import escape
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd

from montecarlo import display, plots
from montecarlo.engine.outcomes.estimates import View
from montecarlo.explorer.session import Session
from montecarlo.explorer.values import as_text
from montecarlo.findings.distribution import bins_for
from montecarlo.params.inventory import parameters
from montecarlo.runner.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TIMELINE = "timeline"
_INCHES, _DPI = 5.6, 130


def picture(session: Session, metric: str, view: str) -> bytes:
    """A PNG, from a figure that pyplot never hears of."""
    figure, ax = plots.new_axes(width=_INCHES)
    info = session.comparison.metrics[metric]
    sides = {"baseline": session.baseline.result, "variant": session.result}
    sides = {side: result for side, result in sides.items() if metric in result.metrics}
    if view == TIMELINE:
        table = _stacked({side: result.timeline(metric) for side, result in sides.items()})
        plots.lines(
            table, x="x", series="", ax=ax, xlabel=session.scenario.step_name, ylabel=info.label,
            percent=info.is_chance,
        )  # fmt: skip
    elif info.is_chance:
        rows = {side: result.summary().loc[metric] for side, result in sides.items()}
        plots.estimates(pd.DataFrame(rows).T, ax=ax, xlabel=info.label, percent=True)
    else:
        _distributions(sides, metric, cast(View, view), info.label, ax)
    return plots.to_png(figure, dpi=_DPI)


def _distributions(sides: dict[str, Result], metric: str, view: View, label: str, ax: "Axes") -> None:
    odds = {side: result.odds(metric, view) for side, result in sides.items()}
    values = np.unique(np.concatenate([table.index for table in odds.values()]))
    if (bins := bins_for(values, view)) is not None:
        odds = {side: result.odds(metric, bins=bins) for side, result in sides.items()}
    plots.distributions(_stacked(odds), x="x", series="", ax=ax, xlabel=label, view=view)


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(
        table.rename_axis("x").reset_index().assign(**{"": side}) for side, table in tables.items()
    )


def finding(session: Session, metric: str) -> str:
    """What differs from the baseline, and what that does, as HTML."""
    base = session.baseline.result.scenario
    if session.scenario == base:
        lines = ["The variant is the same as the baseline. Move a slider to see what it does."]
    else:
        before = {each.key: each for each in parameters(base)}
        moves = [
            f"{each.key} {as_text(old.in_force) + ' ' if old else ''}→ {as_text(each.in_force)}"
            for each in parameters(session.scenario)
            if (old := before.get(each.key)) is None or old.value != each.value
        ]
        lines = [session.comparison.finding(metric), f"From the baseline: {'; '.join(moves)}."]
    lines += session.warnings
    if session.refused:
        lines.append(f"These figures leave out what was refused: {', '.join(session.refused)}.")
    first, *rest = map(escape, lines)
    return "<br>".join([f"<strong>{first}</strong>", *rest])


def summary(session: Session) -> str:
    """Every metric on both sides, with its paired difference, as HTML."""
    title = f"{session.trials:,} trials each on the same dice, seed {session.seed}, 95% intervals"
    if session.is_cut_short:
        title += ". This scenario is slow, so it gets fewer trials than usual: the Trials menu has more."
    sheet = session.comparison.sheet()
    header = [{"base": "baseline"}.get(heading, heading) for heading in sheet.header]
    return display.as_html(replace(sheet, title=title, header=header))
