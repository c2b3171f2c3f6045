import pytest

import montecarlo as mc
from montecarlo.balance.tuning.verdicts import fresh_seed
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


STRENGTHS = {"character.st": [8, 10, 12]}


@pytest.mark.parametrize("options", [{"method": "exact"}, {"seed": 1, "trials": 20_000}])
def test_the_limits_hold_in_every_case_and_the_worst_is_named(options):
    # At a trot, ST 8 collapses 2.8% of the time, and ST 10 only 0.11%.
    found = mc.tune(
        mc.gurps.March(), {"pace": range(1, 7)}, minimize="seconds", at_most={"collapsed": 0.01},
        for_every=STRENGTHS, **options,
    )  # fmt: skip
    assert found.best == {"pace": 2}
    trot = found.table.set_index("pace").loc[3]
    assert (trot.verdict, trot.collapsed_worst_case) == ("breaks a limit", "character.st 8")
    assert trot.collapsed == pytest.approx(0.028, abs=0.003)
    assert "for every character.st of 8, 10 and 12, choose pace 2" in found.finding()


def test_a_band_must_hold_at_both_ends_of_the_cases():
    # Running, ST 8, 9 and 10 collapse 39.1%, 21.7% and 9.99% of the time.
    def best(strengths):
        limits = {"at_least": {"collapsed": 0.15}, "at_most": {"collapsed": 0.4}}
        every = {"character.st": strengths}
        return mc.tune(
            mc.gurps.March(), {"pace": [5]}, minimize="seconds", **limits, for_every=every, method="exact"
        ).best

    assert (best([8, 9]), best([8, 9, 10]), best([7, 8, 9])) == ({"pace": 5}, None, None)


def test_each_case_can_have_its_own_target():
    found = mc.tune(
        mc.gurps.March(), {"character.st": [8, 9, 10]}, metric="collapsed", target=[0.25, 0.02],
        for_every={"pace": [5, 3]}, method="exact",
    )  # fmt: skip
    # The worst misses are 3.3 points at ST 9, 14.1 at ST 8 and 15.0 at ST 10.
    assert list(found.table["character.st"]) == [9, 8, 10]
    assert "nearest 25% at pace 5 and 2% at pace 3" in found.finding()


def test_targets_in_different_units_are_missed_by_shares():
    # Four hexes take 400 / pace seconds, and cost 4 × 35, 56 or 81 / 216 fatigue at pace 3, 4 or 5.
    march = mc.gurps.March(route=[{"hexes": 4, "road": True}])
    found = mc.tune(march, {"pace": [3, 4, 5]}, target={"seconds": 80, "fatigue": 0.6}, method="exact")
    # The worst misses are 67%, 73% and 150%, though pace 5 is nearest in plain numbers.
    assert list(found.table.pace) == [3, 4, 5]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"metric": "collapsed", "target": [0.1, 0.2], "for_every": STRENGTHS}, "needs 3, not 2"),
        ({"target": {"collapsed": 0, "seconds": 300}}, "none can be 0"),
        ({"minimize": "seconds", "for_every": {"Pace": [1]}}, "which `over` does"),
        ({"minimize": "seconds", "for_every": [8, 10]}, "written like over"),
        ({"minimize": "seconds", "forevery": STRENGTHS}, "Did you mean 'for_every'"),
    ],
)
def test_targets_and_cases_that_do_not_fit_are_refused(arguments, message):
    with pytest.raises(mc.InputError, match=message):
        mc.tune(mc.gurps.March(), {"pace": [3]}, **arguments)


def test_a_candidate_that_one_case_forbids_cannot_win():
    every = {"character.move": [3, 5]}
    found = mc.tune(mc.gurps.March(), {"pace": [4, 6]}, minimize="seconds", for_every=every, method="exact")
    assert found.best == {"pace": 4}


def test_one_key_sets_both_sides():
    found = mc.tune(mc.gurps.Fight(), {"a.dx, b.dx": [10, 16]}, minimize="a_falls", trials=500, seed=1)
    assert found.best == {"a.dx": 16, "b.dx": 16}


def test_the_figure_has_the_leaders_and_a_line_for_each_case():
    over = {"pace": [2, 3, 4], "character.ht": [10, 11, 12]}
    found = mc.tune(mc.gurps.March(), over, minimize="collapsed", for_every=STRENGTHS, method="exact")
    names = [each.get_text() for each in found.plot().get_yticklabels()]
    assert len(names) == 4
    assert " ".join(names[0].split()) == "pace 2, character.ht 12"
