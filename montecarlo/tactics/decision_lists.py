"""Short lists of threshold tests, and the one that best fits a table of regrets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from montecarlo.engine.ir.dtypes import Array
from montecarlo.policy.condition import Condition
from montecarlo.policy.policy import Policy, Rule, Situation
from montecarlo.tactics.visits import Visits

CLAUSE_LIMIT = 4
_MAX_CUTS, _MAX_TESTS = 60, 3
# A further test must add this share to what its clause gains.
_WORTH_A_TEST = 0.1
_MAX_FITTED = 10_000


class Test(NamedTuple):
    """`name >= cut` if it is `above`, and otherwise `name < cut`."""

    name: str
    cut: float
    above: bool
    is_flag: bool

    def __str__(self) -> str:
        if self.is_flag:
            return self.name if self.above else f"not {self.name}"
        return f"{self.name} {'>=' if self.above else '<'} {self.cut:.12g}"

    def holds(self, seen: Mapping[str, Array]) -> Array:
        return (seen[self.name] >= self.cut) == self.above  # type: ignore[no-any-return]


class Clause(NamedTuple):
    tests: tuple[Test, ...]
    use: Any


@dataclass(frozen=True)
class DecisionList:
    """Clauses, of which the first that fits is used, before the policy that is played otherwise."""

    otherwise: Policy
    clauses: tuple[Clause, ...] = ()

    @classmethod
    def always(cls, option: Any) -> "DecisionList":
        return cls(Policy.of(option))

    @cached_property
    def policy(self) -> Policy:
        rules = [Rule(use, Condition(" and ".join(map(str, tests)))) for tests, use in self.clauses]
        return Policy((*rules, *self.otherwise.rules))

    def spliced(self, start: int, stop: int, *clauses: Clause) -> "DecisionList":
        return replace(self, clauses=(*self.clauses[:start], *clauses, *self.clauses[stop:]))

    @property
    def length(self) -> int:
        """What it takes to remember: each clause, and each test."""
        return sum(1 + len(tests) for tests, _ in self.clauses)

    def shortened(self) -> Iterator["DecisionList"]:
        """Each list that has one test fewer."""
        for number, (tests, use) in enumerate(self.clauses):
            yield self.spliced(number, number + 1)
            for place in range(len(tests)) if len(tests) > 1 else ():
                yield self.spliced(number, number + 1, Clause((*tests[:place], *tests[place + 1 :]), use))

    def reused(self, situation: Situation) -> Iterator["DecisionList"]:
        """Each list in which one clause takes another option: the next number, or any other name."""
        options = list(situation.options)
        for number, (tests, use) in enumerate(self.clauses):
            for place, option in enumerate(options):
                gap = abs(place - options.index(use))
                if gap == 1 or (gap and not situation.is_numeric):
                    yield self.spliced(number, number + 1, Clause(tests, option))

    def nudged(self, cuts: Mapping[str, Array]) -> Iterator["DecisionList"]:
        """Each list that has one threshold moved to the next cut."""
        for number, (tests, use) in enumerate(self.clauses):
            for place, test in enumerate(tests):
                own = cuts.get(test.name, np.empty(0))
                for cut in (*own[own < test.cut][-1:], *own[own > test.cut][:1]):
                    moved = (*tests[:place], test._replace(cut=float(cut)), *tests[place + 1 :])
                    yield self.spliced(number, number + 1, Clause(moved, use))


def cuts_of(visits: Visits, most: int = _MAX_CUTS) -> dict[str, Array]:
    """For each name, the thresholds worth trying: whole numbers that part the visits evenly."""
    cuts = {}
    for name in visits.names:
        values = np.floor(visits.seen[name].astype(float))
        met = np.unique(values)
        if len(met) > most + 1:
            shares = np.arange(1, most + 1) / (most + 1)
            own = np.unique(np.quantile(values, shares, weights=visits.weights, method="inverted_cdf"))
            cuts[name] = np.unique(np.maximum(own, met[1]))
        elif len(met) > 1:
            cuts[name] = met[1:]
    return cuts


def fitted(visits: Visits, worthwhile: float) -> DecisionList:
    """A list with little regret over these visits, each of whose clauses saves at least `worthwhile`."""
    met, weights = np.arange(len(visits.weights)), visits.weights
    if len(met) > _MAX_FITTED:  # a systematic sample, in proportion to the weights
        total = weights.sum()
        points = (np.arange(_MAX_FITTED) + 0.5) * total / _MAX_FITTED
        met, counts = np.unique(np.searchsorted(weights.cumsum(), points), return_counts=True)
        weights = counts * total / _MAX_FITTED
    seen = {name: values.take(met) for name, values in visits.seen.items()}
    fit = _Fit(
        Visits(visits.decision, seen, weights, visits.taken.take(met)), visits.regrets[:, met] * weights
    )
    # The best plain option is not always the best to fall back on.
    starts = np.argsort(fit.losses.sum(axis=1), kind="stable")[:3]
    grown = [fit.grown(DecisionList.always(visits.decision.options[place]), worthwhile) for place in starts]
    return min(grown, key=lambda each: fit.loss(each) + worthwhile * len(each.clauses))


class _Fit:
    def __init__(self, visits: Visits, losses: Array) -> None:
        self._visits, self.losses, self._cuts = visits, losses, cuts_of(visits)
        # For each name in turn and each visit, its bin. Every name has room for as many bins as any.
        self._width = 1 + max(map(len, self._cuts.values()), default=0)
        self._bins = np.array(
            [
                number * self._width + cuts.searchsorted(visits.seen[name], "right")
                for number, (name, cuts) in enumerate(self._cuts.items())
            ]
        )
        counts = np.array([len(each) for each in self._cuts.values()]).reshape(-1, 1, 1)
        self._barred = np.where(np.arange(self._width - 1) < counts, 0, -np.inf)
        self._losses_under = cache(self._losses_of)

    def loss(self, rules: DecisionList) -> float:
        return float(self._losses_under(rules).sum())

    def grown(self, rules: DecisionList, worthwhile: float) -> DecisionList:
        while len(rules.clauses) < CLAUSE_LIMIT and self.loss(rules) > worthwhile:
            longer = self._with_best_clause(rules)
            for number in range(len(rules.clauses) + 1 if rules.clauses else 0):
                again = self._with_best_clause(longer.spliced(number, number + 1))
                longer = min(longer, again, key=self.loss)
            if self.loss(rules) - self.loss(longer) < worthwhile:
                break
            rules = longer
        return rules

    def _losses_of(self, rules: DecisionList) -> Array:
        count = self.losses.shape[1]
        places = np.broadcast_to(rules.policy.choice(self._visits.situation), count)
        return np.asarray(self.losses[places, np.arange(count)])

    def _with_best_clause(self, rules: DecisionList) -> DecisionList:
        best, most, now = rules, 0.0, self._losses_under(rules)
        reached = np.ones(len(now), bool)
        for number in range(len(rules.clauses) + 1):
            for use, losses in zip(self._visits.decision.options, self.losses, strict=True):
                gain, tests = self._best_tests((now - losses) * reached)
                if tests and gain > most:
                    best, most = rules.spliced(number, number, Clause(tests, use)), gain
            for clause in rules.clauses[number : number + 1]:
                reached &= ~np.all([test.holds(self._visits.seen) for test in clause.tests], axis=0)
        return best

    def _best_tests(self, gains: Array) -> tuple[float, tuple[Test, ...]]:
        """The few tests that together take in the most gain."""
        best: tuple[float, tuple[Test, ...]] = 0.0, ()
        narrowed: list[Test] = []
        while (
            self._cuts and len(narrowed) < _MAX_TESTS and (inside := self._within(narrowed, gains)).max() > 0
        ):
            gain, last = self._best_test(inside)
            tests = [*narrowed, last]
            for place in range(len(narrowed)):
                others = tests[:place] + tests[place + 1 :]
                gain, tests[place] = self._best_test(self._within(others, gains))
            if gain > best[0] * (1 + _WORTH_A_TEST):
                best = (
                    gain,
                    tuple(sorted(set(tests), key=lambda test: (list(self._cuts).index(test.name), test))),
                )
            if not (losses := -inside.clip(max=0).sum()):
                break
            # No one test may gain by itself, so the next weighs all the gains as much as all the losses.
            narrowed.append(self._best_test(inside / np.where(inside > 0, inside.clip(0).sum(), losses))[1])
        return best

    def _within(self, tests: Sequence[Test], gains: Array) -> Array:
        for test in tests:
            gains = gains * test.holds(self._visits.seen)
        return gains

    def _best_test(self, gains: Array) -> tuple[float, Test]:
        names = list(self._cuts)
        binned = np.bincount(self._bins.ravel(), np.tile(gains, len(names)), len(names) * self._width)
        below = binned.reshape(len(names), -1).cumsum(axis=1)
        sums = np.empty((len(names), 2, self._width - 1))
        sums[:, 0], sums[:, 1] = below[:, -1:] - below[:, :-1], below[:, :-1]
        sums += self._barred
        number, side, place = np.unravel_index(sums.argmax(), sums.shape)
        name = names[number]
        test = Test(name, float(self._cuts[name][place]), not side, name in self._visits.decision.flags)
        return float(sums[number, side, place]), test
