import pytest

from montecarlo.shattered.tables import CONDITIONS
from tests.shattered.staging import POST, battle, exact, labels, left, play


def under(*conditions, **more):
    return {"conditions": list(conditions), **more}


@pytest.mark.parametrize(
    ("conditions", "penalty"),
    [
        (["-1"], 1),
        (["−3"], 3),
        (["Generally Negative"], 1),
        (["deaf"], 1),
        (["cursed"], 2),
        (["blind"], 4),
        (["cursed", "-1"], 3),
        (["mute"], 0),
    ],
)
def test_penalties_stack_on_attack_and_damage(conditions, penalty):
    attacker = under(*conditions, weapon={"damage": 10})
    assert left(play(attacker, POST, [2 + penalty])) == (0, 100)
    assert left(play(attacker, POST, [3 + penalty])) == (0, 90 + penalty)
    assert left(play(attacker, POST, [8], rules={"penalties_reduce_damage": False})) == (0, 90)


def test_a_penalty_wears_off():
    assert left(play(under("-3"), POST, [3, 3, 3, 3, 6], steps=4)) == (0, 94)


@pytest.mark.parametrize("name", ["stunned", "paralyzed", "paralysed", "petrified", "unconscious"])
def test_he_cannot_act_for_the_duration(name):
    rules = {"conditions": {name.replace("sed", "zed"): {"turns": 2}}}
    story = play(under(name), {}, [1] * 4, steps=3, rules=rules)
    assert [roll.step for roll in story.rolls if roll.label == "a1 attack 1"] == [3]


@pytest.mark.parametrize(
    "order", [{}, {"besieger": "b"}, {"besieger": "none", "rules": {"initiative": "simultaneous"}}]
)
def test_a_stun_costs_one_turn_whoever_goes_first(order):
    stunner = {"spell": {"damage": 0, "inflicts": ["stunned"]}, "weapon": {"damage": 0}}
    sure = {"always_fails": 0, **order.get("rules", {})}
    duel = battle(
        stunner, {"ac": -9, "primary": 99, "weapon": {"damage": 0}}, **{**order, "rules": sure}, max_rounds=4
    )
    assert exact(duel).b_hits == pytest.approx(3)


@pytest.mark.parametrize(
    ("name", "lost"), [("bleeding", 3), ("intoxicated", 5), ("poisoned", 5), ("diseased", 5)]
)
def test_damage_each_turn_passes_armour(name, lost):
    assert left(play(POST, under("petrified", name), [], steps=7)) == (4, 8 - lost)


def test_poison_and_disease_are_one_umbrella():
    rules = {"conditions": {"intoxicated": {"damage": 3}}}
    assert left(play(POST, under("petrified", "poisoned", "diseased"), [], rules=rules)) == (4, 5)


def test_medical_attention_stops_bleeding_and_dying():
    story = play([{"remedies": 1}, under("petrified", "bleeding", "dying")], POST, [1] * 4, steps=5)
    assert left(story, "a.1") == (4, 7)


def test_the_dying_die_and_the_dead_are_out():
    assert not play(POST, under("dying"), [], steps=2).outcome["a_wins"]
    assert play(POST, under("dying"), [], steps=3).outcome["a_wins"]
    assert play(POST, under("dead"), []).outcome["rounds"] == 0
    assert play({"weapon": {"damage": 0, "inflicts": ["dead"]}}, POST, [8]).outcome["a_wins"]


def test_fear_may_cost_the_turn():
    story = play(under("fear"), POST, [50, 51, 1, 1], steps=3)
    assert labels(story) == ["a1 fear", "a1 fear", "a1 attack 1", "a1 attack 1"]


def test_the_confused_may_hit_an_ally_or_act_at_random():
    force = [under("confused", actions=2), POST]
    assert left(play(force, POST, [50, 50, ("a1 ally attack", 8), 4]), "a.1") == (0, 96)
    assert play(force, POST, [50, 51, 3]).state["a.0.taking_cover"]
    assert labels(play(force, POST, [51, 1, 1]))[1:] == ["a1 attack 1", "a1 attack 2"]


def test_the_mute_neither_cast_nor_challenge_but_can_throw_acid():
    story = play(under("mute", spell={}, traits=["hero"], tactics={"challenge_round": 1}), POST, [1])
    assert labels(story) == ["a1 attack 1"]
    assert "challenge" not in story
    assert labels(play(under("mute", spell={"special": "acid"}), POST, [1])) == ["a1 spell 1"]


def test_the_deaf_cannot_be_intimidated():
    story = play({"tactics": {"intimidate_round": 1}}, under("petrified", "deaf"), [1])
    assert labels(story) == ["a1 attack 1"]


def test_a_house_rule_adds_a_condition():
    rules = {"conditions": {"on fire": {"damage": 3, "turns": 2}}}
    story = play({"weapon": {"damage": 0, "inflicts": ["On Fire"]}}, POST, [8, 1, 1], steps=3, rules=rules)
    assert left(story) == (0, 94)


def test_the_table_holds_every_condition_that_the_text_names():
    named = "dead dying unconscious deaf blind mute stunned bleeding cursed confused fear paralyzed"
    assert {*named.split(), "intoxicated", "petrified"} < set(CONDITIONS)
