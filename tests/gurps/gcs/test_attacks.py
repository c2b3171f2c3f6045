"""Weapons, shields and defences from GCS sheets."""

import pytest

import montecarlo as mc
from montecarlo.errors import InputError, InputWarning
from montecarlo.gurps.character.character import Stats
from tests.gurps.gcs.files import attack, bonus, item, read, save, sheet, shield, skill, sword

DEFENCES = ("dodge", "parry", "block")
FISTS = {"name": "Natural Attacks", "weapons": [attack("Punch", 13, "1d-2 cr", st="thr", parry="9")]}


def defences(stats):
    return stats.dodge, stats.parry, stats.block


def damage(stats):
    return str(stats.character.weapon.damage.rolled_with(stats.thrust, stats.swing))


def test_defences_count_shield_reflexes_and_load_once_and_follow_overrides(tmp_path):
    him, _ = read(
        tmp_path,
        calc={"dodge": [13, 12, 11, 10, 9], "dodge_bonus": 4},
        traits=[
            {"name": "Combat Reflexes", "features": bonus(1, *DEFENCES)},
            {"name": "Enhanced Dodge", "features": bonus(1, "dodge")},
        ],
        equipment=[sword("13"), shield("12", features=bonus(2, *DEFENCES)), item("Mail", "20 lb")],
    )
    assert (him.encumbrance, him.character.shield.db, *defences(him)) == (1, 2, 12, 13, 12)
    assert defences(Stats(him.character.replace({"shield.db": 0, "load": 0}))) == (11, 11, None)
    assert defences(Stats(him.character.replace({"traits": []}))) == (11, 12, 11)
    assert defences(Stats(him.character.replace({"dx": 17}))) == (13, 15, 14)
    assert defences(Stats(him.character.replace({"weapon.skill": 10}))) == (12, 11, 12)


@pytest.mark.parametrize(
    "mention",
    [
        {
            "features": [
                {"type": "conditional_modifier", "situation": "to Dodge, from the front", "amount": 2}
            ]
        },
        {"local_notes": "DB 2; DR 7"},
    ],
)
def test_a_db_that_the_sheet_only_mentions_is_added(tmp_path, mention):
    him, account = read(tmp_path, equipment=[sword("10"), shield("9", **mention)])
    assert defences(him) == (11, 12, 11)
    assert "leave out the DB 2" in account


def test_the_best_usage_is_chosen_and_follows_st(tmp_path):
    pistol = item("Derringer", weapons=[attack("", 15, "1d pi", range="50/300")])
    him, account = read(tmp_path, traits=[FISTS], equipment=[pistol, sword()])
    assert (him.character.weapon.name, him.character.weapon.skill, damage(him)) == (
        "Broadsword (Swung)", 14, "1d+3",
    )  # fmt: skip
    assert damage(Stats(him.character.replace({"st": 14}))) == "2d+1"
    assert all(other in account for other in ("Derringer: skill 15", "Broadsword (Thrust)", "Punch"))


@pytest.mark.parametrize(
    ("shots", "chosen"),
    [("30+1(3)", "Rifle"), ("1(15)", "Broadsword (Swung)"), ("T(1)", "Broadsword (Swung)")],
)
def test_he_shoots_a_better_weapon_unless_it_is_slow_or_thrown(tmp_path, shots, chosen):
    rifle = item("Rifle", weapons=[attack("", 15, "9d pi", range="500/3,100", shots=shots)])
    path = save(tmp_path, sheet(traits=[FISTS], equipment=[sword(), rifle]))
    fight = mc.load("gurps.fight", {"a": path})
    assert (fight.a.weapon.name, fight.a.weapon.ranged) == (chosen, chosen == "Rifle")
    assert any(chosen in note for note in fight.notes())


@pytest.mark.parametrize("name", ["AK-98", "3d Printed Gun", "D-30"])
def test_a_weapons_name_is_no_dice_roll(tmp_path, name):
    gun = item(name, weapons=[attack("", 15, "5d+1(2) pi", range="50", shots="1(4)")])
    him, _ = read(tmp_path, f"#{name.lower()}", equipment=[gun, sword()])
    weapon = him.character.weapon
    assert (weapon.name, str(weapon.damage), weapon.ranged, weapon.every) == (name, "5d+1(2) pi", True, 5)
    assert him.parry is None


def test_a_usage_or_a_stowed_weapon_can_be_asked_for(tmp_path):
    assert damage(read(tmp_path, "#broadsword thrust", equipment=[sword()])[0]) == "1d"
    assert (
        damage(read(tmp_path, "#Broadsword", traits=[FISTS], equipment=[sword(equipped=False)])[0]) == "1d+3"
    )
    with pytest.raises(InputError, match=r"no weapon 'Brodsword'.*Broadsword"):
        read(tmp_path, "#Brodsword", equipment=[sword()])


