import pytest

import montecarlo as mc
from tests.engine.toys import WaitForSix, scenario


def climb(s, dice):
    roll = dice.roll("3d", "climb")
    dice.say(f"he rolls {roll}, which is {mc.words(roll <= 10, ('too high', 'enough'))}")
    with mc.when(roll > 10):
        s.x -= dice.roll("1d6", "fall")
        dice.say(f"he drops, having missed by {10 - roll:+d}")
        dice.say(", alas")


def test_sentences_are_filled_joined_and_confined_and_no_roll_goes_untold():
    assert mc.play(scenario(climb, steps=2), [10, ("climb", 11), ("fall", 4)]).lines == (
        "step 1: he rolls 10, which is enough",
        "step 2: he rolls 11, which is too high",
        "step 2: rolls 4 on 1d6 for fall",
        "step 2: he drops, having missed by -1, alas",
    )


def test_a_scenario_that_says_nothing_is_told_by_its_rolls_and_changes():
    story = mc.play(WaitForSix(), [1, 6])
    assert story.lines[:2] == ("step 1: rolls 1 on 1d6 for try", "step 1: now ones 1, hours 0.33")
    assert (story.outcome["rolls"], story.state["done"]) == (2, True)


def test_a_script_can_stop_early():
    assert mc.play(WaitForSix(), [2, 3], steps=2).outcome["unfinished"]


@pytest.mark.parametrize(
    ("script", "message"),
    [([2], "run out"), ([6, 2], "left over"), ([7], "cannot roll"), ([("other", 6)], "ask for 'try'")],
)
def test_a_script_that_does_not_fit_says_so(script, message):
    with pytest.raises(mc.InputError, match=message):
        mc.play(WaitForSix(), script)


def test_a_story_shows_the_state_as_the_sentence_found_it():
    def step(s, dice):
        dice.say(f"after {s.steps} steps x is {s.x}")
        s.x += 5

    told = mc.play(scenario(step, steps=2), []).lines
    assert told == ("step 1: after 0 steps x is 0", "step 2: after 1 steps x is 5")
