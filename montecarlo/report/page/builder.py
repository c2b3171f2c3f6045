"""Answers a plan's questions, and sets the answers out as a page."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from montecarlo.errors import InputError, under_key
from montecarlo.findings import phrases
from montecarlo.findings.estimates import VARIANT, CaseKey, Measure, Numbers
from montecarlo.findings.finding import Passage
from montecarlo.params.names import fold
from montecarlo.report.page import appendix
from montecarlo.report.page.expectations import judge
from montecarlo.report.page.model import Page, Section, Verdict
from montecarlo.report.page.placeholders import fill
from montecarlo.report.page.robustness import Robustness, asked_of
from montecarlo.report.questions import best_play, changes, choices, marks, runs, timelines
from montecarlo.report.questions.context import Answer, Context, distinct
from montecarlo.report.study.faults import Faults
from montecarlo.report.study.plan import ResolvedQuestion, StudyPlan
from montecarlo.runner.options import RunOptions
from montecarlo.runner.result import Result
from montecarlo.stats import Estimate

_SAMPLED = (
    "A range in brackets is a 95% interval. The figure comes from simulated trials, and the true value very "
    "likely lies in that range."
)
_MAX_NOTES = 12


class _Kind(NamedTuple):
    blank: Callable[[ResolvedQuestion], Numbers]
    answer: Callable[[Context], Answer]
    title: str


_KINDS = {
    "run": _Kind(runs.blank, runs.answer_run, "What happens?"),
    "sweep": _Kind(runs.blank, runs.answer_sweep, "The effect of {}"),
    "narrate": _Kind(runs.blank, runs.answer_narration, "One trial, roll by roll"),
    "timeline": _Kind(timelines.blank, timelines.answer, "How does it unfold?"),
    "compare": _Kind(changes.blank_comparison, changes.answer_comparison, "What does the change do?"),
    "tune": _Kind(choices.blank, choices.answer, "The best choice of {}"),
    "sensitivity": _Kind(changes.blank_sensitivity, changes.answer_sensitivity, "What matters most?"),
    "best_tactics": _Kind(best_play.blank, best_play.answer, "How is it best played?"),
}


class _Words(NamedTuple):
    """The author's text, with its placeholders filled."""

    intro: Passage
    recommendation: Passage
    texts: list[Passage]
    findings: list[Passage]
    verdicts: list[Verdict]


def validate(
    plan: StudyPlan, questions: Sequence[ResolvedQuestion | str]
) -> list[tuple[Numbers, list[Measure]]]:
    """Check every name in a study without running it. A question with faults stands as its name.

    It returns each question's blank numbers, and the measures that the author's words read from them.
    """
    faults, found = Faults(), []
    listening: list[Numbers | None] = []
    for number, resolved in enumerate(questions, start=1):
        listening.append(None)
        if isinstance(resolved, ResolvedQuestion):
            with faults.under(f"question {number}"):
                blank, quoted = _checked_blank(resolved), list[Measure]()
                listening[-1] = replace(blank, read=_listener(quoted))
                found.append((blank, quoted))
    with faults.under(""):
        _words(plan, questions, listening)
    faults.raise_any()
    return found


def compose(plan: StudyPlan, options: dict[str, Any], advance: Callable[[int], None]) -> Page:
    answers, titles = [], []
    done: dict[Hashable, Result] = {}
    known: dict[Hashable, Any] = {}
    challengers: list[Callable[[Verdict], Verdict]] = []
    validated = plan.validated or validate(plan, plan.questions)
    for number, (resolved, (blank, quoted)) in enumerate(
        zip(plan.questions, validated, strict=True), start=1
    ):
        kind = _kind(resolved)
        varied = phrases.listed(
            "the variant" if key == VARIANT else blank.label(key) for key in resolved.axes
        )
        titles.append(resolved.question.title.strip() or kind.title.format(varied))
        with under_key(f"question {number}"):
            context = Context(
                resolved, titles[-1], blank, distinct(quoted), {**options, **resolved.options}, done
            )
            answer = kind.answer(context)
            tests = Robustness(context, answer.numbers, kind.answer, known)
            challengers += [partial(tests.challenged, each) for each in resolved.question.expect]
            answers.append(_headlined(answer, resolved.question.headlines))
        advance(1)
    words = _words(plan, plan.questions, [answer.numbers for answer in answers])
    sections = list(map(_section, titles, words.texts, words.findings, answers))
    changes = appendix.changes(plan)
    is_as_written = not changes and appendix.has_rules(plan)
    notes = list(dict.fromkeys(note for answer in answers for note in answer.notes))[:_MAX_NOTES]
    return Page(
        title=plan.title,
        intro=words.intro,
        recommendation=words.recommendation,
        verdicts=[challenge(each) for challenge, each in zip(challengers, words.verdicts, strict=True)],
        sections=sections,
        changes=changes,
        readings=appendix.readings(plan),
        inputs=appendix.inputs(plan),
        notes=(
            ["Every rule and reading is at its default, which follows the rule text."]
            if is_as_written
            else []
        )
        + notes,
        sampled=_SAMPLED if any(answer.how.is_sampled for answer in answers) else "",
    )


