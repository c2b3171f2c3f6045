import csv
import io
import json

import pytest

import montecarlo as mc
from montecarlo.cli.options import load_scenario
from montecarlo.files.catalog import scenario_classes
from tests.cli.shell import output, refusal, run
from tests.files.writers import written

# Joe's chance of collapse on the default march, worked out apart from this package.
COLLAPSES = 0.0999374824274


def test_version_and_list():
    assert output("--version") == f"montecarlo {mc.__version__}\n"
    listed = {line.split()[0] for line in output("list").splitlines()}
    assert {"gurps.march", "adnd.melee", "shattered.skirmish"} <= listed


def test_run_in_each_format():
    document = json.loads(output("run", "gurps.march", "--method", "exact", "--format", "json"))
    assert list(document) == ["scenario", "method", "trials", "seed", "metrics", "notes"]
    assert list(document.values())[:4] == ["gurps.march", "exact", None, None]
    exact = dict.fromkeys(["estimate", "ci_low", "ci_high"], COLLAPSES)
    assert document["metrics"]["collapsed"] == pytest.approx(exact)
    rows = csv.DictReader(io.StringIO(output("run", "gurps.march", "--method", "EXACT", "--format", "CSV")))
    assert {row["metric"]: float(row["estimate"]) for row in rows}["collapsed"] == pytest.approx(COLLAPSES)
    result = mc.run(mc.gurps.March(pace=3), trials=1000, seed=0)
    assert output("run", "gurps.march", "--set", "pace=3", "--trials", "1e3", "--seed", 0) == f"{result!r}\n"


def test_run_keeps_the_metrics_asked_for_in_their_order():
    asked = ("run", "gurps.march", "--method", "exact", "--metric", "Collapsed", "--metric", "fatigue")
    metrics = json.loads(output(*asked, "--format", "json"))["metrics"]
    assert list(metrics) == ["collapsed", "fatigue"]
    assert metrics["collapsed"]["estimate"] == pytest.approx(COLLAPSES)
    rows = csv.DictReader(io.StringIO(output(*asked, "--format", "csv")))
    assert [row["metric"] for row in rows] == ["collapsed", "fatigue"]
    assert "seconds" not in output(*asked)
    assert "Did you mean 'collapsed'" in refusal("run", "gurps.march", "--metric", "colapsed")


def test_one_metric_keeps_its_warning_of_the_cut_off():
    text = output("run", "gurps.fight", "--set", "max_seconds=5", "--metric", "a_wins", "--trials", 1000)
    assert "without the cut-off" in text
    assert "Raise max_seconds" in " ".join(text.split())
    assert "b_wins" not in text


def test_precision():
    text = output("run", "gurps.march", "--precision", "collapsed=1%", "--seed", 1, "--format", "json")
    figures = json.loads(text)["metrics"]["collapsed"]
    assert 0 < figures["ci_high"] - figures["ci_low"] <= 0.02


def test_narrate_tells_the_trial_that_a_run_had():
    result = mc.run(mc.gurps.March(), trials=500, seed=4)
    told = ("narrate", "gurps.march", "--seed", 4)
    assert output(*told, "--trial", 17).strip() == result.narrate(trial=17)
    assert output(*told, "--trials", 500, "--highest", "injury").strip() == result.narrate(highest="injury")


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("ground=old ice", "old ice"), ('ground=["old ice", "gentle slope"]', ["old ice", "gentle slope"]),
        ("a.weapon.damage=2d+1 cut", "2d+1 cut"), ("a.name=1e3", "1e3"), ("a.name=true", "true"),
        ("a.name=a=b # c", "a=b # c"), ('a.name="quoted"', "quoted"), ("a.load = 20 kg", "20 kg"),
        ("a.basic_speed=5,25", 5.25), ("a.tactics.retreat=False", False), ("a.traits=Fit", ["Fit"]),
        ("a={dx = 9, name = 'X'}", {"dx": 9, "name": "X"}),
    ],
)  # fmt: skip
def test_set_means_what_an_override_does(setting, value):
    key = setting.partition("=")[0].strip()
    assert load_scenario("gurps.fight", [setting], None) == mc.load("gurps.fight", {key: value})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run gurps.marhc", "Did you mean 'gurps.march'"),
        ("run gurps.march --set pase=3", "Did you mean 'pace'"),
        ("run gurps.fight --set ground=old_ise", "'old ice'"),
        ("run gurps.march --set pace", "KEY=VALUE"),
        ("run gurps.march --set pace=3#4", "whole number"),
        ("run gurps.march --set character.traits=[Fit,[Slow]", "in quotes"),
        ("run gurps.march --set character.load=nan", "finite"),
        ("run gurps.march --set character=gone.csv", "no such file"),
        ("run gurps.march --trials 0", "from 1 to"),
        ("run gurps.march --trials -5", "from 1 to"),
        ("run gurps.march --trials nan", "from 1 to"),
        ("run gurps.march --trials inf", "from 1 to"),
        ("run gurps.march --trials many", "takes a number"),
        ("run gurps.march --method exakt", "Did you mean 'exact'"),
        ("run gurps.march --format xml", "xml"),
        ("run gone.toml", "no such file"),
        ("run .", "folder"),
        ("run dai.gcs", "--set character=dai.gcs"),
        ("narrate gurps.march --trial -1", "from 0 to"),
        ("describe", "Say what"),
        ("describe gurps.march rulez", "Did you mean 'rules'"),
        ("describe gurps.march --ground mud", "--set ground"),
        ("dice 2q", "2q"),
        ("dice sw+1 cut", "depends on ST"),
        ("dice 2d --plot x.gif", ".png or .svg"),
    ],
)
def test_bad_input(arguments, cause):
    assert cause in refusal(*arguments.split())


