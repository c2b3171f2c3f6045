import pytest

import montecarlo as mc
from montecarlo.gurps import Fight, March, Race
from montecarlo.tactics.problem import choices_of
from tests.gurps.small_instances import SMALL

FRESH, TIRED, FUMBLE = 3, 16, 18


def road(hexes, **more):
    return [{"hexes": hexes, "road": True, **more}]


def race(a=None, b=None, **changes):
    """One hex each, with Joe first unless the pace says otherwise, and quicker in the fight."""
    return Race(
        a={"route": road(1), "basic_speed": 5.99, **(a or {})},
        b={"route": road(1), "pace": 4, **(b or {})},
        **changes,
    )


def exact(scenario):
    return mc.run(scenario, method="exact").summary()["estimate"]


def test_joe_runs_as_he_does_in_the_march():
    figures = exact(Race(fight=False, b={"route": road(1)}))
    joe = [figures[f"a_{name}"] for name in ("fatigue", "injury", "seconds", "slowed", "collapsed")]
    assert joe == pytest.approx(
        [5.9482600351, 0.183588272688, 342.605263385, 0.390727749293, 0.0999374824274]
    )


def test_joe_meets_the_marchs_luck():
    marched = mc.run(March(), trials=2000, seed=5).distribution("fatigue")
    raced = mc.run(Race(fight=False), trials=2000, seed=5).distribution("a_fatigue")
    assert raced.to_dict() == marched.to_dict()


def test_who_is_first_follows_from_two_separate_marches():
    # At ST 4 one failure halves Move, and two hexes cannot collapse him. Pace 5 fails 81 times in 216.
    racer, p = {"st": 4, "route": road(2), "pace": 5}, 81 / 216
    figures = exact(race(racer, racer, fight=False))
    assert list(figures[["a_first", "b_first"]]) == pytest.approx([p * (1 - p)] * 2)
    assert list(figures[["tie", "draw"]]) == pytest.approx([p**2 + (1 - p) ** 2] * 2)
    assert figures["lead"] == pytest.approx(2 * p * (1 - p) * (50 - 20))


def test_thirds_of_a_second_tie_exactly():
    story = mc.play(race({"pace": 3, "route": road(3)}, {"pace": 1}, fight=False), [FRESH] * 4)
    assert (story.outcome["tie"], story.outcome["a_seconds"], story.outcome["lead"]) == (True, 100, 0)


def test_a_rest_on_the_way_takes_time():
    story = mc.play(race({"fatigue": 2, "route": road(1, rest=10)}, fight=False), [FRESH] * 2)
    assert (story.outcome["b_first"], story.outcome["a_seconds"], story.outcome["a_fatigue"]) == (
        True,
        620,
        1,
    )


def test_a_collapse_hands_over_the_prize_and_two_are_a_draw():
    spent = race({"fatigue": 8}, {"fatigue": 8})
    one, both = mc.play(spent, [TIRED, FRESH]).outcome, mc.play(spent, [TIRED, TIRED]).outcome
    assert (one["a_collapsed"], one["b_first"], one["b_wins"], one["fought"]) == (True, True, True, False)
    assert (both["draw"], both["tie"], both["unfinished"]) == (True, False, False)


def test_only_the_first_gains_the_prize_and_nobody_in_a_dead_heat():
    prize = {"weapon": {"skill": 16}}
    rolls = [FRESH, FRESH, 17, 17]
    assert "Joe rolls 17 against 16" in mc.play(race(prize=prize), rolls, steps=3)
    second = mc.play(race({"pace": 3}, prize=prize), rolls, steps=3)
    assert "Joe rolls 17 against 13" in second
    assert "the rival rolls 17 against 16" in second
    assert "against 16" not in mc.play(race({"pace": 4}, prize=prize), rolls, steps=3)


