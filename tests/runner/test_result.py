import pickle

import numpy as np
import pytest

import montecarlo as mc
from montecarlo.engine.outcomes import tally
from tests.engine.toys import WaitForSix, scenario


@pytest.fixture(scope="module")
def exact():
    return mc.run(WaitForSix(), method="exact")


@pytest.fixture(scope="module")
def sampled():
    return mc.run(WaitForSix(), trials=40_000, seed=1)


def test_exact_figures_are_the_closed_forms(exact):
    summary = exact.summary()
    assert summary.estimate[["rolls", "ones", "hours"]].tolist() == pytest.approx([6, 1, 2])
    assert summary.estimate["unfinished"] == pytest.approx((5 / 6) ** 200, rel=1e-9, abs=0)
    assert summary.ci_low.equals(summary.estimate.rename("ci_low"))
    assert exact.distribution("rolls")[3] == pytest.approx(25 / 216)
    assert exact.chance("rolls", at_least=3, at_most=4) == pytest.approx(25 / 216 + 125 / 1296)
    assert exact.odds("rolls", "at_least").estimate[3] == pytest.approx(25 / 36)
    assert (exact.method, exact.trials, exact.seed) == ("exact", None, None)


def test_given_conditions_the_means_of_counters_too(exact, sampled):
    # Each of the three rolls before the 6 is a 1 one time in five.
    assert exact.given(rolls=4).estimate("ones").estimate == pytest.approx(3 / 5)
    some = sampled.given(rolls=4)
    assert some.estimate("ones").ci_low < 3 / 5 < some.estimate("ones").ci_high
    assert some.trials == round(sampled.distribution("rolls")[4] * 40_000)
    assert sampled.given(rolls=range(1, 4)).given(rolls=[3, 9]).distribution("rolls").to_dict() == {3: 1}


def test_a_trial_cut_off_is_an_outcome():
    result = mc.run(WaitForSix(limit=2), method="exact")
    assert result.chance("unfinished") == pytest.approx(25 / 36)
    weights = result.outcomes.groupby(["rolls", "unfinished"]).weight.sum().to_dict()
    assert weights == pytest.approx({(1, False): 1 / 6, (2, False): 5 / 36, (2, True): 25 / 36})
    assert "unfinished" in " ".join(result.notes)


def test_sums_of_fractions_are_single_outcomes(sampled):
    assert sampled.chance("hours", exactly=1) == sampled.chance("rolls", exactly=3)


def test_an_event_never_seen_has_an_interval_above_zero(sampled):
    never = sampled.chance("unfinished")
    assert (never, never.ci_low) == (0, 0)
    assert 2.9 / 40_000 < never.ci_high < 4 / 40_000
    assert sampled.given(rolls=1).estimate("ones").ci_high > 0


@pytest.mark.parametrize(
    "ask",
    [
        lambda result: result.distribution("ones"),
        lambda result: result.chance("ones", at_least=1),
        lambda result: result.given(ones=0),
        lambda result: result.estimate("any_ones"),
        lambda result: result.narrate(),
    ],
)
def test_what_the_exact_method_cannot_know_names_the_method_that_can(exact, ask):
    with pytest.raises(mc.InputError, match="method='sample'"):
        ask(exact)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda result: result.distribution("roll"), "Did you mean 'rolls'"),
        (lambda result: result.chance("rolls"), "at_least"),
        (lambda result: result.chance("rolls", at_least="many"), "a number"),
        (lambda result: result.given(rolls=0), "None of the 40,000"),
        (lambda result: result.narrate(trial=40_000), "0 to 39,999"),
        (lambda result: result.narrate(trial=1, highest="rolls"), "only one"),
        (lambda result: result.odds("rolls", "at least"), "at_least"),
    ],
)
def test_a_bad_question_names_its_fault(sampled, ask, message):
    with pytest.raises(mc.InputError, match=message):
        ask(sampled)


def test_users_get_wide_integers(sampled, exact):
    for result in (sampled, exact):
        assert result.outcomes.rolls.dtype == result.distribution("rolls").index.dtype == np.int64


def test_past_the_cap_on_kept_outcomes_every_answer_is_the_same(sampled, monkeypatch):
    monkeypatch.setattr(tally, "MAX_OUTCOMES_KEPT", 10)
    lean = mc.run(WaitForSix(), trials=40_000, seed=1)
    assert lean._tally.joint is None
    assert lean.outcomes.equals(sampled.outcomes)
    assert lean.given(ones=2).summary().equals(sampled.given(ones=2).summary())


