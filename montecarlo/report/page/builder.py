"""Answers a plan's questions, and sets the answers out as a page."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from montecarlo.display import TextTable
from montecarlo.errors import Faults, InputError, raise_any, under_key
from montecarlo.findings import phrases
from montecarlo.findings.estimates import VARIANT, CaseKey, Measure, Numbers
from montecarlo.findings.finding import DataTable, Passage
from montecarlo.params.names import fold
from montecarlo.report.page import appendix
from montecarlo.report.page.expectations import judge
from montecarlo.report.page.model import Page, Section, Verdict
from montecarlo.report.page.placeholders import Quote, fill
from montecarlo.report.page.robustness import Robustness, asked_of
from montecarlo.report.page.setup import setup
from montecarlo.report.questions import best_play, changes, choices, marks, runs, timelines
from montecarlo.report.questions.context import Answer, Context, distinct
from montecarlo.report.study.plan import ResolvedQuestion, StudyPlan
from montecarlo.runner.options import RunOptions
from montecarlo.runner.result import Result
from montecarlo.stats import Estimate

_SAMPLED = (
    "A figure with a range in brackets comes from playing the rules many times over. The true value lies in "
    "such a range 19 times in 20, so figures whose ranges overlap may be much the same."
)
_MAX_NOTES, _GIST_LETTERS = 12, 200
# Not within a placeholder.
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])(?![^{}]*\})")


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
    # The start of the recommendation, or else of the introduction.
    gist: Passage
    # For each question, its figures that any of these words give.
    quotes: list[list[Quote]]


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
    with faults.under():
        _words(plan, questions, listening)
    raise_any(faults)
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
    shared = [note for note in dict.fromkeys(answers[0].notes) if all(note in each.notes for each in answers)]
    sections = [
        replace(section, setup=setup(resolved, answer.numbers), notes=_notes([answer], answer.notes, shared))
        for section, resolved, answer in zip(
            map(_section, titles, words.texts, words.findings, words.quotes, answers),
            plan.questions,
            answers,
            strict=True,
        )
    ]
    changes = appendix.changes(plan)
    is_as_written = not changes and appendix.has_rules(plan)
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
        + _notes(answers, shared),
        sampled=_SAMPLED if any(answer.how.is_sampled for answer in answers) else "",
        headline=str(words.gist if words.gist.text else sections[0].finding),
        files=plan.files,
    )


def _notes(answers: Sequence[Answer], notes: Sequence[str], said: Sequence[str] = ()) -> list[str]:
    """One case keeps all its notes, or a party's last members would lose theirs."""
    own = [note for note in dict.fromkeys(notes) if note not in said]
    if all(each.numbers.axes for each in answers) and (more := len(own) - _MAX_NOTES) > 1:
        own[_MAX_NOTES:] = [f"There are {more:,} more such notes. Run one case to see its own."]
    return own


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


def _section(
    title: str, text: Passage, own_finding: Passage, quotes: Sequence[Quote], answer: Answer
) -> Section:
    finding, leads = (
        own_finding if own_finding.text else answer.finding,
        bool(own_finding.text) or answer.is_summary or not answer.figures,
    )
    return Section(
        title,
        text,
        finding,
        leads,
        answer.how.words,
        answer.figures,
        [*answer.tables, *_untabled(quotes, answer)],
        answer.story,
        answer.code,
    )


def _untabled(quotes: Sequence[Quote], answer: Answer) -> list[DataTable]:
    """A table of the figures that the prose gives and the question's own tables leave out, if any."""
    numbers = answer.numbers
    missing = {
        (each.cell, each.measure.info.name): each
        for each in quotes
        if not any(_shows(table.sheet, each, numbers) for table in answer.tables)
    }
    if not missing or answer.story:
        return []
    rows, data = [], []
    for (cell, name), each in missing.items():
        rows.append([*map(phrases.shown, map(numbers.name, cell)), each.measure.info.meaning, each.figure])
        data.append((*cell, name, *numbers.read(cell, each.measure)))
    header = [*map(numbers.label, numbers.axes), "what", "chance or average"]
    sheet = TextTable("Other figures that the text gives", header, rows, figures=[len(header) - 1])
    return [DataTable(sheet, pd.DataFrame(data, columns=[*numbers.axes, "metric", *Estimate._fields]))]


