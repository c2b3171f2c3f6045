"""A change that does nothing is told what stands in its way."""

import pytest

import montecarlo as mc
from montecarlo.gurps import Fight, March
from tests.balance.scenarios import Throw

QUICK = {"trials": 50, "seed": 1}
ROAD = "route.1.terrain is masked while route.1.road = yes. It comes into play with route.1.road = no."


class Gate(Throw):
    """The bonus counts only while the gate is open, and the rules break with a toll."""

    toll: int = 0
    is_open: bool = False
    bonus: int = 5

    def start(self, dice):
        assert self.toll == 0
        return {"hit": dice.roll("d%", "throw") <= 30 + self.bonus * self.is_open, "sum": mc.Counter()}


@pytest.mark.parametrize(
    ("base", "change", "lifting"),
    [
        (March(), {"route.1.terrain": "forest"}, "route.1.road = no"),
        (March(), {"route": [{"hexes": 16, "road": True, "terrain": "rough"}]}, "route.1.road = no"),
        (March(), {"rules.terrains.forest": -4}, "route.1.terrain = forest and route.1.road = no"),
        (March(), {"rules.per_downhill": -2}, "route.1.slope = -1"),
        (March(), {"rules.collapse_at_fp": 2}, "rules.fatigue_edition = 4"),
        (Fight(ground="firm"), {"rules.grounds.slippery.fall_penalty": 0}, "ground = slippery"),
        (Gate(), {"bonus": 9}, "is_open = yes"),
    ],
)
def test_a_nil_comparison_names_its_mask(base, change, lifting):
    assert mc.compare(base, change, **QUICK).finding().endswith(f"with {lifting}.")


def test_a_masked_part_of_a_real_change_is_named():
    found = mc.compare(March(), {"route.1.terrain": "forest", "pace": 3}, method="exact")
    assert ROAD in found.notes
    assert found.table.verdict["collapsed"] == "real"


def test_no_mask_is_named_for_what_no_rule_reads_or_for_what_is_in_play():
    for change in ({"colour": 2}, {"is_open": True, "bonus": 9}):
        assert "masked" not in " ".join(mc.compare(Gate(), change, **QUICK).notes)


def test_sweep_and_tune_name_the_mask_of_a_flat_axis():
    over = {"route.1.terrain": ["clear", "forest"], "pace": [3, 5]}
    assert ROAD in mc.sweep(March(), over, **QUICK).notes
    assert ROAD in mc.tune(March(), over, minimize="seconds", **QUICK).notes
    assert ROAD not in mc.sweep(March(), {**over, "route.1.road": [True, False]}, **QUICK).notes


def test_sensitivity_gives_the_mask_as_the_reason():
    found = mc.sensitivity(Gate(), "hit", only=["bonus", "colour"], method="exact")
    reasons = dict(zip(found.table.parameter, found.table.reason, strict=True))
    assert reasons == {
        "bonus": "bonus is masked while is_open = no. It comes into play with is_open = yes.",
        "colour": "",
    }
    assert reasons["bonus"] in found.notes


@pytest.mark.parametrize(
    "question",
    [
        'kind = "compare"\nvariant = { "route.1.terrain" = "forest" }',
        'kind = "sweep"\nover = { "route.1.terrain" = ["clear", "forest"] }',
        'kind = "sweep"\nvariants = { woods = { "route.1.terrain" = "forest" }, slow = { pace = 3 } }',
        'kind = "sensitivity"\nmetric = "collapsed"\nonly = ["route.1.terrain"]',
    ],
)
def test_a_report_names_the_mask(tmp_path, question):
    study = tmp_path / "study.toml"
    study.write_text(f'title = "Woods"\nscenario = "gurps.march"\n[[question]]\n{question}\n', "utf-8")
    mc.write_report(study, tmp_path / "out", **QUICK)
    pages = [page.read_text("utf-8") for page in (tmp_path / "out").rglob("*.html")]
    assert any(ROAD in page for page in pages)
