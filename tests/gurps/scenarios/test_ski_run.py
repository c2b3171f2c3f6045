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


def best_figures(run, *choose, **aim):
    best = mc.best_tactics(run, *choose, method="exact", progress=False, **aim)
    return best, mc.run(best.variant, method="exact").summary()["estimate"]


def test_on_the_level_he_is_soonest_at_a_sprint():
    best, earned = best_figures(run_of((60, 0)))
    assert (best.value, earned["seconds"]) == pytest.approx((1, 60 / 6))


def test_he_falls_least_if_he_brakes_where_he_can_then_stay_slow():
    # Left alone he comes to the end at 11 yd/s, and brakes at Skiing 13 less 2. Braking as he leaves the
    # slope is no easier, but at 7 yd/s it is a point easier, and he then walks to the end.
    run = run_of((12, 6), (12, 0), brake=True)
    best, earned = best_figures(run, "brakes_early", minimize="fell")
    assert mc.run(run, method="exact").chance("fell") == pytest.approx(81 / 216)
    assert (best.value, earned["fell"]) == pytest.approx((56 / 216, 56 / 216))
    assert mc.run(best.variant, trials=20_000, seed=1).chance("fell") == pytest.approx(56 / 216, abs=0.01)


def test_one_who_falls_a_yard_from_the_end_crawls_it():
    run = run_of((5, 0, True), (1, 0), velocity=10)
    best, earned = best_figures(run, "when_down", minimize="seconds")
    assert (best.value, earned["seconds"]) == pytest.approx((2, 2))
    assert mc.run(run, method="exact").estimate("seconds").estimate == pytest.approx(2 + 2 * 81 / 216)


@pytest.mark.parametrize(
    ("key", "option"), [("pace", "half"), ("pace", "sprint"), ("when_down", "crawl"), ("brakes_early", True)]
)
def test_a_tactic_that_always_takes_one_option_is_that_option(key, option):
    run = run_of((30, 10, True), (10, -2), (20, 4), brake=True)
    fixed, chosen = (
        list(mc.run(run.replace({key: each}), method="exact").summary()["estimate"])
        for each in (option, [{"when": "yards_left < 0", "use": option}, option])
    )
    assert chosen == pytest.approx(fixed)
