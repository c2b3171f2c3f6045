"""tactics="best" plays each case with its own best tactics."""

import pytest

import montecarlo as mc
from tests.cli.shell import output, refusal
from tests.report.studies import built
from tests.tactics.games import Door

SIX_MINUTES, FIVE_MINUTES = 0.848111347445, 0.557903058507
PACE = {"choose": "pace", "maximize": "in_time"}
EXACT = {"tactics": PACE, "method": "exact"}
MARCH = mc.load("gurps.march", {"deadline": 360})


def test_run():
    assert mc.run(MARCH, **EXACT).chance("in_time") == pytest.approx(SIX_MINUTES)
    sampled = mc.run(MARCH, tactics="best", trials=20_000, seed=1)
    assert sampled.chance("in_time") == pytest.approx(SIX_MINUTES, abs=0.01)
    assert any("best tactics" in note for note in sampled.notes)


@pytest.mark.parametrize("workers", [1, 2])
def test_sweep(workers):
    found = mc.sweep(MARCH, {"deadline": [300, 360]}, metric="in_time", workers=workers, **EXACT)
    assert found.table["estimate"].tolist() == pytest.approx([FIVE_MINUTES, SIX_MINUTES])


def test_compare():
    found = mc.compare(MARCH, {"deadline": 300}, metric="in_time", **EXACT)
    assert found.table["difference"].item() == pytest.approx(FIVE_MINUTES - SIX_MINUTES)


def test_tune():
    found = mc.tune(MARCH, {"deadline": [270, 300, 330, 360]}, metric="in_time", target=0.55, **EXACT)
    assert found.best == {"deadline": 300}


def test_sensitivity_sees_a_number_that_only_the_best_tactics_reach():
    """Under the given tactic he only waits, so that the cut-off changes nothing."""
    best = {"tactics": {"maximize": "open"}, "method": "exact"}
    found = mc.sensitivity(Door(max_turns=2), "open", only="max_turns", **best)
    assert found.base.estimate == pytest.approx(1 / 2)
    assert sorted(found.table["difference"]) == pytest.approx([1 / 3 - 1 / 2, 7 / 12 - 1 / 2])


def test_sweeping_a_choice_that_the_best_tactics_replace_is_warned_of():
    with pytest.warns(mc.InputWarning, match="pace is a choice"):
        mc.sweep(MARCH, {"pace": [3, 4]}, metric="in_time", **EXACT)


@pytest.mark.parametrize(
    ("tactics", "message"), [("clever", "tactics is 'best'"), ({"chose": "pace"}, "choose")]
)
def test_other_values_are_refused(tactics, message):
    with pytest.raises(mc.InputError, match=message):
        mc.run(MARCH, tactics=tactics)


def test_the_command_line():
    march = ("gurps.march", "--set", "deadline=360")
    assert "84.81%" in output("run", *march, "--tactics", "best", "--method", "exact")
    shown = output("best-tactics", *march)
    assert "84.8%" in shown
    assert "pace = [" in shown
    assert "'pace'" in refusal("best-tactics", *march, "--choose", "pase")


def test_a_study(tmp_path):
    study = """
        title = "Six minutes"
        scenario = "gurps.march"
        method = "exact"
        set.deadline = 360

        [[question]]
        name = "how"
        kind = "best_tactics"
        choose = "pace"

        [[question]]
        name = "sooner"
        kind = "sweep"
        over.deadline = [300, 330]
        metric = "in_time"
        tactics = "best"
    """
    _, page = built(tmp_path, study)
    assert "84.8%" in page
    assert "55.8%" in page
    assert "pace = [" in page
