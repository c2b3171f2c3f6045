import re

import pytest

import montecarlo as mc
from montecarlo.gurps import PRONE, SkiRun


def run_of(*slopes, **changes):
    profile = [dict(zip(("yards", "drop", "brake"), slope, strict=False)) for slope in slopes]
    return SkiRun(profile=profile, **{"brake": False, "bystanders": [], **changes})


def velocities(story):
    return [int(speed) for speed in re.findall(r"skis at (\d+) yd/s", story)]


@pytest.mark.parametrize(
    ("slopes", "changes", "expected"),
    [
        # Basic Move 5. One down in two: at 5, 12, 23, 39 yards he is 2, 6, 11, 19 down, and the cap is 20.
        ([(70, 35)], {}, [5, 7, 11, 16, 20, 20]),
        # One in twenty: parts of a yard add up, to 1 at 20 yards and 2 at 44.
        ([(60, 3)], {}, [5, 5, 5, 5, 6, 6, 6, 6, 7, 7, 7]),
        # Level ground takes 1 a turn, down to his Move.
        ([(45, 0)], {"velocity": 9}, [9, 8, 7, 6, 5, 5, 5]),
        # One up in five: 15 yards rise 3, 26 rise 5, 34 rise 6, 40 rise 8, 43 still 8; half Move is 2.
        ([(50, -10)], {"velocity": 15}, [15, 11, 8, 6, 3, 2, 2, 2, 2]),
        # He starts uphill at half Move, and is back to his Move on the level.
        ([(4, -1), (10, 0)], {}, [2, 2, 5, 5]),
        # A turn that drops 2 and ends on the level nets +1.
        ([(4, 2), (12, 0)], {}, [5, 6, 5]),
        # A load slows his normal speed, but the cap is from Basic Move.
        ([(60, 60)], {"character": {"encumbrance": 2}}, [3, 6, 12, 20, 20]),
        ([(30, 30)], {"rules": {"ski_top_speed": 2}}, [5, 10, 10, 10]),
    ],
)
def test_gliding_follows_the_text_step_by_step(slopes, changes, expected):
    story = mc.play(run_of(*slopes, **changes), [])
    assert velocities(story) == expected
    outcome = story.outcome
    assert (outcome["seconds"], outcome["top_velocity"]) == (len(expected), max(expected))
    assert outcome["last_velocity"] == expected[-1]


@pytest.mark.parametrize(("velocity", "target"), [(6, 12), (9, 12), (10, 11), (14, 11), (15, 10), (20, 9)])
def test_hard_braking_is_dx_based_skiing_less_one_per_five(velocity, target):
    stop = run_of((6, 0), velocity=velocity, brake=True)  # DX 12, and Skiing at HT+1
    made, missed = mc.play(stop, [target]), mc.play(stop, [target + 1])
    assert (made.outcome["fell"], made.outcome["distance"], made.outcome["seconds"]) == (False, 5, 1)
    assert (missed.outcome["fell"], missed.state["posture"]) == (True, PRONE)


def test_at_his_normal_speed_he_stops_with_no_roll_and_no_spray():
    story = mc.play(run_of((8, 0), brake=True, bystanders=[{}]), [])
    assert (story.outcome["distance"], story.outcome["blinded"]) == (8, 0)


def test_after_a_fall_part_way_he_gets_up_and_sets_off_at_his_move():
    story = mc.play(run_of((10, 0, True), (5, 0), velocity=12), [18])
    assert velocities(story) == [5, 5]
    assert (story.outcome["seconds"], story.outcome["falls"]) == (1 + 2 + 2, 1)


def test_the_spray_reaches_three_yards_and_is_dodged_on_bad_footing():
    crowd = [{"yards": 3}, {"yards": 3.5}, {"footwear": "snowshoes"}, {}]
    stop = run_of((6, 0), velocity=10, brake=True, bystanders=crowd)
    # Dodge 8 is 7 in medium snow, and 8 on snowshoes.
    story = mc.play(stop, [10, 8, 4, ("bystander 3 dodges", 8), 9, 2])
    assert (story.outcome["blinded"], story.outcome["blind_seconds"]) == (2, 4)


def test_the_default_matches_the_arithmetic():
    # He brakes from 19 yd/s at 13 - 3 = 10, and the bystander's Dodge of 7 fails 181 times in 216.
    figures = mc.run(SkiRun(), method="exact").summary()["estimate"]
    assert (figures["last_velocity"], figures["fell"]) == pytest.approx((19, 0.5))
    assert (figures["blinded"], figures["blind_seconds"]) == pytest.approx((181 / 216, 3.5 * 181 / 216))


def test_ice_makes_braking_harder_and_throws_no_spray():
    story = mc.play(run_of((6, 0), velocity=10, brake=True, bystanders=[{}], ground="old ice"), [10])
    assert "against 9" in story
    assert story.outcome["blinded"] == 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"character.footwear": "boots"}, "skis"),
        ({"ground": "soft sand"}, "snow or ice"),
        ({"velocity": 21}, "top speed of 20"),
        ({"profile.1.drop": 81}, "more than its length"),
        ({"bystanders.1.load": 900}, "bystanders.1"),
    ],
)
def test_bad_input_is_refused_with_the_reason(changes, message):
    with pytest.raises(mc.InputError, match=message):
        SkiRun().replace(changes)