def _headlined(answer: Answer, headlines: Sequence[str]) -> Answer:
    """The author's titles go on the first figures, in order."""
    figures = list(answer.figures)
    if len(headlines) > len(figures):
        has = phrases.counted(len(figures), "figure")
        raise InputError(f"headline: This question has {has}, which is too few for {len(headlines)}.")
    for place, headline in enumerate(headlines):
        if headline.strip():
            figures[place] = replace(figures[place], headline=headline.strip())
    return replace(answer, figures=figures)


def _section(title: str, text: Passage, own_finding: Passage, answer: Answer) -> Section:
    finding, leads = (
        own_finding if own_finding.text else answer.finding,
        bool(own_finding.text) or answer.is_summary,
    )
    return Section(
        title,
        text,
        finding,
        leads,
        answer.how.words,
        answer.figures,
        answer.tables,
        answer.story,
        answer.code,
    )


def _kind(resolved: ResolvedQuestion) -> _Kind:
    return _KINDS["timeline" if resolved.question.show == "timeline" else resolved.question.kind]


def _checked_blank(resolved: ResolvedQuestion) -> Numbers:
    blank, faults, measures = _kind(resolved).blank(resolved), Faults(), []
    with faults.under(""):
        if tactics := RunOptions.of(resolved.options).tactics:
            tactics.game(resolved.base)
    for name in resolved.question.metric:
        with faults.under("metric"):
            measures.append(blank.measure(name))
    faults.raise_any()
    with under_key("marks"):
        marks.check_marks(resolved.question.marks, blank, measures)
    return blank


def _listener(quoted: list[Measure]) -> Callable[[CaseKey, Measure], Estimate]:
    def read(_: CaseKey, measure: Measure) -> Estimate:
        quoted.append(measure)
        return Estimate(0, 0, 0)

    return read


def _words(
    plan: StudyPlan, questions: Sequence[ResolvedQuestion | str], numbers: Sequence[Numbers | None]
) -> _Words:
    faults = Faults()
    named = _named(questions, numbers, faults)

    def filled(place: str, text: str, own: Numbers | None) -> Passage:
        with faults.under(place):
            return fill(text, named, own)
        return Passage()

    words = _Words(
        filled("intro", plan.intro, None), filled("recommendation", plan.recommendation, None), [], [], []
    )
    for number, (resolved, own) in enumerate(zip(questions, numbers, strict=True), start=1):
        if isinstance(resolved, ResolvedQuestion) and own is not None:
            question = resolved.question
            words.texts.append(filled(f"question {number}: text", question.text, own))
            words.findings.append(filled(f"question {number}: finding", question.finding, own))
            for place, expectation in enumerate(question.expect, start=1):
                with faults.under(f"question {number}: expect.{place}"):
                    asked_of(expectation, question, resolved.scenarios[0])
                    words.verdicts.append(judge(expectation, own, question.metric))
    faults.raise_any()
    return words


def _named(
    questions: Sequence[ResolvedQuestion | str], numbers: Sequence[Numbers | None], faults: Faults
) -> Mapping[str, Numbers | None]:
    named: dict[str, Numbers | None] = {}
    for number, (resolved, own) in enumerate(zip(questions, numbers, strict=True), start=1):
        name = resolved if isinstance(resolved, str) else resolved.question.name
        if fold(name) in map(fold, named):
            faults.add(f"question {number}", f"name: An earlier question is called {name!r}. Choose another.")
        elif name:
            # Away from its question, a condition must say which figures it is about.
            scope = own and own.scope and f"The figures from question {number}: {own.scope}"
            named[name] = replace(own, scope=scope) if own and scope else own
    return named
