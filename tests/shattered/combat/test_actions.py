import pytest

from tests.shattered.staging import POST, battle, exact, labels, left, play

SIMULTANEOUS = {"besieger": "none", "rules": {"initiative": "simultaneous"}}
FRAIL = {**POST, "hp": 1}


@pytest.mark.parametrize(
    ("ground", "advance"), [("plain", 12), ("bridge", 12), ("Rough", 6), ("deep water", 0)]
)
def test_a_move_goes_up_to_his_limit_over_the_ground(ground, advance):
    assert play({"actions": 2}, POST, [], distance=30, ground=ground).state["a.0.advance"] == advance


def test_ground_that_bars_him_is_a_result_with_its_reason():
    stuck = battle({}, {}, distance=3, ground="deep water", max_rounds=3)
    assert exact(stuck).unfinished == 1
    assert "a cannot advance over the deep water: it is 10 ft deep" in stuck.notes()[0]
    assert play({"traits": ["flying"]}, POST, [], distance=30, ground="lava").state["a.0.advance"] == 6


def test_he_moves_only_to_his_range_and_then_attacks():
    story = play({"actions": 2, "weapon": {"range": 8}}, POST, [("a1 attack 2", 1)], distance=10)
    assert story.state["a.0.advance"] == 2


@pytest.mark.parametrize(("distance", "b_move", "advances"), [(8, 6, (4, 4)), (7, 6, (4, 4)), (7, 2, (5, 2))])
def test_figures_who_both_close_meet_between(distance, b_move, advances):
    state = play({}, {"move": b_move}, [], distance=distance, **SIMULTANEOUS).state
    assert (state["a.0.advance"], state["b.0.advance"]) == advances


def test_a_declared_move_is_changed_when_the_foe_arrives():
    assert labels(play({}, {}, [1], distance=6)) == ["b1 attack 1"]
    assert play({}, {"tactics": {"reconsiders": False}}, [], distance=6).outcome["b_wasted_actions"] == 1


def test_he_reconsiders_once_an_encounter():
    killer = {"actions": 2, "weapon": {"damage": 9}, "tactics": {"target": "weakest"}}
    foes = [{**POST, "hp": hp} for hp in (1, 2, 3, 4)]
    story = play(killer, foes, [8, 8, 8], steps=2)
    assert (story.outcome["b_losses"], story.outcome["a_wasted_actions"]) == (3, 1)
    assert story.count("reconsiders") == 1
    for rules in ({"reconsiderations": 2}, {"declares_target": False}):
        assert play(killer, foes, [8] * 4, steps=2, rules=rules).outcome["a_wins"]


def test_he_can_pick_the_strongest():
    assert left(play({"tactics": {"target": "strongest"}}, [FRAIL, POST], [8, 3]), "b.1") == (0, 97)


def test_a_spell_takes_one_action_ignores_size_and_runs_out():
    caster = {"actions": 2, "spell": {"damage": 8}}
    story = play(caster, {**POST, "size": 3}, [("a1 spell 1", 8), ("a1 attack 2", 1)])
    assert left(story) == (0, 92)


@pytest.mark.parametrize(
    ("traits", "taken", "chance"), [([], "soft", 2 / 8), ([], "hard", 0), (["titan"], "soft", 6 / 8)]
)
def test_take_cover(traits, taken, chance):
    hider = {
        "armour_hp": 0,
        "ac": 5,
        "traits": traits,
        "tactics": {"advances": False, "take_cover": "when idle"},
    }
    duel = battle(hider, {"weapon": {"range": 9}}, distance=5, max_rounds=2, rules={"taken_cover": taken})
    assert exact(duel).b_hits == pytest.approx(2 * chance)


def test_attacking_gives_up_taken_cover():
    story = play({"tactics": {"take_cover": "every round"}}, {}, [1, 1, 1], steps=2)
    assert ["soft cover" in line for line in story.lines if "b attacks" in line] == [True, False]


@pytest.mark.parametrize(
    ("items", "attacks"),
    [({"items_in_hands": 2, "items_readied": 1}, 2), ({"items_in_hands": 3}, 1), ({"items_readied": 2}, 1)],
)
def test_dropping_two_held_items_and_one_readied_is_free(items, attacks):
    archer = {"actions": 2, "weapon": {"range": 9}, "sidearm": {"damage": 10}, **items}
    assert left(play(archer, POST, [8] * attacks)) == (0, 100 - 10 * attacks)


def test_a_reinforcement_is_safe_until_deployed_and_keeps_his_force_in_the_battle():
    story = play({}, [FRAIL, {"arrives": 3}], [8, 1, ("a1 attack 1", 1), ("b2 attack 1", 1)], steps=3)
    assert (story.outcome["a_wins"], story.outcome["b_losses"]) == (False, 1)


def test_at_mass_scale_a_figure_is_a_unit_and_a_round_is_ten():
    outcome = play({}, {**POST, "hp": 10, "troops": 500}, [8, 3], scale="mass").outcome
    assert (outcome["b_troops_lost"], outcome["heroic_rounds"]) == (150, 10)
