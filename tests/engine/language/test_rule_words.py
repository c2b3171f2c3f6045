"""What the words of a rule mean, and what is said when they are misused."""

import numpy as np
import pytest

import montecarlo as mc
from tests.engine.toys import odds, scenario


def test_when_takes_its_test_before_the_block_changes_the_state():
    def step(s, dice):
        with mc.when(s.x == 0):
            s.x += 1
            s.x += 10

    assert odds(scenario(step)) == {11: 1}


def test_a_roll_that_was_not_made_neither_succeeds_nor_fails():
    def step(s, dice):
        with mc.when(dice.roll("1d2", "coin") == 1):
            roll = dice.roll("1d4", "check")
        s.x = (roll <= 1) + 10 * (roll > 1) + 100 * (roll != 99)

    assert odds(scenario(step)) == pytest.approx({0: 1 / 2, 101: 1 / 8, 110: 3 / 8})


def test_otherwise_gives_a_value_to_trials_that_did_not_roll():
    def step(s, dice):
        with mc.when(dice.roll("1d2", "coin") == 1):
            roll = dice.roll("1d2", "damage")
        s.x = roll.otherwise(0)

    assert odds(scenario(step)) == pytest.approx({0: 1 / 2, 1: 1 / 4, 2: 1 / 4})


def test_map_takes_an_ordinary_function_and_minds_only_the_values_that_occur():
    def step(s, dice):
        s.x = (2 * dice.roll("1d3", "die")).map({2: 5, 4: 500, 6: 5}.__getitem__)

    assert odds(scenario(step)) == pytest.approx({5: 2 / 3, 500: 1 / 3})


def test_numpy_habits_work_on_columns():
    def step(s, dice):
        roll = dice.roll("1d4", "die")
        s.x = np.where(np.int64(2) < roll, np.clip(roll * 100, 0, 350), np.maximum(np.abs(-roll), 2))

    assert odds(scenario(step)) == pytest.approx({2: 1 / 2, 300: 1 / 4, 350: 1 / 4})


def test_fractions_round_down_and_a_guarded_division_is_safe():
    def step(s, dice):
        roll = dice.roll("1d4", "die") - 2
        s.x = mc.where(roll != 0, 4.5 / roll, 0) // 1

    assert odds(scenario(step)) == pytest.approx({-5: 1 / 4, 0: 1 / 4, 2: 1 / 4, 4: 1 / 4})


@pytest.mark.parametrize("candidates", [2, 3, 7, 13])
def test_choose_is_even_among_those_that_are_true(candidates):
    def step(s, dice):
        absent = dice.roll(f"1d{candidates}", "absent") - 1
        picked = dice.choose([absent != n for n in range(candidates)], "pick")
        s.x = mc.where(picked == absent, -1, picked)

    assert odds(scenario(step)) == pytest.approx(dict.fromkeys(range(candidates), 1 / candidates))


