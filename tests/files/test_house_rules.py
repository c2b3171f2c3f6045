import pytest

import montecarlo as mc
from montecarlo.files import load_house_rules
from tests.files.writers import written

GRITTY = """name = "Gritty"
[rules]
stumble_injury = 2
wounds = "simple"
terrains = { forest = -4, grass = -3 }
"""


@pytest.fixture
def gritty(tmp_path):
    return written(tmp_path, "rules/gritty.toml", GRITTY)


def test_each_scenario_takes_the_rules_that_it_has(gritty):
    rules = load_house_rules(gritty)
    assert rules.name == "Gritty"
    assert rules.overrides_for(mc.gurps.Fight()) == {"rules.wounds": "simple"}
    assert rules.overrides_for(mc.adnd.Melee) == {}
    assert {"gurps.march", "gurps.fight"} <= set(rules.check())
    march = mc.load("gurps.march", {"house_rules": gritty})
    assert (march.rules.stumble_injury, march.rules.terrains["forest"]) == (2, -4)
    assert mc.load(mc.gurps.March(pace=2), {"House Rules": gritty}) == march.replace({"pace": 2})


def test_later_files_win_then_the_scenario_file_then_overrides(tmp_path, gritty):
    written(
        tmp_path, "rules/more.toml", 'house_rules = "gritty.toml"\n[Rules.Terrains]\nFOREST = -5\nbog = -6'
    )
    text = """scenario = "gurps.march"
        house_rules = ["rules/more.toml"]
        route = [{ hexes = 2, terrain = "bog" }]
        rules.stumble_injury = 3
        rules.terrains.rough = -7"""
    rules = mc.load(written(tmp_path, "my.toml", text), {"rules.terrains.rough": -8}).rules
    assert [rules.terrains[name] for name in ("grass", "forest", "rough", "clear")] == [-3, -5, -8, -1]
    assert rules.stumble_injury == 3


def test_an_override_takes_the_place_of_the_files_house_rules(tmp_path, gritty):
    path = written(tmp_path, "my.toml", 'scenario = "gurps.march"\nhouse_rules = "rules/gritty.toml"')
    assert mc.load(path) != mc.load(path, {"house_rules": []}) == mc.gurps.March()


def test_faults_of_both_files_come_at_once(tmp_path):
    written(tmp_path, "bad.toml", "[rules]\nstumble_injuri = 2\nfatigue_edition = 5")
    path = written(tmp_path, "my.toml", 'scenario = "gurps.march"\nhouse_rules = "bad.toml"\npace = 0')
    with pytest.raises(mc.InputError) as raised:
        mc.load(path)
    assert str(raised.value).replace(str(tmp_path), "").replace("\\", "/").splitlines() == [
        "/bad.toml: rules.stumble_injuri: No scenario has this rule. Did you mean 'stumble_injury'?",
        "/bad.toml: rules.fatigue_edition: 5 will not do: it must be 3 or 4.",
        "/my.toml: pace: 0 will not do: it must be at least 1.",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("stumble_injury = 2", r"Rules go under \[rules\]"),
        ('name = "Nothing"', r"no \[rules\] table"),
        ("rules = 3", "must be a table"),
        ('scenario = "gurps.march"', "This is a scenario file"),
        ("format = 3\n[rules]", "format 3"),
        ("house_rules = 3", "a file's name"),
        ('house_rules = "gone.toml"', "no such file"),
        ("[rules]\nwounds = 'gory'", "'gory' is not a choice"),
    ],
)
def test_refusals(tmp_path, text, cause):
    with pytest.raises(mc.InputError, match=cause):
        load_house_rules(written(tmp_path, "bad.toml", text)).check()


def test_a_file_may_be_reached_twice_but_not_from_itself(tmp_path, gritty):
    both = written(tmp_path, "both.toml", 'house_rules = ["rules/gritty.toml", "rules/gritty.toml"]')
    assert mc.load("gurps.fight", {"house_rules": both}).rules.wounds == "simple"
    written(tmp_path, "rules/gritty.toml", 'house_rules = "../both.toml"')
    with pytest.raises(mc.InputError, match="may not include each other"):
        load_house_rules(both)
