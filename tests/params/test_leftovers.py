"""Warnings of values that a roster or an override leaves as they were."""

import warnings
from pathlib import Path

import pytest

import montecarlo as mc
from tests.files.writers import written
from tests.gurps.gcs.files import save, sheet

PARTY = "Name,DX,HT,Weapon Skill,Damage,ST\nAnn,9,9,9,1d cr,14\nBob,9,9,9,,\n"


def told(action):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        action()
    return "\n".join(dict.fromkeys(str(each.message) for each in caught))


@pytest.mark.parametrize(
    "way",
    [
        lambda file: mc.load("gurps.fight", {"a": file}),
        lambda file: mc.gurps.Fight(b=[{"name": "Cy"}, file]),
        lambda file: mc.sweep(mc.gurps.Fight(max_seconds=1), over={"a": file}, trials=10),
    ],
)
def test_a_roster_names_what_the_default_fighter_fills_in(tmp_path, way):
    file = written(tmp_path, "party.csv", PARTY)
    assert "default: dr = 2; st = 10, weapon.damage = sw+1 cut for Bob. " in told(lambda: way(file))


def test_what_an_override_gives_is_not_named(tmp_path):
    changes = {"a": written(tmp_path, "party.csv", PARTY), "a.dr": 0, "a.2.st": 9}
    assert "default: weapon.damage = sw+1 cut for Bob. " in told(lambda: mc.load("gurps.fight", changes))
    assert not told(lambda: mc.load("gurps.fight", {**changes, "a.weapon": {"damage": "1d cr"}}))


@pytest.mark.parametrize(
    ("scenario", "key", "named"),
    [
        ("adnd.melee", "a", "armour = chain mail"),
        ("shattered.skirmish", "a", "armour_hp = 4"),
        ("gurps.ski_run", "character", "skills.Skiing = HT+1"),
    ],
)
def test_every_game_names_its_own(tmp_path, scenario, key, named):
    file = written(tmp_path, "one.csv", "Name,HP\nAnn,7")
    assert named in told(lambda: mc.load(scenario, {key: file}))


def test_damage_from_a_sheets_own_table_is_said_not_to_follow_st(tmp_path):
    file = save(tmp_path, sheet(calc={"thrust": "1d", "swing": "2d"}))
    warning = "Changing the st of Brenna leaves these as they were given: thrust = 1d, swing = 2d."
    fight = mc.load("gurps.fight", {"a": file})
    assert warning in told(lambda: fight.replace({"a.st": 15}))
    assert warning in told(lambda: mc.load("gurps.fight", {"a": file, "a.st": 15}))
    assert not told(lambda: fight.replace({"a.dx": 15}))
    assert not told(lambda: fight.replace({"a.st": 15, "a.thrust": "auto", "a.swing": "3d"}))


def test_house_rules_of_another_scenario_are_said_to_change_nothing(tmp_path):
    rules = mc.load_house_rules(written(tmp_path, "house.toml", "[rules]\nstumble_injury = 2"))
    assert "None of these" in told(lambda: mc.compare(mc.gurps.Retreat(), rules, trials=10))


def test_the_values_of_a_whole_character_were_set_by_nobody(tmp_path):
    file = save(tmp_path, sheet(calc={"thrust": "1d", "swing": "2d"}))
    him = mc.load("gurps.fight", {"a": file}).a
    assert him.st != mc.gurps.Crossing().character.st
    roster = written(tmp_path, "one.csv", "Name,DX,IQ,Per\nAnn,12,13,12")
    for whole in (file, roster, mc.gurps.Character(iq=13, per=12)):
        assert not told(lambda whole=whole: mc.load("gurps.crossing", {"character": whole, "yards": 5}))
    saved = written(tmp_path, "my.toml", f'scenario = "gurps.crossing"\ncharacter = "{Path(file).name}"')
    assert not told(lambda: mc.load(saved))


def test_a_change_to_a_new_character_is_measured_from_him():
    changes = {"character": mc.gurps.Character(iq=13, per=12), "character.iq": 10}
    assert "character.iq has no effect" in told(lambda: mc.load("gurps.crossing", changes))
    assert not told(lambda: mc.load("gurps.crossing", {**changes, "character.iq": 13}))


def test_a_level_that_follows_an_attribute_was_set_by_nobody():
    crossing = mc.gurps.Crossing(character={"weapon": {"skill": "DX+2", "parry": 10}})
    assert not told(lambda: crossing.replace({"character.dx": 13}))
