"""Good tactics for what cannot be solved: short lists raced on paired dice, each side answering the other."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np

from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.program.program import program_of
from montecarlo.engine.sampler.sampler import Sampler
from montecarlo.errors import InputError
from montecarlo.policy.policy import Policy
from montecarlo.scenario.base import Scenario
from montecarlo.tactics.decision_lists import CLAUSE_LIMIT, Clause, DecisionList, Test, cuts_of
from montecarlo.tactics.mixtures import maximin, mixed
from montecarlo.tactics.play import OWN_SEEDS, Play, RuleOfThumb, Verdict, can_judge
from montecarlo.tactics.problem import Problem, playing, shared_key, tactics_of
from montecarlo.tactics.visits import Visits, sampled_visits

# A list for each group of choices, in order.
Profile = tuple[DecisionList, ...]
# Effort is counted in the record's operations, so that a search repeats exactly on any machine.
_OPERATIONS_A_HEAT, _OPERATIONS_RECORDED = 1.1e8, 3e5
_MAX_COMBINED, _MAX_ANSWERS, _WATCHED_TRIALS = 30, 4, 1000
# A change must win by so many standard errors, and by such a share of the goal's size.
_SURE, _WORTHWHILE = 2.5, 2e-3


class _Group(NamedTuple):
    """The members of a side play one tactic, so that the search does not grow with their number."""

    name: str
    keys: list[str]
    options: tuple[Any, ...]
    sign: int


class _Score(NamedTuple):
    excess: float
    payoffs: Array
    size: float


class FoundPlay(Play):
    def __init__(self, problem: Problem, seed: int) -> None:
        self.problem, self._seed, self._groups = problem, seed + OWN_SEEDS, _groups_of(problem)
        given = dict(tactics_of(problem.scenario))
        self._sampler = lru_cache(maxsize=64)(self._new_sampler)
        program = program_of(problem.scenario)
        sizes = [step.record.size for step in program.steps] or [1]
        self._trials = int(
            np.clip(_OPERATIONS_A_HEAT / max(sizes) / min(program.step_limit + 1, 60), 1000, 8000)
        )
        self._entrants = int(np.clip(_OPERATIONS_RECORDED / sum(sizes), 60, 600)) // max(
            len(problem.sides), 1
        )
        self._used = 0
        self._profile = self._searched(
            tuple(DecisionList(Policy.of(given[each.keys[0]])) for each in self._groups)
        )
        found = {
            key: each.policy
            for group, each in zip(self._groups, self._profile, strict=True)
            for key in group.keys
        }
        self.variant = playing(problem.scenario, problem.changes(found))

    @cached_property
    def fixed(self) -> dict[str, Any]:
        is_worth_saying = self.problem.sides == [1] and self._unrefined != self._profile
        tactics = self._tactics(self._unrefined) if is_worth_saying else {}
        score = self._score(self._unrefined, self._fresh(9 * self._trials)) if tactics else None
        is_plain = not any(isinstance(each, Policy) for each in tactics.values())
        return tactics if is_plain and score and not score.excess else {}

    @cached_property
    def visits(self) -> dict[str, Visits]:
        return self._visits(self._profile, 4 * _WATCHED_TRIALS)

    @cached_property
    def rule_of_thumb(self) -> RuleOfThumb:
        return RuleOfThumb(self._tactics(self._profile), {})

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        verdicts, trials = {}, self._fresh(8 * self._trials)
        best = self._score(self._profile, trials)
        for place, group in enumerate(self._groups):
            if group.name in self.visits and best and can_judge(group.options):
                plain = [_with(self._profile, place, DecisionList.always(each)) for each in group.options]
                scores = [self._score(each, trials) for each in plain]
                is_worse = [score is None or _beats(best, score, group.sign) for score in scores]
                rated = list(zip(group.options, self.visits[group.name].shares, is_worse, strict=True))
                useless = tuple(option for option, share, worse in rated if worse and not share)
                others = tuple(option for option, _, _ in rated if option not in useless)
                verdicts[group.name] = Verdict(others if len(others) == 1 else (), useless)
        return verdicts

    def _searched(self, profile: Profile) -> Profile:
        """Plain options first, since they are few and most often the answer, and then conditions."""
        sides, history = self.problem.sides, [profile]
        is_settled = self._answers(history)
        self._unrefined = history[-1]
        for side in sides:
            history.append(self._refined(history[-1], side))
        if len(sides) > 1 and not (is_settled and self._answers(history)):
            return self._equilibrium(history)
        return history[-1]

    def _answers(self, history: list[Profile]) -> bool:
        """Each side in turn takes its best plain options. False if they never both stop changing."""
        sides, unchanged = self.problem.sides, 0
        for side in sides * _MAX_ANSWERS:
            answer = self._plain_answer(history[-1], side)
            unchanged = unchanged + 1 if answer == history[-1] else 1
            is_circle = answer in history and answer != history[-1]
            history.append(answer)
            if unchanged == len(sides) or is_circle:
                return not is_circle
        return not sides

    def _plain_answer(self, profile: Profile, side: int) -> Profile:
        places = [place for place, group in enumerate(self._groups) if group.sign == side]
        if math.prod(len(self._groups[place].options) for place in places) <= _MAX_COMBINED:
            return self._race(profile, self._plain(profile, places), side)
        # Some options pay only together, so neighbouring choices are tried in pairs.
        for first in range(0, len(places), 2):
            profile = self._race(profile, self._plain(profile, places[first : first + 2]), side)
        return profile

    def _plain(self, profile: Profile, places: Sequence[int]) -> Iterator[Profile]:
        for options in product(*(self._groups[place].options for place in places)):
            lists = dict(zip(places, map(DecisionList.always, options), strict=True))
            yield tuple(lists.get(place, each) for place, each in enumerate(profile))

    def _refined(self, profile: Profile, side: int) -> Profile:
        left = self._entrants
        while left > 0:
            entrants = list(islice(self._amendments(profile, side), max(left // 2, min(left, 40))))
            left -= len(entrants)
            if profile == (profile := self._race(profile, entrants, side)):
                break
        return profile

    def _amendments(self, profile: Profile, side: int) -> Iterator[Profile]:
        """Profiles with one threshold moved or one clause more, on the names that the rules list first."""
        visits, ranked = self._visits(profile, _WATCHED_TRIALS), []
        for place, (group, now) in enumerate(zip(self._groups, profile, strict=True)):
            if group.sign != side or group.name not in visits:
                continue
            own = visits[group.name]
            yield from (_with(profile, place, each) for each in now.nudged(cuts_of(own, 12)))
            for rank, (name, cuts) in enumerate(
                cuts_of(own, 3).items() if len(now.clauses) < CLAUSE_LIMIT else ()
            ):
                for cut, above in product(cuts, (True, False)):
                    test = Test(name, float(cut), above, name in own.decision.flags)
                    fits = own.weights * test.holds(own.seen)
                    for number, option in enumerate(group.options):
                        changed = fits @ ((own.taken != number) & own.situation.legal[number])
                        if changed > 0.02 * own.weights.sum():
                            longer = now.spliced(0, 0, Clause((test,), option))
                            ranked.append(
                                (rank + _distance(own, fits, number), _with(profile, place, longer))
                            )
        yield from (each for _, each in sorted(ranked, key=lambda entry: entry[0]))

    def _race(self, holder: Profile, entrants: Iterable[Profile], side: int) -> Profile:
        """Successive halving. The winner must then beat the holder on dice that did not pick it."""
        field, count = [each for each in dict.fromkeys(entrants) if each != holder], self._trials
        while len(field) > 1:
            trials = self._fresh(count)
            scores = {each: score for each in field if (score := self._score(each, trials, len(field) <= 4))}
            ranked = sorted(
                scores, key=lambda each: (side * scores[each].excess, -side * scores[each].payoffs.mean())
            )
            field, count = ranked[: max(1, len(ranked) // 4)], min(3 * count, 9 * self._trials)
        trials = self._fresh(9 * self._trials)
        new, old = (self._score(each, trials, True) for each in (*field, holder)) if field else (None, None)
        return field[0] if new and (old is None or _beats(new, old, side)) else holder

    def _equilibrium(self, history: Sequence[Profile]) -> Profile:
        """The sides go round in circles, so each takes the tactic or blend with the best worst case."""

        def met(ours: Profile, theirs: Profile) -> Profile:
            return tuple(
                a if group.sign > 0 else b for group, a, b in zip(self._groups, ours, theirs, strict=True)
            )

        def table() -> Array:
            scores = [[self._score(met(a, b), trials) for b in columns] for a in rows]
            return np.array([[score.payoffs.mean() if score else 0.0 for score in row] for row in scores])

        rows = list(dict.fromkeys(met(each, history[0]) for each in history))
        columns = list(dict.fromkeys(met(history[0], each) for each in history))
        trials = self._fresh(9 * self._trials)
        payoffs = table()
        for pool, own in ((rows, payoffs), (columns, -payoffs.T)):
            # The die is rolled afresh at each choice, which can spoil a blend of conditions.
            plain = [place for place, each in enumerate(pool) if not any(part.clauses for part in each)]
            for places in dict.fromkeys((tuple(range(len(own))), tuple(plain) or (0,))):
                shares, parts = maximin(own[list(places)]), (pool[place] for place in places)
                pool.append(tuple(mixed(lists, shares) for lists in zip(*parts, strict=True)))
        payoffs = table()
        self.notes += (
            "Every tactic tried has an answer, so each side takes the one whose worst case is best. It "
            "rolls d100 where it pays to be hard to guess.",
        )
        return met(rows[payoffs.min(axis=1).argmax()], columns[payoffs.max(axis=0).argmin()])

    def _tactics(self, profile: Profile) -> dict[str, Any]:
        lists = zip(self._groups, profile, strict=True)
        return self.problem.changes({group.name: each.policy.simplest() for group, each in lists})

    def _fresh(self, count: int) -> range:
        self._used += count
        return range(self._used - count, self._used)

    def _score(self, profile: Profile, trials: range, is_wary: bool = False) -> _Score | None:
        """None if the rules refuse these tactics. If `is_wary`, a limit must be kept with a margin."""
        goal = self.problem.goal
        try:
            scores = self._sampler(profile).scores(trials)
        except InputError:
            return None
        means = {}
        for limit in goal.limits:
            values = scores[limit.info.name]
            margin = 1.5 * values.std() / math.sqrt(len(values)) if is_wary else 0
            means[limit.info.name] = values.mean() + (margin if limit.is_ceiling else -margin)
        size = 1 if goal.is_of_chances else abs(goal.value(scores).mean())
        is_certain = goal.then_minimize and np.ptp(goal.value(scores)) == 0
        return _Score(goal.excess(means), goal.payoff(scores), 0 if is_certain else size)

    def _new_sampler(self, profile: Profile) -> Sampler:
        return Sampler(self._variant(profile), self._seed)

    def _variant(self, profile: Profile, *, watched: bool = False) -> Scenario:
        policies = {
            key: each.policy for group, each in zip(self._groups, profile, strict=True) for key in group.keys
        }
        return playing(
            self.problem.scenario,
            {key: each if watched else each.simplest() for key, each in policies.items()},
        )

    def _visits(self, profile: Profile, trials: int) -> dict[str, Visits]:
        names = {key: group.name for group in self._groups for key in group.keys}
        return sampled_visits(self._variant(profile, watched=True), names, self._seed, trials)


def _groups_of(problem: Problem) -> list[_Group]:
    """A side shares a choice if all its members have it alike."""
    everyone: dict[str, list[str]] = {}
    given = dict(tactics_of(problem.scenario))
    for key in given:
        everyone.setdefault(shared_key(key), []).append(key)
    groups = {}
    for key, decision in problem.choices.items():
        keys = everyone[shared_key(key)]
        forms = {_form(problem, each) for each in keys}
        name, keys = (shared_key(key), keys) if len(forms) == 1 and _may_share(problem, key) else (key, [key])
        groups[name] = _Group(name, keys, decision.options, problem.signs[key])
    return list(groups.values())


def _form(problem: Problem, key: str) -> object:
    decision = problem.choices.get(key)
    return decision and (decision.options, tuple(decision.seen), problem.signs[key], decision.policy)


def _may_share(problem: Problem, key: str) -> bool:
    """Whether the shared key can be set, as a side's can and a route's legs' cannot."""
    try:
        playing(problem.scenario, {shared_key(key): problem.choices[key].policy.rules[-1].use})
    except InputError:
        return False
    return True


def _with(profile: Profile, place: int, rules: DecisionList) -> Profile:
    return (*profile[:place], rules, *profile[place + 1 :])


def _distance(visits: Visits, fits: Array, place: int) -> float:
    """Among numbers, those near the one now taken are tried first."""
    return abs(fits @ visits.taken / fits.sum() - place) if visits.situation.is_numeric else 1


def _beats(new: _Score, old: _Score, side: int) -> bool:
    if side > 0 and new.excess != old.excess:
        return new.excess < old.excess
    gains = side * (new.payoffs - old.payoffs)
    return bool(
        gains.mean() > max(_SURE * gains.std() / math.sqrt(len(gains)), _WORTHWHILE * max(new.size, old.size))
    )
