"""The two benchmark cases, one trial at a time: in plain Python with `random`, and compiled by numba."""

import random
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

MARCH = ("fatigue", "injury", "seconds", "slowed", "collapsed")
DUEL = ("a_wins", "b_wins", "seconds", "a_falls", "b_falls")
Baseline = Callable[[int, int], dict[str, float]]


def loops(
    compiled: Callable[[Any], Any], seeded: Any, die: Any, three_dice: Any
) -> tuple[Baseline, Baseline]:
    """The march and the duel, with `compiled` applied to each function. The dice take `seeded(seed)`."""

    @compiled
    def succeeds(roll: int, target: int) -> bool:
        return roll <= 4 or (roll <= target and roll < 17)

    @compiled
    def fumbles(roll: int, target: int) -> bool:
        return roll == 18 or (roll == 17 and target <= 15) or roll - target >= 10

    @compiled
    def march(trials: int, rng: Any) -> tuple[float, ...]:
        all_fatigue = injury = slowed = collapsed = 0
        seconds = 0.0
        for _ in range(trials):
            fatigue = 0
            for _ in range(16):
                move = 2 if 10 - fatigue <= 3 else 5
                speed = min(5, move)
                target = 11 + move - speed
                seconds += 100 / speed
                roll = three_dice(rng)
                if not succeeds(roll, target):
                    fatigue += 1
                    if fumbles(roll, target) and not succeeds(three_dice(rng), 10 - (roll - target) // 5):
                        injury += 1
                    if 10 - fatigue <= 1:
                        collapsed += 1
                        break
            all_fatigue += fatigue
            slowed += fatigue >= 7
        return all_fatigue / trials, injury / trials, seconds / trials, slowed / trials, collapsed / trials

    @compiled
    def slip(rng: Any) -> tuple[int, int]:
        """The posture and the injury that a slip roll leaves."""
        roll = three_dice(rng)
        if succeeds(roll, 10):
            return 0, 0
        return min(roll - 10, 3), max(die(rng) - 2, 0) if fumbles(roll, 10) else 0

    @compiled
    def turn(rng: Any, me: tuple[int, ...], foe: tuple[int, ...]) -> tuple[tuple[int, ...], tuple[int, ...]]:
        hp, posture, successes, falls = me
        foe_hp, foe_posture, foe_successes, foe_falls = foe
        if posture:
            successes = successes + 1 if succeeds(three_dice(rng), 10) else 0
            return ((hp, 0, 0, falls) if successes == 2 else (hp, posture, successes, falls)), foe
        roll = three_dice(rng)
        if succeeds(roll, 11):
            dodge = 8 if foe_posture == 0 else 5 if foe_posture == 3 else 6
            if roll <= 4 or not succeeds(three_dice(rng), dodge):
                foe_hp -= (die(rng) + 1 - 2) * 3 // 2
            if roll > 4 and foe_posture == 0 and foe_hp > 0:
                foe_posture, injury = slip(rng)
                foe_hp -= injury
                foe_falls += foe_posture > 0
        posture, injury = slip(rng)
        return (hp - injury, posture, 0, falls + (posture > 0)), (
            foe_hp,
            foe_posture,
            foe_successes,
            foe_falls,
        )

    @compiled
    def duel(trials: int, rng: Any) -> tuple[float, ...]:
        a_wins = b_wins = seconds = a_falls = b_falls = 0
        for _ in range(trials):
            a = b = (10, 0, 0, 0)
            for _ in range(60):
                seconds += 1
                a, b = turn(rng, a, b)
                if a[0] > 0 and b[0] > 0:
                    b, a = turn(rng, b, a)
                if a[0] <= 0 or b[0] <= 0:
                    break
            a_wins += b[0] <= 0 < a[0]
            b_wins += a[0] <= 0 < b[0]
            a_falls += a[3]
            b_falls += b[3]
        return a_wins / trials, b_wins / trials, seconds / trials, a_falls / trials, b_falls / trials

    return (
        lambda trials, seed: dict(zip(MARCH, march(trials, seeded(seed)), strict=True)),
        lambda trials, seed: dict(zip(DUEL, duel(trials, seeded(seed)), strict=True)),
    )


def with_randint() -> tuple[Baseline, Baseline]:
    def die(randint: Callable[[int, int], int]) -> int:
        return randint(1, 6)

    def three_dice(randint: Callable[[int, int], int]) -> int:
        return randint(1, 6) + randint(1, 6) + randint(1, 6)

    return loops(lambda function: function, lambda seed: random.Random(seed).randint, die, three_dice)


def with_random() -> tuple[Baseline, Baseline]:
    """With `random()` scaled to a die, which is quicker than `randint`."""

    def die(draw: Callable[[], float]) -> int:
        return int(draw() * 6) + 1

    def three_dice(draw: Callable[[], float]) -> int:
        return int(draw() * 6) + int(draw() * 6) + int(draw() * 6) + 3

    return loops(lambda function: function, lambda seed: random.Random(seed).random, die, three_dice)


def in_numba() -> tuple[Baseline, Baseline]:
    """With an inlined SplitMix64 and 3d6 from one word, which is quicker than numba's own generator."""
    from numba import njit

    totals = np.array([sum(faces) for faces in product(range(1, 7), repeat=3)])
    # Without reference counting, passing the generator's state costs nothing.
    compiled = njit(_nrt=False)

    @compiled
    def below(state: np.ndarray, size: int) -> int:
        state[0] += np.uint64(0x9E3779B97F4A7C15)
        word = state[0]
        word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        return np.int64(((word >> np.uint64(32)) * np.uint64(size)) >> np.uint64(32))

    die = compiled(lambda state: below(state, 6) + 1)
    three_dice = compiled(lambda state: totals[below(state, 216)])
    return loops(compiled, lambda seed: np.array([seed], np.uint64), die, three_dice)
