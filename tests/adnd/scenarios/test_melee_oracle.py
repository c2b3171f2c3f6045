"""A small duel, modelled again in icepool with nothing shared."""

import icepool
import pytest

from montecarlo.adnd import Melee
from tests.adnd.answers import exact

ROUNDS = 4
DEX, THAC0, AC, ATTACKS, SIDES = (14, 9), (15, 19), (6, -2), (2, 1), (3, 2)


def either(chance_in_20, yes, no):
    chance_in_20 = min(max(chance_in_20, 0), 20)
    return icepool.Die([yes, no], times=[chance_in_20, 20 - chance_in_20])


def changed(pair, who, value):
    return (value, pair[1]) if who == 0 else (pair[0], value)


def model(stays_down, on_ac):
    """A state is (hp, down, falls, able), each a pair."""

    def check(state, who):
        hp, down, falls, able = state
        if not able[who] or down[who] or not hp[1 - who]:
            return state
        fallen = hp, changed(down, who, True), changed(falls, who, falls[who] + 1), changed(able, who, False)
        return either(DEX[who], state, fallen)

    def attack(state, who):
        hp, down, falls, able = state
        foe = 1 - who
        if not able[who] or not hp[foe]:
            return state
        penalty = 4 * down[who]
        n = THAC0[who] - AC[foe] - 4 * down[foe] + (penalty if on_ac else 0)
        needs = (n if n <= 20 else 20 if n <= 25 else n - 5) + (0 if on_ac else penalty)
        hits = [
            (changed(hp, foe, max(hp[foe] - face, 0)), down, falls, able) for face in range(1, SIDES[who] + 1)
        ]
        return either(21 - needs, icepool.Die(hits), state)

    def wave(state, acting):
        hp = state[0]
        ready = [who for who in acting if hp[who]]
        die = icepool.Die([state])
        for number in range(max(ATTACKS)):
            due = [who for who in ready if number < ATTACKS[who]]
            die = die.map(
                lambda s, due=due: (
                    *s[:3],
                    tuple(who in due and (stays_down[who] or not s[1][who]) for who in (0, 1)),
                ),
                star=False,
            )
            for rule in (check, attack):
                for who in due:
                    die = die.map(lambda s, rule=rule, who=who: rule(s, who), star=False)
        return die

    def one_round(state):
        hp, was_down, _, _ = state
        if not all(hp):
            return state
        a_first = wave(state, [0]).map(lambda s: wave(s, [1]), star=False)
        b_first = wave(state, [1]).map(lambda s: wave(s, [0]), star=False)
        played = icepool.Die([a_first, b_first, wave(state, [0, 1])], times=[15, 15, 6])
        return played.map(
            lambda s: (
                s[0],
                tuple(s[1][who] and (stays_down[who] or not was_down[who]) for who in (0, 1)),
                s[2],
                (False,) * 2,
            ),
            star=False,
        )

    die = icepool.Die([((3, hp), (False, False), (0, 0), (False, False)) for hp in (3, 4)])
    for _ in range(ROUNDS):
        die = die.map(one_round, star=False).simplify()
    return die


@pytest.mark.parametrize(
    ("stays_down", "on_ac"), [((False, False), False), ((True, False), False), ((True, True), True)]
)
def test_a_duel_with_initiative_agrees_with_icepool(stays_down, on_ac):
    a, b = (
        {
            "dex": DEX[who], "thac0": THAC0[who], "ac": AC[who], "attacks": ATTACKS[who], "hp": hp,
            "damage": f"1d{SIDES[who]}", "tactics": {"when_down": "fight" if stays_down[who] else "stand"},
        }
        for who, hp in enumerate((3, "1d2+2"))
    )  # fmt: skip
    found = exact(Melee(a=a, b=b, max_rounds=ROUNDS, rules={"penalties_apply_to": "ac" if on_ac else "roll"}))
    die = model(stays_down, on_ac)
    figures = {
        "a_wins": lambda hp, falls: hp[0] > 0 == hp[1],
        "b_wins": lambda hp, falls: hp[1] > 0 == hp[0],
        "draw": lambda hp, falls: not any(hp),
        "unfinished": lambda hp, falls: all(hp),
        "a_falls": lambda hp, falls: falls[0],
        "b_falls": lambda hp, falls: falls[1],
        "b_hp_left": lambda hp, falls: hp[1],
    }
    for name, figure in figures.items():
        mean = sum(figure(state[0], state[2]) * weight for state, weight in die.items()) / die.denominator()
        assert found[name] == pytest.approx(mean, abs=1e-12), name
