import pytest

import montecarlo as mc
from montecarlo.shattered import Skirmish
from tests.shattered.staging import POST, battle, exact, labels, play

OPEN = {"besieger": "none"}
TWO = {"actions": 2}
A, B = ["a1 attack 1", "a1 attack 2"], ["b1 attack 1", "b1 attack 2"]
AT_ONCE = [A[0], B[0], A[1], B[1]]
ROLLS = ["a initiative", "b initiative"]


def choosing(pace):
    return {**TWO, "tactics": {"initiative": pace}}


@pytest.mark.parametrize(
    ("a", "b", "order"),
    [
        ("fast", "slow", [A[0], *B]),
        ("slow", "fast", [B[0], *A]),
        ("roll", "fast", [B[0], *A]),
        ("slow", "roll", B + A),
        ("fast", "fast", [A[0], B[0]]),
        ("slow", "slow", AT_ONCE),
    ],
)
def test_fast_goes_first_with_one_action(a, b, order):
    assert labels(play(choosing(a), choosing(b), [1] * len(order), **OPEN)) == order


@pytest.mark.parametrize(
    ("b", "rolls", "order"),
    [
        ({}, [5, 4], A + B),
        ({}, [4, 5], B + A),
        ({}, [4, 4], AT_ONCE),
        ({"perception": 4}, [5, 4], B + A),
        ({"primary": 4, "perception": 3}, [6, 4], AT_ONCE),
        ({"conditions": ["-2"]}, [4, 5], A + B),
    ],
)
def test_rolled_initiative_adds_the_better_of_primary_and_perception(b, rolls, order):
    story = play(choosing("fast"), {**TWO, **b}, [*rolls, 1, 1, 1, 1], rules={"initiative": "rolled"}, **OPEN)
    assert labels(story) == ROLLS + order


def test_a_force_rolls_the_die_of_its_best_figure():
    story = play([{**POST, "action_die": 4}, {**POST, "action_die": 12}], POST, [12, 8], **OPEN)
    assert "a rolls 12+2" in story


def test_a_coin_can_settle_ties():
    coin = {**OPEN, "rules": {"initiative_ties": "coin"}}
    assert labels(play(TWO, TWO, [4, 4, 2, 1, 1, 1, 1], **coin))[3:] == B + A
    assert labels(play(choosing("slow"), choosing("slow"), [2, 1, 1, 1, 1], **coin))[1:] == B + A


def test_simultaneous_blows_all_land():
    frail = {**TWO, "hp": 1, "armour_hp": 0}
    story = play(frail, frail, [8, 1, 1, 8, 1], rules={"initiative": "simultaneous"}, **OPEN)
    assert story.outcome["draw"]
    assert play(frail, frail, [5, 4, 8, 1], **OPEN).outcome["a_wins"]


@pytest.mark.parametrize("rule", ["fast_slow", "rolled", "simultaneous"])
def test_a_besieger_always_goes_first(rule):
    story = play(choosing("fast"), TWO, [1] * 20, steps=5, besieger="b", rules={"initiative": rule})
    assert labels(story) == (B + A) * 5


def test_an_ambusher_goes_first_in_the_first_round_only():
    assert labels(play(TWO, TWO, [8, 1, *[1] * 8], steps=2, ambusher="b", **OPEN)) == ROLLS + B + A + A + B
    assert labels(play(TWO, TWO, [1] * 8, steps=2, ambusher="b", besieger="a")) == B + A + A + B


def redetermined_in(a, b, steps, rules_of=Skirmish, **changes):
    """The rounds that end with fresh initiative rolls, in a battle that chance does not affect."""
    scenario = rules_of(**dict(battle(a, b, max_rounds=steps, **OPEN, **changes)))
    story = mc.run(scenario, trials=1, seed=0).narrate()
    rounds = [roll.step for roll in story.rolls if roll.label == "a initiative"][1:]
    assert story.outcome["redeterminations"] == len(rounds)
    return rounds


HARMLESS = {"weapon": {"damage": 0}}
NO_LULL = {"lull_rounds": 50}


def hero(**tactics):
    return {**HARMLESS, "traits": ["hero"], "tactics": tactics}


def dies_in(round_):
    return {**POST, "hp": round_, "conditions": ["petrified", "intoxicated"]}


def test_three_quiet_rounds_trigger_at_most_three_times():
    assert redetermined_in(POST, POST, 20) == [3, 6, 9]
    assert redetermined_in(POST, POST, 11, rules={"most_redeterminations": 4, "lull_rounds": 2}) == [
        2,
        4,
        6,
        8,
    ]


