"""Each reading of a pool, against plain Python on every way that the dice can fall."""

from collections import Counter
from itertools import product
from math import comb

import icepool
import pytest

import montecarlo as mc
from tests.engine.back_ends import assert_back_ends_agree, needs_fast
from tests.engine.branches import assert_branches_change_no_trial


def minus(a, b):
    return sorted((Counter(a) - Counter(b)).elements(), reverse=True)


def pairs(a, b):
    return zip(a, b, strict=False)


# Of the pools a and b and the number n: as a rule has it, and on lists sorted from the highest.
READINGS = {
    "size": (lambda a, b, n: a.size, lambda a, b, n: len(a)),
    "total": (lambda a, b, n: a.total - b.total, lambda a, b, n: sum(a) - sum(b)),
    "highest": (lambda a, b, n: a.highest, lambda a, b, n: max(a, default=0)),
    "lowest": (lambda a, b, n: (a + b).lowest, lambda a, b, n: min(a + b)),
    "higher": (lambda a, b, n: b.highest > a.highest, lambda a, b, n: b[0] > max(a, default=0)),
    "second": (lambda a, b, n: a[1].otherwise(9), lambda a, b, n: a[1] if len(a) > 1 else 9),
    "from_below": (lambda a, b, n: a[-2] <= 2, lambda a, b, n: len(a) > 1 and a[-2] <= 2),
    "nth": (lambda a, b, n: a[n] != 3, lambda a, b, n: len(a) > n and a[n] != 3),
    "best": (lambda a, b, n: (a + b)[:n].total, lambda a, b, n: sum(sorted(a + b)[::-1][:n])),
    "middle": (lambda a, b, n: a[1:-1].total + a[-2:].size, lambda a, b, n: sum(a[1:-1]) + len(a[-2:])),
    "twos": (lambda a, b, n: (a + b).count(2), lambda a, b, n: (a + b).count(2)),
    "like_n": (lambda a, b, n: a.count(n), lambda a, b, n: a.count(n)),
    "none": (lambda a, b, n: a.only(7).total + a.only(7).highest, lambda a, b, n: 0),
    "within": (
        lambda a, b, n: a.only(at_least=2, at_most=3).total, lambda a, b, n: 2 * a.count(2) + 3 * a.count(3)
    ),
    "over": (lambda a, b, n: a.count(at_least=b.highest + 1), lambda a, b, n: sum(x > b[0] for x in a)),
    "odd": (lambda a, b, n: a.count(lambda face: face % 2 == 1), lambda a, b, n: sum(x % 2 for x in a)),
    "set": (lambda a, b, n: (a + b).largest_set, lambda a, b, n: max(Counter(a + b).values())),
    "pairs": (lambda a, b, n: (a + b).sets(2), lambda a, b, n: sum(k > 1 for k in Counter(a + b).values())),
    "left": (lambda a, b, n: (a - b).total, lambda a, b, n: sum(minus(a, b))),
    "beats": (lambda a, b, n: a.beats(b), lambda a, b, n: sum(x > y for x, y in pairs(a, b))),
    "beaten": (lambda a, b, n: b.beats(a), lambda a, b, n: sum(x < y for x, y in pairs(a, b))),
    "ties": (lambda a, b, n: sum(x == y for x, y in pairs(a, b)),) * 2,
    "holds": (lambda a, b, n: sum(x >= y for x, y in pairs(b, a)),) * 2,
}  # fmt: skip
FACES = (-1, 2, 2, 5)


class Readings(mc.Scenario):
    names: tuple[str, ...] = tuple(READINGS)

    def start(self, dice):
        return dict.fromkeys(self.names, 0)

    def step(self, s, dice):
        n = dice.roll("1d2", "n")
        with mc.when(dice.roll("1d2", "rolls") == 1):
            a = dice.pool("1d4", "a", size=dice.roll("1d5-2", "size"))
            b = dice.pool("1d{-1,2,2,5}+1d3", "b")
            for name in self.names:
                s[name] = READINGS[name][0](a, b, n)

    def finished(self, s):
        return s.steps == 1

    def metrics(self, s):
        return {name: s[name] for name in self.names}


def by_hand(names):
    odds = Counter({(0,) * len(names): 0.5})
    for n, size, *b in product((1, 2), (0, 0, 1, 2, 3), FACES, (1, 2, 3)):
        for a in product((1, 2, 3, 4), repeat=size):
            rolled = sorted(a, reverse=True), sorted(b, reverse=True), n
            odds[tuple(int(READINGS[name][1](*rolled)) for name in names)] += 1 / 240 / 4**size
    return odds


def joint(result, names):
    return result.outcomes.groupby(list(names))["weight"].sum().to_dict()


@pytest.mark.parametrize("name", READINGS)
def test_a_reading_alone_is_exact(name):
    found = mc.run(Readings(names=[name]), method="exact").distribution(name).to_dict()
    assert found == pytest.approx({key: chance for (key,), chance in by_hand([name]).items()})


def test_all_readings_together_are_exact_and_sampled():
    expected = by_hand(READINGS)
    assert joint(mc.run(Readings(), method="exact"), READINGS) == pytest.approx(expected)
    sampled = joint(mc.run(Readings(), trials=50_000, seed=1), READINGS)
    assert sampled.keys() <= expected.keys()
    total = sum(sampled.values())
    assert max(abs(sampled.get(key, 0) / total - chance) for key, chance in expected.items()) < 0.005


@needs_fast
def test_machine_code_plays_the_same_pools(monkeypatch):
    assert_back_ends_agree(Readings(), monkeypatch)


