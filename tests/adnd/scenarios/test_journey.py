"""adnd.journey, against its scenes alone."""

import pytest

import montecarlo as mc
from montecarlo.adnd import Crossing, Journey, Melee, Tunnel

MAN = {"name": "Man", "hp": "1d4+2"}
GNOME = {"name": "Gnome", "race": "gnome", "armour": "none", "hp": 4}
FOE = {"hp": 5}
CRACK = {"path": [{"width": "20 in", "height": 6, "length": 10}]}


def means(scenario):
    return mc.run(scenario, method="exact").summary().estimate


def test_a_lone_caver_completes_it_as_often_as_he_gets_through_and_then_wins():
    journey = Journey(party=MAN, scenes=[{"tunnel": {}}, {"crossing": {}}, {"melee": {"b": FOE}}])
    tunnel, crossing = (means(each(character=journey.party)) for each in (Tunnel, Crossing))
    melee, found = means(Melee(a=journey.party, b=FOE)), means(journey)
    assert 0 < tunnel["through"] < 1
    assert found["completed"] == pytest.approx(tunnel["through"] * melee["a_wins"])
    later = crossing["rounds"] + melee["rounds"]
    assert found["rounds"] == pytest.approx(tunnel["rounds"] + tunnel["through"] * later)
    assert found["dead"] == pytest.approx(tunnel["through"] * melee["a_dead"])


def test_one_who_is_stuck_is_left_behind_or_stops_them_all():
    scenes = [{"tunnel": CRACK}, {"crossing": {}}, {"melee": {"b": FOE}}]
    journey = Journey(party=[MAN, GNOME], scenes=scenes)
    assert means(journey)["scene1_fails"] == pytest.approx(1)
    found = means(journey.replace({"scenes.1.tunnel.when_one_is_stuck": "leave him"}))
    assert found["completed"] == pytest.approx(means(Melee(a=journey.party[1], b=FOE))["a_wins"])
    assert found["scene2_falls"] == pytest.approx(means(Crossing(character=journey.party[1]))["falls"])
    assert (found["member1_hp_left"], found["member1_dead"]) == pytest.approx((4.5, 0))


def test_hit_points_are_rolled_once_and_carried_from_melee_to_melee():
    journey = Journey(party=MAN, scenes=[{"melee": {"b": FOE}}] * 2)
    left = mc.run(Melee(a=journey.party, b=FOE), method="exact")
    wins = left.given(a_wins=True).distribution("a_hp_left") * left.chance("a_wins")
    again = {hp: means(Melee(a={**MAN, "hp": hp}, b=FOE))["a_wins"] for hp in wins.index}
    assert means(journey)["completed"] == pytest.approx(sum(wins[hp] * again[hp] for hp in again))
