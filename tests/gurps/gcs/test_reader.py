"""Attributes, load, skills and traits from GCS sheets."""

import pytest

from montecarlo.dice import Dice
from montecarlo.errors import InputWarning
from montecarlo.gurps.character.character import Stats
from montecarlo.gurps.gcs.reader import read_sheet
from tests.gurps.gcs.files import bonus, item, read, save, sheet, skill


def changed(stats, **changes):
    return Stats(stats.character.replace(changes))


def test_bought_values_are_the_sheets_and_still_follow_attributes(tmp_path):
    him, _ = read(
        tmp_path,
        scores={"hp": 15, "fp": 9, "basic_speed": 6.5, "basic_move": 7},
        calc={
            "move": [7], "dodge": [10], "dodge_bonus": 1, "basic_lift": "39 lb", "lifting_st_bonus": 2,
            "thrust": "1d", "swing": "2d-1", "striking_st_bonus": 1,
        },
    )  # fmt: skip
    names = ("per", "hp", "fp", "basic_speed", "move", "dodge", "basic_lift", "swing")
    assert [getattr(him, name) for name in names] == [12, 15, 9, 6.5, 7, 10, 39, Dice("2d-1")]
    better = changed(him, st=13, iq=11, ht=13)
    assert [getattr(better, name) for name in names] == [13, 16, 11, 7, 8, 11, 45, Dice("2d")]


def test_another_damage_table_and_lift_are_kept_and_said_not_to_follow(tmp_path):
    him, account = read(tmp_path, calc={"swing": "1d+1", "basic_lift": "32 lb"})
    assert (him.thrust, him.swing, him.basic_lift) == (Dice("1d-1"), Dice("1d+1"), 32)
    assert account.count("will not follow ST") == 2


@pytest.mark.parametrize(
    ("pools", "move", "dodge", "lift"),
    [
        ({"hp": (12, 11)}, 7, 9, "29 lb"),
        ({"hp": (12, 3)}, 4, 5, "29 lb"),
        ({"fp": (11, 2)}, 4, 5, "7.2 lb"),
        ({"hp": (12, -4), "fp": (11, 0)}, 2, 3, "7.2 lb"),
        ({"fp": 0}, 4, 5, "7.2 lb"),
        ({"fp": None}, 4, 5, "7.2 lb"),
        ({"fp": None}, 7, 9, "29 lb"),
    ],
)
def test_halving_for_low_pools_is_undone_without_doubling_its_rounding(tmp_path, pools, move, dodge, lift):
    him, _ = read(
        tmp_path,
        scores={"basic_move": 7, **pools},
        calc={"move": [move], "dodge": [dodge], "basic_lift": lift},
        equipment=[item("Pack", "25 lb")],
    )
    assert (him.hp, him.move, him.dodge, him.basic_lift, him.encumbrance) == (12, 7, 9, 29, 0)


def test_halved_lift_is_restored_by_the_sheets_own_strength_rule(tmp_path):
    settings = {"damage_progression": "knowing_your_own_strength"}
    him, _ = read(tmp_path, scores={"fp": (11, 1)}, calc={"basic_lift": "8 lb"}, settings=settings)
    assert him.basic_lift == 32


@pytest.mark.parametrize("fp", [0, None, -2])
def test_no_fp_stays_none_whatever_his_ht(tmp_path, fp):
    him, account = read(tmp_path, scores={"fp": fp})
    assert changed(him, ht=15).fp == 0
    assert "never tire" in account


def test_st_0_and_move_0(tmp_path):
    calc = {"thrust": "1d-6", "swing": "1d-5", "basic_lift": "0 lb", "move": [0]}
    him, account = read(tmp_path, scores={"st": 0, "hp": 20, "basic_move": 0}, calc=calc)
    assert (him.hp, him.basic_lift, him.encumbrance, him.basic_move, him.move) == (20, 0, 0, 0, 1)
    assert "Move is 0" in account


def test_a_missing_attribute_is_defaulted_aloud(tmp_path):
    with pytest.warns(InputWarning, match="no IQ"):
        him, account = read(tmp_path, scores={"iq": None})
    assert (him.character.iq, him.per) == (10, 12)
    assert "iq 10 the sheet has none" in account


@pytest.mark.parametrize(
    ("pounds", "level"), [(29, 0), (29.5, 1), (58, 1), (59, 2), (87, 2), (88, 3), (174, 3), (175, 4)]
)
def test_kilograms_give_the_same_encumbrance_as_pounds(tmp_path, pounds, level):
    metric = {"default_weight_units": "kg"}
    exact = metric | {"use_simple_metric_conversions": False}
    for lift, load, settings in [
        ("29 lb", f"{pounds} lb", {}),
        ("29 lb", f"{pounds / 2} kg", metric),
        ("14.5 kg", f"{pounds * 500:,.0f} g", metric),
        ("14.5", f"{pounds / 2}", metric),
        ("29 lb", f"{pounds * 0.45359237:.8f} kg", exact),
    ]:
        him, _ = read(tmp_path, calc={"basic_lift": lift}, equipment=[item("Pack", load)], settings=settings)
        assert (him.encumbrance, him.move, him.dodge) == (level, [6, 4, 3, 2, 1][level], 9 - level)


