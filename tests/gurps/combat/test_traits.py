"""What size, armour and traits do in a fight."""

import pytest

import montecarlo as mc
from montecarlo.gurps import Fight, Race
from tests.gurps.gcs.files import attack, item, save, sheet
from tests.gurps.scripted import duel, exact, targets

CRITICAL, PASS, HIT, MISS = 3, 4, 7, 16
B_WAITS = {"b.weapon.skill": 0}


def injury(damage, **defender):
    changes = {"a.weapon.damage": damage, "b": {"hp": 200, "dr": 0, "weapon.skill": 0} | defender}
    return duel(changes, rolls=[CRITICAL]).outcome["b_injury"]


@pytest.mark.parametrize(
    ("own", "foe", "ranged", "modifier"),
    [
        (0, 2, False, 2),
        (0, 7, False, 4),
        (3, 0, False, -3),
        (2, 2, False, 0),
        (3, 7, True, 7),
        (0, -2, True, -2),
    ],
)
def test_size_to_hit(own, foe, ranged, modifier):
    changes = {"a.sm": own, "b.sm": foe, "a.weapon.ranged": ranged, "a.range": 2, "b.weapon.skill": -9}
    assert targets(duel(changes, rolls=[18])) == [13 + modifier]


@pytest.mark.parametrize(
    ("kind", "injuries"),
    [
        ("Unliving", [30, 30, 15, 10, 6, 45, 30]),
        ("Homogenous", [15, 15, 10, 6, 3, 45, 30]),
        ("Diffuse", [1, 1, 1, 1, 1, 2, 2]),
        ("No Blood", [60, 60, 45, 30, 15, 45, 30]),
    ],
)
def test_injury_tolerance(kind, injuries):
    types = ("imp", "pi++", "pi+", "pi", "pi-", "cut", "cr")
    assert [injury(f"30 {each}", traits=[f"Injury Tolerance ({kind})"]) for each in types] == injuries


def test_whatever_gets_through_does_at_least_1():
    assert injury("1 pi-", traits=["Homogeneous"]) == 1


def test_split_dr():
    mail = {"dr": 4, "dr_bonus": {"Crushing": -2}}
    assert [injury(damage, **mail) for damage in ("4 cr", "4 cut", "4(2) cr")] == [2, 0, 3]
    with pytest.raises(mc.InputError, match="'cold' is no damage type"):
        Fight().replace({"a.dr_bonus.cold": 2})


@pytest.mark.parametrize(("divisor", "dr", "left"), [(0.5, 0, 9), (0.5, 2, 6), (0.2, 1, 5), (2, 0, 10)])
def test_a_fractional_divisor(divisor, dr, left):
    assert injury(f"10({divisor}) cr", dr=dr) == left


def test_hard_to_subdue_and_hard_to_kill_help_only_their_own_rolls():
    changes = {"b.traits": ["Hard to Subdue 4", "Hard to Kill 2"], "a.weapon.damage": "22 cr"}
    story = duel(changes | B_WAITS, rolls=[CRITICAL, PASS, PASS, PASS])
    assert [targets(story, to) for to in ("stay alive", "bear", "stay conscious")] == [[14], [12], [15]]


def test_extra_attacks_share_one_retreat_and_wear_down_a_parry():
    changes = {"a.traits": ["Extra Attack 2"], "b.weapon.parry": 14, "b.tactics.defence": "parry"}
    assert targets(duel(changes | B_WAITS, rolls=[HIT, PASS] * 3), "parry") == [15, 11, 7]


def test_an_extra_attack_goes_to_the_next_foe_when_the_first_is_out():
    frail = {"hp": 1, "weapon.skill": 0}
    changes = {"rules.wounds": "simple", "a.traits": ["Extra Attack"], "a.tactics.first_target": 1}
    assert duel(changes | {"b": [frail, frail]}, rolls=[CRITICAL, 7] * 2).outcome["a_wins"]


def test_a_flyer_fights_over_any_ground_as_on_firm():
    flyers = {
        "a.traits": ["Flight"],
        "b.traits": ["Flight (Winged)"],
        "rules.wounds": "simple",
        "max_seconds": 4,
    }
    fight = Fight().replace(flyers)
    assert exact(fight.replace({"ground": ["new ice", "deep snow"]})) == exact(
        fight.replace({"ground": "firm"})
    )


@pytest.mark.parametrize(("changes", "dodge"), [({}, 5 - 2), ({"b.fatigue": 11}, 3 - 2)])
def test_dodge_is_halved_before_encumbrance(changes, dodge):
    reeling = {"b.injury": 7, "b.load": 60, "b.tactics": {"defence": "dodge", "retreat": False}}
    assert targets(duel(reeling | changes | B_WAITS, rolls=[HIT, PASS]), "dodge") == [dodge]


def test_a_sheets_traits_come_with_their_levels_and_kinds(tmp_path):
    traits = [
        {"name": "Hard to Subdue", "levels": 4},
        {"name": "Extra Attack", "levels": 1},
        {"name": "Injury Tolerance", "modifiers": [
            {"name": "Homogenous"}, {"name": "No Neck"}, {"name": "Diffuse", "disabled": True},
        ]},
        {"name": "Flight", "modifiers": [{"name": "Gliding"}]},
        {"name": "Hums", "tags": ["Quirk"]},
    ]  # fmt: skip
    fight = mc.load("gurps.fight", {"a": save(tmp_path, sheet(traits=traits))})
    assert {"Hard to Subdue 4", "Extra Attack 1", "Injury Tolerance (Homogenous)"} <= set(fight.a.traits)
    (ignored,) = (note for note in fight.notes() if "Gliding" in note)
    assert [word in ignored for word in ("No Neck", "1 quirk", "Hums", "Homogenous")] == [
        True,
        True,
        False,
        False,
    ]


@pytest.mark.parametrize("scenario", [Fight, Race])
def test_a_result_names_each_weapon(scenario):
    armed = scenario().replace({"a.weapon.name": "Sabre", "b.weapon.name": "Maul"})
    assert any("Sabre" in note and "Maul" in note for note in armed.notes())


def test_melee_tactics_are_set_aside_for_one_whose_sheet_has_him_shoot(tmp_path):
    gun = item("Pistol", weapons=[attack("", 15, "2d pi", range="100/1000")])
    tactics = {"manoeuvre": "all-out attack", "defence": "parry"}
    story = duel(
        {"a": save(tmp_path, sheet(equipment=[gun])), "a.range": 2, "a.tactics": tactics},
        rolls=[MISS, HIT, PASS],
    )
    assert (targets(story, "hit b"), targets(story, "dodge")) == ([15], [9 + 3])
