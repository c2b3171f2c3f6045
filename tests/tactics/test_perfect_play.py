import tomllib
from functools import cache

import pytest

import montecarlo as mc
from tests.tactics.cases import CASES, JOES_BOUND, duel
from tests.tactics.games import Door, Penalty, Pig, Reroll


def means(scenario, **options):
    return mc.run(scenario, **{"method": "exact", **options}).summary()["estimate"]


@pytest.fixture(scope="module")
def joe():
    return mc.best_tactics(mc.load("gurps.march"), "pace", minimize="seconds", at_most={"collapsed": 0.01})


@pytest.mark.parametrize("name", CASES)
def test_the_best_value_is_found_and_its_variant_earns_it(name):
    source, overrides, arguments, value = CASES[name]
    best = mc.best_tactics(mc.load(source, overrides), method="exact", **arguments)
    assert (best.value, best.value.ci_low, best.value.ci_high) == pytest.approx((value,) * 3, abs=1e-9)

    aim = arguments.get("maximize") or arguments["minimize"]
    weights = {aim: 1} if isinstance(aim, str) else aim
    earned = means(best.variant, max_states=2_000_000)
    assert sum(weight * earned[metric] for metric, weight in weights.items()) == pytest.approx(
        value, abs=1e-9
    )
    sampled = mc.run(best.variant, trials=40_000, seed=1).summary()
    margin = sum(
        abs(weight) * (sampled.ci_high - sampled.ci_low)[metric] for metric, weight in weights.items()
    )
    found = sum(weight * sampled.estimate[metric] for metric, weight in weights.items())
    assert found == pytest.approx(value, abs=margin)


def test_a_limit_is_kept_within_a_hundredth_of_the_bound(joe):
    earned = means(joe.variant)
    assert JOES_BOUND <= joe.value <= 1.01 * JOES_BOUND
    assert earned["seconds"] == pytest.approx(joe.value, abs=1e-9)
    assert earned["collapsed"] <= 0.01


def test_the_gain_is_over_the_scenario_as_given():
    best = mc.best_tactics(Reroll(), maximize="total")
    assert (best.value, best.gain) == pytest.approx((4.25, 0.75))
    assert (best.scenario, best.method, best.trials) == (Reroll(), "exact", None)
    assert best.table[["roll", "use"]].to_numpy().tolist() == [[roll, roll < 4] for roll in range(1, 7)]
    assert best.table["times"].tolist() == pytest.approx([1 / 6] * 6)


def test_the_finding_gives_the_best_fixed_tactic_too(joe):
    assert "(pace = 3)" in joe.finding()
    assert "533" in joe.finding()


def test_the_rule_of_thumb_can_be_pasted_and_loses_what_is_said(joe, tmp_path):
    file = tmp_path / "joe.toml"
    file.write_text(f'scenario = "gurps.march"\n{joe.rule_of_thumb}\n[character]\nst = 10\n', "utf-8")
    earned = means(mc.load(file))
    assert len(tomllib.loads(joe.rule_of_thumb)["pace"]) <= 6
    assert earned["collapsed"] <= 0.01
    assert f"gives up {float(f'{earned.seconds - joe.value:.2g}'):g} s" in joe.finding()


def test_a_fighters_rule_of_thumb_can_be_pasted_above_his_table(tmp_path):
    best = mc.best_tactics(mc.load("gurps.fight", duel(6, 30)), "a.tactics.when_down", maximize="a_wins")
    file = tmp_path / "duel.toml"
    file.write_text(f'scenario = "gurps.fight"\n{best.rule_of_thumb}\n[a]\ndx = 12\n', "utf-8")
    assert mc.load(file) != mc.load("gurps.fight", {"a.dx": 12})


def test_a_limit_that_no_plain_tactic_meets_exactly_is_met_with_a_die():
    # Each of 2 to 5 that is rolled again adds 1/36 to both chances, from 1/36 and 7/36.
    best = mc.best_tactics(Reroll(), maximize="six", at_most={"one": 0.1})
    assert best.value == pytest.approx(0.1 + 1 / 6, abs=1e-3)
    assert means(best.variant)["one"] <= 0.1 + 1e-12


def test_two_limits_are_kept_at_once():
    best = mc.best_tactics(Reroll(), minimize="total", at_most={"one": 0.2}, at_least={"six": 0.1})
    earned = means(best.variant)
    assert earned["one"] <= 0.2 + 1e-12
    assert earned["six"] >= 0.1 - 1e-12
    assert earned["total"] < 3.2


