"""Closing with someone who shoots."""

import pytest

import montecarlo as mc
from montecarlo.gurps import KNEELING, PRONE, Fight
from tests.gurps.scripted import duel, exact, odds, targets

CRITICAL, PASS, HIT, MISS = 3, 4, 7, 18


def archer(yards, skill=0, **more):
    """Side b. At skill 0 he rolls nothing."""
    return {"b.weapon": {"ranged": True, "skill": skill}, "b.range": yards, **more}


def first_blow(changes, rolls=()):
    """The second in which a, who has Move 6 and reach 1, first attacks."""
    for seconds in range(1, 40):
        try:
            duel(changes, rolls=list(rolls), seconds=seconds)
        except mc.InputError as error:
            if "'a attacks'" in str(error):
                return seconds
    return None


@pytest.mark.parametrize(
    ("yards", "changes", "second"),
    [
        (2, {}, 1), (3, {}, 2), (3, {"a.weapon.reach": 2}, 1), (8, {}, 2), (9, {}, 3),
        (14, {"a.move": 3}, 5),
        (8, {"ground": "deep mud", "rules.mud_is_slippery": False}, 4),  # 3 points a hex
        (8, {"ground": "deep mud", "a.traits": ["Flight"]}, 2),
        (8, {"a.injury": 7}, 3),  # reeling halves his Move
    ],
)  # fmt: skip
def test_he_strikes_only_from_his_reach_and_a_step(yards, changes, second):
    assert first_blow(archer(yards) | changes) == second


def test_the_range_falls_as_he_comes():
    story = duel(archer(20, skill=14), rolls=[MISS] * 3 + [MISS, MISS], seconds=4)
    # From 14, 8 and 2 yards, and then at his reach.
    assert (targets(story, "hit a"), targets(story, "hit b")) == ([9, 10, 14, 14], [13])


def test_on_ice_each_turn_of_closing_is_a_slip_roll_and_a_fall_gains_nothing():
    story = duel(archer(30, ground="old ice"), rolls=[PASS, 11], seconds=2)
    assert targets(story, "stay upright") == [10, 10]
    assert (story.state["a.0.advance"], story.state["a.0.posture"]) == (6, KNEELING)


def test_one_who_stays_down_crawls_a_yard_a_second():
    story = duel(archer(30, ground="old ice") | {"a.tactics.when_down": "fight"}, rolls=[14], seconds=4)
    assert (story.state["a.0.advance"], story.state["a.0.posture"]) == (3, PRONE)


def test_he_fights_those_at_hand_before_he_closes_unless_he_has_named_the_archer():
    foes = {"b": [{"weapon": {"ranged": True, "skill": 0}}, {"weapon.skill": 0}]}
    assert "to hit b2" in duel(foes, rolls=[MISS])
    assert duel(foes | {"a.tactics.first_target": 1}, rolls=[]).state["a.0.advance"] == 6


def test_two_who_shoot_keep_their_distance():
    story = duel(archer(20, skill=14) | {"a.weapon.ranged": True}, rolls=[MISS] * 4, seconds=2)
    assert targets(story) == [13 - 4, 14 - 6] * 2


def test_a_charge_over_a_hundred_yards_by_hand():
    def range_penalty(yards):
        return sum(yards > band for band in (2, 3, 5, 7, 10, 15, 20, 30, 50, 70))

    def lands(skill):
        critical = odds(4 + (skill >= 15) + (skill >= 16))
        return critical + (odds(skill) - critical) * (1 - odds(9))

    # He runs for 17 seconds, and is shot at after each. One hit ends it.
    unhurt = 1
    for second in range(1, 18):
        unhurt *= 1 - lands(13 - range_penalty(max(100 - 6 * second, 1)))
    changes = {"ground": "firm", "first": "a", "rules.wounds": "simple", "max_seconds": 17}
    got = exact(Fight().replace(archer(100, skill=13) | changes | {"b.weapon.damage": "20 imp"}))
    assert (got["a_wins"], got["unfinished"]) == pytest.approx((0, unhurt))
