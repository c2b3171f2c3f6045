"""Forces a back end, whatever the forecast says."""

import numpy as np
import pytest

from montecarlo.engine.compiler import compile_native
from montecarlo.engine.sampler import forecast, native_player
from montecarlo.engine.sampler.sampler import Sampler

BACK_ENDS = ("numpy", "native") if forecast.is_installed() else ("numpy",)
needs_fast = pytest.mark.skipif(not forecast.is_installed(), reason="needs the extra `fast`")


def choose(back_end, monkeypatch, *, fused=False):
    if back_end not in BACK_ENDS:
        pytest.skip("needs the extra `fast`")
    monkeypatch.setenv(forecast.VARIABLE, back_end)
    # The forecast would fuse nothing in so short a run.
    monkeypatch.setattr(
        native_player, "compile_native", lambda *args, **_: compile_native(*args, fused=fused)
    )


def assert_same_trials(found, expected):
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        assert np.array_equal(found[name], values), name


def assert_back_ends_agree(scenario, monkeypatch, *, fused=False, trials=range(1500)):
    """And that machine code did play the trials, with no falling back."""
    choose("numpy", monkeypatch)
    expected = Sampler(scenario, 1).scores(trials)
    choose("native", monkeypatch, fused=fused)
    sampler = Sampler(scenario, 1)
    assert_same_trials(sampler.scores(trials), expected)
    assert sampler.is_native
