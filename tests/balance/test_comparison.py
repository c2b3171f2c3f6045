import math

import pytest

import montecarlo as mc
from montecarlo.errors import TooBigError, UnknownKeyError
from montecarlo.gurps import March
from tests.balance.scenarios import Throw, Walk

JOE, FRAIL = March(), March(character={"ht": 10})
DIFFERENCE = ["difference", "ci_low", "ci_high"]


def test_pairing_narrows_the_interval_threefold():
    paired = mc.compare(JOE, FRAIL, trials=20_000, seed=1).table.loc["injury"]
    apart = [
        mc.run(each, trials=20_000, seed=seed).estimate("injury") for each, seed in ((JOE, 1), (FRAIL, 2))
    ]
    independent = math.hypot(*(each.ci_high - each.ci_low for each in apart))
    assert independent >= 3 * (paired.ci_high - paired.ci_low)


def test_the_paired_interval_covers_the_exact_difference():
    before, after = (mc.run(each, method="exact").estimate("injury").estimate for each in (JOE, FRAIL))
    tables = [mc.compare(JOE, FRAIL, metric="injury", trials=20_000, seed=seed).table for seed in range(60)]
    covered = sum(table.ci_low.item() <= after - before <= table.ci_high.item() for table in tables)
    assert covered >= 53  # a true 95% falls short of this once in a hundred


@pytest.mark.parametrize("method", ["sample", "exact", "auto"])
@pytest.mark.parametrize("variant", [JOE, {}, {"character.name": "Joe", "rules.terrains.forest": -4}])
def test_a_scenario_differs_from_itself_by_exactly_nothing(method, variant):
    found = mc.compare(JOE, variant, method=method, trials=100, seed=1)
    assert (found.table[DIFFERENCE] == 0).all(axis=None)
    assert set(found.table["verdict"]) == {"nil"}
    assert found.table["base"].equals(found.table["variant"])


def test_exact_differences_are_exact_and_rounding_is_nil():
    table = mc.compare(Throw(), {"chance": 45}, method="exact").table
    assert list(table.loc["hit", DIFFERENCE]) == pytest.approx([0.15] * 3)
    assert table.loc["squared", "reason"] == "Only sampling can give squared."
    verdicts = mc.compare(JOE, {"character.dx": 11, "character.basic_move": 5}, method="exact").table.verdict
    assert list(verdicts[verdicts != "nil"].index) == ["injury"]


def test_the_sides_are_the_runs_with_the_same_seed():
    table = mc.compare(JOE, FRAIL, trials=3000, seed=4).table
    for side, scenario in (("base", JOE), ("variant", FRAIL)):
        assert list(table[side]) == list(mc.run(scenario, trials=3000, seed=4).summary()["estimate"])
    assert list(table["difference"]) == pytest.approx(list(table["variant"] - table["base"]))


def test_no_difference_seen_is_not_called_nil():
    found = mc.compare(Throw(prize=1000), {"chance": 31}, trials=20, seed=1)
    pay = found.table.loc["pay"]
    assert (pay.difference, pay.verdict) == (0, "too small to tell")
    assert pay.ci_high > 10  # the true difference: 1% of 1,000
    assert "shows no clear change" in found.finding("hit")


def test_a_real_change_is_told_in_words():
    assert "'hit' rises" in mc.compare(Throw(), {"chance": 60}, trials=500, seed=1).finding()
    words = mc.compare(Throw(), {"prize": 5}, method="exact").finding("pay")
    assert words == "The average pay drops from 3 to 1.5, by 1.5. The pay: Misses count as 0."


def test_auto_samples_both_sides_if_either_is_too_big():
    options = {"max_states": 50, "trials": 200, "seed": 1}
    for base, variant in ((Walk(), Walk(goal=200)), (Walk(goal=200), Walk())):
        found = mc.compare(base, variant, method="auto", **options)
        assert found.method == "sample"
        assert found.table.equals(mc.compare(base, variant, **options).table)
    assert "states" in mc.compare(Walk(), {"goal": 200}, method="exact", **options).table.reason.iloc[0]
    with pytest.raises(TooBigError):
        mc.compare(Walk(goal=200), Walk(), method="exact", **options)


@pytest.mark.parametrize("method", ["sample", "exact"])
def test_a_side_that_always_ends_counts_as_never_unfinished(method):
    class Hurried(Walk):
        def step_limit(self):
            return 1

    class Single(Walk):
        def finished(self, s):
            return s.steps >= 1

    row = mc.compare(Single(), Hurried(), method=method, trials=4000, seed=1).table.loc["unfinished"]
    assert (row.base, row.difference) == (0, pytest.approx(1 / 3, abs=0.03))


def test_a_forbidden_variant_is_marked_and_a_misspelt_one_refused():
    found = mc.compare(JOE, {"pace": 9}, trials=100, seed=1)
    assert found.table["difference"].isna().all()
    assert found.table["base"].notna().all()
    assert "too fast" in found.finding()
    with pytest.raises(UnknownKeyError, match="Did you mean 'pace'"):
        mc.compare(JOE, {"pase": 3})


def test_house_rules_are_a_variant(tmp_path):
    from montecarlo.files import load_house_rules

    file = tmp_path / "gritty.toml"
    file.write_text('name = "Gritty"\n[rules]\nstumble_injury = 3\n')
    found = mc.compare(JOE, load_house_rules(file), method="exact")
    assert found.table.variant["injury"] == pytest.approx(3 * found.table.base["injury"])
    assert "against Gritty" in repr(found)
    with pytest.raises(mc.InputError, match="load_house_rules"):
        mc.compare(JOE, file)


def test_precision_is_that_of_the_difference():
    found = mc.compare(Throw(), {"chance": 31}, precision={"hit": 0.001}, seed=1)
    hit = found.table.loc["hit"]
    assert hit.ci_high - hit.ci_low <= 0.002
    assert 38_000 < found.trials < 60_000  # 1.96² × 0.0099 / 0.001²; either side alone would need 800,000
