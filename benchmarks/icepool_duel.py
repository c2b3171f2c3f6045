"""The benchmark duel solved with icepool, as a Markov chain over whole seconds."""

from functools import cache

from icepool import Die, d6, tupleize

# A fighter is (hp, posture, successes at standing up). Posture 0 is standing and 3 is prone.
Fighter = tuple[int, int, int]
THREE_DICE = 3 @ d6
DODGE = (8, 6, 6, 5)
INJURY = (d6 + 1 - 2).map(lambda through: through * 3 // 2)
LIMB_INJURY = (d6 - 2).clip(0, None)


@cache
def slip(who: Fighter) -> Die:
    def after(roll: int) -> Die | Fighter:
        if roll <= 10:
            return who
        posture = min(roll - 10, 3)
        return (
            LIMB_INJURY.map(lambda lost: (max(who[0] - lost, 0), posture, 0))
            if roll >= 17
            else (who[0], posture, 0)
        )

    return THREE_DICE.map(after).simplify()


@cache
def attacked(foe: Fighter) -> Die:
    struck = INJURY.map(lambda lost: (max(foe[0] - lost, 0), *foe[1:]))
    defended = (DODGE[foe[1]] >= THREE_DICE).if_else(Die([foe]), struck)
    slipped = defended.map(lambda who: slip(who) if who[0] and not who[1] else who, star=False)
    return THREE_DICE.map(lambda roll: struck if roll <= 4 else slipped if roll <= 11 else foe).simplify()


@cache
def turn(me: Fighter, foe: Fighter) -> Die:
    """What becomes of both, as (foe, me), so that it is the foe's turn next."""
    hp, posture, successes = me
    if not hp or not foe[0]:
        return Die([(foe, me)])
    if posture:
        risen = (hp, 0, 0) if successes else (hp, posture, 1)
        return (THREE_DICE <= 10).map({True: (foe, risen), False: (foe, (hp, posture, 0))}).simplify()
    return Die([tupleize(attacked(foe), slip(me))]).simplify()


@cache
def expected_falls(me: Fighter, foe: Fighter) -> tuple[float, float]:
    """Each one's chance of a fall in my turn. Counting falls in the state would multiply it."""
    after = turn(me, foe)
    mine = after.map(lambda _, now: not me[1] and now[1] > 0, star=True)
    his = after.map(lambda now, _: not foe[1] and now[1] > 0, star=True)
    return float(mine.probability(True)), float(his.probability(True))


def duel() -> dict[str, float]:
    state = Die([((10, 0, 0), (10, 0, 0))])
    seconds, falls = 0.0, [0.0, 0.0]
    for _ in range(60):
        seconds += float(state.map(lambda a, b: a[0] > 0 and b[0] > 0, star=True).probability(True))
        for mover in (0, 1):
            for pair, weight in state.items():
                chance = weight / state.denominator()
                for side, expected in zip((mover, 1 - mover), expected_falls(*pair), strict=True):
                    falls[side] += chance * expected
            state = state.map(turn, star=True)
        state = state.simplify()
    a_wins = state.map(lambda a, b: a[0] > 0 and b[0] == 0, star=True)
    b_wins = state.map(lambda a, b: b[0] > 0 and a[0] == 0, star=True)
    return {
        "a_wins": float(a_wins.probability(True)),
        "b_wins": float(b_wins.probability(True)),
        "seconds": seconds,
        "a_falls": falls[0],
        "b_falls": falls[1],
    }
