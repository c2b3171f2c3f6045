import tomllib
from functools import cache
from itertools import product
from types import SimpleNamespace

import pytest

import montecarlo as mc
from montecarlo.gurps import KNEELING, PRONE, SITTING, STANDING, Crossing

TOTALS = [sum(faces) for faces in product(range(1, 7), repeat=3)]
RUNS_ON = {"new_ground_ends_turn": False}


def crossing(ground="firm", yards=20, *, dx=12, move=5, character=None, **changes):
    return Crossing(
        ground=ground, yards=yards, character={"dx": dx, "move": move, **(character or {})}, **changes
    )


def over(*stretches, **changes):
    listed = [{"ground": ground, "yards": yards, **dict(*more)} for ground, yards, *more in stretches]
    return Crossing(stretches=listed, character={"dx": 12, "move": 5}, **changes)


def exact(scenario):
    return mc.run(scenario, method="exact").summary()["estimate"]


@cache
def chance(target):
    return sum(total <= min(max(target, 4), 16) for total in TOTALS) / 216


def flawless(scenario, rolls=0):
    """The story of a crossing in which he makes so many rolls, and passes them all."""
    story = mc.play(scenario, [3] * rolls)
    assert story.outcome["crossed"]
    return story


def targets(story):
    return [int(line.split(" against ")[1].split()[0]) for line in story.lines if " against " in line]


ON_OLD_ICE = {
    "full": (31.9999998923, 3.99999999082, 0.246913579681, 7.811678794e-09),
    "half": (51.9999998779, 5.9999999909, 0.493827159745, 1.02028423918e-08),
}


@pytest.mark.parametrize("pace", ON_OLD_ICE)
def test_old_ice_matches_the_reference_exact_and_sampled(pace):
    scenario = crossing("old ice", pace=pace, max_seconds=300)
    solved, sampled = exact(scenario), mc.run(scenario, trials=40_000, seed=1).summary()
    for name, value in zip(("seconds", "falls", "injury", "unfinished"), ON_OLD_ICE[pace], strict=True):
        assert solved[name] == pytest.approx(value, rel=1e-9, abs=1e-9)
        assert abs(sampled.estimate[name] - value) <= sampled.ci_high[name] - sampled.ci_low[name]


@pytest.mark.parametrize(
    ("ground", "dx", "move", "pace", "turns", "moving", "rising"),
    [
        ("new ice", 15, 8, "eighth", 20, 14, 11),
        ("oiled floor", 17, 6, "quarter", 20, 13, 11),
        ("deep mud", 13, 7, "full", 10, 11, 11),
        (["wet floor", "rocks"], 15, 9, "half", 10, 12, 11),
    ],
)
def test_slippery_ground_matches_the_closed_form(ground, dx, move, pace, turns, moving, rising):
    p, q = chance(moving), chance(rising)
    falls = turns * (1 - p) / p
    solved = exact(crossing(ground, dx=dx, move=move, pace=pace, max_seconds=900))
    assert solved["falls"] == pytest.approx(falls)
    assert solved["fell"] == pytest.approx(1 - p**turns)
    # Two successes in a row take (1 + q) / q² tries.
    assert solved["seconds"] == pytest.approx(turns + falls * (1 + (1 + q) / q**2))


