"""Full wounds. In these scripts a lands a critical hit for a set injury, and b bears it."""

import pytest

from montecarlo.gurps import KNEELING, PRONE, STANDING
from tests.gurps.scripted import duel, targets

CRITICAL, PASS, HIT, MISS = 3, 4, 7, 16


def wounded(injury, rolls, changes=(), seconds=1):
    blow = {"a.weapon.damage": f"{injury} cr", "b.dr": 0}
    return duel(blow | dict(changes), rolls=[CRITICAL, *rolls], seconds=seconds)


@pytest.mark.parametrize(
    ("hp", "injury", "shock"),
    [(10, 1, 1), (10, 5, 4), (19, 3, 3), (20, 3, 1), (30, 2, 0), (300, 119, 3), (300, 150, 4)],
)
def test_shock_lasts_one_turn(hp, injury, shock):
    story = wounded(injury, [MISS] * 3, {"b.hp": hp}, seconds=2)
    assert targets(story, "hit a") == [13 - shock, 13]


def test_shock_is_on_his_own_slip_roll_but_not_on_those_made_defending():
    changes = {"ground": "old ice", "a.weapon.damage": "3 cr", "b.dr": 0}
    story = duel(changes, rolls=[HIT, MISS, PASS, PASS, MISS, PASS])
    assert targets(story, "stay upright") == [10, 10, 7]


def test_a_falls_injury_wounds_and_shocks_the_roll_to_get_up():
    changes = {"ground": "old ice", "a.hp": 5, "b.weapon.skill": 0}
    story = duel(changes, rolls=[MISS, 18, 3, 1, PASS, PASS], seconds=2)
    assert (targets(story, "bear"), targets(story, "get up")) == ([12], [7])


def test_high_pain_threshold():
    story = wounded(6, [PASS, MISS], {"b.traits": ["High Pain Threshold", "Fit"]})
    assert targets(story)[1:] == [12 + 3 + 1, 13]


@pytest.mark.parametrize(
    ("ht", "rolls", "posture", "out"),
    [
        (10, [10, MISS], STANDING, False),
        (10, [11, MISS], PRONE, False),
        (10, [14, MISS], PRONE, False),
        (10, [15], PRONE, True),
        (15, [17], PRONE, True),
        (16, [17, 17], PRONE, False),
    ],
)
def test_a_major_wound(ht, rolls, posture, out):
    story = wounded(6, rolls, {"b.ht": ht})
    assert (story.state["b.0.posture"], story.outcome["a_wins"], story.outcome["b_falls"]) == (
        posture,
        out,
        0,
    )


def test_stunned_he_defends_at_minus_4_cannot_retreat_and_spends_a_turn_recovering():
    rolls = [13, MISS, HIT, PASS, PASS]
    story = wounded(6, rolls, seconds=2)
    assert (targets(story, "dodge"), story.state["b.0.posture"]) == ([9 - 4 - 3], PRONE)
    assert wounded(6, [*rolls, MISS], seconds=3).state["b.0.posture"] == KNEELING


def test_a_knockdown_loses_his_progress_at_standing():
    changes = {"ground": "old ice", "first": "b", "a.weapon.damage": "6 cr", "b.dr": 0}
    rolls = [MISS, 11, MISS, PASS, PASS, CRITICAL, 13, PASS, PASS, MISS, PASS, PASS, MISS, PASS]
    assert duel(changes, rolls=rolls, seconds=4).state["b.0.posture"] == PRONE


@pytest.mark.parametrize(
    ("injury", "death_rolls", "target"), [(10, 0, 12), (19, 0, 12), (20, 1, 11), (39, 2, 10), (59, 4, 8)]
)
def test_rolls_to_stay_alive_and_conscious(injury, death_rolls, target):
    story = wounded(injury, [PASS] * (death_rolls + 1) + [target + 1])
    assert (targets(story, "stay alive"), targets(story, "stay conscious")) == ([12] * death_rolls, [target])
    assert story.outcome["a_wins"]


def test_death():
    assert "and dies" in wounded(30, [PASS, 13])
    assert "killed outright" in wounded(60, [])


def test_a_multiple_is_rolled_for_once():
    story = wounded(5, [PASS, PASS, MISS, CRITICAL, PASS, MISS], {"b.injury": 15}, seconds=2)
    assert len(targets(story, "stay alive")) == 1


@pytest.mark.parametrize(
    ("changes", "dodge"),
    [
        ({"b.injury": 6}, 9), ({"b.injury": 7}, 5), ({"b.hp": 9, "b.injury": 6}, 9), ({"b.fatigue": 8}, 9),
        ({"b.fatigue": 9}, 5), ({"b.injury": 7, "b.fatigue": 9}, 3), ({"b.fp": 0, "b.fatigue": 9}, 9),
        ({"b.injury": 7, "b.shield.db": 2}, 5 + 2), ({"b.injury": 7, "ground": "deep snow"}, 5 - 2),
        ({"b.injury": 7, "rules.wounds": "simple"}, 9),
    ],
)  # fmt: skip
def test_low_hp_and_fp_each_halve_dodge_rounding_up_before_modifiers(changes, dodge):
    story = duel(changes | {"b.tactics.defence": "dodge"}, rolls=[HIT, PASS, MISS])
    assert targets(story, "dodge") == [dodge + 3]


def test_simple_wounds_have_nothing_but_0_hp():
    assert targets(wounded(9, [MISS], {"rules.wounds": "simple"})) == [13, 13]
    assert wounded(10, [], {"rules.wounds": "simple"}).outcome["a_wins"]
