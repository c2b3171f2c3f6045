"""Times work side by side, interleaved, so that a busy moment slows both sides alike."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import process_time


@dataclass(frozen=True)
class Work:
    """`do(round)` does `amount` units of work."""

    do: Callable[[int], object]
    amount: float = 1


def seconds_each(
    works: Sequence[Work], rounds: int, *, warm_up: bool = True, clock: Callable[[], float] = process_time
) -> list[list[float]]:
    """For each work, its seconds a unit in each round. Work that other processes do needs the wall clock."""
    times: list[list[float]] = [[] for _ in works]
    for round_ in range(not warm_up, rounds + 1):
        for work, own in zip(works, times, strict=True):
            start = clock()
            work.do(round_)
            own += [(clock() - start) / work.amount] if round_ else []
    return times


def duration(times: Sequence[float]) -> str:
    """The median, and the least and greatest."""
    median = statistics.median(times)
    size, unit = next(each for each in ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (0, "ns")) if median >= each[0])
    return _spread([time / (size or 1e-9) for time in times], f" {unit}")


def ratio(slow: Sequence[float], fast: Sequence[float]) -> tuple[float, str]:
    ratios = [a / b for a, b in zip(slow, fast, strict=True)]
    return statistics.median(ratios), _spread(ratios, "×")


def verdict(median: float, floor: float | None) -> str:
    return "" if floor is None else f"{floor:g}×, {'met' if median >= floor else 'MISSED'}"


def _spread(values: Sequence[float], unit: str) -> str:
    median, low, high = (
        f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
        for value in (statistics.median(values), min(values), max(values))
    )
    return f"{median}{unit}" if len(values) == 1 else f"{median}{unit} ({low}–{high})"
