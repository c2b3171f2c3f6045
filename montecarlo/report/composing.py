"""Answers a plan's questions, and sets the answers out as a page."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from montecarlo.engine.names import fold
from montecarlo.engine.result import Result
from montecarlo.engine.running import RunOptions
from montecarlo.errors import InputError, under_key
from montecarlo.report import balancing, charts, readings, running, timelines, tuning, wording
from montecarlo.report.answer import Answer, Asking, distinct
from montecarlo.report.expectations import judge
from montecarlo.report.faults import Faults
from montecarlo.report.numbers import VARIANT, Cell, Measure, Numbers
from montecarlo.report.page import Page, Passage, Section, Verdict
from montecarlo.report.placeholders import fill
from montecarlo.report.plan import Inquiry, Plan
from montecarlo.stats import Estimate

_SAMPLED = (
    "A range in brackets is a 95% interval. The figure comes from simulated trials, and the true value very "
    "likely lies in that range."
)
_MOST_NOTES = 12


class _Kind(NamedTuple):
    blank: Callable[[Inquiry], Numbers]
    answer: Callable[[Asking], Answer]
    title: str


_KINDS = {
    "run": _Kind(running.blank, running.answer_run, "What happens?"),
    "sweep": _Kind(running.blank, running.answer_sweep, "The effect of {}"),
    "narrate": _Kind(running.blank, running.answer_narration, "One trial, roll by roll"),
    "timeline": _Kind(timelines.blank, timelines.answer, "How does it unfold?"),
    "compare": _Kind(balancing.blank_comparison, balancing.answer_comparison, "What does the change do?"),
    "tune": _Kind(tuning.blank, tuning.answer, "The best choice of {}"),
    "sensitivity": _Kind(balancing.blank_sensitivity, balancing.answer_sensitivity, "What matters most?"),
}


class _Words(NamedTuple):
    """The author's own, filled in."""

    intro: Passage
    recommendation: Passage
    texts: list[Passage]
    findings: list[Passage]
    verdicts: list[Verdict]


def rehearse(plan: Plan, inquiries: Sequence[Inquiry | str]) -> list[tuple[Numbers, list[Measure]]]:
    """Check every name in a study without running it. A question with faults stands as its name.

    It returns each question's blank numbers, and the measures that the author's words read from them.
    """
    faults, found = Faults(), []
    listening: list[Numbers | None] = []
    for number, inquiry in enumerate(inquiries, start=1):
        listening.append(None)
        if isinstance(inquiry, Inquiry):
            with faults.under(f"question {number}"):
                blank, quoted = _checked_blank(inquiry), list[Measure]()
                listening[-1] = replace(blank, read=_listener(quoted))
                found.append((blank, quoted))
    with faults.under(""):
        _words(plan, inquiries, listening)
    faults.raise_any()
    return found


def compose(plan: Plan, options: RunOptions, advance: Callable[[int], None]) -> Page:
    answers, titles = [], []
    done: dict[Hashable, Result] = {}
    rehearsed = plan.rehearsed or rehearse(plan, plan.inquiries)
    for number, (inquiry, (blank, quoted)) in enumerate(zip(plan.inquiries, rehearsed, strict=True), start=1):
        kind = _kind(inquiry)
        varied = wording.listed("the variant" if key == VARIANT else blank.label(key) for key in inquiry.axes)
        titles.append(inquiry.question.title.strip() or kind.title.format(varied))
        with under_key(f"question {number}"):
            answer = kind.answer(
                Asking(inquiry, titles[-1], blank, distinct(quoted), {**options, **inquiry.options}, done)
            )
            answers.append(_headlined(answer, inquiry.question.headlines))
        advance(1)
    words = _words(plan, plan.inquiries, [answer.numbers for answer in answers])
    sections = list(map(_section, titles, words.texts, words.findings, answers))
    changes = readings.changes(plan)
    is_as_written = not changes and readings.has_rules(plan)
    notes = list(dict.fromkeys(note for answer in answers for note in answer.notes))[:_MOST_NOTES]
    return Page(
        title=plan.title,
        intro=words.intro,
        recommendation=words.recommendation,
        verdicts=words.verdicts,
        sections=sections,
        changes=changes,
        readings=readings.readings(plan),
        inputs=readings.inputs(plan),
        notes=["Every rule and reading is at its default, which follows the rule text."] * is_as_written
        + notes,
        sampled=_SAMPLED * any("trials" in answer.how for answer in answers),
    )


