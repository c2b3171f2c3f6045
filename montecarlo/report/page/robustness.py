"""Does it hold? Judges an expectation again under each challenge, and says what overturns it."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from montecarlo.balance.cases import Case
from montecarlo.balance.measurement import filled
from montecarlo.engine.program.metrics import UNFINISHED
from montecarlo.errors import InputError
from montecarlo.findings import phrases
from montecarlo.findings.estimates import NOT_ALLOWED, CaseKey, Measure, Numbers
from montecarlo.report.page.expectations import Check, checks, measures_of, worst
from montecarlo.report.page.model import Verdict
from montecarlo.report.questions import challenges
from montecarlo.report.questions.challenges import Asked, Challenge, Challenger
from montecarlo.report.questions.context import Answer, Context
from montecarlo.report.study.schema import Expectation, Question
from montecarlo.scenario.base import Scenario
from montecarlo.stats import Estimate
from montecarlo.tactics.adaptation import Adapted

_MAX_TOLD = 3
_UNTRIED = "not tried"
# If it survives all of a kind, and if only some.
_SURVIVED = {
    challenges.SWITCHES: ("every other reading", "the remaining readings"),
    challenges.ASSUMED: (
        "a step either way in each assumed number",
        "the remaining steps in assumed numbers",
    ),
}


class _Outcome(NamedTuple):
    challenge: Challenge
    # An expectation's status, or `_UNTRIED`.
    status: str
    words: str = ""


def asked_of(expectation: Expectation, question: Question, scenario: Scenario) -> Asked:
    return Asked.of(question.challenge if expectation.challenge is None else expectation.challenge, scenario)


class Robustness:
    """One answered question, whose cases are run again only as its expectations read them."""

    def __init__(
        self,
        context: Context,
        numbers: Numbers,
        answer: Callable[[Context], Answer],
        known: dict[Hashable, Any],
    ) -> None:
        self._context, self._numbers, self._answer = context, numbers, answer
        self._challenger = Challenger(context.resolved, numbers, context.plan, known)
        self._cases = {case.key: case for case in context.resolved.cases}
        self._altered: dict[Hashable, tuple[Numbers, dict[CaseKey, Adapted]]] = {}

    def challenged(self, expectation: Expectation, verdict: Verdict) -> Verdict:
        question = self._context.resolved.question
        asked = asked_of(expectation, question, self._context.resolved.scenarios[0])
        if verdict.status != "held" or not any(asked):
            return verdict
        measures = measures_of(expectation, self._numbers, question.metric)
        # The cut-off is what `unfinished` measures, so to lift it would only change the subject.
        keeps_cut_off = any(each.metric == UNFINISHED for each in measures)
        outcomes = [
            self._outcome(each, asked, expectation, measures)
            for each in self._challenger.challenges(asked)
            if not (keeps_cut_off and each.kind == challenges.CUT_OFF)
        ]
        words = _sentences(outcomes, self._challenger.taken_as_given(asked))
        status = "overturned" if any(each.status == "broken" for each in outcomes) else verdict.status
        return replace(verdict, status=status, robustness=words)

    def _outcome(
        self, challenge: Challenge, asked: Asked, expectation: Expectation, measures: list[Measure]
    ) -> _Outcome:
        question, found = self._context.resolved.question, list[Check]()
        # A tuning keeps its winner, since that is the advice on trial.
        is_by_case = question.kind in ("run", "sweep", "tune") and not self._numbers.is_timeline
        key = (challenge.words, tuple(asked.keys) if challenge.kind == challenges.TACTICS else ())
        try:
            if key not in self._altered:
                self._altered[key] = (self._by_case if is_by_case else self._whole)(challenge)
            numbers, adapted = self._altered[key]
            for check in checks(expectation, numbers, measures):
                found.append(check)
                if check.status == "broken" and challenge.kind == challenges.TACTICS:
                    break  # each further case would be another search
        except InputError as error:
            return _Outcome(challenge, _UNTRIED, phrases.one_line(error))
        if not found:
            return _Outcome(challenge, _UNTRIED, "The rules then allow none of its cases.")
        check = worst(found)
        played = adapted.get(check.cell)
        said = (f"{check.words}.", *((played.written, *played.cautions) if played else ()))
        return _Outcome(challenge, check.status, " ".join(filter(None, said)))

    def _by_case(self, challenge: Challenge) -> tuple[Numbers, dict[CaseKey, Adapted]]:
        adapted: dict[CaseKey, Adapted] = {}

        @cache
        def figures(cell: CaseKey) -> Numbers | None:
            case = self._cases[cell]
            if case.scenario is None or (changed := challenge.apply(case.scenario)) is None:
                return None
            adapted[cell] = changed
            if changed.scenario is case.scenario:
                return self._numbers
            context = self._with(self._context.resolved.base, [replace(case, scenario=changed.scenario)])
            return filled(context.blank, context.run(context.needs(())))

        def read(cell: CaseKey, measure: Measure) -> Estimate:
            return found.read(cell, measure) if (found := figures(cell)) else NOT_ALLOWED

        return replace(self._numbers, read=read), adapted

    def _whole(self, challenge: Challenge) -> tuple[Numbers, dict[CaseKey, Adapted]]:
        def changed(scenario: Scenario | None) -> Scenario | None:
            found = scenario and challenge.apply(scenario)
            return found.scenario if found else None

        resolved = self._context.resolved
        base = changed(resolved.base) if resolved.question.kind != "sweep" else resolved.base
        cases = [replace(case, scenario=changed(case.scenario)) for case in resolved.cases]
        if base is None or all(case.scenario is None for case in cases):
            raise InputError("The rules then allow none of its cases.")
        pairs = zip(cases, resolved.cases, strict=True)
        if base is resolved.base and all(new.scenario is old.scenario for new, old in pairs):
            return self._numbers, {}
        forbidden = InputError("The rules do not allow it.")
        cases = [case if case.scenario else replace(case, error=case.error or forbidden) for case in cases]
        return self._answer(self._with(base, cases)).numbers, {}

    def _with(self, base: Scenario, cases: Sequence[Case]) -> Context:
        context = self._context
        resolved = replace(context.resolved, base=base, cases=cases)
        return replace(
            context, resolved=resolved, options={**context.options, "progress": False}, is_shown=False
        )


def _sentences(outcomes: Sequence[_Outcome], given: Sequence[str]) -> str:
    def having(status: str) -> list[_Outcome]:
        # How people play is the first thing to know.
        found = [each for each in outcomes if each.status == status]
        return sorted(found, key=lambda each: each.challenge.kind != challenges.TACTICS)

    def named(some: Iterable[_Outcome]) -> str:
        return phrases.few(each.challenge.words for each in some)

    broken, close, untried = having("broken"), having("too close to call"), having(_UNTRIED)
    said = [
        f"It is {'also ' if place else ''}overturned by {each.challenge.words}: then {each.words}"
        for place, each in enumerate(broken[:_MAX_TOLD])
    ]
    if rest := broken[_MAX_TOLD:]:
        said.append(f"It is overturned too by {named(rest)}.")
    failed = {each.challenge.kind for each in outcomes if each.status != "held"}
    survived = [
        _SURVIVED[kind][kind in failed] if kind in _SURVIVED else words
        for kind, words, _ in (each.challenge for each in outcomes if each.status == "held")
    ]
    if survived:
        said.append(f"It survives {phrases.few(dict.fromkeys(survived))}.")
    if close:
        said.append(f"It is too close to call after {close[0].challenge.words}: then {close[0].words}")
    if close[1:]:
        said.append(f"So it is after {named(close[1:])}.")
    if untried:
        said.append(f"It could not be tried with {named(untried)}. {untried[0].words}")
    if not outcomes:
        said.append("Nothing that was asked for could be changed here, so it is untested.")
    if given:
        said.append(
            f"It takes as given what the study sets for {phrases.few(f'“{each}”' for each in given)}."
        )
    return " ".join(said)
