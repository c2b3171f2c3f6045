import itertools
import subprocess
import sys

import numpy as np
import pytest

import montecarlo as mc
from montecarlo.errors import UnknownKeyError
from montecarlo.gurps import Character, March
from tests.balance.scenarios import Throw, Trial, Walk


def test_pace_and_st_give_the_known_chances_of_collapse():
    found = mc.sweep(March(), over={"pace": [5, 3], "character.st": [10, 9, 8]}, method="exact")
    collapsed = found.table.query("metric == 'collapsed'")
    assert list(collapsed["pace"]) == [5, 5, 5, 3, 3, 3]
    percents = zip(100 * collapsed["estimate"], [2, 1, 1, 2, 2, 1], strict=True)
    assert [round(*pair) for pair in percents] == [9.99, 21.7, 39.1, 0.11, 0.63, 2.8]
    assert (found.method, found.trials, found.seed) == ("exact", None, None)


def test_a_cell_is_the_run_with_the_same_seed_even_when_the_seed_was_drawn():
    found = mc.sweep(Throw(), {"chance": [20, 40]}, trials=500)
    for chance in (20, 40):
        cell = found.table[found.table["chance"] == chance].set_index("metric")
        alone = mc.run(Throw(chance=chance), trials=500, seed=found.seed).summary()
        assert cell[alone.columns].equals(alone)


def test_a_forbidden_cell_is_a_marked_row():
    found = mc.sweep(March(), {"pace": [6, 7, "fast"]}, metric="collapsed", trials=100, seed=1)
    assert list(found.table["estimate"].isna()) == [False, True, True]
    assert "from 1 to 6" in found.table["reason"][1]
    assert "whole number" in found.table["reason"][2]
    assert "not allowed" in repr(found)


def test_with_every_cell_forbidden_it_still_answers():
    found = mc.sweep(March(), {"pace": [8, 9]})
    assert found.method == "none"
    assert "too fast" in found.finding()
    assert "too fast" in found.failure


def test_a_cell_too_big_is_marked_under_exact_and_sampled_under_auto():
    options = {"over": {"goal": [3, 200]}, "metric": "strides", "max_states": 50, "trials": 100, "seed": 1}
    exact, auto = (mc.sweep(Walk(), method=method, **options) for method in ("exact", "auto"))
    assert exact.table["estimate"][0] == pytest.approx(49 / 36)
    assert np.isnan(exact.table["estimate"][1])
    assert "states" in exact.table["reason"][1]
    assert (list(auto.table["method"]), auto.method) == (["exact", "sample"], "mixed")
    assert "exact where possible" in repr(auto)


def test_auto_samples_for_a_metric_that_cannot_be_solved():
    assert mc.sweep(Throw(), {"chance": [30]}, metric="squared", method="auto", trials=99).method == "sample"
    assert "Only sampling can give squared." in mc.sweep(Throw(), {"chance": [30]}, method="exact").notes


@pytest.mark.parametrize(
    ("over", "keywords", "words"),
    [
        ({"chance": [1]}, {"metric": "hitt"}, "Did you mean 'hit'"),
        ({"chance": [1]}, {"trails": 5}, "Did you mean 'trials'"),
        ({"chance": [1]}, {"precision": {"hitt": 0.1}}, "Did you mean 'hit'"),
        ({"chance": range(10**12)}, {}, "limit"),
        ({"chance": itertools.count()}, {}, "limit"),
        ({"chance": range(200), "prize": range(200)}, {}, "40,000 combinations"),
        ({"chance": []}, {}, "no values"),
        ({}, {}, "over names parameters"),
        ("chance", {}, "over names parameters"),
    ],
)
def test_bad_requests_are_refused(over, keywords, words):
    with pytest.raises(mc.InputError, match=words):
        mc.sweep(Throw(), over, **keywords)


def test_a_misspelt_key_aborts_even_beside_a_forbidden_value():
    with pytest.raises(UnknownKeyError, match="Did you mean 'prize'"):
        mc.sweep(Throw(), {"chance": [101], "prise": [1]})


