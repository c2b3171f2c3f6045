"""gurps.journey, against reference figures, its scenes alone, and scripted dice."""

import numpy as np
import pytest

import montecarlo as mc
from montecarlo.engine.program.equivalence import Equivalence
from montecarlo.engine.sampler.sampler import Sampler
from montecarlo.gurps import Crossing, Fight, Journey, March, SkiRun

PLAIN = {
    "dx": 11, "ht": 11, "hp": 6, "dr": 1, "weapon": {"skill": 12, "damage": "1d+1 cut"},
    "tactics": {"defence": "dodge", "retreat": False, "when_down": "stand"},
}  # fmt: skip
JOE = {**PLAIN, "st": 10, "move": 5, "dx": 12, "dr": 2, "weapon": {"skill": 13, "damage": "1d+1 cut"}}
SIMPLE = {"wounds": "simple"}
RUN = {"march": {"pace": 5, "route": [{"hexes": 16, "road": True}]}}
HEX = {"march": {"pace": 5, "route": [{"hexes": 1, "road": True}]}}
ICE = {"crossing": {"ground": "old ice", "yards": 15, "max_seconds": 300}}
FIRM = {"crossing": {"ground": "firm", "yards": 20}}


def fight(ground="firm", **more):
    return {"fight": {"ground": ground, "first": "a", "max_seconds": 30, "b": PLAIN, **more}}


def means(scenario):
    return mc.run(scenario, method="exact").summary().estimate


@pytest.mark.parametrize(
    ("scenes", "completed"),
    [([RUN, fight()], 0.629058345683), ([RUN, {"rest": "10 min"}, ICE, fight("old ice")], 0.677641507784)],
)
def test_the_figures_of_a_separate_implementation(scenes, completed):
    journey = Journey(party=JOE, rules=SIMPLE, scenes=scenes)
    expected = {"completed": completed, "collapsed": 0.0999374824274, "scene1_member1_fatigue": 5.9482600351}
    exact, sampled = means(journey), mc.run(journey, trials=50_000, seed=1)
    for name, value in expected.items():
        assert exact[name] == pytest.approx(value, abs=1e-10)
        found = sampled.estimate(name)
        assert abs(found.estimate - value) < found.ci_high - found.ci_low
    assert exact["completed"] + exact.filter(like="_fails").sum() == pytest.approx(1)


PAIR = [{**JOE, "name": "Ann", "footwear": "skis"}, {**PLAIN, "name": "Bo", "footwear": "skis", "move": 6}]
ALONE = {
    "march": (March, "character", {"completed": "arrived", "member2_fatigue": "member2_fatigue"}),
    "crossing": (Crossing, "character", {"completed": "crossed", "scene1_falls": "falls"}),
    "ski_run": (SkiRun, "character", {"completed": "arrived", "scene1_falls": "falls"}),
    "fight": (Fight, "a", {"completed": "a_wins", "member1_injury": "a1_injury", "member2_dead": "a2_dead"}),
}


@pytest.mark.parametrize("kind", ALONE)
def test_one_scene_is_that_scenario_trial_for_trial(kind):
    scenario, key, names = ALONE[kind]
    own = {"manner": "backward"} if kind == "crossing" else {"b": {"count": 3}} if kind == "fight" else {}
    journey = Journey(party=PAIR, scenes=[{kind: own}])
    found, alone = (
        Sampler(each, 3).scores(range(2000)) for each in (journey, scenario(**{key: journey.party}, **own))
    )
    for name, its in {**names, "seconds": "seconds"}.items():
        assert found[name] == pytest.approx(alone[its]), name
    assert len(np.unique(found[list(names)[-1]])) > 1


def test_a_rest_gives_back_fatigue_and_no_hp():
    party = [{"fatigue": 5, "injury": 2}, {"fatigue": 5, "traits": ["Fit"]}]
    found = means(Journey(party=party, scenes=[{"rest": 25}]))
    assert list(found[["member1_fatigue", "member2_fatigue", "member1_injury", "seconds"]]) == [3, 0, 2, 1500]