@pytest.mark.parametrize(
    ("ground", "changes", "seconds"),
    [
        ("firm", {}, 12),
        ("packed sand", {}, 12),
        ("sparse vegetation", {}, 12),
        ("gentle slope", {}, 20),  # 5 / 1.5 = 3 hexes
        ("gentle slope", {"move": 6, "slope": "down"}, 15),
        ("moderate slope", {}, 30),
        ("shallow snow", {"move": 4}, 30),
        ("medium snow", {}, 30),
        ("deep snow", {"move": 6}, 30),
        ("deep snow", {"move": 2}, 60),  # at least one hex
        ("very deep snow", {"move": 9}, 60),
        ("very deep snow", {"pace": "sprint"}, 60),
        ("shallow water", {}, 30),
        ("deep water", {"move": 6}, 60),
        ("deep water", {"move": 6, "character": {"traits": ["Cannot Float"]}}, 30),
        ("soft sand", {}, 30),
        ("ship", {}, 30),
        ("huge creature", {}, 30),
        ("1 body", {}, 30),
        ("dense vegetation", {}, 30),
        (["shallow snow", "gentle slope"], {"move": 6}, 20),
        (["medium snow", "moderate slope"], {"move": 6}, 30),
        (["medium snow", "moderate slope"], {"move": 6, "rules": {"footing_combines": "worst"}}, 20),
        ("firm", {"character": {"footwear": "high heels"}}, 30),
        ("deep snow", {"character": {"footwear": "snowshoes"}}, 15),
        ("deep snow", {"character": {"footwear": "skis"}}, 12),
        ("new ice", {"character": {"footwear": "skis"}}, 12),  # as snow: no rolls
        (
            ["deep snow", "gentle slope"],
            {"move": 7, "character": {"footwear": "skis"}},
            20,
        ),  # half Move, and no more
        (["deep snow", "moderate slope"], {"move": 6, "character": {"footwear": "skis"}}, 20),
        ("ship's ladder", {"character": {"encumbrance": 2}}, 60),  # 180 ft at 3 ft a second
        ("ladder", {"slope": "down"}, 90),
        ("60° stairs", {"rules": {"ladder_up": 6}}, 30),
        (["deep snow", "gentle slope"], {"move": 7, "slope": "down", "character": {"footwear": "skis"}}, 15),
        ("10 in of snow", {"rules": {"snow": "realistic"}}, 20),  # 50 lb is medium: Move 3
        ("10 in of snow", {"rules": {"snow": "realistic"}, "character": {"footwear": "snowshoes"}}, 15),
        ("old ice", {"character": {"traits": ["Terrain Adaptation (Ice)"]}}, 12),
        ("firm", {"pace": "sprint", "move": 4}, 12),  # at least +1
        ("firm", {"pace": "sprint", "move": 10}, 5),
        ("firm", {"manner": "backward"}, 30),
        ("soft sand", {"manner": "backward", "move": 9}, 20),
        ("firm", {"pace": "slow walk"}, 60),
    ],
)
def test_the_time_for_sixty_yards_with_no_roll(ground, changes, seconds):
    assert flawless(crossing(ground, 60, **changes)).outcome["seconds"] == seconds


HOCKEY_PLAYER = {"skills": {"Sports (Ice Hockey)": 15}}
SKATER = {"ht": 10, "skills": {"Skating": 11}}


