import pytest

import montecarlo as mc
from montecarlo.gurps import Fight
from tests.gurps.scripted import duel, exact, targets

CRITICAL, PASS, HIT, MISS = 3, 4, 7, 16
IDLE = {"weapon.skill": 0}
DEFT = {"hp": 1, "dr": 0, "weapon": {"skill": 15, "damage": "1 cr"}}
CLUMSY = {"hp": 1, "dr": 0, "weapon": {"skill": 10, "damage": "1 cr"}, "tactics.defence": "parry"}


def tiny(a, b):
    return exact(Fight(a=a, b=b, ground="firm", max_seconds=3, rules={"wounds": "simple"}))


def mobbed(defender, rolls):
    """Three attack b in turn, and he does not strike back."""
    return duel({"a": [{}] * 3, "b": IDLE | defender}, rolls=rolls)


def test_a_mirror_image_is_even_however_it_is_listed():
    got = tiny([DEFT, CLUMSY], [CLUMSY, DEFT])
    assert got["a_wins"] == pytest.approx(got["b_wins"], abs=1e-12)
    assert got["a1_out"] == pytest.approx(got["b2_out"], abs=1e-12)
    assert got["a_wins"] > 0.05


def test_the_order_of_listing_changes_no_odds():
    one, other = tiny([DEFT, CLUMSY], DEFT), tiny([CLUMSY, DEFT], DEFT)
    for metric in ("a_wins", "b_wins", "seconds", "a_out"):
        assert one[metric] == pytest.approx(other[metric], abs=1e-12)
    assert one["a1_out"] == pytest.approx(other["a2_out"], abs=1e-12)


def test_a_list_of_one_is_the_duel():
    assert tiny([DEFT], [CLUMSY]) == tiny(DEFT, CLUMSY)


def test_a_mirror_image_on_ice_is_even_under_full_wounds():
    side = [{}, {"footwear": "skis", "dx": 14}, {"tactics.target": "weakest"}]
    got = mc.run(Fight(a=side, b=side[::-1], max_seconds=40), trials=4000, seed=1).summary().estimate
    assert got["a_wins"] > 0.1
    assert got["a_wins"] == pytest.approx(got["b_wins"], abs=4 / 4000**0.5)


def test_he_retreats_once_between_his_turns():
    story = duel(
        {"a": [{}] * 2, "b": {"tactics.defence": "dodge"} | IDLE},
        rolls=[HIT, PASS, HIT, PASS, 1] * 2,
        seconds=2,
    )
    assert targets(story, "dodge") == [12, 9, 12, 9]


def test_a_failed_retreat_uses_it_up():
    story = mobbed({"footwear": "snowshoes"}, [HIT, 13, PASS, HIT, PASS, MISS, 1])
    assert targets(story, "dodge") == [9, 9]


def test_each_further_parry_is_at_minus_4():
    story = mobbed({"weapon.parry": 14, "tactics.defence": "parry"}, [HIT, PASS] * 3 + [1])
    assert targets(story, "parry") == [15, 10, 6]


def test_he_blocks_once_and_then_takes_the_next_best():
    story = mobbed({"weapon.parry": 12, "shield.block": 14}, [HIT, PASS] * 3 + [1])
    assert [targets(story, how) for how in ("block", "parry", "dodge")] == [[15], [12], [9]]


@pytest.mark.parametrize(
    ("tactics", "foe"),
    [
        ({"target": "weakest"}, "b2"),
        ({"target": "strongest"}, "b3"),
        ({"target": "weakest", "first_target": 1}, "b1"),
    ],
)
def test_whom_he_targets(tactics, foe):
    foes = [IDLE | {"hp": hp} for hp in (10, 5, 15)]
    assert f"to hit {foe}" in duel({"a.tactics": tactics, "b": foes}, rolls=[MISS])


def test_he_goes_for_the_fallen():
    foes = [IDLE, {"ground": "old ice"}]
    assert "to hit b2" in duel(
        {"first": "b", "a.tactics.target": "fallen", "b": foes}, rolls=[MISS, 13, MISS]
    )


def test_those_who_are_out_neither_act_nor_are_attacked():
    changes = {"rules.wounds": "simple", "a": DEFT | {"tactics.first_target": 1}, "b": [CLUMSY, CLUMSY]}
    story = duel(changes, rolls=[CRITICAL, MISS, CRITICAL], seconds=2)
    assert [story.outcome[key] for key in ("a_wins", "seconds", "b_out", "b_injury")] == [True, 2, 2, 2]


def test_he_attacks_only_those_in_reach():
    assert "to hit b2" in duel({"b": [{"elevation": 9}, IDLE]}, rolls=[MISS])


def test_namesakes_are_told_apart():
    assert "Orc (a2) rolls" in duel({"a": [{"name": "Orc"}] * 2, "b": IDLE}, rolls=[MISS, MISS, 1])


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"load": 900}, "a.2: A load"),
        ({"ground": "lava"}, "a.2.ground: "),
        ({"tactics.defence": "block"}, "a.2: They cannot block"),
        ({"tactics.first_target": 2}, "a.2.tactics.first_target"),
    ],
)
def test_a_fighters_fault_names_him(second, message):
    with pytest.raises(mc.InputError, match=message):
        Fight(a=[{}, second])