@pytest.mark.parametrize("method", ["sample", "exact"])
def test_a_value_that_outgrows_every_narrow_type_does_not_wrap(method):
    def step(s, dice):
        s.x = s.x * 3 + dice.roll("1d2", "die") // 3 + 1

    result = mc.run(scenario(step, steps=30), method=method, trials=10, seed=1)
    assert result.distribution("x").to_dict() == {(3**30 - 1) // 2: 1}


def test_a_label_may_come_again_in_other_trials_and_is_then_the_same_die():
    def either_way(s, dice):
        early = dice.roll("1d2", "coin") == 1
        with mc.when(early):
            s.x = dice.roll("1d100", "blow")
        with mc.when(~early):
            s.x = dice.again().roll("1d100", "blow")

    def one_way(s, dice):
        s.x = dice.roll("1d100", "blow")

    a, b = (mc.run(scenario(step), trials=500, seed=1).distribution("x") for step in (either_way, one_way))
    assert a.equals(b)


def python_if(s, dice):
    if dice.roll("1d6", "die") > 3:
        s.x = 1


def python_max(s, dice):
    s.x = max(dice.roll("1d6", "die"), 3)


def label_twice(s, dice):
    s.x = dice.roll("1d6", "die") + dice.roll("1d6", "die")


def label_again_in_one_trial(s, dice):
    s.x = dice.roll("1d6", "die") + dice.again().roll("1d6", "die")


def missing_brackets(s, dice):
    s.x = dice.roll("1d6", "die") > 3 & s.x < 1


def variable_under_when(s, dice):
    bonus = 0
    with mc.when(dice.roll("1d6", "die") > 3):
        bonus = 2
    s.x += bonus


def variable_born_under_when(s, dice):
    with mc.when(dice.roll("1d6", "die") > 3):
        bonus = -2
    s.x = bonus


def list_item_under_when(s, dice):
    bonus = [0]
    with mc.when(dice.roll("1d6", "die") > 3):
        bonus[0] = 2
    s.x = bonus[0]


def roll_outside_its_block(s, dice):
    with mc.when(dice.roll("1d2", "coin") == 1):
        damage = dice.roll("1d6", "damage")
    s.x += damage


def column_as_index(s, dice):
    s.x = [1, 2, 3][dice.roll("1d2", "die")]


def pick_out_of_range(s, dice):
    s.x = mc.pick(dice.roll("1d3", "die"), [1, 2, 3])


def divide_by_zero(s, dice):
    s.x = 6 // (dice.roll("1d3", "die") - 1)


def fraction_in_state(s, dice):
    s.x = dice.roll("1d3", "die") / 2


def misspelt_state(s, dice):
    s.xx = 1


def text_in_state(s, dice):
    s.x = "prone"


def counter_read(s, dice):
    s.x = s.falls > 1


def counter_reset(s, dice):
    s.falls = 0


def returns_a_state(s, dice):
    return {"x": 1}


def numpy_sum(s, dice):
    s.x = np.sum(dice.roll("1d3", "die"))


def too_wide(s, dice):
    s.x = (s.x + dice.roll("1d2", "die")) * 1000


@pytest.mark.parametrize(
    ("step", "advice"),
    [
        (python_if, r"with mc\.when"),
        (python_max, r"mc\.maximum"),
        (label_twice, "its own label"),
        (label_again_in_one_trial, "its own label"),
        (missing_brackets, "in brackets"),
        (variable_under_when, r"bonus = mc\.where"),
        (variable_born_under_when, r"bonus = mc\.where"),
        (list_item_under_when, r"bonus = mc\.where"),
        (roll_outside_its_block, r"otherwise\(0\)"),
        (column_as_index, r"mc\.pick"),
        (pick_out_of_range, "outside 0 to 2"),
        (divide_by_zero, "divides by zero"),
        (fraction_in_state, "Round it down"),
        (misspelt_state, "Did you mean 'x'"),
        (text_in_state, "a number each"),
        (counter_read, "plain 0"),
        (counter_reset, "plain 0"),
        (returns_a_state, "in place"),
        (numpy_sum, r"column\.map"),
        (too_wide, r"too wide.*mc\.clamp"),
    ],
)
def test_a_classic_slip_says_what_to_write_instead(step, advice):
    with pytest.raises(mc.InputError, match=advice):
        mc.run(scenario(step, start={"x": 0, "falls": mc.Counter()}, steps=12), trials=100, seed=1)


@pytest.mark.parametrize("step", [roll_outside_its_block, pick_out_of_range, divide_by_zero])
def test_the_solver_makes_the_same_checks(step):
    with pytest.raises(mc.InputError):
        mc.run(scenario(step), method="exact")


class Endless(mc.Scenario):
    def start(self, dice):
        return {"hp": 5}

    def step(self, s, dice):
        s.hp += dice.roll("1d2", "heal") - 1

    def finished(self, s):
        return s.hp <= 0

    def metrics(self, s):
        return {"hp": s.hp}


def test_a_step_that_never_ends_is_named():
    with pytest.raises(mc.InputError, match=r"ever ends.*step_limit"):
        mc.run(Endless(), trials=10)


def test_a_parameter_with_no_type_and_a_change_to_one_are_explained():
    with pytest.raises(mc.InputError, match="write `boots: int = 3`"):

        class Shod(mc.gurps.March):
            boots = 3

    with pytest.raises(mc.InputError, match="replace"):
        mc.gurps.March().pace = 3


def test_a_missing_method_is_named_with_an_example():
    class Bare(mc.Scenario):
        pass

    with pytest.raises(mc.InputError, match=r"def start\(self, dice\)"):
        mc.run(Bare())


def team_of(size):
    return {"team": [{"hp": 10, "hits": mc.Counter()} for _ in range(size)]}


def team_metrics(s):
    return {f"{key}{n}": member[key] for n, member in enumerate(s.team) for key in ("hp", "hits")}


@pytest.mark.parametrize("method", ["sample", "exact"])
def test_a_member_listed_twice_is_chosen_twice_as_often(method):
    def step(s, dice):
        with mc.chosen(dice.roll("1d4", "whom") - 1, [s.team[0], s.team[0], s.team[0], s.team[1]]) as one:
            one.hp -= 4
            one.hits += 1

    means = mc.run(scenario(step, team_of(2), team_metrics), method=method, seed=1).summary().estimate
    assert means.to_dict() == pytest.approx({"hp0": 7, "hits0": 0.75, "hp1": 9, "hits1": 0.25}, abs=0.03)


@pytest.mark.parametrize("method", ["sample", "exact"])
def test_a_chosen_member_may_be_one_of_those_chosen_from(method):
    def step(s, dice):
        with (
            mc.chosen(dice.roll("1d3", "first") - 1, list(s.team)[:3]) as first,
            mc.chosen(dice.roll("1d3", "second") - 1, [first, s.team[3], s.team[4]]) as one,
        ):
            one.hp -= 9
            one.hits += 1

    means = mc.run(scenario(step, team_of(5), team_metrics), method=method, seed=1).summary().estimate
    assert means.tolist() == pytest.approx([9, 1 / 9] * 3 + [7, 1 / 3] * 2, abs=0.06)


def test_a_quotient_may_choose_a_member_if_it_is_whole():
    def choosing(index):
        def step(s, dice):
            with mc.chosen(index(dice.roll("1d4", "whom")), s.team) as one:
                one.hits += 1

        return mc.run(scenario(step, team_of(3), team_metrics), method="exact").summary().estimate

    assert choosing(lambda die: (die - die % 2) / 2)[["hits0", "hits1", "hits2"]].tolist() == [
        0.25,
        0.5,
        0.25,
    ]
    with pytest.raises(mc.InputError, match="fraction"):
        choosing(lambda die: die / 2)


@pytest.mark.parametrize("method", ["sample", "exact"])
def test_a_change_to_the_chosen_member_arrives_when_the_block_ends(method):
    # The last member names the fourth, whose 0 hp become 2 only after the first step has counted them.
    def step(s, dice):
        with mc.chosen(s.team[4].hp % 5, s.team) as one:
            one.hp = 2
            s.total += s.team[3].hp // one.hp

    start = {"total": mc.Counter(), "team": [{"hp": hp} for hp in (1, 3, 2, 0, 3)]}
    made = scenario(step, start, lambda s: {"total": s.total}, steps=6)
    assert mc.run(made, method=method, trials=10).estimate("total").estimate == pytest.approx(5)