def defence_of_joe(scenario, march):
    """Joe misses, and then dodges a hit."""
    story = mc.play(scenario, [*march, 17, 10, 3], steps=3)
    return int(story.lines[-1].split(" against ")[1].split()[0])


DODGER = {"dodge": 9, "tactics": {"defence": "dodge", "retreat": False}}


@pytest.mark.parametrize(
    ("joe", "rules", "dodge"),
    [
        ({"fatigue": 5}, {}, 9),
        ({"fatigue": 6}, {}, 4),
        ({"fatigue": 6}, {"wounds": "simple"}, 4),
        ({"fatigue": 6, "shield.db": 2}, {}, 5),  # the shield is not halved
        ({"fatigue": 6}, {"fatigue_edition": 4}, 9),
        ({"fatigue": 7}, {"fatigue_edition": 4}, 5),
    ],
)
def test_a_slowed_fighter_dodges_at_half(joe, rules, dodge):
    assert defence_of_joe(race({**DODGER, **joe}, rules=rules), [TIRED, FRESH]) == dodge


@pytest.mark.parametrize(("wait", "dodge"), [("594 s", 4), ("595 s", 9)])
def test_the_first_rests_until_the_next_comes(wait, dodge):
    # Joe arrives slowed after 20 s, and his rival 25 s after the wait.
    scenario = race({**DODGER, "fatigue": 6}, {"route": road(1, rest=wait)})
    assert defence_of_joe(scenario, [TIRED, FRESH]) == dodge


def test_injury_from_a_stumble_is_carried_into_the_fight():
    story = mc.play(race({"injury": 2}), [FUMBLE, 17, FRESH], steps=2)
    assert "Joe squares up with 7 HP" in story
    assert story.outcome["a_injury"] == 1


@pytest.mark.parametrize(("weakens", "most"), [(False, 7), (True, 5)])
def test_fatigue_may_weaken_blows(weakens, most):
    # sw+1 is 1d+1 at ST 10, and 1d-1 at ST 7.
    scenario = race({"fatigue": 2}, {"dr": 20}, prize={}, rules={"fatigue_weakens_blows": weakens})
    assert f"Joe rolls {most} cut" in mc.play(scenario, [TIRED, FRESH, 3, most, 17], steps=3)
    with pytest.raises(mc.InputError, match="cannot roll"):
        mc.play(scenario, [TIRED, FRESH, 3, most + 1, 17], steps=3)


def test_with_no_march_the_fight_is_the_duel_with_the_prize_on_one_side():
    racer, rules = {"hp": 5, "dx": 12, "ht": 11, "basic_speed": 5.75}, {"wounds": "simple"}
    shared = {"ground": "old ice", "max_seconds": 15}
    raced = exact(race(racer, racer, rules={**rules, "rolls_per_hex": 0}, **shared))
    fought = exact(Fight(a={**racer, "weapon.damage": "sw+3 cut"}, b=racer, rules=rules, **shared))
    for name in ("a_wins", "b_wins", "draw", "unfinished"):
        assert raced[name] == pytest.approx(fought[name])
    assert raced["fight_seconds"] == pytest.approx(fought["seconds"])


def test_a_mirror_image_race_is_even_and_its_endings_add_up():
    figures = exact(Race().replace(SMALL["gurps.race"]))
    assert figures["a_wins"] == pytest.approx(figures["b_wins"])
    assert figures[["a_wins", "b_wins", "draw", "unfinished"]].sum() == pytest.approx(1)


def test_of_three_the_first_two_fight_and_lots_settle_a_tie_for_second():
    racer = {"hp": 1, "dr": 0, "route": road(1), "pace": 4, "basic_speed": 5}
    rules = {"wounds": "simple", "rolls_per_hex": 0}
    late = exact(race({**racer, "pace": 1}, racer, others=[{**racer, "pace": 5}], rules=rules))
    assert (late["a_wins"], late["b_wins"], late["c_wins"], late["c_first"]) == pytest.approx(
        (0, 0.5, 0.5, 1)
    )
    tied = exact(race(racer, racer, others=[{**racer, "pace": 5}], rules=rules))
    assert (tied["a_wins"], tied["b_wins"], tied["c_wins"]) == pytest.approx((0.25, 0.25, 0.5))