@pytest.mark.parametrize(("edition", "fatigue", "seconds"), [(3, 6, 4), (3, 7, 10), (4, 7, 4), (4, 8, 7)])
def test_the_slowed_cross_at_half_move(edition, fatigue, seconds):
    journey = Journey(party={**JOE, "fatigue": fatigue}, rules={"fatigue_edition": edition}, scenes=[FIRM])
    assert means(journey)["seconds"] == seconds


@pytest.mark.parametrize(("edition", "dodge"), [(3, 4), (4, 5)])
def test_the_slowed_dodge_at_half_just_once(edition, dodge):
    party = {**JOE, "fatigue": 8, "dodge": 9}
    journey = Journey(
        party=party, rules={"fatigue_edition": edition}, scenes=[fight(first="b", max_seconds=1)]
    )
    assert f"against {dodge} to dodge" in mc.play(journey, [10, 3, 18])


TIRED = [{**JOE, "name": "Ann", "fatigue": 8}, {**JOE, "name": "Bo"}]


def test_a_collapse_ends_the_journey():
    story = mc.play(Journey(party=TIRED, scenes=[HEX, FIRM]), [15, 10])
    assert [story.outcome[name] for name in ("completed", "collapsed", "scene1_fails")] == [False, True, True]


@pytest.mark.parametrize("key", ["when_one_collapses", "scenes.1.march.when_one_collapses"])
def test_one_who_is_left_behind_takes_no_further_part(key):
    scenes = [HEX, {"rest": 60}, HEX, ICE, fight(max_seconds=1)]
    journey = Journey(party=TIRED, rules=SIMPLE, scenes=scenes).replace({key: "leave him"})
    story = mc.play(journey, [15, 10, 10, 5, 5, 5, 3, 7])
    assert not [line for line in story.lines if "Ann" in line and not line.startswith("scene 1")]
    found = [
        story.outcome[name] for name in ("completed", "member1_fatigue", "member1_out", "scene3_seconds")
    ]
    assert found == [True, 9, True, 20]


def test_whoever_a_fight_puts_out_stays_out_and_wounds_carry_over():
    once = fight(first="b", max_seconds=1, b={**PLAIN, "tactics": {"first_target": 1}})
    journey = Journey(party=[{**JOE, "name": "Ann"}, {**JOE, "name": "Bo", "injury": 1}], rules=SIMPLE)
    story = mc.play(journey.replace({"scenes": [once, once]}), [3, 7, 3, 7, 3, 4, 3, 7])
    found = [story.outcome[name] for name in ("completed", "scene1_member1_out", "out", "member2_injury")]
    assert found == [True, True, 1, 4]


def test_injury_on_the_way_takes_effect_when_the_scene_ends():
    stumble = [("member 1 HT roll 1", 18), 17]
    two_hexes = {"march": {"route": [{"hexes": 2, "road": True}]}}
    simple = Journey(party={**JOE, "injury": 5}, rules=SIMPLE, scenes=[two_hexes, FIRM])
    outcome = mc.play(simple, [*stumble, 10]).outcome
    assert (outcome["scene1_seconds"], outcome["member1_out"], outcome["scene1_fails"]) == (40, True, True)
    full = Journey(party={**JOE, "injury": 11}, scenes=[HEX, HEX])
    assert mc.play(full, [*stumble, 12]).outcome["member1_dead"]
    assert mc.play(full, [*stumble, 11, *stumble]).outcome["completed"]


def test_ground_that_cannot_be_crossed_ends_it_there():
    result = mc.run(
        Journey(scenes=[{"rest": 1}, {"crossing": {"ground": "10 ft of water"}}, FIRM]), method="exact"
    )
    assert result.chance("scene2_fails") == 1
    assert any(note.startswith("Scene 2:") for note in result.notes)


def test_a_later_cut_off_casts_no_doubt_on_an_earlier_scene():
    result = mc.run(Journey(party=JOE, rules=SIMPLE, scenes=[RUN, fight(max_seconds=2)]), method="exact")
    assert "could be" in repr(result.chance("completed"))
    assert "could be" not in repr(result.chance("collapsed")) + repr(result.chance("scene1_fails"))


