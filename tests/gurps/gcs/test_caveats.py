"""Sheets as a current GCS saves them, and what results say of the reading."""

import pytest

import montecarlo as mc
from montecarlo.errors import InputError, InputWarning
from montecarlo.gurps import March
from montecarlo.gurps.character.character import Stats
from montecarlo.gurps.scenarios.fight import Fight
from tests.gurps.gcs.files import attack, bonus, item, read, save, sheet, shield, skill, sword


def notes(scenario):
    return " ".join(scenario.notes())


@pytest.mark.parametrize(("compare", "qualifier"), [("is", "mind blade"), ("starts_with", "Mind")])
def test_a_default_may_be_a_criterion(tmp_path, compare, qualifier):
    defaults = [{"type": "skill", "name": {"compare": compare, "qualifier": qualifier}}]
    blade = item("Blade", weapons=[attack("", 14, "2d cut", defaults=defaults)])
    him, _ = read(tmp_path, equipment=[blade], skills=[skill("Mind Blade", 14, "iq/h")])
    assert him.character.replace({"iq": 11}).weapon.skill == 15


def test_a_minor_field_of_unknown_form_is_passed_over(tmp_path):
    with pytest.warns(InputWarning, match=r"equipment\.1\.tags"):
        march = March(character=save(tmp_path, sheet(equipment=[sword(tags={"a": 1})])))
    assert march.character.weapon.skill == 14
    assert "equipment.1.tags" in notes(march)


@pytest.mark.parametrize(("on", "sm"), [(False, 0), (True, 3)])
def test_a_switch_works_the_features_of_modifiers_too(tmp_path, on, sm):
    modifier = {"name": "More", "features": bonus(2, "sm", switchable=True)}
    growth = {"name": "Growth", "features": bonus(1, "sm", switchable=True), "modifiers": [modifier]}
    assert read(tmp_path, traits=[growth | {"switched_on": on}])[0].character.sm == sm


def test_a_skill_may_carry_a_weapon(tmp_path):
    him, _ = read(tmp_path, skills=[skill("Karate", 16, weapons=[attack("Elbow", 16, "1d+1 cr", st="thr")])])
    assert (him.character.weapon.skill, str(him.character.weapon.damage)) == (16, "thr+2 cr")


def test_he_parries_with_the_other_hand_if_it_is_free(tmp_path):
    gear = [
        item("Flail", weapons=[attack("Swung", 16, "3d+4 cr")]),
        item("Main-gauche", weapons=[attack("Thrust", 18, "1d-3 imp", parry="12")]),
    ]
    him, _ = read(tmp_path, equipment=gear)
    assert (him.character.weapon.skill, him.parry) == (16, 12)
    assert Stats(him.character.replace({"weapon.skill": 10, "dx": 15})).parry == 13
    assert read(tmp_path, equipment=[*gear, shield("11", features=bonus(2, "dodge"))])[0].parry is None


@pytest.mark.parametrize(
    ("more", "harmless", "unlike", "cause"),
    [
        ({"damage": {"st": "sw", "modifier_per_die": 1}}, {"a.st": 11}, {"a.st": 13}, "each die"),
        ({"strength": "10"}, {"a.st": 10}, {"a.st": 9}, "under the 10"),
        ({"strength": "5"}, {"a.st": 15}, {"a.st": 16}, "up to 15"),
        ({"parry": "10F"}, {"a.load": 29}, {"a.load": 30}, "encumbrance"),
    ],
)
def test_an_override_warns_where_gcs_would_differ(tmp_path, more, harmless, unlike, cause):
    blade = item("Blade", weapons=[attack("Swung", 14, "1d+3 cut", st="sw", parry=more.get("parry")) | more])
    fight = Fight(a=save(tmp_path, sheet(equipment=[blade])))
    assert cause not in notes(fight.replace(harmless))
    with pytest.warns(InputWarning, match=cause):
        assert cause in notes(fight.replace(unlike))
    assert cause not in notes(fight.replace(unlike | {"a.weapon": {"skill": 12, "damage": "2d cut"}}))


def test_each_result_hears_what_bears_on_it(tmp_path):
    path = save(tmp_path, sheet(spells=[{"name": "Fireball"}], scores={"hp": (12, 7)}))
    fight, march = Fight(a=path), March(character=path)
    assert [word in notes(fight) for word in ("7 HP", "Fireball", "fatigue_edition")] == [True, True, False]
    assert [word in notes(march) for word in ("7 HP", "Fireball", "fatigue_edition")] == [True, False, True]
    assert "fatigue_edition" not in notes(march.replace({"rules.fatigue_edition": 4}))


@pytest.mark.parametrize("given", ["dai.gca5", "dai.json", "knight.gct", "ST 10; DX 12; IQ 10; HT 11"])
def test_other_formats_are_told_what_is_read(given):
    with pytest.raises(InputError, match=r"\.gcs.*rosters"):
        Fight(a=given)


@pytest.mark.parametrize("name", ["gurps.fight", "gurps.race"])
def test_a_start_past_collapse_warns(name):
    with pytest.warns(InputWarning, match="collapsed"):
        assert "collapsed" in notes(mc.load(name, {"a.fatigue": 40}))


def test_all_out_defence_goes_to_the_defence_that_is_now_best():
    b = {"injury": 7, "tactics": {"manoeuvre": "all-out defence"}}
    result = mc.run(Fight(ground="firm", first="b", max_seconds=10, b=b), trials=20_000, seed=1)
    assert result.summary()["estimate"]["a_wins"] == pytest.approx(0.634, abs=0.012)


def test_a_trait_that_is_all_in_his_numbers_is_not_said_to_be_left_out(tmp_path):
    traits = [{"name": name, "features": bonus(1, "st")} for name in ("Increased Strength", "Giant Blood")]
    said = notes(March(character=save(tmp_path, sheet(traits=traits))))
    assert "Giant Blood" in said
    assert "Increased Strength" not in said
