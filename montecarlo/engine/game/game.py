"""Backward induction over a program's stages, and the forward pass that checks what a strategy earns."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from montecarlo.engine.exact.advice import advice
from montecarlo.engine.exact.budget import GAME_SHARE, Budget, OverBudgetError
from montecarlo.engine.exact.states import States
from montecarlo.engine.game.choices import Choice, Site
from montecarlo.engine.game.payoffs import Payoffs
from montecarlo.engine.game.stages import Block, explored
from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.program.program import OutgrownError, program_of
from montecarlo.engine.program.rules import Rules
from montecarlo.errors import TooBigError

# Values within this share of the largest are equal: the rest is rounding.
TIE = 1e-13
# The values of one kind that are kept for all the steps together.
_MAX_KEPT = 1_000_000
# The calls on one block cost as much as so many products.
_WORK_A_BLOCK = 10_000
# For a site and a step, how many times a trial each of its situations is met.
Met = dict[tuple[Site, int], Array]


class Strategy(NamedTuple):
    # For a site and a step, the place of the option taken in each situation, or each option's chances.
    taken: Callable[[Site, int], Array]
    is_timeless: bool


@dataclass(eq=False)
class Induction:
    """What a backward pass finds."""

    value: float = 0.0
    # For each key, the option in each situation at the first step.
    first: dict[str, Array] = field(default_factory=dict)
    # For each key, by step: situations, and the options that they take after that step.
    later: dict[str, list[tuple[int, Array, Array]]] = field(default_factory=dict)
    # How far the values still moved in the last step worked, and the most that seeing more would have gained.
    drift: float = np.inf
    unseen_gain: float = 0.0
    # The products worked, which says how many more passes are affordable.
    work: int = 0
    # At some of the steps, what each option loses against the best, in each of a site's situations.
    regrets: dict[tuple[Site, int], Array] = field(default_factory=dict)
    _now: dict[str, tuple[int, int, Array]] = field(default_factory=dict)

    @property
    def timed(self) -> Strategy:
        return Strategy(lambda site, step: self.at(site.choice.key, step).take(site.situations), False)

    @property
    def stationary(self) -> Strategy:
        """Plays every step as the first is played."""
        taken = cache(lambda site: self.first[site.choice.key].take(site.situations))
        return Strategy(lambda site, _: taken(site), True)

    def at(self, key: str, step: int) -> Array:
        """The option in every situation. It is quickest to ask for the steps in rising order."""
        changes = self.later[key]
        since, left, options = self._now.get(key) or (step + 1, 0, self.first[key])
        if step < since:
            left, options = len(changes), self.first[key].copy()
        while left and changes[left - 1][0] < step:
            left -= 1
            options[changes[left][1]] = changes[left][2]
        self._now[key] = step, left, options
        return options


class Game:
    """A scenario whose open choices are to be solved, for sums of the `metrics` named."""

    def __init__(self, scenario: Rules, metrics: Sequence[str], max_states: int) -> None:
        program = program_of(scenario)
        program.drop_tables()
        while True:
            self._budget = Budget(max_states, share=GAME_SHARE)
            self._states = States(program, self._budget)
            self._payoffs = Payoffs(program, metrics, self._states)
            try:
                with suppress(OutgrownError):
                    self._start, *self._stages = explored(program, self._states, self._budget)
                    break
            except (OverBudgetError, MemoryError) as error:
                raise self._refusal(scenario, error) from None
        blocks: dict[str, list[Block]] = {}
        for stage in dict.fromkeys((self._start, *self._stages)):
            for block in stage.blocks:
                if block.decision:
                    blocks.setdefault(block.decision.key, []).append(block)
        self.choices = {key: Choice(each) for key, each in blocks.items()}
        self._sites = {block: site for each in self.choices.values() for block, site in each.sites.items()}
        self.horizon, self._scenario = len(self._stages), scenario
        self._most_nodes = self._states.known + max(each.first_state for each in (self._start, *self._stages))
        self._going_at = lru_cache(1 + _MAX_KEPT // self._states.known)(self._states.going_at)
        self._is_timeless = not (self._payoffs.reads_clock or self._states.end_reads_clock)
        # For each step, the first of its run of like steps; and the step that stands for it in the regrets.
        self._run_starts: list[int] = []
        for step, stage in enumerate(self._stages):
            self._run_starts.append(
                self._run_starts[-1] if step and stage is self._stages[step - 1] else step
            )
        self._stride = 1 + sum(each.count for each in self.choices.values()) * self.horizon // _MAX_KEPT

    def solve(
        self,
        weights: Array,
        signs: Mapping[str, int],
        fixed: Strategy | None = None,
        *,
        all_seeing: bool = False,
        precision: float = TIE,
    ) -> Induction:
        """The most of a weighted sum for the keys whose sign is 1, and the least for those at -1.

        Other keys play `fixed`. An option is changed only for a better one, so that ties keep to the given
        tactic, and never lead round in a circle that earns nothing.
        """
        found = Induction(later={key: [] for key in self.choices})
        for key, choice in self.choices.items():
            found.first[key] = np.zeros(choice.count, np.int8)
            for site in choice.sites.values():
                found.first[key][site.situations] = site.taken(choice.decision.policy, 0)
        rates, a_step = weights @ self._payoffs.rates, weights @ self._payoffs.step_rates
        rewards: dict[Block, Array | None] = {}
        values = weights @ self._payoffs.at(self.horizon, cut_off=True)
        ended, step, room = None, self.horizon - 1, np.empty(self._most_nodes)
        while True:
            stage, tie = self._stages[step] if step >= 0 else self._start, TIE * _largest(np.abs(values))
            nodes = room[: stage.nodes]
            nodes[stage.first_state :] = values[: stage.nodes - stage.first_state]
            is_kept = step < 0 or (step - self._run_starts[step]) % self._stride == 0
            for block in reversed(stage.blocks):
                if block not in rewards:
                    rewards[block] = gains if (gains := rates @ block.gains).any() else None
                worth = block.onward @ nodes
                if (reward := rewards[block]) is not None:
                    worth += reward
                if block.decision:
                    site = self._sites[block]
                    worth, sign = worth.reshape(-1, block.rows), signs.get(site.choice.key, 0)
                    if fixed and not sign:
                        worth = _played(worth, site.spread(fixed.taken(site, max(step, 0))))
                    elif all_seeing:
                        worth = worth.max(axis=0) if sign > 0 else worth.min(axis=0)
                    else:
                        worth = _improved(found, site, step, worth, sign, tie, is_kept)
                nodes[block.first : block.first + block.rows] = worth
                found.work += block.onward.nnz + _WORK_A_BLOCK
            self._check(found.work)
            if step < 0:
                found.value = float(nodes[0])
                return found
            if ended is None or not self._is_timeless:
                ended, going = weights @ self._payoffs.at(step), self._going_at(step)
            # A state that is not expanded cannot be reached by this step, and nor can any that leads to it.
            before, values = values, np.full(len(ended), np.nan)
            values[stage.sources] = nodes[: len(stage.sources)] + a_step
            np.copyto(values, ended, where=~going)
            has_new_values = (np.isnan(before) > np.isnan(values)).any()  # as where one stage meets another
            found.drift = np.inf if has_new_values else _largest(np.abs(values - before))
            has_settled = self._is_timeless and found.drift <= precision / TIE * tie
            if has_settled and step > self._run_starts[step] and (fixed is None or fixed.is_timeless):
                step = self._run_starts[step]
            else:
                step -= 1

    def play(
        self, strategy: Strategy, like: Induction | None = None, *, precision: float = TIE
    ) -> tuple[Array, Met]:
        """The mean of each metric; and how often each situation in the regrets of `like` is met."""
        met, shares = _Meetings(like), dict[Site, Array]()
        means, counters = np.zeros(len(self._payoffs.rates)), np.zeros(self._payoffs.rates.shape[1])
        # What ends alike at every step is paid for once, at the last.
        mass, ended, rooms = np.ones(1), np.zeros(self._states.known), np.empty((2, self._most_nodes))
        for step, stage in enumerate((self._start, *self._stages), start=-1):
            if step >= 0:
                ending = mass * ~self._going_at(step)
                mass -= ending
                if self._payoffs.reads_clock:
                    means += self._payoffs.at(step) @ ending
                else:
                    ended += ending
                if (left := mass.sum()) < precision:
                    break
                means += self._payoffs.step_rates * left
            nodes = rooms[step % 2, : stage.first_state + self._states.known]
            mass.take(stage.sources, out=nodes[: len(stage.sources)], mode="clip")
            nodes[len(stage.sources) :] = 0
            for block in stage.blocks:
                slots = nodes[block.first : block.first + block.rows]
                if site := self._sites.get(block):
                    if (times := met.at(site, step)) is not None:
                        times += site.pooled(slots)
                    if site not in shares or not strategy.is_timeless:
                        shares[site] = _shares(site, site.spread(strategy.taken(site, max(step, 0))))
                    slots = (shares[site] * slots).ravel()
                counters += block.gains @ slots
                low, inward = block.inward
                nodes[low : low + inward.shape[0]] += inward @ slots
            mass = nodes[stage.first_state :]
        else:
            means += self._payoffs.at(self.horizon, cut_off=True) @ mass
        return means + self._payoffs.at(0) @ ended + self._payoffs.rates @ counters, met.times

    def wander(self, strategy: Strategy, like: Induction, trials: int) -> Met:
        """How often `play` would meet each situation, judged from some trials. It costs far less."""
        met, luck = _Meetings(like), np.random.default_rng(0)
        nodes = np.zeros(trials, np.intp)
        for step, stage in enumerate((self._start, *self._stages), start=-1):
            if step >= 0:
                nodes = stage.rows_of_states.take(nodes[self._going_at(step).take(nodes)])
            if not len(nodes):
                break
            for block in stage.blocks:
                (here,) = ((nodes >= block.first) & (nodes < block.first + block.rows)).nonzero()
                slots = nodes.take(here) - block.first
                if site := self._sites.get(block):
                    places = slots if site.of_rows is None else site.of_rows.take(slots)
                    if (times := met.at(site, step)) is not None:
                        np.add.at(times, places, 1 / trials)
                    slots += strategy.taken(site, max(step, 0)).take(places).astype(np.intp) * block.rows
                nodes[here] = block.drawn(slots, luck.random(len(here)))
            nodes -= stage.first_state
        return met.times

    def _check(self, work: int) -> None:
        try:
            self._budget.sums = 0
            self._budget.spend(sums=work)
        except OverBudgetError as error:
            raise self._refusal(self._scenario, error) from None

    def _refusal(self, scenario: Rules, error: Exception) -> TooBigError:
        reason = "memory ran short" if isinstance(error, MemoryError) else error
        return TooBigError(
            f"{scenario.scenario_name} is too big to solve for its best tactics: {reason}."
            f" {advice(self._states, error)} Or leave fewer choices open, use the method "
            "'auto' or 'sample' to search for good tactics, or raise max_states from "
            f"{self._budget.max_states:,}."
        )


class _Meetings:
    """How often each situation is met. A step whose regrets were not kept counts with the last that was."""

    def __init__(self, like: Induction | None) -> None:
        self.times: Met = {key: np.zeros(each.shape[1]) for key, each in like.regrets.items()} if like else {}
        self._latest: dict[Site, Array] = {}

    def at(self, site: Site, step: int) -> Array | None:
        if (site, step) in self.times:
            self._latest[site] = self.times[site, step]
        return self._latest.get(site)


def _largest(values: Array) -> float:
    return float(np.fmax.reduce(values, axis=None, initial=0))


def _shares(site: Site, taken: Array) -> Array:
    return taken if taken.ndim == 2 else taken == np.arange(len(site.choice.options))[:, np.newaxis]


def _played(worth: Array, taken: Array) -> Array:
    if taken.ndim == 2:
        return np.asarray((worth * taken).sum(axis=0))
    return np.take_along_axis(worth, taken[np.newaxis].astype(np.intp), axis=0).ravel()


def _improved(
    found: Induction, site: Site, step: int, worth: Array, sign: int, tie: float, keep: bool
) -> Array:
    """Each row's value, once every situation has changed to a better option where there is one."""
    choice, wanted = site.choice, worth if sign > 0 else -worth
    if site.of_rows is not None:
        is_reached = ~np.isnan(wanted.max(axis=0))
        sums = np.array([site.pooled(each) for each in np.where(is_reached, wanted, 0)])
        wanted = sums / site.pooled(is_reached).clip(min=1)
    options = found.first[choice.key]
    taken = options.take(site.situations).astype(np.intp)
    best, held = wanted.max(axis=0), wanted.take(taken * len(taken) + site.places)
    (better,) = (best > held + tie).nonzero()
    if len(better):
        situations, rivals = site.situations.take(better), wanted[:, better]
        if choice.barred is not None:
            rivals[choice.barred[:, situations]] = -np.inf
        found.later[choice.key].append((step, situations, options.take(situations)))
        options[situations] = taken[better] = rivals.argmax(axis=0)
        held[better] = best.take(better)
    if keep:
        found.regrets[site, step] = (best - wanted).astype(np.float32)
    if site.of_rows is None:
        return sign * np.minimum(held, best)  # type: ignore[no-any-return]  # NaN if any option's worth is
    values = np.where(is_reached, _played(worth, site.spread(taken)), np.nan)
    found.unseen_gain = max(found.unseen_gain, _largest(sign * (worth - values)))
    return values