def test_extreme_trials_are_told_within_the_conditions(sampled):
    longest = sampled.narrate(highest="rolls")
    assert longest.outcome["rolls"] == len(longest.rolls) == sampled.distribution("rolls").index.max()
    assert [roll.total == 6 for roll in longest.rolls] == [False] * (len(longest.rolls) - 1) + [True]
    assert sampled.narrate(trial=longest.trial) == longest
    assert sampled.given(ones=3).narrate(lowest="rolls").outcome["rolls"] == 4


def test_timelines_follow_the_geometric_law(exact, sampled):
    assert exact.timeline("done").estimate[:4].tolist() == pytest.approx([1 - (5 / 6) ** n for n in range(4)])
    assert exact.timeline("ones").estimate[2] == pytest.approx(1 / 6 + 5 / 36)
    assert sampled.timeline("done").estimate[2] == sampled.chance("rolls", at_most=2)
    assert sampled.given(rolls=3).timeline("done").estimate.tolist() == [0, 0, 0, 1]


def test_plots_draw_the_distribution_on_the_axes_given(sampled):
    from matplotlib.figure import Figure

    ax = Figure().subplots()
    assert sampled.plot("ones", ax=ax) is ax
    assert ax.patches[0].get_height() == pytest.approx(sampled.distribution("ones")[0])
    followed = sampled.plot_timeline("done", ax=Figure().subplots())
    assert followed.lines[0].get_ydata()[1] == pytest.approx(sampled.distribution("rolls")[1])


def test_displays_give_the_method_the_seed_and_users_text_as_text():
    made = scenario(lambda s, dice: None, metrics=lambda s: {"x": mc.Metric(s.x, "<b>", caveat="Beware.")})
    result = mc.run(made, trials=1000, seed=7)
    assert "1,000 trials sampled, seed 7" in repr(result)
    assert "Beware." in repr(result)
    assert "&lt;b&gt;" in result._repr_html_()


def test_results_and_their_parts_pickle(sampled):
    again, chance, story = pickle.loads(
        pickle.dumps((sampled, sampled.chance("any_ones"), sampled.narrate()))
    )
    assert again.summary().equals(sampled.summary())
    assert chance.ci_high == sampled.chance("any_ones").ci_high
    assert story.rolls == sampled.narrate().rolls


def test_a_users_rules_are_read_afresh_for_every_run():
    setting = {"gain": 1}

    def step(s, dice):
        s.x += setting["gain"]

    made = scenario(step)
    first = mc.run(made, method="exact")
    setting["gain"] = 2
    assert [run.estimate("x").estimate for run in (first, mc.run(made, method="exact"))] == [1, 2]


def test_a_caveat_goes_only_when_given_leaves_out_its_trials():
    march = mc.run(mc.gurps.March(), method="exact")
    assert "collapse" in " ".join(march.given(fatigue=[5, 9]).notes)
    assert march.given(arrived=True).notes == ()


def test_binned_odds_add_up_the_values_in_each_bin(exact):
    table = exact.odds("rolls", bins=[1, 3, 200])
    assert table.estimate.to_dict() == pytest.approx({2: 11 / 36, 101.5: 25 / 36})
    with pytest.raises(mc.InputError, match="from 1 to 200"):
        exact.odds("rolls", bins=[2, 3])


class FirstSix(mc.Scenario):
    limit: int = 2

    def start(self, dice):
        return {"won": False}

    def step(self, s, dice):
        s.won = dice.roll("1d6", "die") == 6

    def finished(self, s):
        return s.won

    def step_limit(self):
        return self.limit

    def metrics(self, s):
        return {"won": s.won, "waiting": ~s.won}


@pytest.mark.parametrize("method", ["exact", "sample"])
def test_a_chance_says_how_far_the_cut_off_could_move_it(method):
    result = mc.run(FirstSix(), method=method, seed=1)
    remark = "[could be 31% to 100% without the cut-off]"  # 11 in 36 have won
    assert repr(result.chance("won")).endswith(remark)
    assert any(line.startswith("won") and "[could be 31%" in line for line in repr(result).splitlines())
    assert remark in result._repr_html_()
    assert "could be 0% to 69%" in repr(result.chance("waiting"))
    assert "cut-off" not in repr(result.given(unfinished=False))
    assert "cut-off" not in repr(mc.run(FirstSix(limit=60), method=method, seed=1))


def test_a_few_unfinished_fights_raise_no_doubt_of_a_draw():
    result = mc.run(mc.load("gurps.fight"), trials=5000, seed=1)
    assert result.chance("draw") == 0 < result.chance("unfinished") < 0.01
    assert "cut-off" not in repr(result.chance("draw"))
