"""Tactics written by hand."""

import pytest

import montecarlo as mc
from tests.cli.shell import output
from tests.tactics.games import Reroll

RUN_THEN_TROT = '[{ when = "fatigue >= 4", use = 3 }, 5]'


def rolled_again(when):
    """The first rolls for which the condition holds."""
    game = Reroll(again=[{"when": when, "use": True}, False])
    chances = mc.run(game, method="exact").distribution("total")
    return [roll for roll in range(1, 7) if chances.get(roll, 0) < 1 / 6]


def test_running_until_fatigue_4_and_then_trotting(tmp_path):
    file = tmp_path / "joe.toml"
    file.write_text(f'scenario = "gurps.march"\npace = {RUN_THEN_TROT}', "utf-8")
    march = mc.load(file)
    found = mc.run(march, method="exact").summary()["estimate"]
    assert (found["seconds"], 100 * found["collapsed"]) == pytest.approx((397.567, 1.540), abs=5e-4)
    assert march == mc.gurps.March(pace=[{"when": "fatigue >= 4", "use": 3}, 5])
    assert "397.6" in output("run", "gurps.march", "--set", f"pace={RUN_THEN_TROT}", "--method", "exact")


def test_a_list_that_always_gives_one_option_plays_the_same_trials():
    listed = mc.gurps.March(pace=[{"when": "fatigue >= 0", "use": 4}, 2])
    same, fixed = (mc.run(each, trials=2000, seed=1).summary() for each in (listed, mc.gurps.March(pace=4)))
    assert same.equals(fixed)


@pytest.mark.parametrize(
    ("when", "rolls"),
    [
        ("roll < 3", [1, 2]),
        ("2 <= roll < 5 and roll != 3", [2, 4]),
        ("not (roll > 2 or roll == 1)", [2]),
        ("roll % 2 == 0", [2, 4, 6]),
        ("roll / 4 > 1", [5, 6]),
        ("-roll + 2 * 3 >= 4.5", [1]),
        ("Roll ≥ 5 AND true", [5, 6]),
    ],
)
def test_conditions_read_as_written(when, rolls):
    assert rolled_again(when) == rolls


def test_the_first_rule_that_fits_is_used():
    rules = [{"when": "roll == 2", "use": False}, {"when": "roll < 4", "use": True}, False]
    assert mc.run(Reroll(again=rules), method="exact").estimate("total").estimate == pytest.approx(4)


def test_the_die_mixes_options():
    game = Reroll(again=[{"when": "roll == 1 and d100 <= 30", "use": True}, False])
    assert mc.run(game, method="exact").chance("one") == pytest.approx(0.7 / 6 + 0.3 / 36)


@pytest.mark.parametrize(
    ("pace", "message"),
    [
        ([{"when": "fatige > 3", "use": 3}, 5], "'fatige'.*'fatigue'"),
        ([{"when": "fatigue = 3", "use": 3}, 5], "cannot be read"),
        ([{"when": "fatigue", "use": 3}, 5], "as a yes or no"),
        ([{"when": "fatigue > 1 / 0", "use": 3}, 5], "divides by zero"),
        ([{"when": "fatigue ** 2 > 1", "use": 3}, 5], "not allowed"),
        ([{"when": "fatigue > 3", "use": 3}], "ends with a plain value"),
        ([5, {"when": "fatigue > 3", "use": 3}], "never be used"),
        ([{"if": "fatigue > 3", "use": 3}, 5], "has no 'if'"),
        ([{"when": "fatigue > 3"}, 5], "what to `use`"),
        ([{"when": 3, "use": 3}, 5], "text in quotes"),
        ([{"when": "fatigue > 3", "use": 0}, 5], "at least 1"),
        ([{"when": "fatigue > 3", "use": 9}, 5], "pace"),
        ([{"when": "1 > 0 and " * 50 + "true", "use": 3}, 5], "400 characters"),
        ([{"when": "true", "use": 3}] * 100 + [5], "100 rules"),
        ([{"table": {"options": [3], "levels": []}}, 5], "damaged"),
    ],
)
def test_a_faulty_tactic_is_told_why(pace, message):
    with pytest.raises(mc.InputError, match=message):
        mc.run(mc.load("gurps.march", {"pace": pace}), trials=10)


@pytest.mark.parametrize(
    "code", ["open({path!r}, 'w')", "[open({path!r}, 'w') for _ in 'a']", "fatigue.real > 1"]
)
def test_a_condition_is_never_run(code, tmp_path):
    with pytest.raises(mc.InputError, match="not allowed"):
        mc.gurps.March(pace=[{"when": code.format(path=str(tmp_path / "made")), "use": 3}, 5])
    assert not any(tmp_path.iterdir())


def test_describe_lists_what_each_choice_sees():
    choices = output("describe", "gurps.march").partition("Choices")[2]
    assert all(name in choices for name in ("pace", "rests", "fatigue", "hexes_left"))


def test_a_story_tells_each_choice():
    story = mc.run(
        mc.gurps.March(pace=[{"when": "hexes_left <= 2", "use": 3}, 1]), trials=1, seed=1
    ).narrate()
    assert (story.count("chooses pace = 1"), story.count("chooses pace = 3")) == (14, 2)
