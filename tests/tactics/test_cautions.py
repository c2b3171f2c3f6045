import pytest

import montecarlo as mc
from tests.tactics.games import Door, Reroll


def test_least_time_alone_rewards_an_early_collapse():
    with pytest.warns(mc.InputWarning, match=r"rewards failing.*at_most=\{'collapsed'"):
        best = mc.best_tactics(mc.load("gurps.march"), "pace", minimize="seconds")
    assert "rewards failing" in best.finding()


def test_a_tactic_that_runs_out_the_cut_off_is_warned_of():
    with pytest.warns(mc.InputWarning, match="only run out the cut-off"):
        best = mc.best_tactics(Door(does="try"), minimize="open")
    assert best.value == 0


def test_a_limit_that_cannot_be_kept_is_warned_of():
    with pytest.warns(mc.InputWarning, match="No tactics keep one at most 1%"):
        best = mc.best_tactics(Reroll(), maximize="total", at_most={"one": 0.01})
    assert mc.run(best.variant, method="exact").chance("one") == pytest.approx(1 / 36)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"choose": "pase"}, "not a choice.*'pace'"),
        ({"choose": 3}, "key of a choice"),
        ({"choose": "pace", "against": "pace"}, "in both"),
        ({"maximize": "arived"}, "'arrived'"),
        ({"maximize": "arrived", "minimize": "seconds"}, "either maximize or minimize"),
        ({"maximize": {"arrived": "much"}}, "with their weights"),
        ({"minimize": "seconds", "at_most": {"collapsed": 5}}, "For 5%, give 0.05"),
        ({"minimize": "seconds", "at_most": 0.01}, "gives metrics their limits"),
        ({"maximise": "arrived"}, "maximize"),
        ({"tactics": "best"}, "takes no `tactics`"),
    ],
)
def test_a_badly_put_question_is_told_why(arguments, message):
    with pytest.raises(mc.InputError, match=message):
        mc.best_tactics(mc.load("gurps.march"), **arguments)


def test_a_scenario_with_no_goal_asks_for_one():
    with pytest.raises(mc.InputError, match="Say what the tactics are for"):
        mc.best_tactics(Reroll())
