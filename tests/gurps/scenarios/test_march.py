from fractions import Fraction

import icepool
import pytest

import montecarlo as mc
from montecarlo.gurps import March
from tests.gurps.scripted import exact, odds, targets

PASS, FAIL = 4, 16


def march(changes=(), **leg):
    """Joe (ST 10, DX 12, HT 11, Move 5) at pace 5, over one hex of road unless `leg` says otherwise."""
    return March().replace({"route": [{"hexes": 1, "road": True} | leg]} | dict(changes))


# The text's pace table: for each pace, the modifier at Move 1 to 8.
PACES = {
    9: "~ ~ ~ ~ ~ ~ ~ -1", 8: "~ ~ ~ ~ ~ ~ -1 0", 7: "~ ~ ~ ~ ~ -1 0 1", 6: "~ ~ ~ ~ -1 0 1 2",
    5: "~ ~ ~ -1 0 1 2 3", 4: "~ ~ -1 0 1 2 3 4", 3: "~ -1 0 1 2 3 4 5", 2: "-1 0 1 2 3 4 5 6",
    1: "0 1 2 3 4 5 6 7",
}  # fmt: skip


@pytest.mark.parametrize("pace", PACES)
def test_the_pace_table(pace):
    for move, cell in enumerate(PACES[pace].split(), start=1):
        changes = {"character.move": move, "pace": pace}
        if cell == "~":
            with pytest.raises(mc.InputError, match=f"pace: {pace} is too fast"):
                march(changes)
        else:
            story = mc.play(march(changes), [PASS])
            assert targets(story) == [11 + int(cell)]
            assert story.outcome["seconds"] == pytest.approx(100 / pace)


@pytest.mark.parametrize(
    ("terrain", "modifier"),
    [
        ("clear", -1),
        ("grass", -2),
        ("rough", -3),
        ("shrubs", -4),
        ("forest", -3),
        ("Sawgrass", -5),
        ("Road", 0),
    ],
)
def test_the_terrain_table(terrain, modifier):
    assert targets(mc.play(march(terrain=terrain, road=False), [PASS])) == [11 + modifier]
    assert targets(mc.play(march(terrain=terrain, road=True), [PASS])) == [11]


def test_a_terrain_of_ones_own():
    bog = march({"rules.terrains.bog": -6}, terrain="Bog", road=False)
    assert exact(bog)["fatigue"] == pytest.approx(1 - odds(5))


@pytest.mark.parametrize(("st", "running", "trotting"), [(10, 9.99, 0.11), (9, 21.7, 0.63), (8, 39.1, 2.8)])
def test_collapse_turns_on_the_st_that_the_text_never_gives(st, running, trotting):
    joe = March().replace({"character.st": st})
    assert float(f"{100 * exact(joe)['collapsed']:.3g}") == running
    assert float(f"{100 * exact(joe.replace({'pace': 3}))['collapsed']:.2g}") == trotting


def test_an_untiring_run_takes_320_seconds():
    got = exact(March().replace({"character.fp": 0}))
    assert (got["seconds"], got["fatigue"], got["arrived"]) == pytest.approx((320, 0, 1))


def test_fatigue_agrees_with_icepool():
    def a_hex(fatigue):
        # Pace 3 on grass: HT 11 + 2 - 2, or at half Move with no bonus.
        target = 9 if fatigue >= 7 else 11
        for _ in range(2):
            fatigue = icepool.map(lambda f, roll: f + (roll > target and f < 9), fatigue, 3 @ icepool.d6)
        return fatigue

    want = icepool.Die([0]).map(a_hex, repeat=8)
    route = march({"pace": 3}, hexes=8, terrain="grass", road=False, slope=1)
    got = mc.run(route, method="exact").distribution("fatigue").to_dict()
    assert got == pytest.approx({f: float(Fraction(n, want.denominator())) for f, n in want.items()})


@pytest.mark.parametrize(
    ("changes", "leg", "fumble", "target"),
    [
        ({"pace": 4}, {}, 17, 12 - 2 - 1),  # the text's example: 17 against 12 is DX-1
        ({"pace": 3}, {}, 17, 12 - 2),  # and against 13, DX-0
        ({"character.ht": 8}, {}, 18, 12 - 2 - 2),
        ({"pace": 3, "character.skills.Hiking": 11}, {}, 17, 11),
        ({"pace": 3, "character.skills": {"Survival (Desert)": 9}, "environment": "Arctic"}, {}, 17, 11),
        ({"pace": 3, "character.skills": {"Survival (Desert)": 9}, "environment": "desert"}, {}, 17, 12),
        ({"pace": 3}, {"slope": -3}, 17, 7),
    ],
)
def test_a_critical_failure_calls_for_a_dx_roll(changes, leg, fumble, target):
    for roll, injury in ((target, 0), (target + 1, 1)):
        story = mc.play(march(changes, **leg), [fumble, roll])
        assert targets(story, "land") == [target]
        assert (story.outcome["injury"], story.outcome["fatigue"]) == (injury, 1)


def test_terrain_may_modify_the_injury_roll_instead():
    story = mc.play(march({"rules.terrain_modifies": "injury"}, terrain="rough", road=False), [17, PASS])
    assert targets(story) == [11, 12 - 2 - 1 - 3]


@pytest.mark.parametrize(("trait", "target"), [("Fit", 12), ("Very Fit", 13), ("Unfit", 10)])
def test_fitness(trait, target):
    assert targets(mc.play(march({"character.traits": [trait]}), [PASS])) == [target]


