"""Each kind of question gives the right numbers, in prose, figures and tables."""

import pandas as pd
import pytest

import montecarlo as mc
from tests.report.studies import HEAD, MISSES, SWEEP, built, written

quick = pytest.mark.usefixtures("no_drawing")


def table(report, name="table-1-1.csv"):
    return pd.read_csv(report.folder / name)


def test_a_sweep_is_told_drawn_and_tabled(tmp_path):
    report, text = built(tmp_path, HEAD + SWEEP)
    fatigue = table(report).query("metric == 'fatigue'").set_index("pace").estimate
    assert fatigue.to_dict() == pytest.approx({pace: 4 * ways / 216 for pace, ways in MISSES.items()})
    assert "rises from 0.65 at pace 3 to 1.5 at pace 5" in text
    assert (report.folder / "figure-1-1.png").read_bytes().startswith(b"\x89PNG")
    places = [text.index(f"## {part}") for part in ("Findings", "Readings", "Inputs")]
    assert places == sorted(places)


@quick
@pytest.mark.parametrize(
    ("placeholder", "words"),
    [
        ("{fatigue[pace=5]}", "1.5"),
        ("{ Pace.FATIGUE[ 5.0 ] }", "1.5"),
        ("{fatigue >= 4 [pace=5]}", "1.98%"),  # (3/8)^4
        ("{fatigue = 0 [5]}", "15.3%"),  # (5/8)^4
        ("{pace[lowest seconds]}", "5"),
        ("{seconds[highest seconds]}", "133 s"),
        ("{{as typed}}", r"\{as typed\}"),
    ],
)
def test_placeholders(tmp_path, placeholder, words):
    assert f"Begin {words} end" in built(tmp_path, f'{HEAD}{SWEEP}finding = "Begin {placeholder} end"')[1]


@quick
def test_a_quoted_mean_brings_its_caveat(tmp_path):
    _, text = built(tmp_path, f'recommendation = "It takes {{pace.seconds[5]}}."{HEAD}{SWEEP}')
    assert "cut short by collapse" in text.split("## Recommendation")[1].split("## Figures")[0]


@quick
@pytest.mark.parametrize(("given", "stays"), [("arrived = true", False), ("injury = 0", True)])
def test_a_caveat_stays_under_a_condition_only_if_its_trials_do(tmp_path, given, stays):
    _, text = built(
        tmp_path,
        f'{HEAD}{SWEEP}set.route.1.hexes = 16\ngiven.{given}\nfinding = "{{seconds[5]}}"',
        method="auto",
        trials=99,
    )
    assert ("cut short by collapse" in text) == stays


@quick
def test_a_sampled_figure_is_quoted_with_its_interval(tmp_path):
    _, text = built(tmp_path, f'{HEAD}{SWEEP}finding = "Got {{collapsed[3]}}."', method="sample", trials=1000)
    assert "Got 0% (0% to 0.4%)." in text


@quick
def test_given_and_variants_from_a_house_rule_file(tmp_path):
    written(tmp_path, "[rules]\nroad_modifier = 2", "rules/easy.toml")
    report, text = built(
        tmp_path,
        HEAD + '[[question]]\nkind = "sweep"\nvariants = { text = {}, easy = "rules/easy.toml" }\n'
        "given = { fatigue = [0, 1] }",
    )
    fatigue = table(report).query("metric == 'fatigue'").set_index("variant").estimate
    assert fatigue.to_dict() == pytest.approx(
        {"text": 4 * 81 / (135 + 4 * 81), "easy": 4 * 35 / (181 + 4 * 35)}
    )
    assert "only the trials in which “fatigue” is 0 or 1" in text
    assert r"| rules.road\_modifier | tried as 0 / 2 | 0 |" in text


def test_compare_tune_and_sensitivity(tmp_path):
    _, text = built(
        tmp_path,
        HEAD
        + """
[[question]]
kind = "compare"
variant = { pace = 3 }
metric = "fatigue"
labels = { base = "run", variant = "trot" }
finding = "A: {fatigue[base]}, {fatigue[variant]}, {fatigue[difference]}, {seconds[difference]}."
[[question]]
kind = "tune"
over.pace = [3, 4, 5, 9]
minimize = "seconds"
at_most = { fatigue = 1.2 }
text = "B: {best}, {pace}, {seconds}."
[[question]]
kind = "sensitivity"
metric = "fatigue"
only = ["pace", "rules.terrain_modifies"]
text = "C: {fatigue}, {fatigue[pace down]}, {fatigue[rules.terrain_modifies injury]}."
""",
    )
    assert "A: 1.5, 0.65, −0.85, 53.3 s." in text
    assert "B: pace 4, 4, 100 s." in text
    assert "Not allowed at pace 9" in text
    assert "C: 1.5, −0.46, 0." in text


