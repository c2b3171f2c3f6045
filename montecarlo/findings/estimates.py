"""`Numbers`: estimates by case and metric, from which every sentence and chart is made."""

import itertools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from montecarlo.engine.program.metrics import MetricInfo
from montecarlo.errors import InputError, suggest
from montecarlo.findings.finding import Passage
from montecarlo.findings.phrases import capital, listed, shown
from montecarlo.params.names import NameTable, fold
from montecarlo.stats import Estimate

# A value of each axis.
CaseKey = tuple[Any, ...]
BASE, VARIANT, DIFFERENCE = "base", "variant", "difference"
NOT_ALLOWED = Estimate(math.nan, math.nan, math.nan)

_THRESHOLD = re.compile(r"([^<>=]+)(>=|<=|=)\s*(-?\d+(?:\.\d+)?)\s*")
_BOUNDS = {">=": ("at_least", "{} or more"), "<=": ("at_most", "{} or less"), "=": ("exactly", "exactly {}")}
_EXTREME = re.compile(r"(lowest|highest)\s+(.+)", re.IGNORECASE)
_TERM = re.compile(r"""(?:"[^"]*"|'[^']*'|[^,])+""")


@dataclass(frozen=True)
class Measure:
    """A metric, or the chance that it passes a threshold, as in "fatigue >= 5"."""

    info: MetricInfo
    metric: str
    bounds: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Numbers:
    """Estimates by case and metric.

    With the default `read` it has only the cases, enough to validate a study.
    """

    axes: Mapping[str, Sequence[Any]]
    metrics: NameTable[MetricInfo]
    # An author's words for keys, values and metrics.
    labels: NameTable[str] = field(default_factory=lambda: NameTable({}))
    units: Mapping[str, str] = field(default_factory=dict)
    read: Callable[[CaseKey, Measure], Estimate] = lambda cell, measure: Estimate(0, 0, 0)
    # The cell that is meant when none is named.
    default: CaseKey | None = None
    # Whether that cell is a winner, so that None means that there was no winner.
    is_tuning: bool = False
    # In a tuning, the cells from best to worst.
    ranking: Sequence[CaseKey] = ()
    # In a tuning, the keys of `for_every`. A selection that names no other key is of the winner's cases.
    every: Sequence[str] = ()
    # In a sweep with a band: its edges in words, given the values of every key but the first.
    band: Callable[[CaseKey], str] | None = None
    takes_thresholds: bool = True
    # Whether the first axis is the step of a trial.
    is_timeline: bool = False
    # Whether a cell holds a change in a figure, and not the figure.
    is_difference: Callable[[CaseKey], bool] = lambda cell: False
    # Which trials the figures count, if not all.
    scope: str = ""
    # Whether a cell's case was run, so that a missing figure is one that the case does not have.
    was_run: Callable[[CaseKey], bool] = lambda cell: False

    def cells(self) -> list[CaseKey]:
        return list(itertools.product(*self.axes.values()))

    def label(self, key: str) -> str:
        """The author's word for a parameter or a metric."""
        if (name := self.labels.name_of(key)) is not None:
            return self.labels[name]
        if (info := self.metrics.get(key)) and info.member:
            return info.said_of(info.member[1])
        key = key.removeprefix("rules.")
        # A dotted key is no phrase, so it stays as it would be typed.
        return key if "." in key else key.replace("_", " ")

    def name(self, value: Any) -> Any:
        """The author's word for a value that is a name."""
        known = self.labels.name_of(value) if isinstance(value, str) else None
        return value if known is None else self.labels[known]

    def describe(self, cell: CaseKey) -> str:
        """Such as "pace 3, old ice". A name speaks for itself."""
        return ", ".join(self.describe_value(key, value) for key, value in zip(self.axes, cell, strict=True))

    def describe_value(self, key: str, value: Any) -> str:
        return self.name(value) if isinstance(value, str) else f"{self.label(key)} {shown(value)}"

    def place(self, values: Mapping[str, Any]) -> str:
        """Such as "for “skis” at DX 10". A name may be any part of speech, so it is quoted."""
        names = ", ".join(self.name(value) for value in values.values() if isinstance(value, str))
        amounts = [(self.label(key), value) for key, value in values.items() if not isinstance(value, str)]
        is_terse = all(len(label.split()) < 3 and not isinstance(value, bool) for label, value in amounts)
        lead, verb = ("at", " ") if is_terse else ("when", " is ")
        rest = listed(f"{label}{verb}{shown(value)}" for label, value in amounts)
        return " ".join(filter(None, (names and f"for “{names}”", rest and f"{lead} {rest}")))

    def over(self, keys: Sequence[str]) -> "Numbers":
        """With these axes, in this order. Any other stands at its first value."""

        def whole(cell: CaseKey) -> CaseKey:
            return tuple(cell[keys.index(key)] if key in keys else each[0] for key, each in self.axes.items())

        return replace(
            self,
            axes={key: self.axes[key] for key in keys},
            read=lambda cell, measure: self.read(whole(cell), measure),
            was_run=lambda cell: self.was_run(whole(cell)),
            ranking=[tuple(cell[list(self.axes).index(key)] for key in keys) for cell in self.ranking],
            default=self.default and tuple(self.default[list(self.axes).index(key)] for key in keys),
        )

    def passage(self, text: str, measures: Sequence[Measure]) -> Passage:
        return Passage(text, tuple(filter(None, dict.fromkeys(map(self.caveat, measures)))))

    def measure(self, typed: str) -> Measure:
        match = None if self.metrics.name_of(typed) else _THRESHOLD.fullmatch(typed)
        info = self.metrics.find((match[1] if match else typed).strip(), "metric")
        if not match:
            return Measure(info, info.name)
        if not self.takes_thresholds:
            raise InputError(f"{typed!r} has a threshold, which needs a run or a sweep that is no timeline.")
        keyword, phrase = _BOUNDS[match[2]]
        meaning = f"the chance of {phrase.format(f'{match[3]} {info.unit}'.rstrip())} for {info.meaning}"
        name = f"{info.name} {match[2]} {match[3]}"
        chance = replace(info, name=name, meaning=meaning, unit="", is_chance=True)
        return Measure(chance, info.name, {keyword: float(match[3])})

    def axis(self, typed: str) -> str | None:
        """An axis by its key, the end of its key, or its label."""
        for spell in (lambda key: key, lambda key: key.rpartition(".")[2], self.label):
            found = [key for key in self.axes if fold(spell(key)) == fold(typed)]
            if len(found) == 1:
                return found[0]
        return None

    def select(self, selector: str) -> list[CaseKey]:
        """The cells that "pace=3, skis" or "st=9, lowest seconds" leaves."""
        chosen: dict[str, list[Any]] = {}
        extreme = None
        for term in filter(None, map(str.strip, _TERM.findall(selector))):
            if not self._holders(term) and (match := _EXTREME.fullmatch(term)):
                extreme = match
            else:
                key, value = self._term(term)
                chosen.setdefault(key, []).append(value)
        if chosen.keys() <= set(self.every) and (self.every or not extreme):
            if self.default is not None:
                own = zip(self.axes, self.default, strict=True)
                chosen |= {key: [value] for key, value in own if key not in self.every}
                if not self.every:
                    return [self.default]
            elif self.is_tuning:
                raise InputError("There is no best case to speak of, since nothing tried keeps the limits.")
        cells = list(itertools.product(*(chosen.get(key, values) for key, values in self.axes.items())))
        if extreme is None:
            return cells
        measure, sign = self.measure(extreme[2]), 1 if extreme[1].lower() == "lowest" else -1
        scores = [sign * self.read(cell, measure).estimate for cell in cells]
        return [min(zip(cells, scores, strict=True), key=lambda pair: (math.isnan(pair[1]), pair[1]))[0]]

    def one(self, selector: str) -> CaseKey:
        cells = self.select(selector)
        if len(cells) > 1:
            open_axes = [
                (key, cells[0][place])
                for place, key in enumerate(self.axes)
                if len({cell[place] for cell in cells}) > 1
            ]
            example = ", ".join(f"{key}={shown(value)}" for key, value in open_axes)
            raise InputError(f"Say which {listed(key for key, _ in open_axes)} you mean, as in [{example}].")
        return cells[0]

    def caveat(self, measure: Measure) -> str:
        """What must be said wherever this figure is."""
        meaning = self.metrics.get(measure.metric, measure.info).meaning
        own = measure.info.caveat and f"{capital(meaning)}: {measure.info.caveat}"
        return " ".join(filter(None, (self.scope, own)))

    def gap(self, cell: CaseKey) -> str:
        """Why a cell has no figure."""
        return "does not apply" if self.was_run(cell) else "not allowed"

    def _holders(self, typed: str) -> list[tuple[str, Any]]:
        return [(key, value) for key, values in self.axes.items() for value in matching(typed, values)]

    def _term(self, term: str) -> tuple[str, Any]:
        if not self.axes:
            raise InputError(f"This question varies nothing, so there is no {term!r} to choose.")
        holders = self._holders(term)
        if len(holders) == 1:
            return holders[0]
        name, equals, typed = (part.strip() for part in term.partition("="))
        if not equals:
            if holders:
                raise InputError(
                    f"{term!r} is ambiguous: write {' or '.join(f'{k}={term}' for k, _ in holders)}."
                )
            every = [shown(value) for values in self.axes.values() for value in values]
            raise InputError(f"This question does not try {term!r}. {suggest(term, every)}")
        key = self.axis(name)
        if key is None:
            raise InputError(f"This question does not vary {name!r}. {suggest(name, self.axes)}")
        return key, self.value(key, typed)

    def value(self, key: str, typed: str) -> Any:
        """The axis's own spelling of a value."""
        if found := matching(typed, self.axes[key]):
            return found[0]
        hint = suggest(typed, map(shown, self.axes[key]))
        raise InputError(f"This question does not try {key} = {typed}. {hint}")


def matching(typed: str, values: Sequence[Any]) -> list[Any]:
    if len(typed) > 1 and typed[0] == typed[-1] and typed[0] in "'\"":
        typed = typed[1:-1]
    try:
        number: float | None = float(typed.replace("−", "-"))
    except ValueError:
        number = None

    def alike(value: Any) -> bool:
        if isinstance(value, bool):
            return typed.lower() in (shown(value), str(value).lower())
        # Folding drops a minus sign, so it is for words only.
        return (
            value == number if not isinstance(value, str) else number is None and fold(value) == fold(typed)
        )

    return [value for value in values if value == typed] or [value for value in values if alike(value)]
