import pytest

import montecarlo as mc
from montecarlo.errors import NotSolvableError
from montecarlo.shattered import Crossing, Skirmish
from tests.shattered.staging import battle, exact

FRAIL = {"hp": 3, "armour_hp": 0}
# Every attack hits half the time, and kills.
COIN = {"hp": 1, "armour_hp": 0, "ac": 0, "action_die": 2}
ONE_ROLL = {"redetermination": False}


def edge(scenario):
    figures = exact(scenario)
    return figures.a_wins - figures.b_wins


def solved(scenario, choose):
    best = mc.best_tactics(scenario, choose, method="exact", progress=False)
    assert edge(best.variant) == pytest.approx(best.value, abs=1e-9)
    return best


@pytest.mark.parametrize(("distance", "best"), [(0, 0.75 * 0.6), (12, 0.6)])
def test_he_goes_first_toe_to_toe_and_last_from_a_charge_away(distance, best):
    # Two blows kill 3 times in 4, so whoever strikes first wins 80% and loses 20%. Toe to toe his +1 wins
    # 3 rolls in 4 and ties the other.
    duel = Skirmish(a=[{**COIN, "perception": 3}], b=[COIN], distance=distance, rules=ONE_ROLL)
    assert solved(duel, "a.tactics.initiative").value == pytest.approx(best)


def test_he_lets_a_foe_come_to_him():
    # Holding, he always strikes first.
    duel = battle({**COIN, "actions": 2}, {**COIN, "actions": 2}, distance=12)
    assert (edge(duel), solved(duel, "a.tactics.advances").value) == pytest.approx((-0.6, 0.6))


def test_he_picks_the_foe_who_is_the_danger():
    sure = {"primary": 20, "armour_hp": 0}
    foes = [{**sure, "hp": 1, "weapon": {"damage": 0}}, {**sure, "hp": 2, "weapon": {"damage": 9}}]
    skirmish = battle({**sure, "weapon": {"damage": 2}}, foes, rules={"always_fails": 0})
    assert (edge(skirmish), solved(skirmish, "a.tactics.target").value) == pytest.approx((0, 1))


@pytest.mark.parametrize("distance", [0, 6])
def test_all_his_choices_together_earn_what_they_promise(distance):
    duel = Skirmish(a=[FRAIL], b=[FRAIL], distance=distance)
    best = solved(duel, "a")
    assert best.value >= edge(duel.replace({"a.tactics.take_cover": "every round"})) > 0
    sampled = mc.run(best.variant, trials=40_000, seed=1)
    assert sampled.chance("a_wins") - sampled.chance("b_wins") == pytest.approx(best.value, abs=0.02)


def test_declarations_made_at_once_can_call_for_mixed_tactics():
    # A swordsman charges a javelin thrower. Worked by hand, his edge is -0.6 if he goes first, -0.4 if
    # second, and 0 if they act at once. So he should roll 8 times in 15 and the thrower 4 in 5, each going
    # slow otherwise, for -0.32. Any one choice that is known leaves him -0.4, or the thrower -0.25.
    duel = Skirmish(a=[COIN], b=[{**COIN, "weapon": {"range": 6}}], distance=12, rules=ONE_ROLL)
    choices = {"choose": "a.tactics.initiative", "against": "b.tactics.initiative"}
    with pytest.raises(NotSolvableError):
        mc.best_tactics(duel, **choices, method="exact")
    mixed = mc.best_tactics(duel, **choices, seed=1, trials=2000, progress=False).variant
    for pace in ("fast", "roll", "slow"):
        assert edge(mixed.replace({"b.tactics.initiative": pace})) > -0.335
        assert edge(mixed.replace({"a.tactics.initiative": pace})) < -0.305


@pytest.mark.parametrize(
    ("name", "option"),
    [("initiative", "fast"), ("initiative", "slow"), ("advances", False), ("advances", True),
     ("take_cover", "every round"), ("take_cover", "when idle"), ("target", "weakest")],
)  # fmt: skip
def test_a_tactic_that_always_takes_one_option_is_that_option(name, option):
    skirmish = Skirmish(a=[FRAIL], b=[{**FRAIL, "weapon": {"range": 6}}, {**COIN, "arrives": 2}], distance=14)
    fixed, chosen = (
        mc.run(skirmish.replace({f"a.tactics.{name}": each}), trials=500, seed=1).summary().estimate
        for each in (option, [{"when": "hp < 0", "use": option}, option])
    )
    assert list(chosen) == list(fixed)


def test_a_crossing_has_a_goal_but_leaves_nothing_to_choose():
    best = mc.best_tactics(Crossing(), progress=False)
    assert (best.variant, best.value) == (Crossing(), pytest.approx(1))
