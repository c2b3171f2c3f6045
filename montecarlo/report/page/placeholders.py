"""Fills an author's words with computed figures, so that the prose cannot drift from them."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from montecarlo.errors import Faults, InputError, raise_any, suggest
from montecarlo.findings import phrases
from montecarlo.findings.estimates import CaseKey, Measure, Numbers
from montecarlo.findings.finding import Passage
from montecarlo.params.names import NameTable, fold

_BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")
_REFERENCE = re.compile(r"([^\[\]]+)(?:\[(.*)\]\s*)?", re.DOTALL)


class Quote(NamedTuple):
    """A figure that the prose gives."""

    # The name of its question, or "" for the one whose words these are.
    question: str
    cell: CaseKey
    measure: Measure
    figure: str


def fill(
    text: str, questions: Mapping[str, Numbers | None], own: Numbers | None, quotes: list[Quote]
) -> Passage:
    """Replace each {question.metric[cell]}, and add its figure to `quotes`.

    A question that is None has faults of its own, and is let be.
    """
    faults = Faults()
    caveats: list[str] = []

    def replacement(match: re.Match[str]) -> str:
        if match[0] in ("{{", "}}"):
            return match[0][0]
        with faults.under(match[0]):
            if match[1] is None:
                raise InputError(f"This brace has no partner. Write {match[0] * 2} to show one.")
            words, caveat = _figure(" ".join(match[1].split()), NameTable(questions), own, quotes)
            caveats.append(caveat)
            return words
        return ""

    filled = _BRACES.sub(replacement, text.strip())
    raise_any(faults)
    return Passage(filled, tuple(filter(None, dict.fromkeys(caveats))))


def _figure(
    reference: str, questions: NameTable[Numbers | None], own: Numbers | None, quotes: list[Quote]
) -> tuple[str, str]:
    match = _REFERENCE.fullmatch(reference)
    if not match:
        raise InputError("A placeholder is written {question.metric} or {question.metric[pace=3]}.")
    name, selector = match[1].strip(), match[2] or ""
    head, _, rest = name.partition(".")
    numbers, question = own, ""
    if rest and questions.name_of(head) and not (own and own.axis(name)):
        numbers, question, name = questions.find(head, "question"), head, rest
        if numbers is None:
            return "", ""
    if numbers is None:
        raise InputError(f"Start with the `name` of a question, then a dot. {suggest(head, questions)}")
    # A parameter and a metric may share a name, and then the metric is meant.
    if not numbers.metrics.name_of(name):
        if key := numbers.axis(name):
            return phrases.shown(_values(numbers, selector, [key])[0]), ""
        if fold(name) == "band" and numbers.band:
            return numbers.band(_values(numbers, selector, list(numbers.axes)[1:])), ""
        if fold(name) == "best" and numbers.is_tuning:
            keys = [key for key in numbers.axes if key not in numbers.every]
            return numbers.over(keys).describe(_values(numbers, selector, keys)), ""
    cell, measure = numbers.one(selector), numbers.measure(name)
    found = numbers.read(cell, measure)
    if math.isnan(found.estimate):
        why = f"that case has no {measure.metric!r}" if numbers.was_run(cell) else "the rules do not allow it"
        raise InputError(f"There is no figure for {numbers.describe(cell)}: {why}.")
    figure = phrases.full(found, measure.info, difference=numbers.is_difference(cell))
    quotes.append(Quote(question, cell, measure, figure))
    return figure, numbers.caveat(measure)


def _values(numbers: Numbers, selector: str, keys: list[str]) -> CaseKey:
    """The values of these keys, on which the cells selected must agree."""
    places = [list(numbers.axes).index(key) for key in keys]
    found = {tuple(cell[place] for place in places) for cell in numbers.select(selector)}
    return found.pop() if len(found) == 1 else numbers.one(selector)
