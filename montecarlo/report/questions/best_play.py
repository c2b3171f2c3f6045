"""Answers a best_tactics question."""

from dataclasses import replace

from montecarlo.balance.best_play import advised
from montecarlo.findings.estimates import BASE, VARIANT, Numbers
from montecarlo.findings.finding import Passage
from montecarlo.params.names import NameTable
from montecarlo.report.questions.changes import blank_comparison, comparison_table
from montecarlo.report.questions.context import Answer, Context, How, distinct
from montecarlo.report.study.plan import ResolvedQuestion, tactics_arguments
from montecarlo.tactics.problem import Problem

_LABELS = {BASE: "as given", VARIANT: "best tactics"}
_MAX_CHARTS = 3


def blank(resolved: ResolvedQuestion) -> Numbers:
    """Its figures are read like a comparison's, with the best tactics as the variant."""
    Problem.of(resolved.base, tactics_arguments(resolved.question, resolved.base))
    numbers = blank_comparison(resolved)
    return replace(numbers, labels=NameTable({**_LABELS, **numbers.labels}), default=(VARIANT,))


def answer(context: Context) -> Answer:
    base, question = context.resolved.base, context.resolved.question
    names = [each.metric for each in distinct([*context.measures(()), *context.quoted])]
    found = advised(base, tactics_arguments(question, base), {**context.options, "tactics": None}, names)
    numbers = replace(context.labelled(found.comparison.numbers), default=(VARIANT,))
    if not context.is_shown:
        return Answer(numbers, Passage(""), [], [], How(""))
    shown = [numbers.measure(name) for name in found.comparison.metrics]
    charts = list(found.charts(only_varied=True).values())[:_MAX_CHARTS]
    how = How("Solved exactly, for perfect play.")
    if found.trials:
        words = f"Found by a search, and checked on {found.trials:,} fresh trials with seed {found.seed}."
        how = How(words, is_sampled=True)
    return Answer(
        numbers,
        Passage(" ".join(found.sentences), (*found.cautions, *found.play.notes)),
        charts,
        [comparison_table(context.title, numbers, shown)],
        how,
        found.comparison.run_notes(numbers),
        is_summary=True,
        code=found.sheet().code,
    )