def test_the_timeline_is_the_figures_after_each_scene():
    result = mc.run(Journey(party=JOE, rules=SIMPLE, scenes=[RUN, {"rest": 20}, HEX]), method="exact")
    names = ("scene1_member1_fatigue", "scene2_member1_fatigue", "member1_fatigue")
    expected = [0, *(result.estimate(name).estimate for name in names)]
    assert list(result.timeline("member1_fatigue").estimate) == pytest.approx(expected)


def test_faults_name_the_journeys_own_keys():
    scenes = [{"march": {"pace": 9}}, {"fight": {"ground": "old ise"}}]
    with pytest.raises(
        mc.InputError, match=r"(?s)scenes\.1\.march\.pace: .*scenes\.2\.fight\.ground: .*'old ice'"
    ):
        Journey(scenes=scenes)
    for changes, key in (
        ({"party": [{}, {"load": 900}]}, r"party\.2"),
        ({"party.injury": 20}, r"party\.injury"),
        ({"party.tactics.first_target": 2}, r"party\.tactics\.first_target"),
        ({"scenes": [{"rest": 5, "fight": {}}]}, r"scenes\.1.*rest and fight"),
        ({"scenes": [{}]}, r"scenes\.1"),
        ({"scenes": [{"fihgt": {}}]}, "'fight'"),
    ):
        with pytest.raises(mc.InputError, match=key):
            Journey().replace(changes)


def test_the_best_pace_for_a_fight_to_come_is_a_walk():
    route = {"march": {"pace": 5, "route": [{"hexes": 4, "terrain": "forest"}]}}
    journey = Journey(party={**JOE, "st": 5}, rules=SIMPLE, scenes=[route, fight(max_seconds=4)])
    best = mc.best_tactics(journey, "scenes.1.march.pace", method="exact")
    assert best.value == pytest.approx(means(journey.replace({"scenes.1.march.pace": 1}))["completed"])


def test_one_tactic_serves_in_two_fights_against_foes_who_choose_too():
    weak = {**PLAIN, "hp": 2}
    scenes = [fight(max_seconds=2, b=weak), fight("old ice", max_seconds=3, b=weak)]
    journey = Journey(party={**JOE, "hp": 3}, rules=SIMPLE, scenes=scenes)
    best = mc.best_tactics(journey, "party.tactics.manoeuvre", against="scenes.2.fight.b", method="exact")
    assert means(best.variant)["completed"] == pytest.approx(best.value)
    assert mc.run(best.variant, trials=40_000, seed=1).chance("completed") == pytest.approx(
        best.value, abs=0.01
    )
    for manoeuvre in ("attack", "all-out attack"):
        assert (
            means(best.variant.replace({"party.tactics.manoeuvre": manoeuvre}))["completed"]
            <= best.value + 1e-9
        )


def test_a_fight_with_a_house_rule_can_be_a_scene():
    class SureFooted(Fight):
        def landing(self, missed_by):
            return mc.gurps.STANDING

    class Own(Journey):
        scene_types = Journey.scene_types | {"fight": SureFooted}

    falls = [
        mc.run(each(), trials=200, seed=1).estimate("scene4_a_falls").estimate for each in (Own, Journey)
    ]
    assert falls[0] == 0 < falls[1]


def test_only_an_idle_change_is_proved_idle():
    journey = Journey(party=JOE, rules=SIMPLE, scenes=[RUN, {"rest": 10}, ICE, fight()])
    same = Equivalence(journey, expected=True)
    for change in ({"rules.descent_gain": 2}, {"party.iq": 12}, {"scenes.2.rest": 10.0}):
        assert same.holds_for(journey.replace(change)), change
    for change in (
        {"rules.rest_per_fatigue": 5},
        {"rules.half_move_at": 4},
        {"rules.fall_injury": "1d"},
        {"party.fatigue": 1},
        {"party.injury": 1},
        {"party.weapon.skill": 14},
        {"scenes.2.rest": 20},
        {"scenes.3.crossing.yards": 21},
        {"scenes.4.fight.b.dr": 2},
    ):
        assert not same.holds_for(journey.replace(change)), change
