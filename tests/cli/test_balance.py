import csv
import io
import json
import shlex

import pytest

from montecarlo.cli import main
from montecarlo.cli.axes import parse_over
from montecarlo.gurps import Fight


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(line):
        with pytest.raises(SystemExit) as ended:
            main(shlex.split(line))
        return (ended.value.code, *capsys.readouterr())

    return command


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a.st=1..3", [1, 2, 3]),
        ("a.st=3..1", [3, 2, 1]),
        ("a.st=-1..0, 5,10..20:5", [-1, 0, 5, 10, 15, 20]),
        ("a.load=0..0.3:0.1", [0, 0.1, 0.2, 0.3]),
        ("ground=old ice,new ice", ["old ice", "new ice"]),
        ('ground=["firm", ["old ice", "gentle slope"]]', ["firm", ["old ice", "gentle slope"]]),
        ("a.traits=Fit,Terrain Adaptation (Ice, Snow)", ["Fit", "Terrain Adaptation (Ice, Snow)"]),
        ("rules.mud_is_slippery=true,false", [True, False]),
    ],
)
def test_values_to_try(text, values):
    (axis,) = parse_over([text], Fight).values()
    assert list(axis) == values


def test_one_name_is_left_as_text_since_it_may_be_a_roster():
    assert parse_over(["a=../party.csv"], Fight) == {"a": "../party.csv"}


def test_sweep_as_csv_marks_the_forbidden_pace(command):
    code, out, err = command(
        "sweep gurps.march --set character.st=9 --over pace=3..7:2 --metric collapsed "
        "--method exact --format csv"
    )
    trot, run, sprint = csv.DictReader(io.StringIO(out))
    assert (code, round(float(trot["estimate"]), 4), round(float(run["estimate"]), 3)) == (0, 0.0063, 0.217)
    assert sprint["estimate"] == ""
    assert "too fast" in sprint["reason"]
    assert "exact" in err


def test_tune_as_json_with_a_plot(command, tmp_path):
    code, out, _ = command(
        "tune gurps.march --over pace=1..7 --minimize seconds --at-most collapsed=1% --trials 2e4 --seed 1 "
        "--format json --plot best.svg"
    )
    found = json.loads(out)
    assert (code, found["best"], found["trials"], found["seed"]) == (0, {"pace": 3}, 20_000, 1)
    assert (found["table"][-1]["estimate"], found["table"][-1]["trials"]) == (None, None)
    assert (tmp_path / "best.svg").read_text().startswith("<svg")


@pytest.mark.parametrize("variant", ["--change rules.stumble_injury=2", "gritty.toml", "other.toml"])
def test_compare_takes_changes_house_rules_or_a_scenario_and_sets_both_sides(command, tmp_path, variant):
    (tmp_path / "gritty.toml").write_text("[rules]\nstumble_injury = 2\n")
    (tmp_path / "other.toml").write_text('scenario = "gurps.march"\nrules.stumble_injury = 2\n')
    _, out, _ = command(f"compare gurps.march {variant} --set pace=3 --method exact --format json")
    metrics = json.loads(out)["metrics"]
    assert metrics["injury"]["variant"] == pytest.approx(2 * metrics["injury"]["base"])
    assert (round(metrics["collapsed"]["variant"], 4), metrics["collapsed"]["verdict"]) == (0.0011, "nil")


def test_a_percent_sign_suits_a_metric_that_is_itself_in_percent(command):
    _, out, _ = command(
        "tune gurps.fight --over a.dx=12 --metric a_attacks_lost --target 60% --trials 200 --seed 1"
    )
    assert "nearest 60%" in out


def test_sensitivity_as_a_table(command):
    code, out, _ = command("sensitivity gurps.march --metric collapsed --only character.st --method exact")
    assert code == 0
    assert "10 → 9" in out
    assert "+11.7" in out


def test_a_plugin_runs_in_workers(command, tmp_path, monkeypatch):
    monkeypatch.setattr("montecarlo.files.catalog._plugins", {})
    (tmp_path / "tough.py").write_text(
        "import montecarlo as mc\n"
        "def never(who): return who.state.fatigue > 99\n"
        "class Tough(mc.gurps.March):\n"
        "    def has_collapsed(self, who): return never(who)\n"
    )
    line = "sweep Tough --plugin tough.py --over pace=1..6 --metric collapsed --seed 1 --format json"
    line += " --trials 2000"
    alone, shared = (json.loads(command(f"{line} --workers {count}")[1]) for count in (1, 2))
    assert alone == shared
    assert [row["estimate"] for row in shared["table"]] == [0] * 6


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("sweep gurps.march --over pase=1..3", "Did you mean 'pace'"),
        ("sweep gurps.march --over pace", "KEY=VALUE"),
        ("sweep gurps.march --over pace=", "no values"),
        ("sweep gurps.march --over pace=1...3", "is no range"),
        ("sweep gurps.march --over pace=1..3:0", "cannot be 0"),
        ("sweep gurps.march --over pace=1..1000000000000", "limit"),
        ("sweep gurps.march --over pace=1 --over pace=2", "twice"),
        ("sweep gurps.march --over pace=8,9", "too fast"),
        ("sweep gurps.march --over pace=1 --plot x.doc", ".png or .svg"),
        ("compare gurps.march", "--change"),
        ("compare gurps.march --change pace=9 --trials 10", "too fast"),
        ("tune gurps.march --over pace=1..3", "one aim"),
        ("tune gurps.march --over pace=1 --minimize seconds --at-most collapsed=low", "takes a number"),
        ("sensitivity gurps.march --metric colapsed", "Did you mean 'collapsed'"),
    ],
)
def test_bad_input_exits_2_with_its_cause(command, line, words):
    code, _, err = command(line)
    assert code == 2
    assert words in err
