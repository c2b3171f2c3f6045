"""The two benchmark cases as a competent numpy user would first write them.

3d6 is `integers(1, 7, (n, 3)).sum(1)`, state is int64, rules are masks, and trials go in chunks of 2^16.
A roll that no trial needs is skipped, and so is the rest of a chunk whose trials are all over.
"""

import numpy as np

CHUNK = 1 << 16


def three_dice(rng: np.random.Generator, n: int) -> np.ndarray:
    return rng.integers(1, 7, (n, 3)).sum(1)


def roll_many(n: int, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    return np.concatenate([three_dice(rng, min(CHUNK, n - done)) for done in range(0, n, CHUNK)])


def succeeds(roll: np.ndarray, target: np.ndarray | int) -> np.ndarray:
    return (roll <= 4) | ((roll <= target) & (roll < 17))


def fumbles(roll: np.ndarray, target: np.ndarray | int) -> np.ndarray:
    return (roll == 18) | ((roll == 17) & (target <= 15)) | (roll - target >= 10)


def march(trials: int, seed: int) -> dict[str, float]:
    """Joe (ST 10, DX 12, HT 11, Move 5) runs 16 hexes of road."""
    rng, totals = np.random.default_rng(seed), np.zeros(5)
    for done in range(0, trials, CHUNK):
        n = min(CHUNK, trials - done)
        fatigue, injury, seconds = np.zeros(n, np.int64), np.zeros(n, np.int64), np.zeros(n)
        for _ in range(16):
            going = 10 - fatigue > 1
            move = np.where(10 - fatigue <= 3, 2, 5)
            speed = np.minimum(5, move)
            target = 11 + move - speed
            seconds += np.where(going, 100 / speed, 0)
            roll = three_dice(rng, n)
            fatigue += going & ~succeeds(roll, target)
            stumbles = going & fumbles(roll, target)
            if stumbles.any():
                injury += stumbles & ~succeeds(three_dice(rng, n), 10 - (roll - target) // 5)
        totals += [fatigue.sum(), injury.sum(), seconds.sum(), (fatigue >= 7).sum(), (fatigue >= 9).sum()]
    return dict(zip(("fatigue", "injury", "seconds", "slowed", "collapsed"), totals / trials, strict=True))


DEFENCE = np.array([0, -2, -2, -3])


class Fighters:
    def __init__(self, n: int) -> None:
        self.hp = np.full(n, 10)
        self.posture, self.successes, self.falls = (np.zeros(n, np.int64) for _ in range(3))


def slip(rng: np.random.Generator, who: Fighters, mask: np.ndarray) -> None:
    if not mask.any():
        return
    roll = three_dice(rng, len(mask))
    failed = mask & ~succeeds(roll, 10)
    who.posture = np.where(failed, np.minimum(roll - 10, 3), who.posture)
    who.falls += failed
    fumbled = mask & fumbles(roll, 10)
    if fumbled.any():
        who.hp -= np.where(fumbled, np.maximum(rng.integers(1, 7, len(mask)) - 2, 0), 0)


def turn(rng: np.random.Generator, me: Fighters, foe: Fighters) -> None:
    n, going = len(me.hp), (me.hp > 0) & (foe.hp > 0)
    rising, attacking = going & (me.posture != 0), going & (me.posture == 0)
    if rising.any():
        me.successes = np.where(
            rising, np.where(succeeds(three_dice(rng, n), 10), me.successes + 1, 0), me.successes
        )
        up = me.successes == 2
        me.posture[up] = 0
        me.successes[up] = 0
    if not attacking.any():
        return
    roll = three_dice(rng, n)
    hit = attacking & succeeds(roll, 11)
    defends = hit & (roll > 4)
    struck = hit & ~(defends & succeeds(three_dice(rng, n), 8 + DEFENCE[foe.posture]))
    foe.hp -= np.where(struck, (rng.integers(1, 7, n) + 1 - 2) * 3 // 2, 0)
    slip(rng, foe, defends & (foe.posture == 0) & (foe.hp > 0))
    slip(rng, me, attacking)


def duel(trials: int, seed: int) -> dict[str, float]:
    """Two swordsmen (DX 12, HP 10, DR 2, skill 13, 1d+1 cut, Dodge 9) on old ice, with simple wounds."""
    rng, totals = np.random.default_rng(seed), np.zeros(5)
    for done in range(0, trials, CHUNK):
        n = min(CHUNK, trials - done)
        a, b, seconds = Fighters(n), Fighters(n), np.zeros(n, np.int64)
        for _ in range(60):
            going = (a.hp > 0) & (b.hp > 0)
            if not going.any():
                break
            seconds += going
            turn(rng, a, b)
            turn(rng, b, a)
        a_wins, b_wins = (a.hp > 0) & (b.hp <= 0), (b.hp > 0) & (a.hp <= 0)
        totals += [a_wins.sum(), b_wins.sum(), seconds.sum(), a.falls.sum(), b.falls.sum()]
    return dict(zip(("a_wins", "b_wins", "seconds", "a_falls", "b_falls"), totals / trials, strict=True))