def test_timelines_distributions_and_narration(tmp_path):
    report, text = built(
        tmp_path,
        f'{HEAD}{SWEEP}show = "timeline"\nfinding = "Halfway {{fatigue[hex=2, pace=5]}}."\n'
        """
[[question]]
kind = "sweep"
over.pace = [4, 5]
metric = "fatigue"
show = "at_least"
[[question]]
kind = "narrate"
highest = "fatigue"
trials = 2000
text = "Worst {fatigue}."
""",
    )
    assert "Halfway 0.75." in text
    odds = table(report, "table-2-2.csv").set_index(["pace", "fatigue"]).estimate
    assert odds[5, 1] == pytest.approx(1 - (5 / 8) ** 4)
    assert "Worst 4." in text
    assert "**Hex 4:**" in text


@quick
def test_auto_samples_what_the_exact_method_cannot_know(tmp_path):
    study = HEAD + '[[question]]\nkind = "run"\nmetric = "fatigue"\nfinding = "{seconds >= 100}"'
    with pytest.raises(mc.InputError, match="sample"):
        built(tmp_path, study)
    assert "From 500 trials" in built(tmp_path, study, method="auto", trials=500)[1]


@quick
def test_noise_is_not_called_a_trend(tmp_path):
    study = HEAD + '[[question]]\nkind = "sweep"\nover.character.dx = [11, 12]\nmetric = "injury"'
    _, text = built(tmp_path, study, method="sample", trials=500)
    assert "is much the same throughout" in text


@quick
@pytest.mark.parametrize(
    ("terms", "status"),
    [
        ("at_most = 1.5", "held"),  # on the bound exactly
        ("at_most = 1.49", "broken"),
        ('at_most = 1\nwhere = "pace=3"', "held"),
        ("at_least = 1\nat_most = 2", "broken"),
        ('metric = ["collapsed", "slowed"]\nat_most = "0%"', "held"),
        ('metric = "fatigue>=4"\nat_most = "1.9%"', "broken"),
    ],
)
def test_expectations(tmp_path, terms, status):
    path = written(tmp_path, f"{HEAD}{SWEEP}[[question.expect]]\n{terms}")
    done = mc.write_report(path, tmp_path / "out")
    assert [verdict.status for verdict in done.reports[0].expectations] == [status]
    assert done.exit_status == (status == "broken")


@quick
def test_an_interval_across_the_bound_is_too_close_to_call(tmp_path):
    path = written(tmp_path, f'{HEAD}{SWEEP}[[question.expect]]\nmetric = "collapsed"\nat_most = "0.1%"')
    done = mc.write_report(path, tmp_path / "out", method="sample", trials=1000)
    assert (done.reports[0].expectations[0].status, done.exit_status) == ("too close to call", 0)


@quick
def test_a_chance_that_the_cut_off_could_move_says_so_where_it_is_quoted(tmp_path):
    head = 'title = "Short"\nscenario = "gurps.fight"\ntrials = 1000\nset.max_seconds = 4\n'
    question = '[[question]]\nkind = "sweep"\nover.max_seconds = [3, 4]\nmetric = "a_wins"\n'
    for name, asked in (("one", '[[question]]\nkind = "run"\nmetric = "a_wins"\n'), ("several", question)):
        findings = built(tmp_path / name, head + asked)[1].partition("## Figures")[0]
        assert "without the cut-off" in findings


@quick
def test_figures_and_tables_call_every_member_by_name(tmp_path):
    names = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus"]
    party = ", ".join(f'{{ name = "{name}", traits = ["Lame", "Flight"] }}' for name in names)
    scenario = f'scenario = "gurps.fight"\nground = "firm"\nmax_seconds = 2\na = [{party}]\n'
    (tmp_path / "mob.toml").write_text(scenario)
    (report,) = mc.write_report(tmp_path / "mob.toml", tmp_path / "out", trials=50, progress=False).reports
    lines = (report.folder / "README.md").read_text(encoding="utf-8").splitlines()
    by_the_figures = "\n".join(line for line in lines if not line.startswith("|"))
    assert all(f"{name} dies" in by_the_figures for name in names)
    assert all(any(line.startswith(f"| {name} dead |") for line in lines) for name in names)
    assert all(any(name in line and "ignored: Lame" in line for line in lines) for name in names)