@pytest.mark.parametrize(
    ("ground", "yards", "changes", "seconds", "rolled_against"),
    [
        ("old ice", 5, {"character": {"skills": {"Survival (Arctic)": 14}}}, 1, [12]),
        ("old ice", 5, {"character": {"traits": ["Perfect Balance"]}}, 1, [14]),
        ("old ice", 6, {"pace": "sprint"}, 1, [10]),
        ("old ice", 4, {"character": {"footwear": "high heels"}}, 2, [8, 8]),
        ("old ice", 4, {"character": {**SKATER, "footwear": "bone skates"}}, 2, [9, 9]),
        ("old ice", 25, {"character": {**SKATER, "footwear": "ice skates"}}, 3, [11] * 3),  # 5, 10, 10
        ("old ice", 6, {"pace": "half", "character": {**SKATER, "footwear": "ice skates"}}, 3, [12] * 3),
        ("deep snow", 5, {"pace": "sprint", "character": {"footwear": "snowshoes"}}, 1, [12]),
        ("deep snow", 4, {"manner": "backward", "character": {"footwear": "snowshoes"}}, 2, [12, 12]),
        ("deep snow", 6, {"pace": "sprint", "character": {"footwear": "skis"}}, 1, []),
        ("deep snow", 2, {"manner": "backward", "character": {"footwear": "skis"}}, 1, [10]),
        ("old ice", 2, {"manner": "backward", "character": {"footwear": "skis"}}, 1, [10, 8]),
        ("gentle slope", 10, {"slope": "headlong"}, 2, [15, 15]),
        ("moderate slope", 10, {"slope": "headlong"}, 2, [13, 13]),  # the text's DX+1
        ("dense vegetation", 6, {"move": 6}, 2, [10, 10]),
        ("normal vegetation", 6, {"move": 6, "character": {"sm": 1}}, 2, [10, 10]),
        ("impenetrable vegetation", 6, {"move": 6, "character": {"sm": -2}}, 2, [10, 10]),  # a halfling
        ("impenetrable vegetation", 100, {"character": {"sm": -3}}, 20, [10]),
        ("normal vegetation", 250, {"character": {"ht": 10, "skills": {"Running": 12}}}, 50, [14, 14]),
        ("normal vegetation", 250, {"rules": {"part_interval_rolls": True}}, 50, [12] * 3),
        ("normal vegetation", 250, {"pace": "half"}, 125, []),
        ("old ice", 500, {"pace": "slow walk"}, 500, [12] * 2),
        ("new ice", 500, {"pace": "slow walk"}, 500, [12] * 4),
        ("oiled floor", 119, {"pace": "slow walk"}, 119, [12]),
        ("glass", 240, {"pace": "slow walk", "rules": {"grounds.glass.fall_penalty": -3}}, 240, [12] * 2),
        ("severe slope", 2, {}, 12, [7]),
        ("severe slope", 1, {"character": {"skills": {"Climbing": 14}, "encumbrance": 2}}, 6, [12]),
        ("severe slope", 1, {"rules": {"climbing_feels_footing": True}}, 6, [3]),
        # He runs 5, slides 5, 2 and 1, and runs again.
        ("old ice", 18, {"manner": "skid", "character": HOCKEY_PLAYER}, 5, [10, 13, 13, 13, 10]),
        ("waxed floor", 10, {"manner": "skid", "character": HOCKEY_PLAYER}, 2, [8, 8]),
    ],
)
def test_the_rolls_on_the_way(ground, yards, changes, seconds, rolled_against):
    story = flawless(crossing(ground, yards, **changes), len(rolled_against))
    assert (story.outcome["seconds"], targets(story)) == (seconds, rolled_against)


@pytest.mark.parametrize(("roll", "posture"), [(10, STANDING), (11, KNEELING), (12, SITTING), (13, PRONE)])
def test_a_fall_gains_no_ground(roll, posture):
    story = mc.play(crossing("old ice"), [roll], steps=1)
    assert (story.state["posture"], story.outcome["distance"]) == (posture, 5 * (posture == STANDING))


def test_a_trip_leaves_him_prone_and_unhurt_unless_switched():
    thicket = crossing("dense vegetation", 3, move=6)
    assert mc.play(thicket, [18, 3]).outcome["injury"] == 0
    assert mc.play(thicket, [11, 3]).outcome["seconds"] == 4
    assert mc.play(thicket.replace({"rules.trips_land": "by margin"}), [11, 3]).outcome["seconds"] == 3


def test_a_roll_every_so_often_is_not_made_again_after_a_fall():
    story = mc.play(crossing("normal vegetation", 200), [13, 13])
    assert (story.outcome["falls"], story.outcome["seconds"]) == (2, 40 + 2 * 3)
    assert exact(crossing("oiled floor", 60, dx=16, pace="slow walk"))["falls"] == pytest.approx(4 / 216)


def test_a_failed_climb_is_tried_again():
    assert mc.play(crossing("severe slope", 1), [8, 7]).outcome["seconds"] == 1 + 2 + 6


def test_a_fall_costs_a_skater_his_speed():
    skater = crossing("old ice", 30, character={**SKATER, "footwear": "ice skates"})
    assert mc.play(skater, [3, 3, 12, 3, 3, 3], steps=6).outcome["distance"] == 5 + 10 + 5


def test_a_lurching_creature_makes_the_rolls_harder():
    story = mc.play(crossing(["huge creature", "wet floor"], 4), [51, 3, 50, 3])
    assert targets(story) == [8, 6]


def test_cutting_wears_down_each_hex_and_wastes_the_rest():
    axeman = crossing("impenetrable vegetation", 2, manner="cut", character={"weapon.damage": "1d+29 cut"})
    assert (
        mc.play(axeman, [32, 32, 30, 32, 33]).outcome["seconds"] == 5
    )  # 32 + 32 falls short of 65; 32 + 33 not
    two_blows = sum(a + b >= 7 for a in range(1, 7) for b in range(1, 7)) / 36
    assert exact(axeman)["seconds"] == pytest.approx(2 * (3 - two_blows))


