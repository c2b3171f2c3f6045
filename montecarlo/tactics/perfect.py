"""The best tactics that there are, from a solved game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from montecarlo.engine.game.choices import Site
from montecarlo.engine.game.game import Game, Induction, Strategy
from montecarlo.engine.ir.dtypes import Array
from montecarlo.errors import NotSolvableError, TooBigError
from montecarlo.policy.condition import Condition
from montecarlo.policy.policy import CLOCK, DIE, Policy, Rule
from montecarlo.policy.table import MAX_TABLE_CELLS, PolicyTable
from montecarlo.tactics.decision_lists import DecisionList, cuts_of, fitted
from montecarlo.tactics.play import Play, RuleOfThumb, Verdict
from montecarlo.tactics.prices import NEAR_ENOUGH, priced
from montecarlo.tactics.problem import Problem, playing
from montecarlo.tactics.visits import Visits, joined

# Shares of the goal's size: rounding error, too little to matter, and worth a line in a rule of thumb.
_ROUNDING, _TRIFLE, _WORTH_A_CLAUSE = 1e-10, 1e-4, 2e-3
_ROUGHLY = 1e-6
# The products that may go into trying rules of thumb.
_THUMB_WORK, _MAX_THUMBS = 1e9, 120
Met = dict[tuple[Site, int], Array]


@dataclass(frozen=True, eq=False)
class _Solution:
    weights: Array
    induction: Induction
    strategy: Strategy
    means: Array
    met: Met


class PerfectPlay(Play):
    def __init__(self, problem: Problem, watched: Sequence[str], max_states: int) -> None:
        """`watched` are more chances whose means are wanted."""
        self.problem, goal = problem, problem.goal
        if goal.limits and len(problem.sides) > 1:
            raise NotSolvableError("A limit cannot be solved exactly when two sides choose.")
        self._names = list(dict.fromkeys((*goal.names, *watched)))
        self._game = Game(problem.game, self._names, max_states)
        self._weights = np.array([goal.weights.get(name, 0) for name in self._names])
        # The solutions that are played, each with its share of 100.
        self._blend = [(self._solved(self._weights), 100)]
        self._priced = self._blend[0][0]
        means = self._priced.means
        if goal.excess(self._named(means)):
            means = self._within_limits()
        self.means = self._named(means)
        self._size = 1 if goal.is_of_chances else abs(goal.value(self.means)) or 1

    @cached_property
    def variant(self):  # type: ignore[override,no-untyped-def]
        return playing(self.problem.scenario, {key: self._policy(key) for key in self._game.choices})

    @cached_property
    def visits(self) -> dict[str, Visits]:
        played = self._blend[0][0]
        return self._visits(played, played.met)

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        verdicts, trifle = {}, _TRIFLE * self._size
        for key, visits in self.visits.items():
            losses = self._regrets(self._blend[0][0], key) * visits.weights
            legal = np.array([np.broadcast_to(each, losses.shape[1]) for each in visits.situation.legal])
            is_harmless = (losses * legal).sum(axis=1) <= trifle
            useless = []
            for place, option in enumerate(visits.decision.options):
                instead = np.delete(np.where(legal, losses, np.inf), place, axis=0).min(axis=0)
                if not is_harmless[place] and instead[np.isfinite(instead)].sum() <= trifle:
                    useless.append(option)
            is_met = (legal * visits.weights).any(axis=1)
            harmless = [visits.decision.options[place] for place in (is_harmless & is_met).nonzero()[0]]
            verdicts[key] = Verdict(tuple(harmless) if len(harmless) == 1 and useless else (), tuple(useless))
        return verdicts

    @cached_property
    def rule_of_thumb(self) -> RuleOfThumb:
        tactics, losses, excess = dict[str, object](), {}, 0.0
        assert self.means is not None
        best = self.problem.goal.payoff(self.means)
        for side in self.problem.sides:
            lists = self._short_lists(side)
            tactics |= {key: each.policy.simplest() for key, each in lists.items()}
            if foes := {key: sign for key, sign in self.problem.signs.items() if sign != side}:
                earned = self._game.solve(
                    self._weights, foes, self._strategy(lists), precision=_ROUGHLY
                ).value
            else:
                means = self._named(self._game.play(self._strategy(lists), precision=_ROUGHLY)[0])
                earned, excess = self.problem.goal.payoff(means), self.problem.goal.excess(means)
            losses[side] = side * (best - earned)
        return RuleOfThumb(tactics, losses, not excess)

    def _named(self, means: Array) -> dict[str, float]:
        return dict(zip(self._names, means.tolist(), strict=True))

    def _solved(self, weights: Array) -> _Solution:
        """A strategy that is shown, by playing it, to earn what the backward pass promised."""
        game, signs = self._game, self.problem.signs
        found = game.solve(weights, signs)
        rounding = _ROUNDING * max(abs(found.value), np.abs(weights).max())
        # Against a foe who may drag play out, ignoring the clock is safe only if the clock does not matter.
        may_ignore_clock = found.drift <= rounding or len(self.problem.sides) < 2
        for strategy in (found.stationary, found.timed) if may_ignore_clock else (found.timed,):
            means, met = game.play(strategy, found)
            if abs(weights @ means - found.value) > rounding:
                continue
            if found.unseen_gain <= rounding or self._is_unbeatable(weights, found, strategy, rounding):
                return _Solution(weights, found, strategy, means, met)
        raise NotSolvableError(
            "The best choice here hangs on something that the chooser does not see, such as what another "
            "chooses at the same moment, so it cannot be solved step by step."
        )

    def _is_unbeatable(self, weights: Array, found: Induction, strategy: Strategy, rounding: float) -> bool:
        """Whether neither side would gain even by seeing everything."""
        for side in self.problem.sides:
            own = {key: sign for key, sign in self.problem.signs.items() if sign == side}
            if abs(self._game.solve(weights, own, strategy, all_seeing=True).value - found.value) > rounding:
                return False
        return True

    def _within_limits(self) -> Array:
        """Put prices on the limited metrics. If no one strategy then comes near the bound, blend some."""
        goal, solutions = self.problem.goal, [self._priced]

        def solve(weights: Array) -> Array:
            solutions.append(self._solved(weights))
            return solutions[-1].means

        def merit(means: Array) -> tuple[float, float]:
            return -goal.excess(self._named(means)), self._weights @ means

        shares = priced(self._weights, goal.limits, self._names, solutions[0].means, solve)
        self._priced, best = solutions[-1], max(solutions, key=lambda each: merit(each.means))
        self._blend, means = [(best, 100)], best.means
        bound = shares @ [each.means for each in solutions]
        if merit(means)[0] >= merit(bound)[0] and merit(bound)[1] - merit(means)[1] <= NEAR_ENOUGH * abs(
            merit(bound)[1]
        ):
            return means
        for other in (solutions[place] for place in shares.nonzero()[0] if solutions[place] is not best):
            (_, left), *others = self._blend
            for share in range(1, left + 1):
                blend = [(best, left - share), *others, (other, share)]
                if merit(found := self._game.play(self._blended(blend))[0]) > merit(means):
                    self._blend, means = blend, found
                elif not merit(means)[0] and merit(found)[0]:
                    break
        return means

    def _blended(self, blend: Sequence[tuple[_Solution, int]]) -> Strategy:
        def chances(site: Site, step: int) -> Array:
            places = np.arange(len(site.choice.options))[:, np.newaxis]
            return sum(share / 100 * (each.strategy.taken(site, step) == places) for each, share in blend)  # type: ignore[return-value]

        return Strategy(chances, False)

    def _policy(self, key: str) -> Policy:
        choice, rules, left = self._game.choices[key], [], 100
        for solution, share in reversed(self._blend):
            found, left = solution.induction, left - share
            places, clock = found.first[key], ""
            if not solution.strategy.is_timeless and found.later[key]:
                if choice.count * self._game.horizon > MAX_TABLE_CELLS:
                    raise TooBigError(
                        "The best tactics are too big for a table: they change with every step."
                    )
                by_step = [found.at(key, step).copy() for step in range(self._game.horizon)]
                places, clock = np.array(by_step).T, CLOCK
            is_plain = places.min() == places.max()
            use = (
                choice.options[places.max()]
                if is_plain
                else PolicyTable.of(choice.options, choice.seen, places, clock)
            )
            rules.append(Rule(use, Condition(f"{DIE} > {left}") if left else None))
            if not left:
                break
        return Policy((*rules, *(() if is_plain else choice.decision.policy.rules)))

    def _visits(self, solution: _Solution, met: Met) -> dict[str, Visits]:
        parts: dict[str, list[Visits]] = {}
        for site, step in solution.induction.regrets:
            seen = site.seen(max(step, 0))
            seen = {name: np.broadcast_to(values, len(site.situations)) for name, values in seen.items()}
            taken = solution.strategy.taken(site, max(step, 0))
            parts.setdefault(site.choice.key, []).append(Visits(site.decision, seen, met[site, step], taken))
        return {key: joined(parts[key]) for key in self.problem.signs if key in parts}

    def _regrets(self, solution: _Solution, key: str) -> Array:
        regrets = solution.induction.regrets
        return np.concatenate([each for (site, _), each in regrets.items() if site.choice.key == key], axis=1)

    def _strategy(self, lists: Mapping[str, DecisionList]) -> Strategy:
        """These lists, with perfect play in the other choices."""
        perfect = self._blend[0][0].strategy
        timed = {key for key, each in lists.items() if each.policy.names & self.problem.choices[key].timely}

        @cache
        def listed(site: Site, step: int) -> Array:
            return site.taken(lists[site.choice.key].policy, step).astype(np.int8)

        def taken(site: Site, step: int) -> Array:
            key = site.choice.key
            return listed(site, step if key in timed else 0) if key in lists else perfect.taken(site, step)

        return Strategy(taken, not timed)

    def _short_lists(self, side: int) -> dict[str, DecisionList]:
        """Fit lists to the regrets where perfect play goes, then where the lists go, and keep the best."""
        goal, solution, worthwhile = self.problem.goal, self._priced, _WORTH_A_CLAUSE * self._size
        keys = [
            key for key in self.visits if self.problem.signs[key] == side and self.visits[key].weights.any()
        ]
        allowed = min(_MAX_THUMBS, int(_THUMB_WORK / self._work))
        tried: dict[tuple[DecisionList, ...], tuple[float, float]] = {}

        def try_out(lists: tuple[DecisionList, ...]) -> Met:
            strategy = self._strategy(dict(zip(keys, lists, strict=True)))
            means, met = self._game.play(strategy, solution.induction, precision=_ROUGHLY)
            length = sum(len(each.clauses) for each in lists)
            tried[lists] = (
                -goal.excess(self._named(means)),
                side * self._weights @ means - worthwhile * length / 2,
            )
            return met

        met = solution.met
        for _ in range(max(1, min(allowed // 4, 10 if goal.limits else 4))):
            visits = self._visits(solution, met)
            lists = tuple(fitted(visits[key], self._regrets(solution, key), worthwhile) for key in keys)
            if allowed < 2:
                return dict(zip(keys, lists, strict=True))
            own = try_out(lists)
            met = {key: (each + own[key]) / 2 for key, each in met.items()}
            if tried[lists][0] and not goal.excess(self.means or {}):
                solution = self._solved(self._weights + 1.3 * (solution.weights - self._weights))
                met = {key: (each + met.get(key, each)) / 2 for key, each in solution.met.items()}
        cuts, best = [cuts_of(self.visits[key]) for key in keys], None
        while best != (best := max(tried, key=tried.__getitem__)):
            for place, each in enumerate(best):
                for nudged in each.nudged(cuts[place]):
                    if (lists := (*best[:place], nudged, *best[place + 1 :])) not in tried and len(
                        tried
                    ) < allowed:
                        try_out(lists)
        return dict(zip(keys, best, strict=True))

    @cached_property
    def _work(self) -> int:
        return max(self._priced.induction.work, 1)
