import random
from functools import partial

import pytest

import montecarlo as mc
from tests.cli.shell import output

exact = {"method": "exact"}


def attack(dice, bonus=5, armour=mc.param(15, "What the roll must reach", low=1), damage=mc.Dice("1d8")):  # noqa: B008
    """One swing."""
    hits = dice.roll("1d20", "attack") + bonus >= armour
    dealt = mc.where(hits, dice.roll(damage, "damage"), 0)
    return {"hits": hits, "dealt": mc.Metric(dealt, "damage dealt", unit="HP"), "third": dealt / 3}


def test_a_function_is_run_with_its_defaults():
    result = mc.run(attack, **exact)
    assert result.summary()["estimate"].tolist() == pytest.approx([0.55, 2.475, 0.825], abs=1e-9)
    assert result.metrics["dealt"].unit == "HP"
    assert mc.run(partial(attack, bonus=0), **exact).chance("hits") == pytest.approx(0.3)
    assert mc.run(mc.load(attack, {"damage": "2d6"}), **exact).estimate("dealt")[0] == pytest.approx(3.85)
    assert mc.play(attack, [10, 6]).outcome == {"hits": True, "dealt": 6, "third": 2}


def test_every_verb_takes_a_function():
    assert mc.sweep(attack, {"bonus": [0, 4]}, metric="hits", **exact).table[
        "estimate"
    ].tolist() == pytest.approx([0.3, 0.5])
    assert mc.tune(attack, {"armour": range(5, 25)}, metric="hits", target=0.75, **exact).best == {
        "armour": 11
    }
    assert "55% to 30%" in mc.compare(attack, partial(attack, bonus=0), **exact).finding("hits")
    assert len(mc.sensitivity(attack, "dealt", **exact).table) == 6
    assert mc.explore(attack, trials=10, seed=1).scenario.bonus == 5


def test_workers_play_the_same_trials():
    alone, shared = (mc.run(attack, trials=300_000, seed=1, workers=n).summary() for n in (1, 2))
    assert alone.equals(shared)


def test_a_report_and_a_plugin_take_a_function(tmp_path):
    page = mc.write_report(attack, tmp_path, trials=100, seed=1).reports[0].page.read_text()
    assert "One swing." in page
    (plugin := tmp_path / "rule.py").write_text(
        "def _die(dice): return dice.roll('1d4', 'die')\n"
        "def under(dice, target): return _die(dice) <= target\n"
        "def lucky_check(dice, target=1): return under(dice, target)\n"
    )
    assert "75%" in output("run", "lucky_check", "--plugin", plugin, "--set", "target=3", "--method", "exact")


@pytest.mark.parametrize(
    ("rule", "says"),
    [
        (lambda skill: skill, "`dice` first"),
        (lambda dice, skill: skill, "skill=12"),
        (lambda dice, *more: 1, "Name each"),
        (lambda dice: None, "must return"),
        (lambda dice: (1, 2), "dict of them"),
        (lambda dice: random.randint(1, 6), "own random"),
    ],
)
def test_a_slip_is_explained(rule, says):
    with pytest.raises(mc.InputError, match=says):
        mc.run(rule)
