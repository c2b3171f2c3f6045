"""Does it hold? The scenario is one shot at a target, so that every figure can be worked out by hand."""

import json
from typing import Literal

import pytest

import montecarlo as mc
from montecarlo.files import catalog
from montecarlo.report.loader import read_study
from montecarlo.report.page.builder import compose
from tests.report.studies import HEAD, SWEEP, written

pytestmark = pytest.mark.usefixtures("no_drawing")


class Shots(mc.Scenario):
    """He shoots until he hits, on a d10 at or under his skill. Aiming adds 3."""

    skill: int = mc.param(5, "His skill", low=0, high=10)
    wind: int = mc.param(0, "The penalty for wind", low=0, kind="assumed")
    ties: Literal["hit", "miss"] = mc.param("hit", "What a roll equal to his skill does", kind="switch")
    idle: bool = mc.param(False, "A reading that changes nothing", kind="switch")
    aims: mc.Tactic[bool] = mc.param(False, "Whether he aims")
    max_shots: int = mc.param(1, "When to stop", unit="shots", low=1, kind="limit")

    def start(self, dice):
        return {"hit": False}

    def step(self, s, dice):
        bonus = mc.where(dice.decide("aims", (False, True), sees={}), 3, 0)
        s.hit = dice.roll("1d10", "shot") <= self.skill + bonus - self.wind - (self.ties == "miss")

    def finished(self, s):
        return s.hit

    def step_limit(self):
        return self.max_shots

    def metrics(self, s):
        return {"hit": mc.Metric(s.hit, "the chance that he hits")}

    def tactics_goal(self):
        return {"maximize": "hit"}


@pytest.fixture(autouse=True)
def listed(monkeypatch, tmp_path):
    monkeypatch.setattr(catalog, "_plugins", {tmp_path: [Shots]})


def verdict(folder, expectation, question='kind = "run"', challenge="true"):
    text = f"""
        scenario = "Shots"
        method = "exact"
        challenge = {challenge}
        [[question]]
        metric = "hit"
        expect = [{{ {expectation} }}]
        {question}
    """
    page = compose(read_study(written(folder, text)), {"progress": False}, lambda _: None)
    return page.verdicts[0]


def test_a_claim_that_survives_says_what_it_survived(tmp_path):
    found = verdict(tmp_path, 'at_least = "30%"')
    assert found.status == "held"
    assert found.robustness.endswith(
        "It survives a step either way in each assumed number, every other reading, lifting the cut-off to "
        "10 shots and best tactics."
    )


@pytest.mark.parametrize(
    ("challenge", "bound", "change", "figure"),
    [
        ("switches", 'at_least = "45%"', "changing “ties” from hit to miss", "40%"),
        ("assumed", 'at_least = "45%"', "changing “wind” from 0 to 1", "40%"),
        ("cut-off", 'at_most = "55%"', "lifting the cut-off to 10 shots", "99.9%"),
        ("tactics", 'at_most = "55%"', "best tactics", "80%"),
        ("skill", 'at_most = "55%"', "changing “skill” from 5 to 6", "60%"),
    ],
)
def test_each_kind_of_change_can_overturn_a_claim(tmp_path, challenge, bound, change, figure):
    found = verdict(tmp_path, bound, challenge=f'["{challenge}"]')
    assert found.status == "overturned"
    assert f"It is overturned by {change}: then the chance that he hits is {figure}." in found.robustness
    assert found.robustness.count("overturned") == 1


def test_nothing_is_tried_unless_asked_or_once_a_claim_is_broken(tmp_path):
    assert verdict(tmp_path, 'at_least = "45%"', challenge="false").status == "held"
    assert verdict(tmp_path, 'at_least = "45%", challenge = false').status == "held"
    assert verdict(tmp_path, 'at_least = "55%"').status == "broken"


def test_what_a_question_varies_is_left_alone(tmp_path):
    swept = 'kind = "sweep"\nover.aims = [false, true]\nover.ties = ["hit", "miss"]'
    claim = 'where = "aims=no, ties=hit", at_least = "50%", at_most = "50%"'
    assert verdict(tmp_path, claim, swept, '["tactics", "switches"]').status == "held"


def test_a_reading_that_the_study_sets_is_given_unless_it_is_named(tmp_path):
    ruled = 'kind = "run"\nset.ties = "miss"'
    found = verdict(tmp_path, 'at_most = "45%"', ruled, '["switches"]')
    assert found.status == "held"
    assert "It takes as given what the study sets for “ties”." in found.robustness
    assert verdict(tmp_path, 'at_most = "45%"', ruled, '["ties"]').status == "overturned"


def test_the_cut_off_is_not_lifted_from_a_claim_about_it(tmp_path):
    found = verdict(tmp_path, 'metric = "unfinished", at_least = "45%"', challenge='["cut-off"]')
    assert found.status == "held"
    assert "untested" in found.robustness