def test_load_counts_containers_once_and_stowed_gear_but_not_what_is_left_behind(tmp_path):
    pack = item("Pack", "1,020.5 lb", children=[item("Anvil", "1,000 lb")])
    him, account = read(
        tmp_path,
        scores={"st": 80},
        calc={"basic_lift": "1,280 lb"},
        equipment=[pack, item("Rope", "8 oz", equipped=False)],
        other_equipment=[item("Cart", "900 lb")],
    )
    assert (him.character.load, him.basic_lift) == (1021, 1280)
    assert "do not carry Cart" in account


def test_an_overloaded_character_is_extra_heavy_and_still_moves(tmp_path):
    him, account = read(
        tmp_path, scores={"basic_move": 3}, calc={"move": [3]}, equipment=[item("Statue", "400 lb")]
    )
    assert (him.encumbrance, him.move, him.dodge) == (4, 1, 5)
    assert "more than they can carry" in account


def test_dr_is_the_torsos_against_each_type_of_damage(tmp_path):
    him, account = read(tmp_path, dr={"all": 4, "crushing": -2, "Piercing/Cutting": 5, "cold": 3})
    assert [him.dr_against(kind) for kind in ("imp", "cr", "cut", "pi-", "pi++")] == [4, 2, 9, 9, 9]
    assert "+3 against 'cold'" in account


def test_dr_without_a_torso_or_without_locations(tmp_path):
    parts = [
        {"id": "eye", "hit_penalty": -9, "calc": {"dr": {"all": 1}}},
        {"id": "body", "slots": 16, "calc": {"dr": {"all": 5}}},
    ]
    assert read(tmp_path, settings={"body_type": {"locations": parts}})[0].character.dr == 5
    hide = {"type": "dr_bonus", "location": "torso", "amount": 1, "per_level": True}
    traits = [{"name": "Hide", "levels": "3", "features": [hide]}]
    assert read(tmp_path, settings={"body_type": {}}, traits=traits)[0].character.dr == 3


def test_sm_counts_traits_and_sets_his_height(tmp_path):
    growth = {"name": "Gigantism", "levels": 2, "features": bonus(1, "sm", per_level=True)}
    off = {"name": "Shrunk", "disabled": True, "features": bonus(-4, "sm")}
    him, account = read(tmp_path, profile={"SM": -1, "height": "5'8\""}, traits=[growth, off])
    assert (him.character.sm, him.height, him.character.name) == (1, 3, "brenna")
    assert "5'8\"" in account


def test_skills(tmp_path):
    outdoors = [
        skill("Survival", 13, "per/a", specialization="@Land@", replacements={"Land": "Arctic"}),
        skill("Skiing", 10, "ht/h"),
        skill("skiing", 9, "ht/h"),
        skill("Hiking", 6, "ht/a", points=0, defaulted_from={"type": "ht"}),
    ]
    kicking = skill("Kicking", 12, "h", default={"type": "skill", "name": "Karate"})
    him, account = read(
        tmp_path, skills=[{"name": "Outdoors", "children": outdoors}, kicking, {"name": "Law"}]
    )
    assert him.character.skills == {"Survival (Arctic)": 13, "Skiing": 10}
    assert "techniques Kicking" in account
    assert changed(him, ht=13, iq=11).character.skills == {"Survival (Arctic)": 14, "Skiing": 12}
    assert changed(him, ht=13).dx_based("Skiing") == him.dx_based("Skiing") == 12


def test_encumbrance_is_not_taken_off_climbing_twice(tmp_path):
    skills = [skill(name, 11, encumbrance_penalty_multiplier=1) for name in ("Climbing", "Stealth")]
    him, _ = read(tmp_path, skills=skills, equipment=[item("Pack", "60 lb")])
    assert him.character.skills == {"Climbing": 13, "Stealth": 11}


