import pytest

import montecarlo as mc
from montecarlo.adnd import Character, Passage, Tunnel
from tests.adnd.answers import exact


def trip(*stretches, character=None, **more):
    path = [Passage(width=width, height=height, length=length) for width, height, length in stretches]
    return Tunnel(path=path, character=character or Character(), **more)


def outcome(*stretches, **more):
    return mc.play(trip(*stretches, **more), []).outcome


@pytest.mark.parametrize(
    ("height", "posture", "rounds"),
    [
        (6, None, 10), ("71.9 in", "stooped", 15), (4, "stooped", 15), (3.999, "crawled", 20),
        (1.501, "crawled", 20), ("1 1/2 ft", "slithered", 40), (1, "slithered", 40),
    ],
)  # fmt: skip
def test_postures_and_their_rates(height, posture, rounds):
    found = outcome((5, height, 120))
    assert found["rounds"] == rounds
    assert [name for name in ("stooped", "crawled", "slithered") if found[name]] == [posture] * bool(posture)
    assert outcome((5, height, 120), exploring=False)["rounds"] == rounds / 10


@pytest.mark.parametrize(
    ("race", "height", "metric"),
    [
        ("elf", "3 1/3 ft", "stooped"), ("elf", 3.33, "stooped"), ("elf", "40 in", "stooped"),
        ("elf", 3.32, "crawled"), ("half-orc", 11 / 3, "stooped"), ("gnome", "10.5 in", "slithered"),
        ("halfling", 0.67, "through"), ("halfling", 0.66, "stuck"), ("half-orc", 1.33, "through"),
    ],
)  # fmt: skip
def test_boundaries_survive_decimals(race, height, metric):
    assert outcome((5, height, 10), character=Character(race=race))[metric]


def test_a_share_in_the_rules_may_be_a_fraction_or_its_decimal():
    for share in ("2/3", 0.67, "0.667"):
        assert outcome((5, 4, 120), rules={"crawl_under": share, "stooping.rate": share})["rounds"] == 15


def test_girth_and_pack():
    stout = Character(girth="6 in", pack="1 ft", armour="chain")
    assert not outcome((3.75, 2.75, 1), character=stout)["pack_off"]
    packless, bare = outcome((2.75, 9, 1), character=stout), outcome((9, 1.5, 1), character=stout)
    assert (packless["pack_off"], packless["armour_off"]) == (True, False)
    assert (bare["pack_off"], bare["armour_off"], bare["through"]) == (True, True, True)
    assert outcome((2.49, 9, 1), character=stout)["stuck"]
    assert outcome((1.75, 0.75, 1), character=Character(girth="-3 in"))["through"]


@pytest.mark.parametrize(("sheds", "narrowest"), [("nothing", 4), ("pack", 3), ("armour", 2)])
def test_he_may_refuse_to_take_things_off(sheds, narrowest):
    knight = Character(armour="full plate", pack=1, tactics={"sheds": sheds})
    assert outcome((narrowest, 9, 1), character=knight)["through"]
    assert outcome((narrowest - 0.01, 9, 1), character=knight)["stuck"]


def test_armour_slows_him_only_while_it_is_on_and_comes_off_once_for_a_run_of_squeezes():
    wide, tight = (9, 9, 60), (2, 9, 120)
    knight = Character(armour="plate")
    assert outcome(wide, tight, tight, wide, tight, character=knight)["rounds"] == 50
    assert (
        outcome(wide, tight, tight, wide, tight, character=knight, rules={"strip_rounds": 7})["rounds"] == 64
    )


PARTY = [Character(name="Tall"), Character(name="Pip", race="halfling", weapon="dagger")]


def test_a_party_goes_at_the_pace_of_the_slowest_in_each_stretch():
    assert outcome((9, 9, 90), (9, 3, 60), character=PARTY)["rounds"] == 10 + 10


def test_a_party_halts_or_leaves_one_who_is_stuck():
    path = (9, 9, 90), (1.5, 3, 90), (9, 3, 90)
    halted, left = (outcome(*path, character=PARTY, when_one_is_stuck=way) for way in ("halt", "leave him"))
    names = ("rounds", "feet", "member1_stuck", "member2_stuck", "member2_through", "through", "crawled")
    assert [halted[name] for name in names] == [10, 90, True, False, False, False, False]
    assert [left[name] for name in names] == [30, 270, True, False, True, False, False]


def test_rolled_sizes_against_a_closed_form():
    # He passes 2 widths in 3 and 3 heights in 4, then has a ceiling of 2, 4 or 6 ft.
    tunnel = trip(("1d3", "1d4x6 in", "2d6"), (5, "1d3x2", 120))
    found = exact(tunnel)
    squeeze = 7 * 10 * (4 + 4 + 2) / 3 / 120
    assert found["through"] == pytest.approx(1 / 2)
    assert found["rounds"] == pytest.approx((squeeze + (20 + 15 + 10) / 3) / 2)
    assert found["feet"] == pytest.approx(127 / 2)
    sampled = mc.run(tunnel, trials=20_000, seed=1).given(through=True).summary()
    assert sampled.loc["rounds", "estimate"] == pytest.approx(squeeze + 15, rel=0.01)


def test_a_roll_of_nothing_is_a_dead_end():
    assert exact(trip(("1d4-2", 5, "1d2-5"), character=Character(girth=-5)))["through"] == pytest.approx(
        1 / 2
    )


def test_what_is_no_matter_of_chance_is_told():
    party = [
        Character(name="Tall", armour="plate", spare_weapons=["dagger"]),
        Character(name="Wide", girth=1, armour="ring"),
    ]
    tunnel = trip((2, 3, 10), character=party, when_one_is_stuck="leave him")
    assert tunnel.notes() == [
        "In stretch 1, Tall goes on hands and knees, must take off the armour and has no room for the long "
        "sword; Wide does not fit (even without the armour it would have to be 3 ft wide and 2 ft high)."
    ]
    story = mc.play(tunnel, [])
    assert "have room are dagger, short sword, hand axe, spear, scimitar\n" in story
    assert "with the armour off; no room for the long sword; the dagger serves" in story
    assert (story.outcome["member1_weapon_barred"], story.outcome["member1_unarmed"]) == (True, False)


@pytest.mark.parametrize(
    ("size", "complaint"),
    [
        (-1, "from 0 to"),
        (float("nan"), "from 0 to"),
        ("1d6 furlongs", "no unit"),
        ("1d6/2", "1d3"),
        ("wide", "not an amount"),
        ("1d9000", "too large"),
    ],
)
def test_bad_sizes(size, complaint):
    with pytest.raises(mc.InputError, match=rf"^path\.1\.width: .*{complaint}"):
        Tunnel(path=[{"width": size, "height": 5, "length": 5}])