def test_uphill_rolls_keep_the_target_that_he_entered_with():
    story = mc.play(march({"character.st": 5, "pace": 3}, slope=3), [FAIL, FAIL, PASS, PASS])
    assert targets(story) == [13] * 4
    assert story.outcome["slowed"]


def test_he_collapses_at_once_and_the_last_hex_is_not_arriving():
    outcome = mc.play(march({"character.st": 3}, slope=3), [FAIL, FAIL]).outcome
    assert (outcome["fatigue"], outcome["collapsed"], outcome["arrived"]) == (2, True, False)


@pytest.mark.parametrize(
    ("changes", "failures", "half_move"),
    [
        ({}, 7, 2),
        ({"character.move": 1, "pace": 1}, 7, 1),
        ({"rules.fatigue_edition": 4}, 8, 3),
        ({"rules.fatigue_edition": 4, "character.fp": 9}, 7, 3),
    ],
)
def test_the_third_edition_floors_half_move_and_the_fourth_rounds_up(changes, failures, half_move):
    route = march(changes, hexes=failures + 1)
    outcome = mc.play(route, [FAIL] * failures + [PASS]).outcome
    assert outcome["seconds"] == pytest.approx(failures * 100 / route.pace + 100 / half_move)
    assert not mc.play(route, [FAIL] * (failures - 1) + [PASS] * 2).outcome["slowed"]


def test_under_the_fourth_edition_he_collapses_at_0_fp():
    route = march({"rules.fatigue_edition": 4}, hexes=11)
    assert mc.play(route, [FAIL] * 10 + [PASS]).outcome["arrived"]
    assert mc.play(route, [FAIL] * 11).outcome["collapsed"]


@pytest.mark.parametrize(
    ("rest", "traits", "left"), [(9, [], 7), (25, [], 5), (25, ["Fit"], 2), ("2 h", [], 0)]
)
def test_rest_and_a_legs_own_pace(rest, traits, left):
    route = [{"hexes": 7, "road": True}, {"hexes": 1, "rest": rest, "pace": 1}]
    outcome = mc.play(march({"route": route, "character.traits": traits}), [FAIL] * 7 + [PASS]).outcome
    minutes = 120 if rest == "2 h" else rest
    assert (outcome["fatigue"], outcome["slowed"], outcome["seconds"]) == (left, True, 240 + 60 * minutes)


def test_st_200_over_400_hexes():
    # He would have to fail 197 rolls to slow down, nearly five standard deviations out.
    giant, want = march({"character.st": 200}, hexes=400), 400 * (1 - odds(11))
    assert exact(giant)["fatigue"] == pytest.approx(want, rel=1e-6)
    assert mc.run(giant, trials=2000, seed=1).summary().estimate["fatigue"] == pytest.approx(want, abs=1)


@pytest.mark.parametrize(
    ("changes", "leg", "message"),
    [
        ({}, {"slope": -4}, "route.1.slope: steepness 4 is a cliff"),
        ({}, {"pace": 7}, "route.1.pace: 7 is too fast"),
        ({}, {"terrain": "forrest"}, "route.1.terrain: .*Did you mean 'forest'"),
        ({}, {"terrain": "mud"}, "added to rules.terrains"),
        ({"rules.terrains.road": 1}, {}, "rules.road_modifier"),
        ({"route": []}, {}, "route: "),
    ],
)
def test_refusals(changes, leg, message):
    with pytest.raises(mc.InputError, match=message):
        march(changes, **leg)


@pytest.mark.parametrize(
    ("changes", "note"),
    [
        ({"character.footwear": "skis"}, "skis of the marcher count only"),
        ({"character.st": 1}, "collapses before the first hex"),
        ({"character.skills": {"Survival (Desert)": 9}}, "earns no bonus"),
    ],
)
def test_what_has_no_effect_is_noted(changes, note):
    assert note in " ".join(march(changes).notes())


@pytest.mark.parametrize(
    ("ground", "changes", "move"),
    [
        ("medium snow", {}, 2),
        ("deep snow", {}, 1),
        ("deep snow", {"character.footwear": "snowshoes"}, 4),
        ("deep snow", {"character.traits": ["Terrain Adaptation (Snow)"]}, 5),
        (["deep snow", "gentle slope"], {"character.footwear": "skis"}, 2),
        ("10 in of snow", {"rules.snow": "realistic"}, 3),  # 50 lb is medium encumbrance at ST 10
    ],
)
def test_a_ground_marches_as_the_move_that_it_leaves(ground, changes, move):
    on_it = March().replace({"route": [{"hexes": 12, "ground": ground}], **changes})
    plain = March().replace({"route": [{"hexes": 12}], "character.move": move, "pace": min(5, move + 1)})
    found, expected = (mc.run(each, method="exact") for each in (on_it, plain))
    assert dict(found.summary().estimate) == pytest.approx(dict(expected.summary().estimate))
    assert [any("route.ground" in note for note in each.notes) for each in (found, expected)] == [True, False]


@pytest.mark.parametrize("ground", ["10 ft of water", "severe slope", "deap snow"])
def test_a_ground_that_cannot_be_marched_is_refused(ground):
    with pytest.raises(mc.InputError, match=r"route\.1\.ground"):
        March(route=[{"hexes": 1, "ground": ground}])
