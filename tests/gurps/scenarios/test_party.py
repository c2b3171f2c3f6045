import pytest

import montecarlo as mc
from montecarlo.gurps import March
from tests.gurps.scripted import exact, odds, targets

PASS, FAIL = 4, 16


def party(*members, hexes, **more):
    return March(character=list(members), route=[{"hexes": hexes, "road": True}], **more)


def test_the_party_keeps_to_its_slowest_and_the_rest_roll_easier():
    march = party({"name": "Ann"}, {"name": "Bo", "move": 2}, hexes=1)
    story = mc.play(march, [PASS, PASS])
    assert targets(story) == [11 + 2, 11 - 1]
    assert story.outcome["seconds"] == pytest.approx(100 / 3)
    assert march.notes() == ["The party goes no faster than pace 3 while Bo is with it."]


def test_one_who_is_slowed_slows_everyone():
    story = mc.play(party({}, {"st": 4}, hexes=2), [PASS, FAIL, PASS, PASS])
    assert targets(story) == [11, 11, 14, 11]
    assert [story.outcome[key] for key in ("seconds", "slowed", "member1_slowed")] == [20 + 50, True, False]


def test_a_collapse_halts_the_party():
    outcome = mc.play(party({"st": 2}, {}, hexes=3), [FAIL, PASS]).outcome
    assert [outcome[key] for key in ("collapsed", "anyone_arrived", "seconds")] == [True, False, 50]


def test_or_it_leaves_him_and_speeds_up():
    march = party({"st": 2}, {}, hexes=3, when_one_collapses="leave him")
    outcome = mc.play(march, [FAIL, PASS, FAIL, FAIL]).outcome
    assert [outcome[key] for key in ("arrived", "member1_arrived", "member2_arrived")] == [False, False, True]
    assert (outcome["seconds"], outcome["fatigue"], outcome["member1_fatigue"]) == (50 + 20 + 20, 2, 1)


def test_members_roll_apart():
    got = exact(party({"st": 4}, {"st": 4, "ht": 9}, hexes=1))
    assert got["slowed"] == pytest.approx(1 - odds(11) * odds(9))
    assert got["member2_fatigue"] == pytest.approx(1 - odds(9))


def test_the_order_of_listing_changes_no_odds():
    weak, slow = {"st": 5}, {"st": 6, "move": 4}
    one, other = exact(party(weak, slow, hexes=5)), exact(party(slow, weak, hexes=5))
    for metric in ("fatigue", "injury", "seconds", "slowed", "collapsed", "arrived"):
        assert one[metric] == pytest.approx(other[metric])
    assert one["member1_collapsed"] == pytest.approx(other["member2_collapsed"])


def test_a_members_fault_names_him():
    with pytest.raises(mc.InputError, match=r"character.2 \(Bo\): A load of 900 lb"):
        party({}, {"name": "Bo", "load": 900}, hexes=1)


def test_namesakes_are_told_apart():
    assert "Porter (member 2) rolls" in mc.play(
        party({"name": "Porter"}, {"name": "Porter"}, hexes=1), [PASS, PASS]
    )