def test_a_slow_weapon_is_readied_between_blows_and_each_blow_risks_a_slip():
    weapon = {"weapon": {"damage": "1d+12 cut", "every": 2}}
    story = mc.play(
        crossing(["normal vegetation", "wet foliage"], 1, manner="cut", character=weapon), [13, 10, 13]
    )
    assert (story.outcome["seconds"], targets(story)) == (3, [10])


@pytest.mark.parametrize(
    ("ground", "character", "reason"),
    [
        ("impenetrable vegetation", {}, "impenetrable"),
        ("dense vegetation", {"sm": 1}, "impenetrable"),
        ("61 in of snow", {}, "dug"),
        ("7 ft of water", {}, "waded"),
        ("80° slope", {}, "cliff"),
    ],
)
def test_ground_that_he_cannot_enter_is_a_result_with_its_reason(ground, character, reason):
    for method in ("exact", "sample"):
        result = mc.run(crossing(ground, character=character), method=method, trials=10)
        figures = result.summary()["estimate"]
        assert list(figures[["barred", "crossed", "distance"]]) == [1, 0, 0]
        assert reason in str(result)


def test_he_goes_as_far_as_the_barrier_and_cutting_opens_only_vegetation():
    story = mc.play(over(("firm", 7), ("cliff", 1), ("firm", 5), manner="cut"), [])
    assert (story.outcome["distance"], story.outcome["seconds"], story.outcome["barred"]) == (7, 2, True)
    assert "can go no further" in story
    assert exact(crossing(["impenetrable vegetation", "7 ft of water"], manner="cut"))["barred"] == 1


@pytest.mark.parametrize(
    ("ground", "lengths", "falls"), [("old ice", (7, 13), 4), ("normal vegetation", (47, 60), 1 - chance(12))]
)
def test_one_ground_in_two_stretches_is_as_risky_as_in_one(ground, lengths, falls):
    whole, parts = exact(over((ground, sum(lengths)))), exact(over(*((ground, yards) for yards in lengths)))
    assert (whole["falls"], parts["falls"]) == pytest.approx((falls, falls))
    assert parts["seconds"] == pytest.approx(whole["seconds"])


def test_a_turn_is_spent_hex_by_hex_across_stretches():
    stretches = (("firm", 3), ("soft sand", 3))
    assert flawless(over(*stretches, rules=RUNS_ON)).outcome["seconds"] == 2  # 3 + 2 points, and then 4
    assert flawless(over(*stretches)).outcome["seconds"] == 3


def test_nothing_is_carried_over_to_new_ground():
    # 6 turns in the snow, each with 2 points to spare. Then 2 on the ice, each after 1 fall of 7 s.
    figures = exact(over(("deep snow", 6), ("old ice", 10)))
    assert (figures["seconds"], figures["falls"]) == pytest.approx((6 + 2 * 8, 2))


@pytest.mark.parametrize("rules", [{}, RUNS_ON])
def test_a_fall_gains_no_ground_at_the_join_of_two_like_stretches(rules):
    story = mc.play(over(("old ice", 2), ("Old Ice", 8), rules=rules), [14], steps=1)
    assert (story.outcome["falls"], story.outcome["distance"]) == (1, 0)


@pytest.mark.parametrize(("slips", "seconds", "falls"), [(False, 4, 0), (True, 32, 4)])
def test_skis_going_forward_on_ice_under_each_reading(slips, seconds, falls):
    figures = exact(crossing("old ice", character={"footwear": "skis"}, rules={"skis_slip_on_ice": slips}))
    assert (figures["seconds"], figures["falls"]) == pytest.approx((seconds, falls))


def test_one_slip_roll_a_turn_at_the_worst_ground_which_he_falls_on():
    scenario = over(("firm", 1), ("old ice", 1), ("oiled floor", 3), rules=RUNS_ON)
    assert targets(flawless(scenario, 1)) == [6]
    story = mc.play(scenario, [7, 7], steps=2)
    assert (targets(story), story.outcome["distance"]) == ([6, 6], 2)