@pytest.mark.parametrize("rules", [{"redetermination": False}, {"triggers": ["magic"]}])
def test_the_rule_is_optional(rules):
    assert redetermined_in(POST, POST, 7, rules=rules) == []


def test_any_trigger_restarts_the_count():
    assert redetermined_in(hero(challenge_round=2), POST, 9) == [2, 5, 8]


def test_half_a_force_lost_triggers_once_a_side():
    force = [dies_in(1), dies_in(2), dies_in(3), POST]
    assert redetermined_in(force, [dies_in(4), POST], 6, rules=NO_LULL) == [2, 4]
    assert redetermined_in([dies_in(1), dies_in(3), POST], POST, 5, rules=NO_LULL) == [3]


def test_a_subclass_replaces_what_counts_as_heavy_losses():
    class FirstLossIsHeavy(Skirmish):
        def has_heavy_losses(self, force):
            return mc.any_of(~who.alive for who in force)

    force = [dies_in(1), dies_in(3), POST, POST]
    assert redetermined_in(force, POST, 5, rules=NO_LULL) == [3]
    assert redetermined_in(force, POST, 5, FirstLossIsHeavy, rules=NO_LULL) == [1]


@pytest.mark.parametrize(("out_of", "rounds"), [("deployed", [1]), ("whole force", [])])
def test_whether_reinforcements_to_come_count_towards_strength(out_of, rounds):
    force = [dies_in(1), POST, {**POST, "arrives": 2}]
    assert redetermined_in(force, POST, 1, rules={"losses_out_of": out_of}) == rounds


def test_reinforcements_trigger_each_time_and_once_a_round():
    force = [hero(challenge_round=2), {**POST, "arrives": 2}, {**POST, "arrives": 4}]
    assert redetermined_in(force, [POST, {**POST, "arrives": 2}], 5, rules=NO_LULL) == [2, 4]


@pytest.mark.parametrize(
    "user",
    [
        {"weapon": {"damage": 0, "special": kind}}
        for kind in ("special ability", "poison", "Greek Fire", "acid")
    ]
    + [{**HARMLESS, "spell": {"damage": 0, "uses": 3}}, {"weapon": {"damage": 0, "inflicts": ["Poisoned"]}}],
)
def test_magic_and_its_like_trigger_once_a_battle(user):
    assert redetermined_in({**user, "hp": 99}, {**user, "hp": 99}, 4, rules=NO_LULL) == [1]


@pytest.mark.parametrize(("traits", "roll", "more"), [(["hero"], 5, [1, 8]), (["hero"], 4, []), ([], 5, [])])
def test_only_a_heros_successful_intimidation_triggers(traits, roll, more):
    bully = {"traits": traits, "tactics": {"intimidate_round": 1}}
    story = play(bully, POST, [8, 1, ("a1 intimidation", roll), *more], **OPEN)
    assert story.outcome["redeterminations"] == story.outcome["initiative_shifts"] == bool(more)
    assert ("now suffers 'fear'" in story) == (roll == 5)


def test_the_new_order_holds_from_the_next_round():
    story = play(hero(challenge_round=1), {}, [8, 1, 1, 1, 1, 8, 1, 1], steps=2, **OPEN)
    assert labels(story) == [*ROLLS, A[0], B[0], *ROLLS, B[0], A[0]]


def test_the_three_rules_roll_the_same_dice():
    duel = battle(HARMLESS, HARMLESS, max_rounds=6, **OPEN)
    stories = [
        mc.run(duel.replace({"rules.initiative": rule}), trials=1, seed=3).narrate()
        for rule in ("fast_slow", "rolled", "simultaneous")
    ]
    attacks = [{roll for roll in story.rolls if "attack" in roll.label} for story in stories]
    assert len(attacks[0]) == 12
    assert attacks[0] == attacks[1] == attacks[2]


def test_the_default_forces_differ_only_in_initiative():
    found = mc.run(Skirmish(rules={"initiative": "simultaneous"}), trials=20_000, seed=1)
    assert found.chance("a_wins") == pytest.approx(found.chance("b_wins"), abs=0.025)


def test_the_first_initiative_roll_is_reported():
    found = exact(battle({"perception": 3}, {}, max_rounds=1, **OPEN))
    assert found.a_led_first == pytest.approx(36 / 64)
