"""The best tactics that there are, from a solved game."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from montecarlo.engine.game.choices import Site
from montecarlo.engine.game.game import TIE, Game, Strategy
from montecarlo.engine.ir.dtypes import Array
from montecarlo.errors import NotSolvableError, TooBigError
from montecarlo.policy.condition import Condition
from montecarlo.policy.policy import CHAIN_CLOCK, CLOCK, DIE, Policy, Rule
from montecarlo.policy.table import MAX_TABLE_CELLS, PolicyTable
from montecarlo.tactics.decision_lists import DecisionList
from montecarlo.tactics.play import Play, RuleOfThumb, Verdict, can_judge
from montecarlo.tactics.prices import priced
from montecarlo.tactics.problem import Problem, playing, tactics_of
from montecarlo.tactics.solution import Solution
from montecarlo.tactics.thumb import ListFitter, strategy_of
from montecarlo.tactics.visits import Visits

# Shares of the goal's size: too little to matter, and worth a line in a rule of thumb.
_TRIFLE, _WORTH_A_CLAUSE = 1e-4, 2e-3
# How closely a tactic that is only being tried is worked out.
_ROUGHLY = 1e-6
# A strategy within this share of the bound is not blended with another, since a blend needs a die.
_NEAR_ENOUGH = 2e-3
# The products that may go into trying every fixed tactic.
_WORK_FOR_FIXED = 2e9
# Solutions that are played, each with its share of 100.
Blend = Sequence[tuple[Solution, int]]


class PerfectPlay(Play):
    def __init__(self, problem: Problem, max_states: int) -> None:
        self.problem, goal = problem, problem.goal
        if goal.limits and len(problem.sides) > 1:
            raise NotSolvableError("A limit cannot be solved exactly when two sides choose.")
        self._game = Game(problem.game, goal.names, max_states)
        self._weights = np.array([goal.weights.get(name, 0) for name in goal.names])
        self._priced = Solution.of(self._game, self._weights, problem.signs)
        self._blend: Blend = [(self._priced, 100)]
        means = self._within_limits() if self._excess(self._priced.means) else self._priced.means
        self.means = self._named(means)
        self._payoff = self._weights @ means
        self._size = 1 if goal.is_of_chances else abs(goal.value(self.means)) or 1
        self._precision = _ROUGHLY
        # Where the end is all but certain, what settles ties is all that there is to win.
        if (
            goal.then_minimize
            and goal.is_of_chances
            and abs(math.remainder(goal.value(self.means), 1)) < _TRIFLE
        ):
            name = goal.then_minimize.name
            self._size = abs(goal.weights[name] * self.means[name]) or 1
            self._precision = max(_ROUGHLY * self._size, TIE)
        found = {key: self._policy(key) for key in self._game.choices}
        if any(each.tables for each in found.values()):
            # Rules may keep less state for a plain option, and a table must see what the solver saw.
            still_open = {
                key: replace(each, is_open=False)
                for key, each in tactics_of(problem.game)
                if isinstance(each, Policy)
            }
            self.variant = playing(problem.scenario, still_open | found)
        else:
            self.variant = playing(problem.scenario, problem.changes(found))

    @cached_property
    def fixed(self) -> dict[str, Any]:
        problem = self.problem
        options = {key: each.options for key, each in self._game.choices.items()}
        work = math.prod(map(len, options.values())) * self._priced.induction.work
        if problem.sides != [1] or work > _WORK_FOR_FIXED:
            return {}
        best, most = {}, -np.inf
        for uses in product(*options.values()):
            lists = dict(zip(options, map(DecisionList.always, uses), strict=True))
            strategy = strategy_of(problem, lists, self._priced.strategy)
            means, _ = self._game.play(strategy, precision=self._precision)
            if not self._excess(means) and self._weights @ means > most + _TRIFLE * self._size:
                best, most = dict(zip(options, uses, strict=True)), self._weights @ means
        return problem.changes(best) if self._payoff - most > _TRIFLE * self._size else {}

    @cached_property
    def visits(self) -> dict[str, Visits]:
        return {key: visits for key in self.problem.signs if (visits := self._blend[0][0].visits(key))}

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        verdicts, goal = {}, self.problem.goal
        trifle = _TRIFLE * self._size
        if goal.then_minimize and self.means:  # then an option that only saves time is worth taking
            trifle = _TRIFLE * abs(
                goal.weights[goal.then_minimize.name] * self.means[goal.then_minimize.name]
            )
        for key, visits in self.visits.items():
            if not can_judge(visits.decision.options):
                continue
            losses = visits.regrets * visits.weights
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
        problem, game = self.problem, self._game
        tactics, losses, excess, delay = dict[str, object](), {}, 0.0, 0.0
        for side in problem.sides:
            fitter = ListFitter(
                problem, game, self._weights, self._priced, side, self._excess, self._precision
            )
            lists = fitter.lists(_WORTH_A_CLAUSE * self._size)
            tactics |= {key: each.policy.simplest() for key, each in lists.items()}
            strategy = strategy_of(problem, lists, self._priced.strategy)
            if foes := {key: sign for key, sign in problem.signs.items() if sign != side}:
                earned = game.solve(self._weights, foes, strategy, precision=self._precision).value
            else:
                means = game.play(strategy, precision=self._precision)[0]
                earned, excess, delay = self._weights @ means, self._excess(means), self._delay(means)
            loss = float(side * (self._payoff - earned))
            losses[side] = (
                loss if abs(loss) > _TRIFLE * (1 if problem.goal.is_of_chances else self._size) else 0.0
            )
        return RuleOfThumb(problem.changes(tactics), losses, not excess, delay)

    def _delay(self, means: Array) -> float:
        """What these means add to the metric that settles ties, if it is worth saying."""
        if not (info := self.problem.goal.then_minimize) or not self.means:
            return 0.0
        more = self._named(means)[info.name] - self.means[info.name]
        return more if more > _WORTH_A_CLAUSE * abs(self.means[info.name]) else 0.0

    def _named(self, means: Array) -> dict[str, float]:
        return dict(zip(self.problem.goal.names, means.tolist(), strict=True))

    def _excess(self, means: Array) -> float:
        return self.problem.goal.excess(self._named(means))

    def _within_limits(self) -> Array:
        """Put prices on the limited metrics. If no one strategy then comes near the bound, blend some."""
        goal, solutions = self.problem.goal, [self._priced]

        def solve(weights: Array) -> Array:
            solutions.append(Solution.of(self._game, weights, self.problem.signs, solutions[0]))
            return solutions[-1].means

        def merit(means: Array) -> tuple[float, float]:
            return -self._excess(means), self._weights @ means

        shares = priced(self._weights, goal.limits, goal.names, solutions[0].means, solve)
        self._priced, best = solutions[-1], max(solutions, key=lambda each: merit(each.means))
        self._blend, means = [(best, 100)], best.means
        (kept, payoff), bound = merit(means), merit(shares @ [each.means for each in solutions])
        if kept >= bound[0] and bound[1] - payoff <= _NEAR_ENOUGH * abs(bound[1]):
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

    def _blended(self, blend: Blend) -> Strategy:
        def chances(site: Site, step: int) -> Array:
            places = np.arange(len(site.choice.options))[:, np.newaxis]
            parts = [share / 100 * (each.strategy.taken(site, step) == places) for each, share in blend]
            return np.asarray(sum(parts))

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
                places, clock = (
                    np.array(by_step).T,
                    CHAIN_CLOCK if CHAIN_CLOCK in choice.decision.seen else CLOCK,
                )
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