def test_a_stretch_may_have_its_own_pace():
    story = flawless(over(("firm", 5), ("old ice", 4, {"pace": "half"})), 2)
    assert (story.outcome["seconds"], targets(story)) == (3, [11, 11])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"pace": "eighth"}, "Move here is 5, and 5 / 8 rounds down to 0"),
        ({"ground": "deep water", "pace": "half"}, "Move here is 1"),
        (
            {"stretches": [{"ground": "firm", "yards": 1}, {"ground": "ise", "yards": 1}]},
            "stretches.2.ground",
        ),
        ({"pace": "sprint", "manner": "backward"}, "sprint backward"),
        ({"ground": "gentle slope", "slope": "headlong", "pace": "half"}, "headlong"),
        ({"ground": "dense vegetation", "manner": "cut", "character.weapon.ranged": True}, "ranged"),
        ({"rules.pace_bonuses.halve": 2}, "Did you mean 'half'"),
        ({"yards": 0}, "yards"),
    ],
)
def test_bad_input_is_refused_with_the_reason(changes, message):
    with pytest.raises(mc.InputError, match=message):
        Crossing().replace(changes)


def test_what_has_no_effect_is_pointed_out():
    with pytest.warns(mc.InputWarning, match="stretches"):
        over(("firm", 5)).replace({"yards": 50})
    assert "do not skid" in crossing(manner="skid").notes()[0]
    assert "Raise max_seconds" in crossing(yards=5000).notes()[0]
    skater = over(("firm", 5), ("old ice", 5)).replace({"character.footwear": "ice skates"})
    assert not skater.notes()


def test_a_ladder_does_not_spare_the_roll_for_the_slope_above_it():
    story = flawless(over(("ladder", 1, {"slope": "down"}), ("severe slope", 1)), 1)
    assert (story.outcome["seconds"], targets(story)) == (2 + 6, [7])


PAIR = [{"name": "Ann", "dx": 14, "move": 6}, {"name": "Bob", "dx": 12, "move": 5}]


def test_each_of_a_party_crosses_as_he_would_alone_and_it_ends_with_the_last():
    result = mc.run(Crossing(character=PAIR, yards=10), method="exact")
    figures, alone = result.summary()["estimate"], [Crossing(character=one, yards=10) for one in PAIR]
    for number, scenario in enumerate(alone, start=1):
        for name in ("seconds", "falls", "injury", "crossed"):
            assert figures[f"member{number}_{name}"] == pytest.approx(exact(scenario)[name])
    assert figures["fell"] == pytest.approx(1 - chance(12) ** 2 * chance(10) ** 2)
    assert result.metrics["member2_falls"].meaning == "Bob's falls"
    by_then = [exact(scenario.replace({"max_seconds": 9}))["crossed"] for scenario in alone]
    both = exact(Crossing(character=PAIR, yards=10, max_seconds=9))["crossed"]
    assert both == pytest.approx(by_then[0] * by_then[1])


def test_a_party_names_the_one_who_is_barred_or_too_slow():
    party = Crossing(character=[{"name": "Ogre", "sm": 1}, {"name": "Ann"}], ground="dense vegetation")
    assert list(exact(party)[["crossed", "barred", "member1_crossed", "member2_crossed"]]) == [0, 1, 0, 1]
    assert party.notes()[0].startswith("Ogre cannot even start")
    with pytest.raises(mc.InputError, match=r"pace \(for Bob\)"):
        Crossing(character=[{"move": 8}, {"name": "Bob"}], pace="eighth")


def test_he_crawls_a_yard_a_second_with_no_roll():
    # He makes k of his four rolls, at 50% each, falls in the next second and crawls what is left.
    seconds = sum(0.5 ** (k + 1) * (k + 1 + 20 - 5 * k) for k in range(4)) + 0.5**4 * 4
    figures = exact(crossing("old ice", when_down="crawl"))
    assert (figures["seconds"], figures["falls"]) == pytest.approx((seconds, 1 - 0.5**4))


