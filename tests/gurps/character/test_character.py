import copy
import pickle

import pytest

import montecarlo as mc
from montecarlo.errors import InputError
from montecarlo.gurps import Character, March, Weapon
from montecarlo.gurps.scenarios.fight import Fight
from tests.gurps.gcs.files import save, sheet

RELATIVE = {"skills": {"Skiing": "ht − 1", "Survival": "Per", "Law": 12}, "weapon": {"skill": "DX+2"}}


def levels(him):
    return [*him.skills.values(), him.weapon.skill]


def test_relative_levels_follow_their_attributes_and_numbers_stay():
    him = Character(dx=12, ht=11, bought={"per": 2}, **RELATIVE)
    assert levels(him) == [10, 12, 12, 14]
    assert levels(him.replace({"dx": 13, "ht": 14, "iq": 9})) == [13, 11, 12, 15]
    assert levels(him.replace({"dx": 13, "weapon.skill": 14, "skills.skiing": 10, "ht": 9})) == [
        10,
        12,
        12,
        14,
    ]
    assert levels(him) == [10, 12, 12, 14]


def test_one_weapon_serves_two_characters():
    knife = Weapon(skill="DX+1")
    assert [Character(dx=dx, weapon=knife).weapon.skill for dx in (9, 15)] == [10, 16]


def test_relative_levels_survive_copies():
    him = Character(dx=12, **RELATIVE)
    dumps = [Character(**him.model_dump(mode=mode)) for mode in ("json", "python")]
    for again in (pickle.loads(pickle.dumps(him)), copy.deepcopy(him), *dumps):
        assert (again, hash(again)) == (him, hash(him))
        assert again.replace({"dx": 15}).weapon.skill == 17


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"weapon.skill": "Luck+1"}, r"weapon\.skill: 'Luck\+1' is not a level"),
        ({"weapon.skill": 101}, "at most 100"),
        ({"skills.Hiking": 10.5}, r"skills\.Hiking: .*whole number"),
        ({"shield.skill": True}, r"shield\.skill"),
        ({"weapon.damage": "AK-98"}, r"weapon\.damage: 'AK-98' is not damage"),
        ({"load": float("inf")}, "finite"),
    ],
)
def test_bad_values(changes, cause):
    with pytest.raises(InputError, match=cause):
        Character().replace(changes)


def test_a_typed_weapons_name_is_no_dice_roll():
    weapon = Character().replace({"weapon.name": "AK-98", "weapon.damage": "5d+1 pi"}).weapon
    assert (weapon.name, str(weapon.damage)) == ("AK-98", "5d+1 pi")


@pytest.fixture(params=["python", "override", "sheet"])
def marcher(request, tmp_path):
    """Makes a one-hex march by someone of Move 5, along each path in."""

    def make(st, ht, fp, **rules):
        rest = {"route": [{"hexes": 1, "road": True}], "rules": rules}
        values = {"st": st, "ht": ht, "fp": fp, "basic_move": 5}
        if request.param == "python":
            return March(character=Character(**values), **rest)
        if request.param == "override":
            return March().replace({f"character.{key}": value for key, value in values.items()} | rest)
        return March(character=save(tmp_path, sheet(scores=values, calc={"move": [5]})), **rest)

    return make


def test_17_and_18_fail_at_any_skill(marcher):
    result = mc.run(marcher(st=12, ht=30, fp=12), method="exact")
    assert result.chance("fatigue", at_least=1) == pytest.approx(4 / 216)


@pytest.mark.parametrize(("edition", "halved"), [(3, 2), (4, 3)])
def test_halved_move_rounds_down_in_3e_and_up_in_4e(marcher, edition, halved):
    # A failure in the first hex leaves 3 of his 12, so that he walks the second at half Move.
    march = marcher(st=12, ht=10, fp=12, fatigue_edition=edition, fatigue_per_failure=9)
    times = mc.run(march.replace({"route.1.hexes": 2}), trials=200, seed=1).distribution("seconds")
    assert sorted(times.index) == pytest.approx([40, 20 + 100 / halved])


@pytest.mark.parametrize(
    ("path", "injury", "fatigue", "dodge"),
    [("python", 250, 0, 11), ("python", 0, 9, 11)]
    + [(path, 250, 9, 6) for path in ("python", "override", "sheet")],
)
def test_dodge_21_halves_upward_for_each_low_pool(tmp_path, path, injury, fatigue, dodge):
    values = {"hp": 300, "fp": 11, "dodge": 21}
    him = {
        "python": Character(**values),
        "override": values,
        "sheet": save(tmp_path, sheet(scores={"hp": 300}, calc={"dodge": [21]})),
    }[path]
    one_blow = {"ground": "firm", "first": "b", "max_seconds": 1, "a": him, "a.dr": 0}
    fight = Fight().replace(one_blow | {"a.tactics": {"defence": "dodge", "retreat": False}})

    def taken(changes):
        return mc.run(fight.replace(changes), trials=2000, seed=1).summary()["estimate"]["a_injury"]

    weakened = taken({"a.injury": injury, "a.fatigue": fatigue})
    assert taken({"a.dodge": dodge - 1}) > weakened == taken({"a.dodge": dodge})