def test_a_warning_is_one_plain_line():
    ran = run("run", "gurps.march", "--trials", 9, "--set", "character={load = 30, encumbrance = 0}")
    assert ran.code == 0
    assert (
        ran.err
        == "warning: Setting character.load has no effect here: character.encumbrance is given outright.\n"
    )


@pytest.mark.parametrize(
    "name", ["<script>", "=1+1", "$x^$", "[bold]", "[/x]", "a|b", "../x", "Åsa 李", "{0}"]
)
def test_a_name_is_shown_as_typed(name):
    assert f"{name} rolls" in output("narrate", "gurps.march", "--set", f"character.name={name}")
    assert name in refusal("run", "gurps.march", "--set", f"character.footwear='{name}'")


def test_a_name_cannot_drive_the_terminal():
    assert "\\x1b[2J rolls" in output("narrate", "gurps.march", "--set", "character.name=\x1b[2J")


@pytest.mark.parametrize("name", scenario_classes())
def test_describe_serves_every_scenario(name):
    text = output("describe", name)
    assert all(f"\n  {key}" in text for key in mc.load(name).model_dump())
    assert "\nMetrics\n" in text


def test_describe_marks_and_narrows():
    words = " ".join(output("describe", "gurps.march", "--set", "pace=3").split())
    assert "pace = 3 yd/s How fast they go, from 1 to their Move + 1. Default: 5 yd/s." in words
    assert "rules.fatigue_edition = 3 [switch]" in words
    assert "character.hp = auto: 10" in words
    assert "[assumed]" in output("describe", "shattered.skirmish")
    narrowed = output("describe", "gurps.march", "rules.terrains")
    assert "rules.terrains.forest = -3" in narrowed
    assert "rules.hex_yards" not in narrowed


def test_describe_gives_a_ruling_under_house_rules(tmp_path):
    rules = written(tmp_path, "icy.toml", 'name = "Icy"\n[rules]\nattack_per_footing = -7')
    grounds = ["old ice", "gentle slope"]
    ruling = mc.gurps.Ruling(ground=grounds, character={"dx": 12}, rules={"attack_per_footing": -7})
    asked = ("describe", "--ground", grounds[0], "--ground", grounds[1], "--set", "character.dx=12")
    assert output(*asked) != output(*asked, "--set", f"house_rules={rules}") == f"{ruling}\n"
    assert "rules.attack_per_footing = -7" in output("describe", rules)


def test_init_never_overwrites(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    output("init", "gurps.march", "--set", "pace=2")
    assert "exists already" in refusal("init", "gurps.march")
    assert mc.load("gurps-march.toml") == mc.gurps.March(pace=2)
    assert output("init", "gurps-march.toml", "-") == (tmp_path / "gurps-march.toml").read_text("utf-8")


def test_check_reports_on_every_file(tmp_path):
    good = {
        "march.toml": 'scenario = "gurps.march"',
        "rules.toml": "[rules.terrains]\nforest = -4",
        "study.toml": 'title = "T"\nscenario = "gurps.march"\n[[question]]\nkind = "run"',
        "party.csv": "name,thac0\nUlf,18",
    }
    bad = {"pace.toml": 'scenario = "gurps.march"\npace = 0', "orcs.csv": "name,st\nGrr,x", "x.gcs": "{"}
    paths = {name: written(tmp_path, name, text) for name, text in (bad | good).items()}
    ran = run("check", *paths.values())
    assert ran.code == 2
    assert [line.partition(": OK")[0] for line in ran.out.splitlines()] == [paths[name] for name in good]
    assert all(paths[name] in ran.err for name in bad)
    assert "adnd." in output("check", paths["party.csv"])


def test_dice(tmp_path):
    lines = [
        line.split() for line in output("dice", "2d", "+", "1", "--plot", tmp_path / "d.svg").splitlines()
    ]
    assert ["8", "16.67%", "58.33%", "58.33%"] in lines  # 6, 21 and 21 in 36
    assert (tmp_path / "d.svg").read_text("utf-8").startswith("<svg")
    assert json.loads(output("dice", "-1d4", "--format", "json"))["mean"] == -2.5
    assert output("dice", "2d-1 pi+") == output("dice", "2d-1")


def test_dice_side_by_side_and_over_a_range(tmp_path):
    tests = output("dice", "3d6<=12", "2d10", "<=", "12", "--plot", tmp_path / "tests.svg")
    assert all(part in tests for part in ("74.07%", "64.00%", "two 10-sided dice is at most 12"))
    rows = list(csv.DictReader(io.StringIO(output("dice", "2d6", "1d12", "--format", "csv"))))
    assert [float(rows[9][name]) for name in ("total", "2d6", "1d12")] == pytest.approx([10, 1 / 6, 1 / 4])
    curve = output("dice", "3d6<=8..16", "1d20<=10", "--format", "csv", "--plot", tmp_path / "curve.svg")
    rows = [list(map(float, row)) for row in list(csv.reader(io.StringIO(curve)))[1:]]
    assert (rows[0], rows[-1]) == (pytest.approx([8, 56 / 216, 0.5]), pytest.approx([16, 212 / 216, 0.5]))


def test_dice_keep_their_tails():
    rows = list(csv.DictReader(io.StringIO(output("dice", "100d100", "--format", "csv"))))
    assert (rows[0]["total"], rows[-1]["total"]) == ("100", "10000")
    assert float(rows[-1]["at_least"]) == pytest.approx(1e-200, rel=1e-9, abs=0)
    assert output("dice", "10d6").count(" 100%") == 2