def test_crawling_restarts_his_count_and_he_cannot_crawl_up_a_climb():
    once = [{"when": "steps == 2", "use": "crawl"}, "stand"]
    story = mc.play(crossing("old ice", when_down=once), [14, 3, 3], steps=4)
    assert (story.state["posture"], story.outcome["distance"]) == (PRONE, 1)
    assert mc.play(crossing("severe slope", 1, when_down="crawl"), [8, 7]).outcome["seconds"] == 1 + 2 + 6


@pytest.mark.parametrize(
    ("ground", "yards", "pace", "changes"),
    [
        ("old ice", 20, "half", {}),
        ("old ice", 20, "sprint", {"manner": "skid"}),
        ("old ice", 30, "full", {"character": {**SKATER, "footwear": "ice skates"}}),
        ("normal vegetation", 210, "full", {}),
        ("normal vegetation", 210, "half", {}),
        ("oiled floor", 130, "slow walk", {}),
    ],
)
def test_a_tactic_that_always_takes_one_pace_is_that_pace(ground, yards, pace, changes):
    always = [{"when": "yards_left < 0", "use": "quarter"}, pace]
    fixed, chosen = (exact(crossing(ground, yards, pace=each, **changes)) for each in (pace, always))
    assert list(chosen) == pytest.approx(list(fixed))


def test_slowing_down_at_the_hundredth_yard_does_not_escape_the_roll_for_running():
    sly = [{"when": "yards_left <= 10", "use": "half"}, "full"]
    assert exact(crossing("normal vegetation", 100, pace=sly))["falls"] == pytest.approx(1 - chance(12))


def test_one_who_comes_slowed_has_half_his_move_and_one_who_is_out_stays_behind():
    class AfterAMarch(Crossing):
        def start(self, dice):
            coin = dice.roll("1d2", "coin") == 1
            fates = (SimpleNamespace(slowed=coin, out=False), SimpleNamespace(slowed=False, out=True))
            return super().start(dice, fates)

    figures = exact(AfterAMarch(character=[{"move": 5}, {"move": 2}], ground="firm", pace="half", yards=20))
    assert list(figures[["seconds", "member2_seconds", "crossed"]]) == [(10 + 20) / 2, 0, 1]


@pytest.mark.parametrize("dx", [10, 14, 17])
def test_the_best_pace_and_when_to_crawl_agree_with_a_hand_solution(dx):
    # Old ice costs 1 a hex and is -2 to the rolls, which count the same whatever posture he lands in.
    # Each pace of Move 5 has its hexes and its bonus. Getting up takes two successes in a row.
    paces, rise = [(6, 0), (5, 0), (2, 1), (1, 2)], chance(dx - 2)
    standing, down = [0.0], [0.0]
    for left in range(1, 21):
        up = fallen = 0.0
        for _ in range(2000):
            up = 1 + min(
                chance(dx - 2 + bonus) * standing[max(left - hexes, 0)]
                + (1 - chance(dx - 2 + bonus)) * fallen
                for hexes, bonus in paces
            )
            crawling = 1 + down[left - 1]
            fallen = min(crawling, 1 + rise * (1 + rise * up + (1 - rise) * fallen) + (1 - rise) * fallen)
        standing.append(up)
        down.append(fallen)
    best = mc.best_tactics(crossing("old ice", dx=dx), method="exact", progress=False)
    assert (best.value, exact(best.variant)["seconds"]) == pytest.approx((1, standing[20]), rel=1e-6)
    sampled = mc.run(best.variant, trials=20_000, seed=1).estimate("seconds").estimate
    assert sampled == pytest.approx(standing[20], abs=0.2)
    by_thumb = crossing("old ice", dx=dx).replace(tomllib.loads(best.rule_of_thumb))
    assert exact(by_thumb)["seconds"] == pytest.approx(standing[20], rel=0.005)


def test_the_best_tactics_of_a_party_bring_the_last_across_sooner():
    pair = Crossing(character=PAIR, yards=6, max_seconds=60)
    best = exact(mc.best_tactics(pair, method="exact", progress=False).variant)["seconds"]
    assert (
        best
        < exact(pair.replace({"pace": "sprint", "when_down": "crawl"}))["seconds"] + 1e-6
        < exact(pair)["seconds"]
    )
