"""Which back end a run gets, and the advice to install the other."""

import logging

import pytest

import montecarlo as mc
from montecarlo.engine.native import jit
from montecarlo.engine.sampler import forecast
from montecarlo.engine.sampler.sampler import Sampler
from tests.engine.back_ends import assert_same_trials, needs_fast
from tests.engine.toys import WaitForSix


@pytest.fixture(autouse=True)
def _auto(monkeypatch):
    monkeypatch.delenv(forecast.VARIABLE, raising=False)


def is_compiled(made, trials):
    sampler = Sampler(made, 1)
    sampler.tally(range(trials))
    return sampler.is_native


@pytest.mark.parametrize(
    ("name", "trials"), [("gurps.march", 1_000_000), ("gurps.fight", 10_000), ("shattered.skirmish", 1000)]
)
def test_a_small_run_stays_with_numpy(name, trials):
    assert not is_compiled(mc.load(name), trials)


@needs_fast
def test_a_long_run_is_compiled_before_numpy_has_done_much_of_it():
    assert is_compiled(mc.load("gurps.fight"), 500_000)
    assert forecast.LEDGER.spent < 0.15


@needs_fast
def test_many_small_runs_come_to_be_compiled():
    fight = mc.load("gurps.fight")
    compiled = [is_compiled(fight, 10_000) for _ in range(12)]
    assert compiled == sorted(compiled)
    assert (compiled[0], compiled[-1]) == (False, True)


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(
    ("is_installed", "back_end", "long_run", "said"),
    [
        (False, "auto", 0.001, 1),
        (False, "auto", 100, 0),
        (True, "auto", 0.001, 0),
        (False, "numpy", 0.001, 0),
    ],
)
def test_a_long_run_without_the_extra_says_so_once(
    is_installed, back_end, long_run, said, workers, monkeypatch, caplog
):
    monkeypatch.setattr(forecast, "LEDGER", forecast.Ledger())
    monkeypatch.setattr(forecast, "is_installed", lambda: is_installed)
    monkeypatch.setattr(forecast, "_LONG_RUN", long_run)
    monkeypatch.setattr(forecast, "back_end", lambda: back_end)
    with caplog.at_level(logging.WARNING, "montecarlo"):
        for _ in range(2):
            mc.run(mc.load("gurps.march"), trials=70_000, workers=workers)
    assert len(caplog.records) == said


@pytest.mark.parametrize(("value", "advice"), [("llvm", "auto, numpy, native"), ("native", r"\[fast\]")])
def test_a_back_end_that_cannot_be_had_is_refused(value, advice, monkeypatch):
    monkeypatch.setenv(forecast.VARIABLE, value)
    monkeypatch.setattr(forecast, "is_installed", lambda: False)
    with pytest.raises(mc.InputError, match=advice):
        mc.run(WaitForSix(), trials=10)


@needs_fast
@pytest.mark.parametrize(("price", "is_fused"), [(0, True), (1.0, False)])
def test_a_step_is_fused_in_mid_run_if_that_repays_its_new_lines(price, is_fused, monkeypatch):
    fight, trials = mc.load("gurps.fight"), range(140_000)
    monkeypatch.setenv(forecast.VARIABLE, "numpy")
    expected = Sampler(fight, 1).scores(trials)
    monkeypatch.setenv(forecast.VARIABLE, "native")
    monkeypatch.setattr(forecast, "_COMPILING_A_LINE", price)
    monkeypatch.setattr(jit.jit(), "addresses", {})
    assert_same_trials(Sampler(fight, 1).scores(trials), expected)
    assert (max(map(len, jit.jit().addresses)) > 30) == is_fused