def _shows(sheet: TextTable, quote: Quote, numbers: Numbers) -> bool:
    """Whether the figure stands in a row or under a heading that names its case."""
    names = [{phrases.shown(numbers.name(value)), numbers.label(str(value))} for value in quote.cell]
    return any(
        cell == quote.figure and all(name & {*row, heading} for name in names)
        for row in sheet.rows
        for cell, heading in zip(row, sheet.header, strict=True)
    )


def _kind(resolved: ResolvedQuestion) -> _Kind:
    return _KINDS["timeline" if resolved.question.show == "timeline" else resolved.question.kind]


def _checked_blank(resolved: ResolvedQuestion) -> Numbers:
    blank, faults, measures = _kind(resolved).blank(resolved), Faults(), []
    with faults.under():
        if tactics := RunOptions.of(resolved.options).tactics:
            tactics.game(resolved.base)
    for name in resolved.question.metric:
        with faults.under("metric"):
            measures.append(blank.measure(name))
    raise_any(faults)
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

    quotes: list[list[Quote]] = [[] for _ in questions]
    places = {fold(_name(each)): place for place, each in enumerate(questions)}

    def filled(place: str, text: str, own: int | None = None) -> Passage:
        with faults.under(place):
            found: list[Quote] = []
            passage = fill(text, named, None if own is None else numbers[own], found)
            for each in found:
                quotes[places[fold(each.question)] if each.question or own is None else own].append(each)
            return passage
        return Passage()

    intro, recommendation = filled("intro", plan.intro), filled("recommendation", plan.recommendation)
    gist = _start(plan.recommendation if recommendation.text else plan.intro if intro.text else "")
    words = _Words(intro, recommendation, [], [], [], filled("recommendation", gist), quotes)
    for number, (resolved, own) in enumerate(zip(questions, numbers, strict=True), start=1):
        if isinstance(resolved, ResolvedQuestion) and own is not None:
            question = resolved.question
            words.texts.append(filled(f"question {number}: text", question.text, number - 1))
            words.findings.append(filled(f"question {number}: finding", question.finding, number - 1))
            for place, expectation in enumerate(question.expect, start=1):
                with faults.under(f"question {number}: expect.{place}"):
                    asked_of(expectation, question, resolved.scenarios[0])
                    words.verdicts.append(judge(expectation, own, question.metric))
    raise_any(faults)
    return words


def _start(text: str) -> str:
    """The first sentence, and as many more of its paragraph as fit in a few lines."""
    start, *rest = _SENTENCE_END.split(re.split(r"\n\s*\n", text.strip())[0])
    for sentence in rest:
        if len(start) + len(sentence) > _GIST_LETTERS:
            break
        start += f" {sentence}"
    return start


def _name(resolved: ResolvedQuestion | str) -> str:
    return resolved if isinstance(resolved, str) else resolved.question.name


def _named(
    questions: Sequence[ResolvedQuestion | str], numbers: Sequence[Numbers | None], faults: Faults
) -> Mapping[str, Numbers | None]:
    named: dict[str, Numbers | None] = {}
    for number, (resolved, own) in enumerate(zip(questions, numbers, strict=True), start=1):
        name = _name(resolved)
        if fold(name) in map(fold, named):
            faults.add(f"question {number}", f"name: An earlier question is called {name!r}. Choose another.")
        elif name:
            # Away from its question, a condition must say which figures it is about.
            scope = own and own.scope and f"The figures from question {number}: {own.scope}"
            named[name] = replace(own, scope=scope) if own and scope else own
    return named