def test_a_tie_with_waiting_does_not_wait_for_ever():
    best = mc.best_tactics(Door(), maximize="open")
    assert best.value == pytest.approx(2 / 3)
    assert tomllib.loads(best.rule_of_thumb) == {"does": "try"}
    assert means(best.variant.replace({"max_turns": 60}))["open"] == pytest.approx(2 / 3)


def test_it_names_the_dominant_option_and_the_useless_one():
    best = mc.best_tactics(Door(max_turns=3), maximize="open")
    assert (best.dominant, best.dominated) == ({"does": "try"}, {"does": ("wait", "kick")})
    assert '"try" is dominant' in best.finding()
    assert mc.best_tactics(Reroll(), maximize="total").dominated == {}


def test_tactics_that_are_already_the_best_are_called_so():
    best = mc.best_tactics(Door(does="try"), maximize="open")
    assert (best.variant, best.gain) == (best.scenario, 0)
    assert best.finding().startswith("No tactics do better than those given")


@pytest.mark.parametrize("scenario", [Reroll(blind=True), Penalty()])
def test_a_chooser_is_never_shown_what_he_cannot_see(scenario):
    goal = {"maximize": "total"} if isinstance(scenario, Reroll) else {}
    with pytest.raises(mc.InputError, match=r"does not see.*'auto' or 'sample'"):
        mc.best_tactics(scenario, method="exact", **goal)


def test_a_state_that_only_later_steps_reach_does_not_sway_an_earlier_choice():
    """At ST 12 he can be slowed and then rest off most of it, but only near the end. No rest is worth it."""
    march = mc.load("gurps.march", {"character.st": 12})
    both, pace = (mc.best_tactics(march, choose, method="exact") for choose in (["pace", "rests"], "pace"))
    assert both.value == pytest.approx(pace.value, rel=2e-3)


def test_a_choice_that_never_comes_up_is_passed_over():
    fight = mc.load("gurps.fight", {**duel(4, 10), "ground": "firm"})
    both = mc.best_tactics(fight, ["a.tactics.when_down", "a.tactics.manoeuvre"], method="exact")
    assert both.value == pytest.approx(mc.best_tactics(fight, "a.tactics.manoeuvre").value)
    assert "No choice comes up" in mc.best_tactics(fight, "a.tactics.when_down").finding()


def test_pig_to_20_with_both_playing_best():
    best = mc.best_tactics(Pig(goal=20), method="exact")
    assert best.value == pytest.approx(0.615558549805, abs=1e-9)
    assert means(best.variant)["first_wins"] == pytest.approx(0.615558549805, abs=1e-9)


def test_the_best_reply_in_pig_agrees_with_value_iteration():
    goal, holds_at, wins = 12, 6, {}

    def after_roll(first, mine, his, total):
        def banked(points):
            return wins.get((not first, his, mine + points, 0), 0.5)

        def reached(points):
            if mine + points >= goal:
                return float(first)
            rolling = wins.get((first, mine, his, points), 0.5)
            return (
                max(rolling, banked(points)) if first else banked(points) if points >= holds_at else rolling
            )

        return (banked(0) + sum(reached(total + roll) for roll in range(2, 7))) / 6

    sums = range(goal)
    states = [(a, b, c, d) for a in (True, False) for b in sums for c in sums for d in range(goal - b)]
    for _ in range(40):
        for state in reversed(states):
            wins[state] = after_roll(*state)
    game = Pig(goal=goal, second_holds=[{"when": f"total >= {holds_at}", "use": True}, False])
    assert mc.best_tactics(game, "first_holds").value == pytest.approx(wins[True, 0, 0, 0], abs=1e-9)


def test_a_goal_that_side_b_would_want_is_played_for_by_side_b():
    @cache
    def value(*choose, **goal):
        return mc.best_tactics(Pig(goal=10), *choose, **goal).value

    assert value(minimize="first_wins") == pytest.approx(value(), abs=1e-9)
    assert value("second_holds") <= value() <= value("first_holds")


def test_past_the_budget_the_refusal_says_what_would_do():
    with pytest.raises(mc.InputError, match=r"too big.*'auto' or 'sample'.*max_states from 1,000"):
        mc.best_tactics(Pig(), method="exact", max_states=1000)