def test_a_comparison_is_challenged_on_both_sides(tmp_path):
    # Ten shots: 1 - 0.4 ** 10 less 1 - 0.5 ** 10 is 0.087 points.
    compared = 'kind = "compare"\nvariant.skill = 6'
    claim = 'where = "difference", at_least = "9%"'
    assert verdict(tmp_path, claim, compared, '["switches", "tactics"]').status == "held"
    assert "0.087" in verdict(tmp_path, claim, compared, '["cut-off"]').robustness


def test_a_tuning_keeps_its_winner_though_another_would_then_do(tmp_path):
    tuning = 'kind = "tune"\nover.skill = [4, 5]\nminimize = "hit"\nat_least.hit = "40%"'
    found = verdict(tmp_path, 'at_least = "40%"', tuning, '["switches"]')
    assert (
        "then the chance that he hits (skill 4) is 30%. It survives the remaining readings."
        in found.robustness
    )


def test_a_leader_must_beat_its_rivals_at_each_value_of_the_other_keys(tmp_path):
    swept = 'kind = "sweep"\nover.skill = [5, 10]\nvariants = { calm = {}, keen = { ties = "miss" } }'
    found = verdict(tmp_path, 'highest = "calm"', swept, "false")
    assert found.status == "held"
    assert verdict(tmp_path, 'lowest = "calm"', swept, "false").status == "broken"
    found = verdict(tmp_path, 'lowest = "keen", where = "skill=5"', swept, "false")
    assert found.evidence.startswith("The chance that he hits (skill 5, keen) is 40%, against 50% for calm.")
    with pytest.raises(mc.InputError, match="leave it a rival"):
        verdict(tmp_path, 'lowest = "keen", where = "keen"', swept)


def test_a_misspelt_challenge_is_a_fault_before_anything_runs(tmp_path):
    with pytest.raises(mc.InputError, match="Did you mean 'switches'"):
        verdict(tmp_path, 'at_least = "45%"', challenge='["swiches"]')


def test_any_study_can_be_challenged_and_its_manifest_repeats_that(tmp_path):
    study = written(tmp_path, HEAD + SWEEP + 'expect = [{ where = "pace=5", at_most = 2 }]')
    done = mc.write_report(study, tmp_path / "out", challenge=True, progress=False)
    (first,) = done.reports[0].expectations
    assert "It survives every other reading" in first.robustness
    manifest = done.reports[0].folder / "manifest.json"
    assert json.loads(manifest.read_text())["questions"][0]["question"]["challenge"] is True
    again = mc.write_report(manifest, tmp_path / "again", progress=False)
    assert again.reports[0].expectations == (first,)


def test_a_winner_is_held_to_its_claim_in_every_case(tmp_path):
    tuning = (
        'kind = "tune"\nover.skill = [4, 5, 6]\nfor_every.wind = [0, 2]\nminimize = "hit"\n'
        'at_least.hit = "30%"\nfinding = "{best}: {skill}, {hit[wind=2]} to {hit[highest hit]}"'
    )
    assert verdict(tmp_path, 'at_least = "30%", at_most = "50%"', tuning, "false").status == "held"
    assert verdict(tmp_path, 'at_least = "40%"', tuning, "false").status == "broken"
    done = mc.write_report(tmp_path / "study.toml", tmp_path / "out", progress=False)
    again = mc.write_report(done.reports[0].folder / "manifest.json", tmp_path / "again", progress=False)
    assert "skill 5: 5, 30% to 50%" in (again.reports[0].folder / "README.md").read_text()


def test_best_tactics_overturn_a_stall_on_ice(tmp_path):
    # Whoever keeps trying to get up hardly attacks. Two who stay down and go all out soon finish.
    text = """
        scenario = "gurps.fight"
        set = { ground = "oiled floor", max_seconds = 10, rules.wounds = "simple", a.hp = 3, b.hp = 3 }
        trials = 1000
        [[question]]
        kind = "run"
        metric = "unfinished"
        expect = [{ at_least = "50%", challenge = ["tactics"] }]
    """
    (found,) = compose(read_study(written(tmp_path, text)), {"progress": False}, lambda _: None).verdicts
    assert found.status == "overturned"
    assert found.robustness.startswith("It is overturned by best tactics")


@pytest.mark.parametrize("route", ["[{ hexes = 4 }]", '[{ hexes = 4, ground = "shallow snow" }]'])
def test_another_ground_is_no_step_in_an_assumed_number(tmp_path, route):
    text = f"""
        scenario = "gurps.march"
        method = "exact"
        set.route = {route}
        challenge = ["assumed"]
        [[question]]
        kind = "run"
        metric = "arrived"
        expect = [{{ at_least = "50%" }}]
    """
    (found,) = compose(read_study(written(tmp_path, text)), {"progress": False}, lambda _: None).verdicts
    assert found.status == "held"
    assert "route.1.ground" not in found.robustness
