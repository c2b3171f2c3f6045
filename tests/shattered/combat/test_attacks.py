import pytest

import montecarlo as mc
from montecarlo.shattered import Skirmish
from tests.shattered.staging import POST, battle, exact, labels, left, play

ARMOURED = {**POST, "armour_hp": 20, "ac": 7}
D12 = {"damage": "1d12"}


@pytest.mark.parametrize(
    ("difference", "to_armour", "to_wearer"),
    [(-5, 2, 0), (-3, 2, 0), (-2, 4, 0), (-1, 8, 0), (0, 8, 0), (1, 8, 0), (2, 4, 4), (3, 8, 8), (6, 8, 8)],
)
def test_each_size_band_shares_out_a_hit_of_eight(difference, to_armour, to_wearer):
    story = play({"weapon": {**D12, "size": difference + 1}}, {**ARMOURED, "size": 1}, [8, 8])
    assert left(story) == (20 - to_armour, 100 - to_wearer)


def test_a_subclass_replaces_the_size_band():
    class SizeCountsForAll(Skirmish):
        def size_band(self, attack, foe):
            return self.rules.size_band(attack.size - foe.figure.size)

    duel = battle({"weapon": {**D12, "size": 2, "proficient": False}}, ARMOURED)
    assert left(mc.play(duel, [8, 8], steps=1)) == (12, 100)
    assert left(mc.play(SizeCountsForAll(**dict(duel)), [8, 8], steps=1)) == (16, 96)


@pytest.mark.parametrize("size", [-3, -2, 2, 3])
def test_size_counts_only_for_the_proficient(size):
    assert left(play({"weapon": {**D12, "size": size, "proficient": False}}, ARMOURED, [8, 8])) == (12, 100)


@pytest.mark.parametrize(
    ("size", "damage", "rules", "after"),
    [
        (-3, 3, {}, (19, 100)),
        (-3, 3, {"least_damage": 0}, (20, 100)),
        (-2, 5, {}, (18, 100)),
        (-2, 5, {"damage_rounds": "up"}, (17, 100)),
        (2, 5, {}, (17, 98)),
        (2, 9, {"size_bands": {"Larger": {"to_wearer": 1 / 3}}}, (14, 97)),
    ],
)
def test_shares_are_rounded(size, damage, rules, after):
    assert left(play({"weapon": {**D12, "size": size}}, ARMOURED, [8, damage], rules=rules)) == after


@pytest.mark.parametrize(
    ("size", "armour", "hp"), [(0, 3, 95), (2, 3, 95), (3, 3, 92), (3, 0, 92), (2, 0, 92)]
)
def test_excess_carries_over_but_never_counts_twice(size, armour, hp):
    assert left(play({"weapon": {**D12, "size": size}}, {**POST, "armour_hp": armour}, [8, 8])) == (0, hp)


def test_ac_drops_when_the_armour_is_gone():
    foe = {**POST, "armour_hp": 4, "ac": 9, "armourless_ac": 4}
    story = play({}, foe, [6, 7, 3, 6, 7, 1, 2, 5], steps=5)  # miss, 3 damage, miss, the last 1, a hit on 2
    assert left(story) == (0, 95)
    assert "AC drops to 4" in story


def test_armourless_ac_follows_ac_if_left_out():
    assert left(play({}, {**POST, "ac": 9}, [6])) == (0, 100)
    assert left(play({}, {**POST, "ac": 9, "armour_hp": 1}, [7, 1, 4, 5, 2], steps=3)) == (0, 98)


@pytest.mark.parametrize(
    ("die", "ac", "chance"), [("d4", 99, 1 / 4), ("d4", -99, 3 / 4), (20, 13, 1 / 2), ("1d8", 7, 1 / 2)]
)
def test_the_top_face_always_hits_and_a_one_always_misses(die, ac, chance):
    found = exact(battle({"action_die": die}, {**POST, "ac": ac}, max_rounds=1))
    assert found.a_hits == pytest.approx(chance)


def test_huge_numbers_do_not_wrap():
    giant = {"weapon": {"damage": 400_000, "size": 3}}
    story = play(giant, {**POST, "hp": 1_000_000, "armour_hp": 500_000}, [8, 8], steps=2)
    assert left(story) == (0, 200_000)


BOW = {"weapon": {"range": 10}}


