"""Turns, attacks, damage and footing in a duel."""

import icepool
import pytest

import montecarlo as mc
from montecarlo.gurps import KNEELING, PRONE, STANDING, Fight
from tests.gurps.scripted import duel, exact, odds, targets

CRITICAL, PASS, HIT, MISS = 3, 4, 7, 16
ICE = {"ground": "old ice"}
# With this, b rolls nothing on his own turn.
B_WAITS = {"b.weapon.skill": 0}
SIMPLE = {"rules.wounds": "simple"}


def test_a_small_duel_agrees_with_icepool():
    three = 3 @ icepool.d6
    cut = (icepool.d6 + 1 - 2).map(lambda through: through * 3 // 2)

    def blow(skill, defence):
        return three.map(
            lambda roll: cut if roll <= 4 else (three > defence).if_else(cut, 0) if roll <= skill else 0
        )

    def second(a, b, by_a, by_b):
        if not (a and b):
            return a, b
        return (a, 0) if by_a >= b else (max(a - by_b, 0), b - by_a)

    # Deep snow is -4 to hit and -2 to a retreating Dodge of 12.
    ends = icepool.map(second, icepool.Die([(6, 4)]), blow(9, 10), blow(11, 10), repeat=5, star=True)
    changes = {
        "ground": "deep snow",
        "first": "a",
        "a.hp": 6,
        "b.hp": 4,
        "b.weapon.skill": 15,
        "max_seconds": 5,
    }
    got = exact(Fight().replace(SIMPLE | changes))
    assert got["a_wins"] == pytest.approx(float(ends.marginals[1].probability(0)))
    assert got["b_wins"] == pytest.approx(float(ends.marginals[0].probability(0)))
    assert got["a_injury"] == pytest.approx(6 - float(ends.marginals[0].mean()))


@pytest.mark.parametrize(
    ("changes", "toss", "first"),
    [
        ({"b.ht": 13}, [], "b"), ({"a.dx": 11, "a.ht": 13}, [], "b"), ({"a.dx": 13, "a.ht": 11}, [], "a"),
        ({"a.dx": 16, "first": "b"}, [], "b"), ({}, [1], "a"), ({}, [2], "b"),
    ],
)  # fmt: skip
def test_who_acts_first_holds_for_the_whole_fight(changes, toss, first):
    story = duel({"first": "quickest"} | changes, rolls=toss + [MISS] * 4, seconds=2)
    assert "".join(roll.label[0] for roll in story.rolls if roll.step) == ("abab" if first == "a" else "baba")


def test_the_order_of_rolls_in_one_attack():
    story = duel(ICE | B_WAITS, rolls=[HIT, MISS, 4, PASS, PASS])
    assert targets(story) == [11, 11, 10, 10]
    assert [line.split(": ")[1][0] for line in story.lines[:5]] == list("ababa")


def test_a_critical_hit_allows_no_defence_and_so_no_slip():
    assert targets(duel(ICE | B_WAITS, rolls=[CRITICAL, 4, PASS])) == [11, 10]


@pytest.mark.parametrize(("skill", "rolls"), [(4, []), (5, [MISS, PASS])])
def test_an_attack_under_3_is_not_made_and_calls_for_no_slip(skill, rolls):
    assert len(duel(ICE | B_WAITS | {"a.weapon.skill": skill}, rolls=rolls).rolls) == len(rolls)


@pytest.mark.parametrize("roll", [17, 18])
def test_17_and_18_fail_at_any_skill(roll):
    assert "misses" in duel(B_WAITS | {"a.weapon.skill": 40}, rolls=[roll])
    assert duel(B_WAITS | {"b.dodge": 40}, rolls=[HIT, roll, 4]).outcome["b_injury"] == 3


@pytest.mark.parametrize(
    ("damage", "roll", "dr", "injury"),
    [
        ("2d cr", 7, 2, 5), ("2d pi", 7, 2, 5), ("2d burn", 7, 2, 5), ("2d cut", 7, 2, 7),
        ("2d pi+", 7, 2, 7),
        ("2d imp", 7, 2, 10), ("2d pi++", 7, 2, 10), ("2d pi-", 7, 2, 2), ("2d pi-", 3, 2, 1),
        ("2d imp", 2, 2, 0),
        ("1d-3 cr", -2, 0, 0), ("1d-3 imp", -2, 0, 2), ("1d-3 cut", -2, 1, 0), ("2d(2) cr", 7, 5, 5),
    ],
)  # fmt: skip
def test_damage(damage, roll, dr, injury):
    story = duel(B_WAITS | {"a.weapon.damage": damage, "b.dr": dr, "b.hp": 30}, rolls=[CRITICAL, roll])
    assert story.outcome["b_injury"] == injury


def test_the_winner_still_slips_and_his_fall_can_make_it_a_draw():
    story = duel(ICE | SIMPLE | {"a.hp": 3, "b.hp": 3}, rolls=[HIT, MISS, 4, 18, 3, 1])
    assert [story.outcome[key] for key in ("draw", "a_wins", "seconds", "a_falls")] == [True, False, 1, 1]
    assert "leaves a at 0 HP" in story


def test_standing_up_on_ice_takes_two_successes_in_a_row():
    rolls = [MISS, 11, PASS, MISS, PASS]
    assert duel(ICE | B_WAITS, rolls=rolls, seconds=4).state["a.0.posture"] == KNEELING
    story = duel(ICE | B_WAITS, rolls=[*rolls, PASS], seconds=5)
    assert (story.state["a.0.posture"], story.outcome["a_falls"], story.outcome["a_seconds_down"]) == (
        STANDING,
        1,
        4,
    )


def test_a_fumbled_try_at_standing_does_nothing_else():
    story = duel(ICE | B_WAITS, rolls=[MISS, 11, 18], seconds=2)
    assert (story.state["a.0.posture"], story.outcome["a_injury"]) == (KNEELING, 0)


@pytest.mark.parametrize(("seconds", "rolls", "posture"), [(1, [], KNEELING), (2, [MISS], STANDING)])
def test_elsewhere_he_rises_with_no_roll(seconds, rolls, posture):
    changes = {"b.footwear": "snowshoes", "rules.kneeling_stands_as_step": False}
    story = duel(changes, rolls=[HIT, 16, PASS, *rolls], seconds=seconds)
    assert (story.state["b.0.posture"], story.outcome["b_falls"]) == (posture, 1)


@pytest.mark.parametrize(
    ("slip", "gear", "attack", "defence"),
    [(11, "boots", 9, 6), (12, "boots", 9, 6), (13, "boots", 7, 8), (13, "skis", 7, 5)],
)
def test_fighting_from_the_ground(slip, gear, attack, defence):
    # Only the prone may retreat, and not in gear. Nobody who is down makes a slip roll.
    changes = ICE | {"a.tactics.when_down": "fight", "a.footwear": gear}
    story = duel(changes, rolls=[MISS, slip, HIT, PASS, PASS, MISS, MISS, PASS], seconds=2)
    assert (targets(story, "dodge"), targets(story, "hit b")) == ([defence], [11, attack])


@pytest.mark.parametrize(
    ("changes", "modifier"),
    [
        ({"b.elevation": 1.9}, 0), ({"b.elevation": 2}, 1), ({"b.elevation": 3}, 1), ({"b.elevation": 4}, 2),
        ({"b.elevation": 6}, 3), ({"a.elevation": 5}, -3), ({"b.elevation": 7, "a.weapon.reach": 2}, 2),
        ({"b.elevation": 2, "a.weapon.reach": 3}, 0), ({"b.elevation": 2, "rules.height_matters_from": 3}, 0),
        ({"b.elevation": 3, "rules.height_matters_from": 3}, 1),
        ({"ground": "gentle slope", "higher": "b"}, 0),
        ({"ground": "gentle slope", "higher": "b", "yards_apart": 2}, 1), ({"ground": "moderate slope"}, -1),
        ({"ground": "moderate slope", "higher": "a"}, -2),
    ],
)  # fmt: skip
def test_height(changes, modifier):
    assert targets(duel(B_WAITS | changes, rolls=[HIT, PASS]), "dodge") == [12 + modifier]


def test_past_six_feet_there_is_no_melee():
    fight = Fight().replace({"b.elevation": 6.5, "max_seconds": 2})
    assert exact(fight)["unfinished"] == 1
    assert "too far above or below a" in " ".join(fight.notes())


@pytest.mark.parametrize(
    ("manoeuvre", "target", "injury"), [("all-out attack", 17, 1), ("all-out damage", 13, 4)]
)
def test_all_out_attack_leaves_no_defence(manoeuvre, target, injury):
    story = duel({"a.tactics.manoeuvre": manoeuvre}, rolls=[HIT, MISS, 3, HIT, 4])
    assert targets(story, "hit b") == [target]
    assert (story.outcome["b_injury"], story.outcome["a_injury"]) == (injury, 3)


def test_all_out_defence_starts_on_his_turn():
    story = duel({"b.tactics.maneuver": "All-Out Defense"}, rolls=[HIT, PASS] * 2, seconds=2)
    assert targets(story, "dodge") == [12, 14]


@pytest.mark.parametrize(("yards", "penalty"), [(2, 0), (3, 1), (4, 2), (5, 2), (10, 4), (100, 10)])
def test_a_shot_is_at_range_footing_and_cover(yards, penalty):
    archer = {"a.weapon": {"ranged": True, "skill": 24}, "a.range": yards, "b.cover": -1}
    story = duel(
        archer | {"ground": "dense vegetation", "b.tactics.manoeuvre": "all-out defence"}, rolls=[18]
    )
    assert targets(story) == [24 - 2 - 2 - 1 - penalty]


def test_a_shot_comes_every_so_often_and_allows_no_parry_or_retreat():
    changes = {"a.weapon": {"ranged": True, "every": 3}, "b.weapon.skill": 0, "b.weapon.parry": 15}
    story = duel(changes, rolls=[HIT, PASS] * 2, seconds=4)
    assert [roll.step for roll in story.rolls] == [1, 1, 4, 4]
    assert targets(story, "dodge") == [9, 9]


@pytest.mark.parametrize(("roll", "lost"), [(11, 0), (12, 100), (13, 100), (14, 0)])
def test_an_attack_is_lost_to_the_footing_if_it_would_have_hit_on_firm_ground(roll, lost):
    rolls = [roll, PASS] if roll == 11 else [roll]
    assert duel(B_WAITS | {"ground": "rocks"}, rolls=rolls).outcome["a_attacks_lost"] == lost


def test_the_share_of_attacks_lost_can_be_had_exactly():
    fight = Fight().replace(B_WAITS | SIMPLE | {"ground": "rocks", "first": "a", "max_seconds": 1})
    # 3d comes to 12 in 25 ways, and to 13 in 21.
    assert mc.run(fight, method="exact").estimate("a_attacks_lost").estimate == pytest.approx(100 * 46 / 216)


@pytest.mark.parametrize(
    ("attacker", "mean"),
    [
        ({"a.weapon.damage": "100d100 imp"}, 2 * 5048),
        ({"a.st": 200, "a.weapon.damage": "sw cr"}, 23 * 3.5 - 2),
    ],
)
def test_huge_damage_does_not_wrap(attacker, mean):
    changes = {"ground": "firm", "first": "a", "max_seconds": 1, "b.hp": 100_000}
    result = mc.run(Fight().replace(attacker | changes), trials=20_000, seed=1)
    hurt = result.distribution("b_injury").drop(0)
    assert hurt.sum() == pytest.approx(odds(4) + (odds(13) - odds(4)) * (1 - odds(12)), abs=0.012)
    assert (hurt.index * hurt).to_numpy().sum() / hurt.sum() == pytest.approx(mean, rel=0.01)


def test_300_hp_do_not_wrap():
    changes = {
        "ground": "firm",
        "b.hp": 300,
        "a.weapon.damage": "102 cr",
        "a.weapon.skill": 16,
        "max_seconds": 3,
    }
    fight = Fight().replace(SIMPLE | B_WAITS | changes | {"b.dodge": 0, "b.tactics.retreat": False})
    want = (odds(6) + (odds(16) - odds(6)) * (1 - odds(4))) ** 3
    assert exact(fight)["a_wins"] == pytest.approx(want)
    assert mc.run(fight, trials=20_000, seed=1).summary().estimate["a_wins"] == pytest.approx(want, abs=0.01)


def test_a_subclass_replaces_the_fall_table():
    class Harsh(Fight):
        def landing(self, missed_by):
            return PRONE

    assert mc.play(Harsh(first="a").replace(B_WAITS), [MISS, 11], steps=1).state["a.0.posture"] == PRONE


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"a.ground": ""}, "a.ground: There is no ground"),
        ({"ground": "dense vegetation", "b.sm": 1, "b.name": "Ogre"}, "ground: Ogre cannot fight here"),
        ({"higher": "a"}, "higher: side a is on no slope"),
        ({"a.injury": 10} | SIMPLE, "a.injury"),
        ({"a.weapon.ranged": True, "a.range": 101}, "past the last of rules.ranges"),
        ({"a.weapon.ranged": True, "a.tactics.manoeuvre": "all-out attack"}, "for melee weapons"),
        ({"rules.wounding.cutting": 2}, "Did you mean 'cut'"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(mc.InputError, match=message):
        Fight().replace(changes)


@pytest.mark.parametrize("changes", [{"a.fatigue": 9} | SIMPLE, {"yards_apart": 2}])
def test_what_has_no_effect_is_noted(changes):
    assert "has no effect" in Fight().replace(changes).notes()[-1]


@pytest.mark.parametrize(
    ("changes", "rolls", "slips"),
    [
        ({}, [HIT, PASS, PASS], 1),
        ({"a.traits": ["Extra Attack 1"]}, [MISS, PASS, MISS], 1),
        ({"a.tactics.manoeuvre": "all-out defence"}, [PASS], 1),
        ({"rules.slips_once_a_turn": False}, [HIT, PASS, PASS, PASS], 2),
        ({"rules.slips_once_a_turn": False, "a.tactics.manoeuvre": "all-out defence"}, [], 0),
    ],
)
def test_the_house_rule_of_one_slip_roll_a_turn(changes, rolls, slips):
    story = duel(ICE | B_WAITS | {"rules.slips_once_a_turn": True} | changes, rolls=rolls)
    assert len(story.rolls) == len(rolls)
    assert sum(roll.label.endswith("slip") for roll in story.rolls) == slips
