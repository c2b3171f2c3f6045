"""Rules of thumb: short lists of conditions that lose little against perfect play."""

from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from montecarlo.engine.game.choices import Site
from montecarlo.engine.game.game import Game, Met, Strategy
from montecarlo.engine.ir.dtypes import Array
from montecarlo.tactics.decision_lists import DecisionList, cuts_of, fitted
from montecarlo.tactics.problem import Problem
from montecarlo.tactics.solution import Solution

# A game whose backward pass takes more products than this tries its lists on sampled trials.
_CHEAP_WORK, _TRIALS = 2e7, 4000
_MAX_TRIED, _MAX_TRIED_ON_SAMPLES = 250, 30
# What a broken limit's price is multiplied by, before the next lists are fitted.
_DEARER = 1.3
Lists = Mapping[str, DecisionList]


def strategy_of(problem: Problem, lists: Lists, perfect: Strategy) -> Strategy:
    """These lists, with perfect play in the other choices."""
    timed = {key for key, each in lists.items() if each.policy.names & problem.choices[key].timely}

    @cache
    def listed(site: Site, step: int) -> Array:
        return site.taken(lists[site.choice.key].policy, step).astype(np.int8)

    def taken(site: Site, step: int) -> Array:
        key = site.choice.key
        return listed(site, step if key in timed else 0) if key in lists else perfect.taken(site, step)

    return Strategy(taken, not timed and (perfect.is_timeless or lists.keys() >= problem.signs.keys()))


class ListFitter:
    """Fits one side's lists. `excess` says how badly some means of the game's metrics break the limits."""

    def __init__(
        self,
        problem: Problem,
        game: Game,
        weights: Array,
        solution: Solution,
        side: int,
        excess: Callable[[Array], float],
        precision: float,
    ) -> None:
        self._problem, self._game, self._weights, self._solution = problem, game, weights, solution
        self._side, self._excess, self._precision = side, excess, precision
        self._is_cheap = solution.induction.work <= _CHEAP_WORK
        own = [key for key, sign in problem.signs.items() if sign == side]
        self._visits = {key: visits for key in own if (visits := solution.visits(key))}
        # For each set of lists: less the excess, and the payoff.
        self._tried: dict[tuple[DecisionList, ...], tuple[float, float]] = {}

    def lists(self, worthwhile: float) -> Lists:
        """Fit to where perfect play goes, and then to where the lists go; then try small changes."""

        def merit(lists: tuple[DecisionList, ...]) -> tuple[float, float]:
            kept, payoff = self._tried[lists]
            return kept, payoff - worthwhile * sum(each.length for each in lists) / 4

        solution, met = self._solution, self._solution.met
        for _ in range(10 if self._problem.goal.limits and self._is_cheap else 5):
            lists = tuple(self._fitted(key, solution, met, worthwhile) for key in self._visits)
            own = self._try_out(lists)
            met = {key: (each + own.get(key, each)) / 2 for key, each in met.items()}
            if self._tried[lists][0]:
                dearer = self._weights + _DEARER * (solution.weights - self._weights)
                solution = Solution.of(self._game, dearer, self._problem.signs, solution)
                met = {key: (each + met.get(key, each)) / 2 for key, each in solution.met.items()}
        cuts, best = [cuts_of(each) for each in self._visits.values()], None
        allowed = _MAX_TRIED if self._is_cheap else _MAX_TRIED_ON_SAMPLES
        while best != (best := max(self._tried, key=merit)):
            for place, (each, visits) in enumerate(zip(best, self._visits.values(), strict=True)):
                for other in (*each.shortened(), *each.nudged(cuts[place]), *each.reused(visits.situation)):
                    lists = (*best[:place], other, *best[place + 1 :])
                    if lists not in self._tried and len(self._tried) < allowed:
                        self._try_out(lists)
        return dict(zip(self._visits, best, strict=True))

    def _fitted(self, key: str, solution: Solution, met: Met, worthwhile: float) -> DecisionList:
        perfect = self._visits[key]
        if perfect.taken.min() == perfect.taken.max():
            return DecisionList.always(perfect.decision.options[perfect.taken[0]])
        return fitted(solution.visits(key, met) or perfect, worthwhile)

    def _try_out(self, lists: tuple[DecisionList, ...]) -> Met:
        solution = self._solution
        strategy = strategy_of(self._problem, dict(zip(self._visits, lists, strict=True)), solution.strategy)
        if self._is_cheap:
            means, met = self._game.play(strategy, solution.induction, precision=self._precision)
            self._tried[lists] = -self._excess(means), self._side * self._weights @ means
            return met
        # What a strategy loses is the sum of its regrets, which varies far less than who wins.
        met, lost = self._game.wander(strategy, solution.induction, _TRIALS), 0.0
        for (site, step), times in met.items():
            (some,) = times.nonzero()
            taken = strategy.taken(site, max(step, 0)).take(some)
            lost += solution.induction.regrets[site, step][taken, some] @ times.take(some)
        self._tried[lists] = 0.0, -lost
        return met
