"""An option for each situation, kept as a reduced decision diagram."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter, ValidationError

from montecarlo.errors import InputError, TooBigError

MAX_TABLE_CELLS = 50_000_000
LookUp = Callable[[Any, Sequence[int]], Any]


@dataclass(frozen=True)
class Level:
    """One seen value. It is multiplied by `scale`, to make it whole, and then runs from `low` to `high`."""

    name: str
    scale: int
    low: int
    high: int
    # For each node of this level, the next node for each value, with a spare at either end for the values
    # beyond. Node 0 is for situations that the table lacks.
    links: tuple[int, ...] = field(repr=False)

    @property
    def width(self) -> int:
        return self.high - self.low + 3


@dataclass(frozen=True)
class PolicyTable:
    """A walk through the levels ends at the number, from 1, of one of the `options`."""

    options: tuple[bool | int | float | str | None, ...]
    levels: tuple[Level, ...]

    @classmethod
    def of(
        cls,
        options: Sequence[Any],
        seen: Mapping[str, NDArray[Any]],
        places: NDArray[Any],
        clock: str = "",
    ) -> "PolicyTable":
        """`places` has a place in `options` for each situation; with a `clock`, one for each step."""
        # A level has a row for each distinct way into it, so the widest goes where there is only one.
        scaled = sorted(
            ((name, *_whole(values)) for name, values in seen.items()), key=lambda each: -np.ptp(each[2])
        )
        ways = [np.zeros(len(places), np.int64)]
        for _, _, values in scaled:
            ways.append(_ranks(ways[-1] * (np.ptp(values) + 1) + (values - values.min())))
        levels = []
        nodes: NDArray[Any] = places.astype(np.int32) + 1
        if clock:
            nodes, links = _reduced(np.pad(nodes, ((0, 0), (1, 1))))
            levels.append(Level(clock, 1, 0, places.shape[1] - 1, links))
        for (name, scale, values), way in reversed(list(zip(scaled, ways, strict=False))):
            low, high = int(values.min()), int(values.max())
            if (way.max() + 1) * (high - low + 3) > MAX_TABLE_CELLS:
                raise TooBigError(f"The best tactics are too big for a table: {name} takes too many values.")
            rows = np.zeros((way.max() + 1, high - low + 3), np.int32)
            rows[way, values - low + 1] = nodes
            numbers, links = _reduced(rows)
            nodes = numbers[way]
            levels.append(Level(name, scale, low, high, links))
        return cls(tuple(options), tuple(reversed(levels)))

    @classmethod
    def parse(cls, written: Any) -> "PolicyTable":
        try:
            table = TypeAdapter(cls).validate_python(written)
        except ValidationError:
            table = None
        if table is None or not table._is_sound():
            raise InputError("This table of best tactics is damaged. Make it again with best_tactics.")
        return table

    def entry(self, seen: Mapping[str, Any], look_up: LookUp) -> Any:
        """The number of the option in each situation, or 0 where the table has none."""
        node: Any = 1
        for level in self.levels:
            value = seen[level.name] if level.scale == 1 else (seen[level.name] * level.scale + 0.5)
            place = np.clip(value // 1 - level.low + 1, 0, level.width - 1)
            node = look_up(node * level.width + place, level.links)
        return node

    def _is_sound(self) -> bool:
        if not self.levels or any(each.width < 3 or each.scale < 1 for each in self.levels):
            return False
        counts = [*(len(each.links) // each.width for each in self.levels), len(self.options) + 1]
        return counts[0] >= 2 and all(
            min(level.links, default=-1) >= 0 and max(level.links) < count
            for level, count in zip(self.levels, counts[1:], strict=True)
        )


def _whole(values: NDArray[Any]) -> tuple[int, NDArray[np.int64]]:
    parts = np.unique(np.round(values % 1, 9)) if values.dtype.kind == "f" else ()
    scale = math.lcm(*(Fraction(part).limit_denominator(10_000).denominator for part in parts))
    if scale > MAX_TABLE_CELLS:
        raise TooBigError("The best tactics are too big for a table: a choice sees too many fractions.")
    return scale, np.floor(values.astype(np.float64) * scale + 0.5).astype(np.int64)


def _ranks(keys: NDArray[Any]) -> NDArray[np.int64]:
    return np.unique(keys, return_inverse=True)[1]


def _reduced(rows: NDArray[Any]) -> tuple[NDArray[np.int64], tuple[int, ...]]:
    """A node from 1 for each row, with like rows sharing one, and those nodes' links after node 0's."""
    whole = np.ascontiguousarray(rows).view(np.dtype((np.void, rows.shape[1] * rows.itemsize))).ravel()
    _, first, numbers = np.unique(whole, return_index=True, return_inverse=True)
    return numbers + 1, (0,) * rows.shape[1] + tuple(rows[first].ravel().tolist())