@pytest.mark.parametrize(
    ("cover", "chance"),
    [("", 6 / 8), ("soft", 2 / 8), ("Tree", 2 / 8), ("shrub", 2 / 8), ("fence", 2 / 8), ("structure", 2 / 8)]
    + [(cover, 0) for cover in ("hard", "hill", "boulder", "WALL")],
)
def test_cover_against_missiles_and_none_for_titans(cover, chance):
    def hits(**more):
        return exact(battle(BOW, {**POST, "cover": cover, **more}, distance=5, max_rounds=1)).a_hits

    assert hits() == pytest.approx(chance)
    assert hits(traits=["Titan"]) == hits(traits=["towering"]) == pytest.approx(6 / 8)


@pytest.mark.parametrize(("hinders", "chance"), [("all attacks", 2 / 8), ("missiles", 6 / 8)])
def test_soft_cover_in_melee(hinders, chance):
    duel = battle({}, {**POST, "cover": "fence"}, max_rounds=1, rules={"soft_cover_hinders": hinders})
    assert exact(duel).a_hits == pytest.approx(chance)


def test_cover_is_lost_by_advancing():
    story = play(BOW, {"cover": "wall", "move": 1}, [("a1 attack 1", 5), 3], steps=2, distance=9)
    assert left(story) == (1, 8)


def test_a_structure_falls_at_zero_hp_and_its_cover_with_it():
    engine = {"weapon": {"range": 10, "damage": "1d20", "wrecks": True}}
    script = [("a1 attack 1 damage", 19), ("a1 attack 1 damage", 11), ("a1 attack 1", 3), 7]
    story = play(engine, {**POST, "cover": "wall"}, script, steps=3, distance=5)
    assert (story.outcome["b_cover_destroyed"], left(story)) == (1, (0, 93))


def test_a_wall_must_be_climbed_to_come_to_blows():
    walled = {**POST, "cover": "wall"}
    script = [("a1 climb 1", 4), ("a1 climb 1", 5), ("a1 attack 1", 3), 2]
    assert left(play({}, walled, script, steps=3)) == (0, 98)
    assert left(play({"scaling_gear": True}, walled, script[2:], steps=2)) == (0, 98)
    assert left(play({"traits": ["flying"]}, walled, script[2:])) == (0, 98)


WRECKER = {"weapon": {"wrecks": True}}


@pytest.mark.parametrize("cover", ["wall", "fence", "structure"])
def test_what_stops_his_foes_blows_stops_his_own(cover):
    story = play(WRECKER, {"cover": cover}, [1, 1], steps=2)
    assert labels(story) == ["a1 attack 1 damage"] * 2


def test_a_defender_strikes_only_one_who_has_climbed_in_but_shoots_anyone():
    assert labels(play({}, {"cover": "wall"}, [1])) == ["a1 climb 1"]
    assert labels(play({}, {"cover": "wall"}, [8, 1])) == ["a1 climb 1", "b1 attack 1"]
    assert labels(play({}, {"cover": "wall", "weapon": {"range": 6}}, [1, 1])) == [
        "a1 climb 1",
        "b1 attack 1",
    ]
    assert labels(play({"traits": ["flying"]}, {"cover": "wall"}, [1, 1])) == ["a1 attack 1", "b1 attack 1"]


def test_two_behind_walls_come_to_blows_once_either_climbs_the_others():
    assert labels(play({"cover": "wall"}, {"cover": "wall"}, [8, 1])) == ["a1 climb 1", "b1 attack 1"]


def test_a_defender_who_advances_leaves_his_wall():
    assert play(POST, {"cover": "wall"}, [], distance=4).state["b.0.advance"] == 4


def test_a_wrecker_wastes_no_blows_on_cover_that_does_not_hinder_him():
    archer = {"cover": "boulder", "weapon": {"range": 6}}
    assert exact(battle(WRECKER, archer)).a_wins == pytest.approx(exact(battle({}, archer)).a_wins)


def test_breaking_a_wall_costs_the_wrecker_only_the_first_blow():
    # With one action each, the blow that fells the wall leaves the defender to strike first.
    in_the_open = exact(battle({}, {}, besieger="b")).a_wins
    assert exact(battle(WRECKER, {"cover": "wall"})).a_wins == pytest.approx(in_the_open)
