"""Counts each metric apart, for last states that are too many and too varied to keep together."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.outcomes.counts import count_rows, variety
from montecarlo.engine.outcomes.tally import Outcomes, Tally
from montecarlo.engine.program.metrics import UNFINISHED, MetricEvaluator
from montecarlo.engine.program.termination import Registers

# Registers with so few combinations repeat them often enough to be counted before they are scored.
_FEW = 1 << 15
Score = Callable[[Registers, int, tuple[str, ...]], dict[str, Array]]


def margins(last: Registers, rows: int, scoring: MetricEvaluator, score: Score, natively: bool) -> Tally:
    """A metric reads few registers, so it is worked out once for each distinct row of those alone."""
    parts = []
    for names, registers in _groups({name: variety(column) for name, column in last.items()}, scoring):
        distinct, counts = count_rows([last[name] for name in registers], rows, most=_FEW, natively=natively)
        scores = score(dict(zip(registers, distinct, strict=True)), len(counts), names)
        parts.append(Tally(Outcomes(scores, counts)))
    return Tally.of_margins(parts, list(scoring.metrics))


def _groups(
    varieties: Mapping[Any, float], scoring: MetricEvaluator
) -> Iterator[tuple[tuple[str, ...], list[Any]]]:
    """Metrics that are counted together, and the registers that they read."""

    def are_few(registers: set[Any]) -> bool:
        return math.prod(varieties[name] for name in registers) <= _FEW

    rest: tuple[set[str], set[Any]] = set(), set()
    groups: list[tuple[set[str], set[Any]]] = []
    for name, metric in scoring.metrics.items():
        # A tally also counts the unfinished trials in which a chance holds.
        names = (name, UNFINISHED) if metric.is_chance and UNFINISHED in scoring.metrics else (name,)
        inputs = scoring.only(names).inputs
        read = {each for each in varieties if (each[0] if isinstance(each, tuple) else each) in inputs}
        group = next((each for each in groups if are_few(each[1] | read)), None) if are_few(read) else rest
        if group is None:
            groups.append(group := (set(), set()))
        group[0].update(names)
        group[1].update(read)
    for metrics, registers in (*groups, rest):
        if metrics:
            yield tuple(sorted(metrics)), [name for name in varieties if name in registers]
