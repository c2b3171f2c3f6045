"""`Trace`: one method of a scenario, recorded with its inputs and results."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.ir.node import Node, shape_of
from montecarlo.engine.ir.record import Check, Record
from montecarlo.errors import InputError


@dataclass(frozen=True)
class Trace:
    record: Record
    # The nodes for the state going in, by name. Values that never vary are left out.
    given: dict[str, Node]
    results: dict[str, Node]

    @property
    def checks(self) -> list[Check]:
        return self.record.checks

    def shape(self) -> Hashable:
        counts = self.record.counts
        nodes = [
            *self.results.values(),
            *(count.amount for count in counts),
            *(c.broken for c in self.checks),
        ]
        return tuple(self.results), tuple(count[:2] for count in counts), shape_of(nodes)


def raise_if_broken(checks: Sequence[Check], broken: Sequence[Array]) -> None:
    for check, rows in zip(checks, broken, strict=True):
        if rows.any():
            raise InputError(check.complaint)


def counter_ranges(
    counters: Sequence[str], steps: Sequence[Trace], step_limit: int
) -> dict[str, tuple[float, float, bool]]:
    """For each counter: the least and greatest total, and whether it may be a fraction."""
    ranges = dict.fromkeys(counters, (0.0, 0.0, False))
    for step in steps:
        own = dict.fromkeys(counters, (0.0, 0.0, False))
        for (name, scale), total in step.record.totals.items():
            (low, high, real), ends = own[name], (scale * total.low, scale * total.high)
            own[name] = low + min(ends), high + max(ends), real or total.real or isinstance(scale, float)
        for name, (low, high, real) in own.items():
            least, most, was_real = ranges[name]
            ranges[name] = min(least, low * step_limit), max(most, high * step_limit), real or was_real
    return {name: each if each[2] else (int(each[0]), int(each[1]), False) for name, each in ranges.items()}