@pytest.mark.parametrize(
    ("key", "values", "labels"),
    [
        ("character", [Character(name="Ann"), Character(ht=12), {"st": 9}], ["Ann", "ht 12", "st 9"]),
        ("character", {"weak": {"st": 8}, "pair": [{}, {}]}, ["weak", "pair"]),
        ("character.traits", [[], ["Fit", "Perfect Balance"]], ["none", "Fit + Perfect Balance"]),
        ("character.load", np.arange(0.1, 0.35, 0.1), [0.1, 0.2, 0.3]),
        ("pace", [3, 3, 2], [3, 2]),
        ("pace", {4, 2}, [2, 4]),
        ("pace", 3, [3]),
        ("when_one_collapses", "halt", ["halt"]),
    ],
)
def test_values_get_readable_labels(key, values, labels):
    table = mc.sweep(March(), {key: values}, metric="fatigue", trials=10, seed=1).table
    assert list(table[key]) == labels
    assert table["estimate"].notna().all()


def test_each_member_of_a_roster_is_a_cell_and_inherits_nothing():
    table = mc.sweep(Trial(hero={"luck": 5}), {"hero": "party.csv"}, metric="hit", method="exact").table
    assert list(table["hero"]) == ["Ann", "Bob", "Bob (2)"]
    assert list(table["estimate"]) == pytest.approx([0.1, 0.2, 0.4])


@pytest.mark.filterwarnings("ignore:.*What it leaves out")
def test_a_roster_files_members_are_as_they_would_be_alone(tmp_path):
    party, alone = tmp_path / "party.csv", tmp_path / "ann.csv"
    party.write_text("name,st,ht\nAnn,9,12\nBob,12,11\n")
    alone.write_text("name,st,ht\nAnn,9,12\n")
    base = March(character={"traits": ["Fit"]})
    table = mc.sweep(base, {"character": party}, metric="fatigue", trials=500, seed=1).table
    assert list(table["character"]) == ["Ann", "Bob"]
    ann = mc.run(base.replace({"character": alone}), trials=500, seed=1)
    assert table["estimate"][0] == ann.estimate("fatigue").estimate


def test_a_metric_may_belong_to_some_cells_only():
    over = {"character": {"alone": {}, "pair": [{}, {}]}}
    table = mc.sweep(March(), over, metric="member2_fatigue", trials=50, seed=1).table
    assert list(table["reason"]) == ["This has no member2_fatigue.", ""]


def test_a_parameter_may_share_a_name_with_a_column():
    class Clash(Throw):
        trials: int = 1

    table = mc.sweep(Clash(), {"trials": [1, 2]}, metric="hit", trials=10, seed=1).table
    assert (list(table["trials (parameter)"]), list(table["trials"])) == ([1, 2], [10, 10])


def test_a_masked_key_warns_once_for_all_its_cells():
    with pytest.warns(mc.InputWarning, match="no effect") as raised:
        mc.sweep(March(character={"per": 10}), {"character.iq": [8, 9, 11]}, trials=10, seed=1)
    assert len(raised) == 1


def test_notes_give_caveats_assumptions_and_idle_keys():
    found = mc.sweep(Throw(), {"chance": [10, 20], "colour": [1, 2]}, method="exact")
    notes = " ".join(found.notes)
    assert "pay: Misses count as 0." in notes
    assert "assumed" in notes
    assert "colour changed no figure" in notes
    assert "chance changed no figure" not in notes
    assert found.finding("pay").endswith("Misses count as 0.")


def test_a_range_within_the_noise_says_so():
    assert "much the same" in mc.sweep(Throw(), {"chance": [30, 33]}, trials=200, seed=1).finding()
    assert "much the same" not in mc.sweep(Throw(), {"chance": [10, 90]}, trials=200, seed=1).finding()


def test_a_plot_gives_its_axis_a_unit_and_sets_a_caveat_apart_from_its_title():
    from matplotlib.figure import Figure

    swept = mc.sweep(mc.gurps.March(), over={"pace": [3, 5]}, method="exact")
    ax = swept.plot("seconds", ax=Figure().subplots())
    assert ax.get_xlabel() == "Pace (yd/s)"
    assert "collapse" not in ax.get_title()
    assert any("collapse" in each.get_text() for each in ax.texts)


def test_a_sampled_sweep_does_not_import_what_only_best_tactics_need():
    script = "import sys, montecarlo as mc; mc.sweep(mc.load('gurps.march'), {'pace': [2, 3]}, trials=100)"
    subprocess.run([sys.executable, "-c", f"{script}; assert 'scipy' not in sys.modules"], check=True)
