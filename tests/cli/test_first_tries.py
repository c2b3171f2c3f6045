"""What people type before they have read the manual either works, or leads to what does."""

import json
import sys

import pytest

import montecarlo as mc
from montecarlo.cli.options import load_scenario
from montecarlo.display import TextTable, as_text
from montecarlo.files import scenario_toml
from tests.cli.shell import output, refusal, run
from tests.files.writers import written
from tests.gurps.gcs.files import save, sheet


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path, sheet())
    written(tmp_path, "house.toml", "[rules]\nstumble_injury = 2")


@pytest.mark.parametrize(
    ("text", "traits"),
    [
        ("Fit, Combat Reflexes", ("Fit", "Combat Reflexes")),
        ("Fit;Terrain Adaptation (Ice, Snow)", ("Fit", "Terrain Adaptation (Ice, Snow)")),
        ("none", ()),
    ],
)
def test_names_with_commas_between_are_a_list_on_every_way_in(tmp_path, text, traits):
    file = written(tmp_path, "my.toml", f'scenario = "gurps.march"\ncharacter.traits = "{text}"')
    by_set = load_scenario("gurps.march", [f"character.traits={text}"], None)
    assert by_set == mc.load(file) == mc.load("gurps.march", {"character.traits": text})
    assert by_set.character.traits == traits


@pytest.mark.parametrize("text", ["brenna.gcs,brenna.gcs", "[brenna.gcs, brenna.gcs]"])
def test_files_with_commas_between_are_a_side(text):
    assert [who.name for who in load_scenario("gurps.fight", [f"a={text}"], None).a] == ["Brenna"] * 2


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("run gurps.march pace=3", "--set pace=3"),
        ("run gurps.march --pace 3", "--set KEY=VALUE"),
        ("run gurps.fight --set ground=old ice", "Put quotes round"),
        ("run gurps.march --set character.strength=9", "Did you mean 'st'"),
        ("run gurps.march --set character.sheet=brenna.gcs", 'character = "dai.gcs"'),
        ("run gurps.march --set character.house_rules=house.toml", "above any [table]"),
        ("run gurps.march --set rules=house.toml", "--set house_rules="),
        ("compare gurps.march pace=3", "--change pace=3"),
        ("sweep gurps.march --over pace=1-6", "as 1..6"),
    ],
)
def test_a_slip_is_met_with_the_way_that_works(line, hint):
    assert hint in refusal(*line.split())


@pytest.mark.parametrize("change", ["character.ht = 9", "[character]\nht = 9"])
def test_changing_part_of_a_sheet_in_a_file(tmp_path, change):
    head = 'scenario = "gurps.march"\ncharacter = "brenna.gcs"\n'
    assert 'whole key in quotes: "character.' in refusal("check", written(tmp_path, "a.toml", head + change))
    him = mc.load(written(tmp_path, "b.toml", f'{head}"character.ht" = 9')).character
    assert (him.name, him.ht) == ("Brenna", 9)


def test_house_rules_in_python():
    march, rules = mc.load("gurps.march"), mc.load_house_rules("house.toml")
    for given in ({"house_rules": "house.toml"}, rules):
        with pytest.raises(mc.InputError, match=r'mc\.load\(scenario, \{"house_rules"'):
            march.replace(given)
    with pytest.raises(mc.InputError, match=r"mc\.compare\(base, mc\.load_house_rules\('house.toml'\)\)"):
        mc.compare(march, "house.toml")
    for given in ("house.toml", rules, [rules, "house.toml"]):
        assert mc.load(march, {"house_rules": given}).rules.stumble_injury == 2


def test_house_rules_as_a_change_and_as_an_axis():
    rest = ["--metric", "injury", "--method", "exact", "--format", "json"]
    (row,) = json.loads(output("compare", "gurps.march", "--change", "house_rules=house.toml", *rest))[
        "table"
    ]
    assert row["variant"] == pytest.approx(2 * row["base"])
    rows = json.loads(output("sweep", "gurps.march", "--over", "house_rules=none,house.toml", *rest))["table"]
    assert {each["rules"]: each["estimate"] for each in rows} == {
        "none": pytest.approx(row["base"]),
        "house.toml": pytest.approx(row["variant"]),
    }


def test_a_roster_is_described_and_its_counts_are_read(tmp_path):
    written(tmp_path, "orcs.csv", "Name,HP,Damage,Count\nOrc,5,1d8,2\nGhost,5,1d4,0\nChief,9,1d10,\n")
    ran = run("describe", "orcs.csv")
    title, _, *rows, _ = ran.out.splitlines()
    assert (ran.err, title) == ("", "orcs.csv, read as `a` of adnd.melee")
    assert [row.split() for row in rows] == [
        ["Orc", "1", "5", "1d8"],
        ["Orc", "2", "5", "1d8"],
        ["Chief", "9", "1d10"],
    ]
    written(tmp_path, "orcs.csv", "Name,THAC0,Count\nOrc,19,2d4\n")
    assert "row 2: '2d4' will not do under 'Count'" in refusal("check", "orcs.csv")


@pytest.mark.parametrize("commented", [False, True])
def test_a_saved_level_still_follows_its_attribute_or_not(tmp_path, commented):
    def saved(name, changes):
        return mc.load(
            written(tmp_path, "s.toml", scenario_toml(mc.load(name, changes), commented=commented))
        )

    # DX+1 and 11 are the very numbers that the defaults come to.
    fight = saved("gurps.fight", {"a.weapon.skill": "DX+1", "b": [{"weapon.skill": "DX+1"}, {}]})
    nimble = fight.replace({"a.dx": 15, "b.dx": 15})
    assert [who.weapon.skill for who in (nimble.a, *nimble.b)] == [16, 16, 13]
    skier = saved("gurps.ski_run", {"character.skills.Skiing": 11}).replace({"character.ht": 14}).character
    assert skier.skills["Skiing"] == 11


def test_a_table_fits_a_narrow_terminal_and_lines_up_in_any_script(monkeypatch):
    rows = [["龍王", "1", "the chance that he falls over and stays down"], ["Bob", "22", "falls"]]
    table = TextTable(
        "Falls", ["name", "n", "meaning"], rows, ["A note that is too long for one line of this."], [1]
    )
    assert as_text(table).splitlines()[2] == "龍王   1  the chance that he falls over and stays down"
    monkeypatch.setenv("COLUMNS", "40")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert as_text(table).splitlines()[2:] == [
        "龍王   1  the chance that he falls over",
        "          and stays down",
        "Bob   22  falls",
        "* A note that is too long for one line",
        "  of this.",
    ]