@pytest.mark.parametrize(
    "gear", [sword(equipped=False), sword(quantity=0), item("Chest", equipped=False, children=[sword()])]
)
def test_gear_that_is_not_in_use_gives_nothing(tmp_path, gear):
    slung = shield("11", equipped=False, features=bonus(2, *DEFENCES))
    him, account = read(tmp_path, traits=[FISTS], equipment=[gear, slung])
    assert (him.character.weapon.name, *defences(him)) == ("Punch", 9, 9, None)
    assert "weapons not in use Broadsword" in account


def test_with_a_shield_he_has_one_hand(tmp_path):
    maul = item("Maul", weapons=[attack("Swung", 15, "4d cr", parry="12U", strength="13‡")])
    assert read(tmp_path, equipment=[maul, sword()])[0].character.weapon.name == "Maul (Swung)"
    gear = [maul, sword(), shield("11", features=bonus(2, *DEFENCES))]
    assert read(tmp_path, equipment=gear)[0].character.weapon.name == "Broadsword (Swung)"


@pytest.mark.parametrize(
    "written",
    [
        "4d tox",
        "2d cor",
        "1d fat",
        "spec.",
        "HT-3(2) aff",
        "6dx2 cr ex",
        "8d cr ex [3d cut]",
        "(2) cr",
        "",
        "AK-98",
    ],
)
def test_damage_that_no_rule_covers_is_reported_and_he_punches(tmp_path, written):
    traits = [{"name": "Breath", "weapons": [attack("", 16, written)]}]
    with pytest.warns(InputWarning, match="only punch"):
        him, account = read(tmp_path, traits=traits)
    assert (him.character.weapon.skill, damage(him), him.parry) == (13, "1d-2", 9)
    assert f"no rule covers Breath: skill 16, {written}" in account
    assert "a punch at DX" in account
    with pytest.raises(InputError, match="cannot be used"):
        read(tmp_path, "#Breath", traits=traits)


def test_a_follow_up_is_never_an_attack_of_its_own(tmp_path):
    flames = {"name": "Flames", "modifiers": [{"name": "Follow-Up"}], "weapons": [attack("", 16, "6d burn")]}
    fangs = {"name": "Fangs", "weapons": [attack("", 14, "1d imp + 2d tox", parry="No", reach="C")]}
    him, account = read(tmp_path, traits=[flames, fangs])
    assert (str(him.character.weapon.damage), him.character.weapon.reach, him.parry) == ("1d imp", 0, None)
    assert "does besides 2d tox" in account
    assert "explosions Flames" in account


@pytest.mark.parametrize(
    ("total", "recipe", "kept"),
    [
        ("1d+4 cut", {"st": "sw", "base": "1"}, "sw+2 cut"),
        ("2d+2 cut", {"st": "sw", "base": "1d"}, "sw+1d cut"),
        ("2d cut", {"st": "sw", "base": "2"}, "2d cut"),
        ("1d+2 cut", {}, "1d+2 cut"),
        ("1d-1(0.5) pi+ inc", {"st": "thr"}, "thr(0.5) pi+"),
    ],
)
def test_the_sheets_total_damage_stands(tmp_path, total, recipe, kept):
    blade = item("Blade", weapons=[attack("", 12, total, reach="1,2*") | {"damage": recipe}])
    weapon = read(tmp_path, equipment=[blade])[0].character.weapon
    assert (str(weapon.damage), weapon.reach) == (kept, 2)


def test_weapon_skill_follows_the_attribute_of_its_best_default(tmp_path):
    defaults = [{"type": "dx", "modifier": -4}, {"type": "skill", "name": "Mind Blade"}]
    blade = {"name": "Blade", "weapons": [attack("", 14, "2d cut", defaults=defaults)]}
    him = read(tmp_path, traits=[blade], skills=[skill("Mind Blade", 14, "iq/h")])[0].character
    assert (him.replace({"dx": 15}).weapon.skill, him.replace({"iq": 11}).weapon.skill) == (14, 15)


def test_a_blow_that_carries_a_follow_up_is_still_a_blow(tmp_path):
    bite = attack("Bite", 15, "1d-1 imp", st="thr", usage_notes="Follow-Up: 2d tox")
    him, account = read(
        tmp_path, traits=[{"name": "Fangs", "modifiers": [{"name": "Follow-Up"}], "weapons": [bite]}]
    )
    assert str(him.character.weapon.damage) == "thr imp"
    assert "does besides Follow-Up: 2d tox" in account