def _headlined(answer: Answer, headlines: Sequence[str]) -> Answer:
    """The author's titles go on the first figures, in order."""
    figures = list(answer.figures)
    if len(headlines) > len(figures):
        has = wording.counted(len(figures), "figure")
        raise InputError(f"headline: This question has {has}, which is too few for {len(headlines)}.")
    for place, headline in enumerate(headlines):
        if headline.strip():
            figures[place] = replace(
                figures[place], draw=partial(figures[place].draw, title=headline.strip())
            )
    return replace(answer, figures=figures)


def _section(title: str, text: Passage, own_finding: Passage, answer: Answer) -> Section:
    finding, leads = (
        own_finding if own_finding.text else answer.finding,
        bool(own_finding.text) or answer.is_summary,
    )
    return Section(title, text, finding, leads, answer.how, answer.figures, answer.tables, answer.story)


def _kind(inquiry: Inquiry) -> _Kind:
    return _KINDS["timeline" if inquiry.question.show == "timeline" else inquiry.question.kind]


def _checked_blank(inquiry: Inquiry) -> Numbers:
    blank, faults, measures = _kind(inquiry).blank(inquiry), Faults(), []
    for name in inquiry.question.metric:
        with faults.under("metric"):
            measures.append(blank.measure(name))
    faults.raise_any()
    with under_key("marks"):
        charts.check_marks(inquiry.question.marks, blank, measures)
    return blank


def _listener(quoted: list[Measure]) -> Callable[[Cell, Measure], Estimate]:
    def read(_: Cell, measure: Measure) -> Estimate:
        quoted.append(measure)
        return Estimate(0, 0, 0)

    return read


def _words(plan: Plan, inquiries: Sequence[Inquiry | str], numbers: Sequence[Numbers | None]) -> _Words:
    faults = Faults()
    named = _named(inquiries, numbers, faults)

    def filled(place: str, text: str, own: Numbers | None) -> Passage:
        with faults.under(place):
            return fill(text, named, own)
        return Passage()

    words = _Words(
        filled("intro", plan.intro, None), filled("recommendation", plan.recommendation, None), [], [], []
    )
    for number, (inquiry, own) in enumerate(zip(inquiries, numbers, strict=True), start=1):
        if isinstance(inquiry, Inquiry) and own is not None:
            question = inquiry.question
            words.texts.append(filled(f"question {number}: text", question.text, own))
            words.findings.append(filled(f"question {number}: finding", question.finding, own))
            for place, expectation in enumerate(question.expect, start=1):
                with faults.under(f"question {number}: expect.{place}"):
                    words.verdicts.append(judge(expectation, own, question.metric))
    faults.raise_any()
    return words


def _named(
    inquiries: Sequence[Inquiry | str], numbers: Sequence[Numbers | None], faults: Faults
) -> Mapping[str, Numbers | None]:
    named: dict[str, Numbers | None] = {}
    for number, (inquiry, own) in enumerate(zip(inquiries, numbers, strict=True), start=1):
        name = inquiry if isinstance(inquiry, str) else inquiry.question.name
        if fold(name) in map(fold, named):
            faults.add(f"question {number}", f"name: An earlier question is called {name!r}. Choose another.")
        elif name:
            # Away from its question, a condition must say which figures it is about.
            scope = own and own.scope and f"The figures from question {number}: {own.scope}"
            named[name] = replace(own, scope=scope) if own and scope else own
    return named