@pytest.mark.parametrize(
    ("trait", "names"),
    [
        ({"name": "Terrain Adaptation (Ice)"}, ["Terrain Adaptation (Ice)"]),
        ({"name": "Terrain Adaptation, Snow"}, ["Terrain Adaptation (Snow)"]),
        ({"name": "Terrain Adaptation", "local_notes": "ice"}, ["Terrain Adaptation (Ice)"]),
        (
            {"name": "Terrain Adaptation (@Kind@)", "replacements": {"Kind": "Ice and Snow"}},
            ["Terrain Adaptation (Ice)", "Terrain Adaptation (Snow)"],
        ),
        (
            {"name": "Sure Footed", "modifiers": [{"name": "Sand", "disabled": True}, {"name": "Slippery"}]},
            ["Sure-Footed (Slippery)"],
        ),
        ({"name": "Sure-Footed", "notes": "No penalty when he fights in mud."}, ["Sure-Footed (Mud)"]),
        ({"name": "Terrain Adaptation (@Ice, sand or snow@)", "modifiers": [{"name": "Active"}]}, []),
        ({"name": "Quirk: Cannot float"}, ["Cannot Float"]),
        ({"name": "Quirk", "notes": "Cannot Float"}, ["Cannot Float"]),
        ({"name": "Fit (Very)"}, ["Very Fit"]),
        ({"name": "Fit", "modifiers": [{"name": "Very Fit", "disabled": True}]}, ["Fit"]),
        ({"name": "Fit, and vain of it"}, ["Fit, and vain of it"]),
        ({"name": "Fit", "disabled": True}, []),
        ({"name": "Elf", "children": [{"name": "Gifts", "children": [{"name": "Fit"}]}]}, ["Fit"]),
        ({"name": "Rage", "disabled": True, "children": [{"name": "High Pain Threshold"}]}, []),
        ({"name": "Increased Health", "features": bonus(1, "ht")}, []),
    ],
)
def test_traits(tmp_path, trait, names):
    assert list(read(tmp_path, traits=[trait])[0].character.traits) == names


def test_version_2_has_other_names_for_the_same_things(tmp_path):
    old = sheet(type="character", version=2, advantages=[{"type": "advantage", "name": "Very Fit"}])
    old["settings"] = {"hit_locations": {"locations": [{"id": "torso", "calc": {"dr": 3}}]}}
    him = read_sheet(save(tmp_path, old)).character
    assert (him.dr, Stats(him).ht_roll) == (3, 13)


def test_his_name_is_shown_as_typed(tmp_path):
    reading = read_sheet(save(tmp_path, sheet(profile={"name": "<script> Þóra"})))
    assert [table.title for table in reading.sheets()] == ["Read from brenna.gcs", "Defaulted", "Ignored"]
    assert "<script> Þóra" in repr(reading)
    assert "&lt;script&gt; Þóra" in reading._repr_html_()


def test_limited_dr_that_the_sheet_counts_against_everything_warns(tmp_path):
    fur = {
        "name": "Damage Resistance",
        "levels": 10,
        "modifiers": [{"name": "Limited", "notes": "Cold"}],
        "features": [{"type": "dr_bonus", "locations": ["torso"], "amount": 1, "per_level": True}],
    }
    with pytest.warns(InputWarning, match=r"DR 12, but 10 of it is marked 'Limited Cold'.*set dr = 2"):
        assert read(tmp_path, dr={"all": 12}, traits=[fur])[0].character.dr == 12


@pytest.mark.parametrize(("enforced", "traits"), [(False, ("Very Fit",)), (True, ())])
def test_an_unmet_prerequisite_bars_a_trait_only_where_the_sheet_enforces_it(tmp_path, enforced, traits):
    group = {"name": "Gifts", "children": [{"name": "Very Fit"}], "calc": {"unsatisfied_reason": "HT 14"}}
    him, _ = read(tmp_path, traits=[group], settings={"enforce_trait_prereqs": enforced})
    assert him.character.traits == traits


@pytest.mark.parametrize(
    ("ring", "has_it"),
    [
        ({"switched_on": True}, True),
        ({"switched_on": False}, False),
        ({"switched_on": True, "equipped": False}, False),
    ],
)
def test_a_granted_trait_counts_only_while_its_grant_does(tmp_path, ring, has_it):
    traits = [
        {"name": "Very Fit", "granted_by": {"grantor": "t1", "key": "k2"}},
        {
            "id": "t1",
            "name": "Vigour",
            "granted_by": {"grantor": "e1", "key": "k1"},
            "features": [{"trait": {"id": "k2", "name": "Very Fit"}}],
        },
    ]
    grant = {"switchable": True, "trait": {"id": "k1", "name": "Vigour"}}
    him, _ = read(tmp_path, traits=traits, equipment=[item("Ring", id="e1", features=[grant], **ring)])
    assert ("Very Fit" in him.character.traits) == has_it


def test_weight_that_skills_ignore_may_lie_in_a_container(tmp_path):
    calc = {"extended_weight": "40 lb", "extended_weight_for_skills": "0 lb"}
    kit = item("Worn", "40 lb", children=[item("Harness", calc=calc)])
    climbing = skill("Climbing", 13, encumbrance_penalty_multiplier=1)
    him, _ = read(tmp_path, equipment=[kit], skills=[climbing])
    assert (him.encumbrance, him.character.skills["Climbing"]) == (1, 13)