def test_the_toss_names_the_racer_who_wins_it():
    scenario = race({"pace": 1}, others=[{"name": "Ann", "route": road(1)}])
    assert "Ann wins the toss" in mc.play(scenario, [FRESH, FRESH, FRESH, 2], steps=2)


def test_a_prize_replaces_the_usual_one_and_survives_a_round_trip():
    scenario = Race().replace({"prize.dr": 4}).replace({"prize": {"traits": ["Combat Reflexes"]}})
    assert scenario.prize == {"dr": 4, "traits": ("Combat Reflexes",)}
    assert Race(**scenario.model_dump(mode="json")) == scenario
    assert hash(scenario) != hash(Race())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"a.pace": 7}, "a.pace: 7 is too fast"),
        ({"others": [{"route": road(1, slope=4)}]}, "others.1.route.1.slope"),
        ({"prize.wepon.skill": 15}, "prize.wepon.*weapon"),
        ({"prize.pace": 6}, "prize.pace"),
        ({"prize.fatigue": 0}, "prize.fatigue"),
        ({"b.injury": 10}, "b.injury"),
        ({"ground": "cliff"}, "cannot fight here"),
    ],
)
def test_bad_input_is_refused_with_the_reason(changes, message):
    with pytest.raises(mc.InputError, match=message):
        Race().replace(changes)


def test_a_story_counts_hexes_and_then_the_seconds_of_the_fight():
    moments = [Race().moment(step) for step in (0, 16, 17, 18, 20)]
    assert moments == ["hex 1", "hex 17", "prize point", "second 1", "second 3"]


def test_a_racer_on_bad_ground_goes_as_he_would_on_a_march():
    route = [{"hexes": 6, "ground": "medium snow"}]
    race = mc.run(Race(fight=False, a={"route": route}), method="exact")
    march = mc.run(mc.gurps.March(route=route), method="exact")
    assert race.estimate("a_seconds").estimate == pytest.approx(march.estimate("seconds").estimate)


def test_a_racers_choices_play_as_a_marchers_do():
    tactics = {"pace": [{"when": "fatigue >= 3 and hexes_left > 2", "use": 3}, 6]}
    tactics["rests"] = [{"when": "slowed", "use": True}, False]
    race = mc.run(Race(fight=False, a=tactics), trials=3000, seed=1)
    march = mc.run(mc.gurps.March(**tactics), trials=3000, seed=1)
    for name in ("seconds", "fatigue", "collapsed"):
        assert race.estimate(f"a_{name}").estimate == pytest.approx(march.estimate(name).estimate)


def test_the_best_pace_against_a_tireless_rival_is_a_marchers_against_a_deadline():
    rival = {"fp": 0, "route": [{"hexes": 17, "road": True}]}
    best = mc.best_tactics(Race(fight=False, b=rival), "a.pace", maximize="a_first", method="exact")
    in_time = mc.best_tactics(mc.gurps.March(deadline=339.9), "pace", method="exact")
    assert best.value == pytest.approx(in_time.value)
    assert mc.run(best.variant, method="exact").chance("a_first") == pytest.approx(best.value)


def test_every_other_racer_opposes_the_first():
    race = Race(others=[{}])
    sides = {key: decision.side for key, decision in choices_of(race).items()}
    assert {"a.pace", "b.rests", "others.1.pace", "b.tactics.manoeuvre"} <= sides.keys()
    assert all((side == "a") == key.startswith("a.") for key, side in sides.items())
    assert race.tactics_goal() == {"maximize": {"a_wins": 1, "b_wins": -1, "c_wins": -1}}
