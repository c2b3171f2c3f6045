"""Faults that users of other GURPS tools have met, tried through each way of giving a character."""

import json

import pytest

import montecarlo as mc
from montecarlo.cli.options import load_scenario
from montecarlo.gurps.character.character import Stats
from tests.files.writers import workbook, written

pytestmark = pytest.mark.filterwarnings("ignore:.*What it leaves out")


@pytest.fixture(params=["python", "file", "--set", "csv", "xlsx"])
def loaded(request, tmp_path):
    def load(scenario, key, character, **others):
        keyed = {f"{key}.{name}": value for name, value in character.items()}
        rows = [list(character), list(character.values())]
        if request.param == "file":
            lines = [
                f"{name} = {json.dumps(value)}" for name, value in {"scenario": scenario, **keyed}.items()
            ]
            return mc.load(written(tmp_path, "my.toml", "\n".join(lines)), others)
        if request.param == "--set":
            return load_scenario(
                scenario, [f"{name}={value}" for name, value in (keyed | others).items()], None
            )
        if request.param == "csv":
            keyed = {key: written(tmp_path, "one.csv", "\n".join(",".join(map(str, row)) for row in rows))}
        if request.param == "xlsx":
            keyed = {key: workbook(tmp_path, One=rows)}
        return mc.load(scenario, keyed | others)

    return load


def test_17_and_18_fail_at_any_skill(loaded):
    retreat = loaded("gurps.retreat", "character", {"dodge": 30, "footwear": "boots"}, ground="firm")
    assert mc.run(retreat, method="exact").chance("defended") == pytest.approx(1 - 4 / 216)


def test_encumbered_move_is_never_under_1(loaded):
    # Extra-heavy leaves a fifth of Basic Move 4.
    retreat = loaded("gurps.retreat", "character", {"basic_move": 4, "load": 190}, ground="firm")
    assert (Stats(retreat.character).encumbrance, Stats(retreat.character).move) == (4, 1)


# Basic Lift is 20 lb, and 18.1436948 kg is twice that to the last digit.
@pytest.mark.parametrize(("load", "level"), [("40 lb", 1), ("18.1436948 kg", 1), ("18.2 kg", 2)])
def test_kilograms_encumber_as_pounds_do(loaded, load, level):
    assert (
        Stats(loaded("gurps.retreat", "character", {"load": load}, ground="firm").character).encumbrance
        == level
    )


@pytest.mark.parametrize("name", ["AK-98", "3d6", "=1+1", "[bold]", "$x^$", "../x.csv", "007"])
def test_a_name_is_only_a_name(loaded, name):
    character = loaded("gurps.retreat", "character", {"name": name, "weapon.name": name}).character
    assert character.name == character.weapon.name == name
    assert character.weapon.damage == mc.gurps.Weapon().damage


@pytest.mark.parametrize(("lost", "dodge"), [({"injury": 7}, 5), ({"injury": 7, "fatigue": 9}, 3)])
def test_halved_dodge_rounds_up_and_halves_again(loaded, lost, dodge):
    fighter = {"dodge": 9, "tactics.defence": "dodge", "tactics.retreat": "false", **lost}
    fight = loaded("gurps.fight", "b", fighter, ground="firm", first="a")
    story = mc.play(fight, [10, 3, 18], steps=1)
    assert f"against {dodge} " in story


def test_a_giant_does_not_wrap(loaded):
    # He fails only on 17 or 18, and nothing stops him in 400 hexes.
    march = loaded("gurps.march", "character", {"st": 200, "hp": 300, "ht": 30}, **{"route.1.hexes": 400})
    result = mc.run(march, trials=2000, seed=1)
    assert result.estimate("fatigue").estimate == pytest.approx(400 * 4 / 216, abs=0.25)
    assert result.estimate("seconds").estimate == 400 * 100 / 5
