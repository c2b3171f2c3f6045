"""The situations in which a choice is made, how often each comes up, and what is chosen there."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from montecarlo.engine.game.choices import situation_of
from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.ir.node import Node
from montecarlo.engine.ir.record import Decision, Record
from montecarlo.engine.program.program import OutgrownError, Program, program_of
from montecarlo.engine.program.trace import Trace
from montecarlo.engine.sampler.player import Player
from montecarlo.engine.sampler.rng import START, KeyedDice, trial_tokens
from montecarlo.policy.policy import CHAIN_CLOCK, CLOCK, Situation
from montecarlo.scenario.base import Scenario


@dataclass(frozen=True, eq=False)
class Visits:
    decision: Decision
    seen: dict[str, Array]
    # Times a trial.
    weights: Array
    # The place of the option taken.
    taken: Array
    # In a solved game, a row for each option of what it loses against the best.
    regrets: Array = field(default_factory=lambda: np.empty((0, 0)))

    @cached_property
    def situation(self) -> Situation:
        return situation_of(self.decision, self.seen)

    @cached_property
    def names(self) -> list[str]:
        """What is seen that varies, in the order of the rule's `sees`, less what repeats another."""
        ranks: dict[bytes, str] = {}
        has_own_clock = bool(self.decision.timely - {CLOCK, CHAIN_CLOCK})
        for name in self.decision.seen:
            if name not in (*self.decision.legal, CHAIN_CLOCK) and not (name == CLOCK and has_own_clock):
                levels, rank = np.unique(self.seen[name], return_inverse=True)
                if len(levels) > 1 and (len(levels) - 1 - rank).tobytes() not in ranks:
                    ranks.setdefault(rank.tobytes(), name)
        return list(ranks.values())

    @property
    def shares(self) -> Array:
        """The share of the times that each option is taken."""
        return np.bincount(self.taken, self.weights, len(self.decision.options)) / (self.weights.sum() or 1)


def joined(parts: Sequence[Visits]) -> Visits:
    first = parts[0]
    return Visits(
        first.decision,
        {name: np.concatenate([part.seen[name] for part in parts]) for name in first.seen},
        np.concatenate([part.weights for part in parts]),
        np.concatenate([part.taken for part in parts]),
        np.concatenate([part.regrets for part in parts], axis=1),
    )


def sampled_visits(
    scenario: Scenario, groups: Mapping[str, str], seed: int, trials: int
) -> dict[str, Visits]:
    """Plays some trials, and gathers the visits to each policy under the name that `groups` gives its key."""
    program = program_of(scenario)
    while True:
        with suppress(OutgrownError):
            parts: dict[str, list[Visits]] = {}
            for trace, values in _played(program, seed, trials):
                for decision in trace.record.decisions:
                    (rows,) = np.broadcast_to(values[decision.mask], trials).nonzero()
                    if decision.key in groups and len(rows):
                        taken, *seen = (
                            np.broadcast_to(values[node], trials).take(rows)
                            for node in (decision.taken, *decision.seen.values())
                        )
                        named, weights = (
                            dict(zip(decision.seen, seen, strict=True)),
                            np.full(len(rows), 1 / trials),
                        )
                        parts.setdefault(groups[decision.key], []).append(
                            Visits(decision, named, weights, taken)
                        )
            return {name: joined(each) for name, each in parts.items()}


def _played(program: Program, seed: int, trials: int) -> Iterator[tuple[Trace, dict[Node, Array]]]:
    player, tokens = Player(program, _watched), trial_tokens(seed, np.arange(trials))
    registers, values = player.begin(trials, KeyedDice(*program.dice_key(seed, START), tokens))
    yield program.start, values
    for step in program.steps_taken(registers):
        dice = KeyedDice(*program.dice_key(seed, step), tokens)
        yield program.steps[program.schedule[step]], player.advance(registers, step, dice)


def _watched(record: Record) -> list[Node]:
    return [node for each in record.decisions for node in (each.mask, each.taken, *each.seen.values())]
