"""The work that a run does must grow no faster than its job. These count it; the benchmarks time it."""

import gc

import numpy as np
import pytest

import montecarlo as mc
from montecarlo.engine.ir.node import needed_for
from montecarlo.engine.program.program import Program
from montecarlo.engine.sampler import batches, step
from montecarlo.engine.sampler.kept_trials import trials_kept
from montecarlo.engine.sampler.sampler import Sampler
from tests.balance.scenarios import Throw
from tests.engine.back_ends import choose
from tests.engine.toys import WaitForSix, scenario


def test_striking_one_of_many_takes_no_more_operations_than_one_of_few():
    def operations_a_blow(foes):
        def step(s, dice):
            for blow in range(blows):
                with mc.chosen(dice.roll(f"1d{foes}", f"whom {blow}") - 1, s.foes) as foe:
                    foe.hp = mc.maximum(foe.hp - dice.roll("1d6", f"damage {blow}"), 0)
                    foe.hits += 1

        start, sizes = {"x": 0, "foes": [{"hp": 10, "hits": mc.Counter()}] * foes}, []
        for blows in (5, 6):  # noqa: B007 - the step reads it
            (recorded,) = Program(scenario(step, start, steps=3)).steps
            sizes.append(len(needed_for([*recorded.results.values(), *recorded.record.totals.values()], [])))
        return sizes[1] - sizes[0]

    assert operations_a_blow(40) == operations_a_blow(4)


def test_a_step_is_recorded_twice_however_long_its_ranges_take_to_settle():
    calls = []

    def step(s, dice):
        calls.append(1)
        s.x, s.y, s.z = s.y, s.z, dice.roll("1d6", "die")

    Program(scenario(step, {"x": 0, "y": 0, "z": 0}, steps=5))
    assert len(calls) == 2


def test_a_function_given_to_map_meets_no_value_far_from_the_trials():
    seen = set()

    def step(s, dice):
        s.y = s.x.map(lambda x: seen.add(x) or x)
        s.x = dice.roll("1d6", "die")

    Program(scenario(step, {"x": 1, "y": 1}, steps=3))
    assert seen == set(range(1, 7))


def test_a_value_that_outgrows_its_type_does_not_start_the_trials_again(monkeypatch):
    begun, tokens = [], batches.trial_tokens
    monkeypatch.setattr(batches, "trial_tokens", lambda *args: begun.append(1) or tokens(*args))

    def step(s, dice):
        s.x += dice.roll("1d2", "die") - 1
        s.y -= s.x >= 0

    result = mc.run(
        scenario(step, {"x": 0, "y": 0}, lambda s: {"x": s.x, "y": s.y}, 900), trials=2000, seed=1
    )
    assert len(begun) == 1
    assert result.distribution("y").to_dict() == {-900: 1}
    assert result.estimate("x").estimate == pytest.approx(450, abs=5 * 15 / 2000**0.5)


def test_a_value_that_first_varies_after_a_widening_is_kept():
    def step(s, dice):
        s.x += 1
        with mc.when(s.x > 500):
            s.y += 2
            s.late += 1

    made = scenario(step, {"x": 0, "y": 0, "late": mc.Counter()}, lambda s: {"y": s.y, "late": s.late}, 600)
    assert mc.run(made, trials=10, seed=1).summary().estimate.to_dict() == {"y": 200, "late": 100}


class Climb(WaitForSix):
    """Its few long trials outgrow a byte while other batches wait."""

    def start(self, dice):
        return {**super().start(dice), "height": 0}

    def step(self, s, dice):
        super().step(s, dice)
        s.height += dice.roll("1d6", "climb")

    def metrics(self, s):
        return {**super().metrics(s), "height": s.height}


def test_batches_that_wait_and_join_play_the_same_trials(monkeypatch):
    whole = Sampler(Climb(), 1).scores(range(30_000))
    monkeypatch.setattr(batches, "_LARGEST_BATCH", 4096)
    in_batches = Sampler(Climb(), 1).scores(range(30_000))
    assert whole["height"].max() > 127
    for name, values in whole.items():
        assert np.array_equal(in_batches[name], values)
    shown = []
    assert Sampler(Climb(), 1).tally(range(30_000), progress=shown.append).total == sum(shown) == 30_000


@pytest.mark.parametrize("collecting", [True, False])
def test_the_garbage_collector_is_left_as_it_was(collecting):
    gc.enable() if collecting else gc.disable()
    try:
        with pytest.raises(mc.InputError):
            mc.run(scenario(lambda s, dice: s.nothing))
        assert gc.isenabled() == collecting
    finally:
        gc.enable()


@pytest.mark.parametrize(("trials", "branches"), [(5000, 0), (50_000, 0), (400_000, 1)])
def test_branches_are_prepared_only_for_a_run_that_repays_them(trials, branches, monkeypatch):
    shares = []
    choose("numpy", monkeypatch)
    monkeypatch.setattr(step, "worth_branching", lambda *args: shares.append(args[3]) or set())

    class Rare(WaitForSix):
        def step(self, s, dice):
            super().step(s, dice)
            with mc.when(dice.roll("1d10", "chance") == 1):
                s.ones += dice.roll("1d6", "more")

    mc.run(Rare(), trials=trials, seed=1)
    assert [list(each.values()) for each in shares] == [[pytest.approx(0.1, abs=0.03)]] * branches


def test_a_comparison_records_a_users_variant_once():
    calls = []

    class Counted(Throw):
        def step(self, s, dice):
            calls.append(self.chance)
            super().step(s, dice)

    mc.compare(Counted(), {"chance": 40}, trials=100, seed=1)
    assert calls.count(40) == 1


def test_kept_trials_are_played_once_for_a_run_and_a_comparison(monkeypatch):
    begun, tokens = [], batches.trial_tokens
    monkeypatch.setattr(batches, "trial_tokens", lambda *args: begun.append(1) or tokens(*args))
    base, variant, options = Throw(), Throw(chance=40), {"trials": 1000, "seed": 1}
    with trials_kept():
        kept, _ = mc.run(variant, **options), mc.compare(base, variant, **options)
    assert len(begun) == 2
    plain = mc.run(variant, **options)
    assert kept.summary().equals(plain.summary())
    assert kept.outcomes.equals(plain.outcomes)
