import pytest

import montecarlo as mc
from montecarlo.params.inventory import parameters
from montecarlo.shattered import Crossing, Figure, Skirmish
from tests.shattered.staging import POST, battle

FROM_THE_TEXT = {
    "soft_cover": -4,
    "natural_cost": 2,
    "climb_cost": 1,
    "fence_cost": 2,
    "check_from_height": 2,
    "feet_per_unit": 10,
    "fast_actions": 1,
    "most_redeterminations": 3,
    "losses_trigger": 50,
    "lull_rounds": 3,
    "reconsiderations": 1,
    "free_drops_in_hands": 2,
    "free_drops_readied": 1,
    "mass_rounds": 10,
    "always_fails": 1,
}


def test_every_number_of_the_rules_is_from_the_text_or_marked_assumed():
    numbers = {
        each.key.removeprefix("rules."): each.value
        for each in parameters(Skirmish())
        if each.key.count(".") == 1 and each.key.startswith("rules.")
        if type(each.value) in (int, float) and each.kind != "assumed"
    }
    assert numbers == FROM_THE_TEXT


def test_a_figures_statistics_are_marked_assumed():
    assumed = {each.key for each in parameters(Skirmish(a=Figure())) if each.kind == "assumed"}
    assert {"a.action_die", "a.hp", "a.ac", "a.armourless_ac", "a.actions", "a.weapon.damage"} <= assumed


def test_all_faults_of_a_skirmish_come_together():
    with pytest.raises(mc.InputError) as caught:
        Skirmish(
            a=[{"cover": "wal", "conditions": ["stuned"]}, {"tactics": {"challenge_round": 1}}],
            b=Figure(weapon={"inflicts": ["poisond"]}, arrives=3, tactics={"intimidate_round": 2}),
            ground="ruogh",
            rules={"umbrellas": {"drunk": "intoxicted"}},
        )
    for part in (
        "a.1.cover: 'wal' is nothing that gives cover. Did you mean 'wall'?",
        "a.1.conditions: There is no condition 'stuned'. Did you mean 'stunned'?",
        "a.2.tactics.challenge_round: only a hero",
        "b.weapon.inflicts: There is no condition 'poisond'. Did you mean 'poisoned'?",
        "b.tactics.intimidate_round: round 2 is before the arrival",
        "ground: There is no terrain 'ruogh'. Did you mean 'rough'?",
        "rules.umbrellas.drunk",
    ):
        assert part in str(caught.value)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"a": [{}] * 21}, "limit of 20"),
        ({"a.action_die": "2d6"}, "one plain die"),
        ({"a.traits": ["titen"]}, "Did you mean 'titan'"),
        ({"ground": "wall"}, "is an obstacle"),
        ({"rules.size_bands.larger.at_least": 3}, "its own at_least"),
    ],
)
def test_a_bad_skirmish_is_refused(changes, message):
    with pytest.raises(mc.InputError, match=message):
        Skirmish().replace(changes)


def test_all_faults_of_a_route_come_together():
    route = [{"terrain": "fense"}, {"terrain": "shrub", "height": 1}, {"way": "around"}, {"way": "break"}]
    with pytest.raises(mc.InputError, match=r"(?s)1.terrain.*'fence'.*2.height.*3.around.*4.hp"):
        Crossing(route=route)
    with pytest.raises(mc.InputError, match="past the limit"):
        Crossing(route=[{"length": 10_000, "cost": 9}])


def test_timelines_follow_the_closing():
    result = mc.run(battle({}, POST, distance=15, max_rounds=3), trials=10, seed=1)
    assert result.timeline("gap").estimate.tolist() == [15, 9, 3, 0]


def test_a_subclass_replaces_one_rule():
    class ArmourKeepsItsAC(Skirmish):
        def armour_class(self, who):
            return who.figure.ac

    duel = battle({}, {**POST, "ac": 9, "armourless_ac": 2})
    assert mc.play(duel, [4, 1], steps=1).outcome["a_hits"] == 1
    assert mc.play(ArmourKeepsItsAC(**dict(duel)), [4], steps=1).outcome["a_hits"] == 0
