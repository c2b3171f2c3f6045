"""Files that users have stored open whole in every later release.

tests/stored/N/ holds one file of each kind in format N. Never edit one: mend the reader, or add a migration.
"""

import hashlib
import json
from pathlib import Path

import pytest

import montecarlo as mc
from montecarlo.report.loader import read_study
from montecarlo.report.study.manifest import manifest_of, read_manifest

STORED = Path(__file__).parent / "stored"
FIRST = STORED / "1"
DIGESTS = {
    "1/house-rules.toml": "b4ed111f41fc64ef",
    "1/manifest.json": "6705c21bee6f254b",
    "1/roster.csv": "0ec005371ca7c348",
    "1/scenario.toml": "a04922c913c59080",
    "1/study.toml": "190a9b7f0bd0ca73",
}


def test_no_stored_file_has_been_edited():
    found = {
        path.relative_to(STORED).as_posix(): hashlib.sha256(path.read_text("utf-8").encode()).hexdigest()[:16]
        for path in STORED.glob("*/[!.]*")
    }
    assert found == DIGESTS


def assert_is_brennas_march(march):
    assert (march.scenario_name, march.pace) == ("gurps.march", 4)
    assert (march.rules.stumble_injury, march.rules.terrains["bog"]) == (2, -6)
    brenna, (road, bog) = march.character, march.route
    assert (brenna.name, brenna.st, brenna.ht, brenna.load) == ("Brenna", 11, 12, 2)
    assert (list(brenna.traits), dict(brenna.skills)) == (["Fit"], {"Hiking": 12})
    assert (road.hexes, road.terrain) == (6, "road")
    assert (bog.hexes, bog.terrain, bog.slope, bog.pace, bog.rest) == (2, "bog", 1, 2, 20)


def test_a_scenario_file():
    assert_is_brennas_march(mc.load(FIRST / "scenario.toml"))


def test_a_house_rule_file():
    path = FIRST / "house-rules.toml"
    rules = mc.load_house_rules(path)
    assert (rules.name, rules.description) == ("Gritty", "Stumbles hurt, and fights end at 0 HP.")
    taken = mc.load("gurps.race", {"house_rules": str(path)}).rules
    assert (taken.stumble_injury, taken.wounds, taken.terrains["bog"]) == (2, "simple", -6)


def test_a_roster():
    found = [
        (c.name, c.st, c.basic_speed, c.load, c.weapon.skill, str(c.weapon.damage), c.skills, c.traits)
        for c in mc.load_roster(FIRST / "roster.csv", mc.gurps.Character)
    ]
    assert found == [
        ("José", 12, 5.25, 20, 14, "2d+1 cut", {"Hiking": 12, "Skiing": 11}, ("Fit",)),
        ("Wren", 9, 6, 0, 12, "1d imp", {}, ()),
    ]


@pytest.mark.parametrize(
    "read",
    [lambda: read_study(FIRST / "study.toml"), lambda: read_manifest(FIRST / "manifest.json", {})[0]],
    ids=["study", "manifest"],
)
def test_a_study_and_its_manifest(read):
    plan = read()
    assert (plan.title, plan.intro) == ("Brenna's bog", "She has a bog to cross.")
    assert plan.recommendation == "Go at pace {safe.pace}."
    for resolved in plan.questions:
        assert_is_brennas_march(resolved.base)
        assert (resolved.base.character.dx, resolved.question.labels) == (13, {"character.st": "ST"})

    questions = [resolved.question for resolved in plan.questions]
    assert [each.kind for each in questions] == ["run", "sweep", "compare", "tune", "sensitivity", "narrate"]
    assert [each.method for each in questions] == ["exact"] * 5 + ["sample"]
    run, sweep, compare, tune, sensitivity, narrate = questions
    assert (run.metric, run.show, run.given) == (("fatigue",), "at_least", {"arrived": True})
    assert (sweep.title, sweep.metric, compare.metric) == ("Does strength help?", ("collapsed",), ("injury",))
    assert [(mark.label, mark.value) for mark in sweep.marks] == [("our aim", "5%")]
    assert [(each.text, each.where, each.at_most) for each in sweep.expect] == [
        ("At ST 11 she seldom collapses", "st=11", "5%")
    ]
    assert (tune.name, tune.minimize, tune.at_most) == ("safe", "seconds", {"collapsed": "5%"})
    assert (sensitivity.metric, sensitivity.only) == (("fatigue",), ("character.ht",))
    assert (narrate.trials, narrate.seed, narrate.highest) == (100, 7, "fatigue")

    strengths, variants, paces = (resolved.scenarios for resolved in plan.questions[1:4])
    assert [each.character.st for each in strengths] == [5, 11]
    assert [each.rules.stumble_injury for each in variants] == [1]
    assert [each.pace for each in paces] == [3, 4]


def within(stated, found):
    """A later release may add keys, but must keep each that is stated."""
    if isinstance(stated, dict):
        return all(key in found and within(value, found[key]) for key, value in stated.items())
    if isinstance(stated, list):
        return len(stated) == len(found) and all(map(within, stated, found))
    return stated == found


def test_a_manifest_keeps_every_value_of_its_scenario():
    path = FIRST / "manifest.json"
    stated = json.loads(path.read_bytes())["scenarios"]["gurps.march"]
    assert within(stated, read_manifest(path, {})[0].questions[0].base.model_dump(mode="json"))


@pytest.mark.filterwarnings("ignore:.*was made by version")
def test_a_manifest_rebuilds_its_report(tmp_path):
    done = mc.write_report(FIRST / "manifest.json", tmp_path, edition="html", progress=False)
    assert [each.status for each in done.reports[0].expectations] == ["held"]
    page = done.index.read_text("utf-8")
    assert "Go at pace 4." in page
    # 600 yards at 4 a second, 20 minutes of rest, and 200 yards at 2.
    assert "1,450" in page


def test_a_manifest_from_before_a_switch_plays_as_it_did_then(tmp_path):
    switches = ("kneeling_stands_as_step", "stun_outlasts_recovery")
    study = tmp_path / "study.toml"
    study.write_text(
        'title = "Duel"\n[[question]]\nscenario = "gurps.fight"\nkind = "sweep"\nover = {"a.st" = [9, 11]}\n'
    )
    document = json.loads(manifest_of(read_study(study)))

    def readings():
        (path := tmp_path / "manifest.json").write_text(json.dumps(document))
        resolved = read_manifest(path, {})[0].questions[0]
        return {
            getattr(each.rules, name) for each in (resolved.base, *resolved.scenarios) for name in switches
        }

    assert readings() == {True}
    for name in switches:
        del document["scenarios"]["gurps.fight"]["rules"][name]
    assert readings() == {False}
