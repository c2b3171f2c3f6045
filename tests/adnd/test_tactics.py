"""The choices in the three scenarios."""

import pytest

import montecarlo as mc
from montecarlo.adnd import Crossing, Melee, Tunnel
from montecarlo.errors import NotSolvableError
from tests.adnd.answers import exact
from tests.adnd.scenarios.test_melee import ON_ICE


def always(option, other):
    return [{"when": "steps < 0", "use": other}, option]


def solved(scenario, *choose, **aim):
    """The best tactics, once their variant is seen to earn what they promise."""
    best = mc.best_tactics(scenario, *choose, method="exact", progress=False, **aim)
    return best, exact(best.variant)


def test_when_to_get_up():
    best, earned = solved(Melee().replace(ON_ICE), "a.tactics.when_down", maximize="a_wins")
    answer = pytest.approx(0.846469970875, abs=1e-9)  # from a separate solver
    assert (best.value, earned["a_wins"]) == (answer, answer)
    sampled = mc.run(best.variant, trials=100_000, seed=1).chance("a_wins")
    assert sampled == pytest.approx(0.84647, abs=0.004)


@pytest.mark.parametrize("rules", [{}, {"down_to_hit": 0, "down_ac": 1}, {"rounds_to_stand": 2}])
def test_both_choose_when_to_get_up(rules):
    melee = Melee(first="a", a={"hp": 6, "attacks": 2}, b={"hp": 9, "dex": 16}, rules=rules)
    best, earned = solved(melee)
    assert earned["a_wins"] - earned["b_wins"] == pytest.approx(best.value, abs=1e-9)
    for option in ("stand", "fight"):
        for side, sign in (("a", 1), ("b", -1)):
            strayed = exact(best.variant.replace({f"{side}.tactics.when_down": option}))
            assert sign * (strayed["a_wins"] - strayed["b_wins"] - best.value) < 1e-9


def test_on_tied_initiative_neither_sees_what_the_other_chooses():
    with pytest.raises(NotSolvableError):
        solved(Melee())


def test_he_picks_the_foe_who_is_the_danger():
    # Every blow hits. If he kills the weak one first, the other kills him; the other way round he lives.
    sure = {"thac0": 1, "ac": 10, "damage": 2}
    foes = [{**sure, "hp": 1, "damage": 1}, {**sure, "hp": 2, "damage": 5}]
    melee = Melee(slippery=False, first="a", a={**sure, "hp": 5}, b=foes)
    best, earned = solved(melee, "a.tactics.target")
    assert (exact(melee)["a_wins"], best.value, earned["a_wins"]) == pytest.approx((0.5, 1, 1))


@pytest.mark.parametrize(
    "rules", [{}, {"rounds_to_stand": 0}, {"rounds_to_stand": 2, "fall_ends_attacks": True}]
)
@pytest.mark.parametrize(("option", "other"), [("stand", "fight"), ("fight", "stand")])
def test_a_tactic_that_always_takes_one_option_is_that_option(option, other, rules):
    melee = Melee(a={"hp": 3, "attacks": 2}, b={"hp": 3}, max_rounds=6, rules=rules)
    fixed, chosen = (
        exact(melee.replace({"a.tactics.when_down": each})) for each in (option, always(option, other))
    )
    assert chosen == pytest.approx(fixed)


def test_he_takes_each_turn_in_the_quickest_way():
    # At DEX 2 a turn costs 0.9 of a round on average. Half pace costs as long as the stretch takes.
    path = [{"length": feet, "then": "turn"} for feet in (60, 240)]
    crossing = Crossing(character={"dex": 2}, path=path)
    best, earned = solved(crossing)
    assert (best.value, earned["rounds"]) == pytest.approx((1 + 2.9, 1 + 2.9))
    best, earned = solved(crossing.replace({"rules.rounds_to_stand": 2}))
    assert (best.value, earned["rounds"], earned["falls"]) == pytest.approx((1 + 3, 1 + 3, 0))


@pytest.mark.parametrize("pace", ["normal", "half", "slow for turns"])
def test_a_pace_that_is_always_chosen_is_that_pace(pace):
    runs = [{"length": 60, "gait": "run", "then": "turn"}] * 2
    party = [{"dex": 9}, {"race": "dwarf", "crampons": True}]
    crossing = Crossing(
        character=party, path=[*runs, {"length": 30, "then": "turn"}, {"length": 9, "floor": "stone"}]
    )
    fixed, chosen = (exact(crossing.replace({"pace": each})) for each in (pace, always(pace, "half")))
    assert chosen == pytest.approx(fixed)


def test_he_strips_to_get_through():
    # He is stuck only under a roof of 12 to 14 inches, in his armour.
    squeeze = [{"width": 3, "height": "1d6+11 in", "length": 10}]
    tunnel = Tunnel(path=squeeze).replace({"character.tactics.sheds": "nothing"})
    best, earned = solved(tunnel)
    assert (exact(tunnel)["through"], best.value, earned["through"]) == pytest.approx((0.5, 1, 1))
