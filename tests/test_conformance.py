"""What every built-in scenario must do, whatever its game."""

import json
import sys
from importlib import import_module

import pandas as pd
import pytest

import montecarlo as mc
from montecarlo.engine.language import leaks, words
from montecarlo.engine.program.program import recorded
from montecarlo.engine.sampler import pilot
from montecarlo.engine.sampler.sampler import Sampler
from montecarlo.files.catalog import scenario_classes
from montecarlo.params.inventory import parameters
from tests.engine.branches import assert_branches_change_no_trial

NAMES = sorted(name for name in scenario_classes() if "." in name)
TRIALS = 20_000


@pytest.fixture(scope="module", params=NAMES)
def default(request):
    return mc.load(request.param)


@pytest.fixture(scope="module")
def small(default):
    game = default.scenario_name.partition(".")[0]
    return default.replace(
        import_module(f"tests.{game}.small_instances").SMALL.get(default.scenario_name, {})
    )


@pytest.fixture(scope="module")
def exact(small):
    return mc.run(small, method="exact")


@pytest.fixture(scope="module")
def sampled(default):
    return mc.run(default, trials=1000, seed=3)


def test_sampled_agrees_with_exact(small, exact):
    truth, found = exact.summary().estimate, mc.run(small, trials=TRIALS, seed=1).summary()
    assert list(truth.index) == list(found.index)
    # Twice a 95% interval is four standard errors.
    low, high = (found.estimate + 2 * (found[end] - found.estimate) for end in ("ci_low", "ci_high"))
    assert list(truth[(truth < low - 1e-9) | (truth > high + 1e-9)].index) == []


def test_probabilities_sum_to_one(exact):
    assert exact._tally.total == pytest.approx(1, abs=1e-11)
    assert len(exact.outcomes) > 1


def test_the_default_involves_chance(sampled):
    assert len(sampled.outcomes) > 1


def test_the_outcomes_give_the_means_of_the_summary(sampled):
    outcomes, means = sampled.outcomes, sampled.summary().estimate
    found = {name: outcomes[name].astype(float) @ outcomes.weight for name in means.index}
    assert found == pytest.approx(means.to_dict())


def test_a_seed_repeats_and_another_does_not(default, sampled):
    assert mc.run(default, trials=1000, seed=3).outcomes.equals(sampled.outcomes)
    assert not mc.run(default, trials=1000, seed=4).outcomes.equals(sampled.outcomes)


def test_the_chunk_size_changes_nothing(default):
    whole, pieces = (Sampler(default, 5, chunk=size).outcomes(range(5000), {}) for size in (5000, 1700))
    assert (
        pd.DataFrame(pieces.columns)
        .assign(n=pieces.weights)
        .astype(float)
        .equals(pd.DataFrame(whole.columns).assign(n=whole.weights).astype(float))
    )


def test_a_narrated_trial_matches_its_sampled_outcome(default, sampled):
    scores = Sampler(default, 3).scores(range(1000))
    for story in (sampled.narrate(trial=17), sampled.narrate(highest=next(iter(scores)))):
        assert story.outcome == {name: column[story.trial] for name, column in scores.items()}
        assert story.lines
        assert story.replace("\n", "").isprintable()


@pytest.mark.parametrize("seed", range(2))
def test_branches_change_no_trial(default, seed, monkeypatch):
    assert_branches_change_no_trial(default, seed, monkeypatch)


def test_no_step_loops_over_trials(default, monkeypatch):
    def calls(trials):
        count = 0

        def note(*_):
            nonlocal count
            count += 1

        sys.setprofile(note)
        try:
            sampler.tally(range(trials))
        finally:
            sys.setprofile(None)
        return count

    sampler = Sampler(default, 1)
    monkeypatch.setattr(pilot, "_ROWS_THAT_REPAY_BRANCHING", 0)
    sampler.tally(range(100_000))  # prepares its branches, which takes calls once
    assert calls(100_000) - calls(20_000) < 80_000


def test_its_inputs_survive_json(default, small):
    for scenario in (default, small):
        assert type(scenario)(**json.loads(scenario.model_dump_json())) == scenario


def test_every_parameter_and_metric_says_what_it_means(default, sampled):
    assert [each.key for each in parameters(default) if not each.meaning] == []
    assert [name for name, info in sampled.metrics.items() if info.meaning == name.replace("_", " ")] == []


def test_the_names_that_it_gives_of_its_own_parts_exist(default, sampled):
    assert set(default.main_parameters) <= {each.key for each in parameters(default)}
    about = {info.caveat_about for info in sampled.metrics.values()} - {""}
    assert [name for name in about if not sampled.metrics[name].is_chance] == []


def test_no_rule_slips_under_when(default, monkeypatch):
    for module in (leaks, words):
        monkeypatch.setattr(module, "is_watched", lambda frame: True)
    recorded(default, narrating=True)  # refuses a slip, as it would a user's
