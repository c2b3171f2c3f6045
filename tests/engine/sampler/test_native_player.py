"""Whole runs in machine code: every built-in scenario, and all that has to go back to numpy."""

import signal
import threading

import numpy as np
import pytest

import montecarlo as mc
from montecarlo.engine.ir.ops import Op
from montecarlo.engine.native import jit, lowering
from montecarlo.engine.sampler import batches, forecast, native_player
from montecarlo.engine.sampler.sampler import Sampler
from montecarlo.files.catalog import scenario_classes
from tests.engine.back_ends import assert_back_ends_agree, assert_same_trials, choose, needs_fast
from tests.engine.test_cost import Climb
from tests.engine.toys import WaitForSix, scenario

pytestmark = needs_fast


@pytest.mark.parametrize("name", sorted(name for name in scenario_classes() if "." in name))
def test_every_built_in_plays_the_same_trials(name, monkeypatch):
    assert_back_ends_agree(mc.load(name), monkeypatch)


@pytest.mark.parametrize("name", ["gurps.march", "gurps.fight", "adnd.melee"])
def test_fusing_changes_no_trial(name, monkeypatch):
    assert_back_ends_agree(mc.load(name), monkeypatch, fused=True)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("gurps.march", {"pace": [{"when": "fatigue >= 3 and hexes_left > 3", "use": 3}, 5]}),
        ("gurps.fight", {"a.tactics.manoeuvre": [{"when": "hp < 6", "use": "all-out defence"}, "attack"]}),
        ("shattered.skirmish", {"a.1.tactics.target": [{"when": "hp < 6", "use": "weakest"}, "random"]}),
    ],
)
def test_tactics_with_conditions_play_the_same_trials(name, changes, monkeypatch):
    assert_back_ends_agree(mc.load(name, changes), monkeypatch)


def test_a_table_of_best_tactics_plays_the_same_trials(monkeypatch):
    best = mc.best_tactics(mc.load("gurps.march"), "pace", minimize="seconds", at_most={"collapsed": 0.01})
    assert_back_ends_agree(best.variant, monkeypatch)


@pytest.mark.parametrize("dice", ["4dF", "2d6ro<=2", "6d10!cs>=8", "{d8!!,d6!!}kh1", "3d6<=12", "40d6"])
def test_any_dice_play_the_same_trials(dice, monkeypatch):
    def step(s, roller):
        with mc.when(roller.roll("1d3", "whether") > 1):
            s.x += roller.roll(dice, "roll")

    assert_back_ends_agree(scenario(step, steps=3), monkeypatch)


def test_ctrl_c_stops_a_run_and_spoils_no_later_one(monkeypatch):
    choose("native", monkeypatch)
    timer = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        timer.start()
        with pytest.raises(KeyboardInterrupt):
            mc.run(WaitForSix(), trials=2e9, seed=1, progress=False)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)
    assert_back_ends_agree(WaitForSix(), monkeypatch)


@pytest.mark.parametrize("trials", [range(1), range(127), range(5, 1030), range(10**9, 10**9 + 9000)])
def test_any_range_of_trials_even_if_they_outgrow_their_types(trials, monkeypatch):
    monkeypatch.setattr(native_player, "_MAX_ROWS", 4096)
    assert_back_ends_agree(Climb(), monkeypatch, trials=trials)


def test_trials_cut_off_by_the_limit(monkeypatch):
    assert_back_ends_agree(WaitForSix(limit=3), monkeypatch)


def test_a_rule_that_wakes_after_a_widening(monkeypatch):
    def step(s, dice):
        s.x += 1
        with mc.when(s.x > 500):
            s.y += 2

    choose("native", monkeypatch)
    made = scenario(step, {"x": 0, "y": 0}, lambda s: {"y": s.y}, 600)
    assert mc.run(made, trials=10, seed=1).estimate("y").estimate == 200


def test_a_rule_that_breaks_in_one_trial_of_many_fails_the_run(monkeypatch):
    def step(s, dice):
        s.x = 10 // (dice.roll("1d5000", "rare") - 1)

    choose("native", monkeypatch)
    with pytest.raises(mc.InputError, match="divides by zero"):
        mc.run(scenario(step, steps=3), trials=20_000, seed=1)


@pytest.mark.parametrize("asked", [1, 3, 9, 12, 20])
def test_machine_code_can_take_over_at_any_step_of_any_batch(asked, monkeypatch):
    choose("numpy", monkeypatch)
    expected = Sampler(Climb(), 1).scores(range(30_000))
    monkeypatch.setenv(forecast.VARIABLE, "auto")
    monkeypatch.setattr(batches, "_LARGEST_BATCH", 4096)
    answers = iter([False] * asked)
    monkeypatch.setattr(forecast, "repays_compiling", lambda *_: next(answers, True))
    sampler = Sampler(Climb(), 1)
    assert_same_trials(sampler.scores(range(30_000)), expected)
    assert sampler.is_native


def refuse():
    raise OSError("cannot allocate executable memory")


@pytest.mark.parametrize(
    "obstacle",
    [(lowering, "_WRITERS", lowering._WRITERS | {Op.ROLL: None}), (jit, "_the_jit", refuse)],
    ids=["operation", "machine"],
)
def test_what_cannot_be_compiled_falls_back(obstacle, monkeypatch):
    choose("numpy", monkeypatch)
    expected = Sampler(WaitForSix(), 1).scores(range(2000))
    choose("native", monkeypatch)
    monkeypatch.setattr(*obstacle)
    sampler = Sampler(WaitForSix(), 1)
    assert_same_trials(sampler.scores(range(2000)), expected)
    assert not sampler.is_native


def test_a_variant_with_other_numbers_compiles_nothing(monkeypatch):
    def variant(target):
        def step(s, dice):
            s.x += dice.roll("3d", "try") <= target

        return Sampler(scenario(step, steps=9), 1).scores(range(500))["x"]

    choose("native", monkeypatch)
    first, routines = variant(9), len(jit.jit().addresses)
    assert not np.array_equal(variant(12), first)
    assert len(jit.jit().addresses) == routines
