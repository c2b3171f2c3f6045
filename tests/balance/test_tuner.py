import pytest

import montecarlo as mc
from montecarlo.balance.verdicts import fresh_seed
from montecarlo.gurps import March
from tests.balance.scenarios import Throw

CHANCES = {"chance": range(10, 100, 10)}


@pytest.mark.parametrize("method", ["sample", "exact"])
def test_pace_3_is_joes_fastest_with_collapse_at_most_one_percent(method):
    aim = {"minimize": "seconds", "at_most": {"collapsed": 0.01}}
    found = mc.tune(March(), over={"pace": range(1, 8)}, method=method, trials=20_000, seed=1, **aim)
    assert found.best == {"pace": 3}
    assert list(found.table["pace"]) == [3, 2, 1, 4, 5, 6, 7]
    assert list(found.table["verdict"]) == ["best", *["worse"] * 2, *["breaks a limit"] * 3, "no figure"]


@pytest.mark.parametrize(
    ("aim", "best"),
    [
        ({"metric": "hit", "target": 0.42}, 40),
        ({"metric": "hit", "target": 0}, 10),
        ({"maximize": "pay"}, 90),
        ({"maximize": "pay", "at_most": {"hit": 0.3}}, 30),
        ({"minimize": "pay", "at_least": {"hit": 0.7}}, 70),
        ({"minimize": "hit", "at_least": {"hit": 0.25}, "at_most": {"pay": 9}}, 30),
    ],
)
def test_aims_and_limits(aim, best):
    assert mc.tune(Throw(), CHANCES, method="exact", **aim).best == {"chance": best}


def test_it_says_when_nothing_meets_the_limits():
    found = mc.tune(Throw(), CHANCES, maximize="pay", at_most={"hit": 0.05}, method="exact")
    assert found.best is None
    assert found.finding().startswith(
        "Nothing tried keeps the chance of 'hit' at most 5%. The nearest is chance 10"
    )


def test_it_says_when_the_target_is_out_of_reach():
    found = mc.tune(Throw(), CHANCES, metric="hit", target=0.99, method="exact")
    assert "Every cell is below the target. Try a wider range." in found.notes


def test_exact_ties_are_named():
    found = mc.tune(Throw(), CHANCES, metric="hit", target=0.45, method="exact")
    assert found.best == {"chance": 40}
    assert "Just as good: chance 50." in found.finding()


def test_it_says_when_the_best_cannot_be_told_from_the_next():
    found = mc.tune(Throw(), CHANCES, metric="hit", target=0.45, trials=2000, seed=1)
    assert list(found.table["verdict"][:3]) == ["best", "too close to tell", "worse"]
    assert "Too close to tell from it" in found.finding()


def test_pairing_tells_apart_cells_whose_own_intervals_overlap():
    table = mc.tune(Throw(), {"chance": [30, 31]}, maximize="hit", trials=3000, seed=1).table
    assert table.ci_low[0] < table.ci_high[1]
    assert list(table["verdict"]) == ["best", "worse"]


def test_fresh_dice_take_the_flattery_out_of_the_luckiest():
    class Lottery(Throw):
        def start(self, dice):
            return {"hit": dice.roll("d%", f"ticket {self.colour}") <= 50, "sum": mc.Counter()}

    over, runs = {"colour": range(20)}, [{"trials": 100, "seed": seed} for seed in range(36)]
    luckiest = [mc.sweep(Lottery(), over, metric="hit", **run).table.estimate.max() for run in runs[:8]]
    shown = [mc.tune(Lottery(), over, maximize="hit", **run).table.estimate[0] for run in runs]
    assert sum(luckiest) / 8 > 0.57
    # Three standard errors of 3,600 fair trials.
    assert sum(shown) / 36 == pytest.approx(0.5, abs=0.025)


def test_a_leader_that_breaks_a_limit_on_fresh_dice_is_passed_over():
    def hits(seed):
        return mc.run(Throw(), trials=400, seed=seed).chance("hit")

    seed = next(seed for seed in range(50) if hits(seed) <= 0.3 < hits(fresh_seed(seed)))
    found = mc.tune(
        Throw(), {"chance": [10, 30]}, maximize="pay", at_most={"hit": 0.3}, trials=400, seed=seed
    )
    assert found.best == {"chance": 10}
    assert list(found.table["verdict"]) == ["best", "failed on fresh dice"]
    assert any(note.startswith("Too near a limit") for note in found.notes)


@pytest.mark.parametrize(
    ("aim", "words"),
    [
        ({}, "one aim"),
        ({"metric": "hit"}, "one aim"),
        ({"minimize": "hit", "target": 0.5}, "one aim"),
        ({"minimize": "hit", "maximize": "pay"}, "one aim"),
        ({"minimize": "pya"}, "Did you mean 'pay'"),
        ({"metric": "hit", "target": 5}, "For 5%, give 0.05"),
        ({"metric": "pay", "target": float("nan")}, "must be a number"),
        ({"minimize": "pay", "at_most": 0.1}, "gives metrics their limits"),
        ({"minimize": "pay", "at_least": {"hti": 0.1}}, "Did you mean 'hit'"),
    ],
)
def test_bad_aims_are_refused(aim, words):
    with pytest.raises(mc.InputError, match=words):
        mc.tune(Throw(), CHANCES, **aim)
