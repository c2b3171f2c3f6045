"""The baseline and the variant side by side: a picture, a sentence and a table."""

from dataclasses import replace
from html import escape
from typing import Any, cast

from montecarlo import display, plots
from montecarlo.engine.outcomes.estimates import View
from montecarlo.explorer.session import Session
from montecarlo.explorer.values import as_text
from montecarlo.findings.charts import sweep_chart
from montecarlo.findings.distribution import distribution_chart
from montecarlo.findings.estimates import VARIANT, CaseKey, Measure, Numbers
from montecarlo.findings.timeline import step_by_step
from montecarlo.params.inventory import parameters
from montecarlo.params.names import NameTable

TIMELINE = "timeline"
_INCHES, _DPI = 5.6, 130


def picture(session: Session, metric: str, view: str) -> bytes:
    """A PNG, from a figure that pyplot never hears of."""
    both = {"baseline": session.baseline.result, "variant": session.result}
    sides = {side: result for side, result in both.items() if metric in result.metrics}
    measure = Measure(session.comparison.metrics[metric], metric)
    numbers = Numbers(
        {VARIANT: list(sides)}, NameTable({}), read=lambda cell, _: sides[cell[0]].estimate(metric)
    )
    if view == TIMELINE:
        tables: dict[CaseKey, Any] = {
            (side,): {metric: each.timeline(metric)} for side, each in sides.items()
        }
        chart = sweep_chart(step_by_step(numbers, session.scenario.step_name, tables), [measure])
    elif measure.info.is_chance:
        chart = sweep_chart(numbers, [measure])
    else:
        chart = distribution_chart(
            numbers, {(side,): each.odds for side, each in sides.items()}, measure, cast(View, view)
        )
    figure, ax = plots.new_axes(width=_INCHES)
    chart.draw(ax=ax)  # the sentence above it is its title
    figure.set_layout_engine(None)  # it is laid out already, and saving would draw it twice to do so again
    return plots.to_png(figure, dpi=_DPI)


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
