"""The distinct situations in which each choice is made, as far as the chooser can tell them apart."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from montecarlo.engine.compiler import Kernel, compile
from montecarlo.engine.exact.row_index import RowIndex
from montecarlo.engine.game.stages import Block
from montecarlo.engine.ir.dtypes import Array, type_for
from montecarlo.engine.ir.node import Node
from montecarlo.engine.ir.record import Decision
from montecarlo.errors import InputError
from montecarlo.policy.policy import DIE, Policy, Situation


class Site:
    """A block that is a decision's. Rows that look alike to the chooser are one information set."""

    def __init__(self, choice: "Choice", block: Block, numbers: Array) -> None:
        assert block.decision is not None
        self.choice, self.decision = choice, block.decision
        # The number of each of its situations; and if some rows share one, the place of each row's.
        self.situations = numbers
        self.of_rows: Array | None = None
        if np.bincount(numbers).max() > 1:
            self.situations, self.of_rows = np.unique(numbers, return_inverse=True)
        self.places = np.arange(len(self.situations))

    def pooled(self, by_row: Array) -> Array:
        """The sum over the rows of each situation."""
        return by_row if self.of_rows is None else np.bincount(self.of_rows, by_row)

    def spread(self, by_situation: Array) -> Array:
        return by_situation if self.of_rows is None else by_situation.take(self.of_rows, axis=-1)

    def seen(self, step: int, some: Array | slice = slice(None)) -> dict[str, Array]:
        """What is seen in its situations. What follows from the step's number is one value for all."""
        clock, tape = self._timely
        timely = tape([np.array(step, type_for(each.low, each.high)).reshape(1) for each in clock])
        seen = {name: values.take(self.situations[some]) for name, values in self.choice.seen.items()}
        return seen | dict(zip(sorted(self.decision.timely), timely, strict=True))

    def taken(self, policy: Policy, step: int) -> Array:
        """The place of the option that a policy takes in each situation."""
        if len(policy.rules) == 1 and not any(self.decision.legal):
            return np.full(len(self.situations), self.choice.options.index(policy.rules[0].use))
        with np.errstate(all="ignore"):
            return np.broadcast_to(
                policy.choice(situation_of(self.decision, self.seen(step))), len(self.situations)
            )

    @cached_property
    def _timely(self) -> tuple[list[Node], Kernel]:
        nodes = [self.decision.seen[name] for name in sorted(self.decision.timely)]
        clock = [node for node in [self.decision.clock] if not node.is_constant]
        return clock, compile(clock, nodes)


class Choice:
    """All the decisions under one key."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        decisions = [block.decision for block in blocks if block.decision]
        self.decision = first = decisions[0]
        self.key, self.options = first.key, first.options
        if any(_form(each) != _form(first) for each in decisions):
            raise InputError(
                f"{self.key}: a choice must have the same options and `sees` wherever it is made."
            )
        names = list(blocks[0].seen)
        columns = [np.concatenate([block.seen[name] for block in blocks]) for name in names]
        index = RowIndex([(each.min().item(), each.max().item(), each.dtype.kind == "f") for each in columns])
        numbers = index.number(columns, sum(block.rows for block in blocks))
        self.count = len(index)
        self.seen = dict(zip(names, index.unpack(slice(None)), strict=True))
        parts = np.split(numbers, np.cumsum([block.rows for block in blocks])[:-1])
        self.sites = {block: Site(self, block, part) for block, part in zip(blocks, parts, strict=True)}

    @cached_property
    def barred(self) -> Array | None:
        """For each option and situation, whether the option is closed. None if none ever is."""
        barred = np.array(
            [self.seen[name] == 0 if name else np.zeros(self.count, bool) for name in self.decision.legal]
        )
        return barred if barred.any() else None


def situation_of(decision: Decision, seen: Mapping[str, Array]) -> Situation:
    """The same as the rules give a policy, but in numpy arrays. The die always shows 1."""
    values = {name: each != 0 if name in decision.flags else _widened(each) for name, each in seen.items()}
    legal = [values[name] if name else np.True_ for name in decision.legal]
    return Situation(decision.options, {DIE: 1, **values}, legal, _look_up)


def _look_up(index: Array, values: Sequence[int]) -> Array:
    return np.take(values, np.asarray(index, np.intp))


def _form(decision: Decision) -> object:
    return decision.options, tuple(decision.seen), decision.timely


def _widened(values: Array) -> Array:
    return values if values.dtype.kind == "f" else values.astype(np.int64)