@pytest.mark.parametrize("seed", range(3))
def test_branches_play_the_same_pools(seed, monkeypatch):
    assert_branches_change_no_trial(Readings(), seed, monkeypatch)


def exactly(rule):
    return mc.run(rule, method="exact").distribution("result").to_dict()


def odds_of(die):
    return {total: count / die.denominator() for total, count in die.items() if count}


@pytest.mark.parametrize("text", ["4d6kh3", "3d8kl2", "3d20dl1dh1", "3dF", "2d6ro1+1d4", "{2d4,1d8,1d8}kh2"])
def test_a_pool_adds_up_to_its_notation(text):
    expected = mc.Dice(text).distribution().to_dict()
    assert exactly(lambda dice: dice.pool(text, "pool").total) == pytest.approx(expected)


def test_large_pools_are_set_against_each_other_within_the_budget():
    a, b = icepool.d10.pool(12), icepool.d10.pool(10)
    found = exactly(lambda dice: dice.pool("12d10", "a").beats(dice.pool("10d10", "b")))
    assert found == pytest.approx(odds_of(a.sort_pair(">", b).size()))
    found = exactly(lambda dice: (dice.pool("12d10", "a") - dice.pool("10d10", "b")).size)
    assert found == pytest.approx(odds_of((a - b).size()))


def test_a_pool_waits_for_the_later_roll_that_it_is_compared_with():
    def hits(dice):
        pool = dice.pool("20d20", "attack")
        return pool.count(at_least=dice.pool("2d20", "guard").highest + 1)

    assert mc.run(hits, method="exact").estimate("result")[0] == pytest.approx(20 - 13.825)


def test_a_pool_that_grows_without_end_is_sampled():
    class Tension(mc.Scenario):
        def start(self, dice):
            return {"dice": 1, "snapped": False}

        def step(self, s, dice):
            s.snapped = dice.pool("1d6", "tension", size=s.dice).count(6) > 0
            s.dice += 1

        def finished(self, s):
            return s.snapped

        def metrics(self, s):
            return {"rounds": s.steps}

    found = mc.run(Tension(), method="auto", trials=20_000, seed=1).estimate("rounds")[0]
    assert found == pytest.approx(sum((5 / 6) ** comb(n + 1, 2) for n in range(40)), abs=0.04)


def test_a_count_may_size_the_next_pool():
    def wounds(dice):
        hits = dice.pool("60d6", "hit").count(at_least=3)
        return dice.pool("1d6", "wound", size=hits).count(at_least=4)

    assert exactly(wounds) == pytest.approx({n: comb(60, n) * 2 ** (60 - n) / 3**60 for n in range(61)})


def test_rerolls_are_confined_to_their_trials():
    def damage(dice):
        pool = dice.pool("2d6", "damage")
        with mc.when(dice.roll("1d4", "style") == 1):
            pool = pool.reroll(pool.only(at_most=2), "again")
        return pool.total

    def lowest_again(dice):
        pool = dice.pool("3d6", "roll")
        return pool.reroll(pool[-1:], "again").total

    assert mc.run(damage, method="exact").estimate("result")[0] == pytest.approx(0.75 * 7 + 0.25 * 25 / 3)
    assert exactly(lowest_again) == pytest.approx(odds_of(icepool.d6.highest(3, 2) + icepool.d6))


def test_the_best_dice_to_reroll_are_found():
    def push(dice, below: mc.Tactic[int] = 1):
        pool = dice.pool("2d6", "roll")
        limit = dice.decide("below", range(1, 8), sees={"high": pool.highest, "low": pool.lowest})
        return pool.reroll(pool.only(at_most=limit - 1), "again").total

    best = mc.best_tactics(push, "below", maximize="result", method="exact")
    assert best.value == pytest.approx(2 * 4.25)
    assert mc.run(best.variant, trials=20_000, seed=1).estimate("result")[0] == pytest.approx(8.5, abs=0.05)


def test_a_pool_is_told_and_scripted_die_by_die():
    story = mc.play(lambda dice: dice.pool("1d6", "fire", size=dice.roll("1d4", "n")).total, [3, 2, 6, 2])
    assert story.lines[-1].endswith("rolls 6, 2, 2 for fire")
    assert story.outcome == {"result": 10}


def swapped(dice):
    pool = dice.pool("2d6", "roll")
    with mc.when(pool.highest == 6):
        pool = pool[:1]
    return pool.total


@pytest.mark.parametrize(
    ("rule", "says"),
    [
        (lambda dice: dice.pool("3d6", "a") == 6, "no one number"),
        (lambda dice: dice.pool("3d6", "a") + 2, "no one number"),
        (lambda dice: dice.pool("3d6", "a"), "pool.total"),
        (lambda dice: dice.pool("3d6+1", "a").total, "dice alone"),
        (lambda dice: dice.pool("3d6!", "a").total, "!!"),
        (lambda dice: dice.pool("201d6", "a").total, "200 dice"),
        (lambda dice: dice.pool("1d6", "a", size=2.5).total, "whole number"),
        (lambda dice: dice.pool("3d6", "a").count([5, 6]), "numbers"),
        (lambda dice: dice.pool("3d6", "a")[3], "too few"),
        (lambda dice: dice.pool("3d6", "a")[: dice.roll("1d3-2", "n")].total, "0 or more"),
        (lambda dice: (pool := dice.pool("1d6+1d8", "a")).reroll(pool[-1:], "b").total, "one kind"),
        (lambda dice: dice.pool("3d6", "a").total + dice.pool("3d6", "a").total, "two rolls"),
        (swapped, "'pool'"),
    ],
)
def test_a_slip_is_explained(rule, says):
    with pytest.raises(mc.InputError, match=says):
        mc.run(rule, method="exact")
