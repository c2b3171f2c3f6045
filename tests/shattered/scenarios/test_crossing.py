import pytest

import montecarlo as mc
from montecarlo.shattered import Crossing
from tests.shattered.staging import exact

NATURAL = ["rough", "scrub", "badlands", "forest", "mountains", "deep sand", "shrubbery", "ankle-deep water"]


def trip(*route, **changes):
    return exact(Crossing(route=route, **changes))


@pytest.mark.parametrize(
    ("piece", "movement", "checks"),
    [({"terrain": name, "length": 3}, 3, False) for name in ("plain", "flat", "Bridge", "structure")]
    + [
        ({"terrain": name, "length": 3}, 6, False)
        for name in (*NATURAL, "waist-deep water", "neck-deep water")
    ]
    + [
        ({"terrain": "rough", "length": 3, "cost": 5}, 15, False),
        ({"terrain": "fence", "height": 2}, 4, False),
        ({"terrain": "fence", "height": 9}, 18, False),
        ({"terrain": "wall", "height": 1}, 1, False),
        ({"terrain": "wall", "height": 2}, 2, True),
        ({"terrain": "hill", "height": 1, "length": 2}, 5, False),
        ({"terrain": "hill", "height": 3, "length": 2}, 7, True),
        ({"terrain": "slope", "height": 3, "length": 2}, 7, False),
        ({"terrain": "boulder", "height": 2}, 4, True),
        ({"terrain": "tree"}, 4, True),
        ({"terrain": "boulder", "way": "around", "around": 3}, 3, False),
        ({"terrain": "lava", "around": 9}, 9, False),
    ],
)
def test_what_each_terrain_costs(piece, movement, checks):
    found = trip(piece)
    assert (found.arrived, found.movement) == pytest.approx((1, movement))
    # He makes a check half the time, so he fails one on average.
    assert found.failed_climbs == pytest.approx(int(checks))


def test_a_failed_climb_loses_the_action():
    story = mc.play(Crossing(route=[{"length": 2}, {"terrain": "wall"}, {"length": 4}]), [4, 1, 5])
    assert [story.outcome[name] for name in ("rounds", "actions", "failed_climbs", "feet_climbed")] == [
        2,
        3,
        2,
        20,
    ]


def test_rounds_at_a_wall_are_geometric():
    rounds = mc.run(Crossing(route=[{"terrain": "wall"}], figure={"climb": -2}), method="exact")
    stuck = (6 / 8) ** 2
    assert rounds.distribution("rounds")[3] == pytest.approx(stuck**2 * (1 - stuck))


def test_a_long_climb_takes_one_check_and_two_walls_take_two():
    assert mc.play(Crossing(route=[{"terrain": "wall", "height": 20}]), [8]).outcome["actions"] == 4
    assert mc.play(Crossing(route=[{"terrain": "wall"}] * 2), [8, 8]).outcome["actions"] == 1


def test_gear_spares_the_check_but_not_the_cost():
    found = trip({"terrain": "wall", "height": 5}, figure={"scaling_gear": True})
    assert (found.failed_climbs, found.movement) == (0, 5)


@pytest.mark.parametrize("scale", ["heroic", "mass"])
def test_a_unit_of_height_is_ten_feet_at_any_scale(scale):
    assert trip({"terrain": "fence", "height": 3}, scale=scale).feet_climbed == 30


@pytest.mark.parametrize(
    ("piece", "changes", "reason"),
    [
        ({"terrain": "tree"}, {"scale": "mass"}, "mass scale"),
        ({"terrain": "deep water"}, {}, "10 ft deep"),
        (
            {"terrain": "river", "depth": "48 in"},
            {"figure": {"size": -1}},
            "4 ft deep, and they can wade 3.4 ft",
        ),
        ({"terrain": "lava"}, {}, "on foot"),
        ({"terrain": "wall", "way": "break"}, {}, "cannot destroy"),
    ],
)
def test_what_bars_him_is_a_result_with_its_reason(piece, changes, reason):
    crossing = Crossing(route=[{"length": 4}, piece, {}], **changes)
    found = exact(crossing)
    assert (found.arrived, found.blocked, found.movement, found.pieces_passed) == (0, 1, 4, 1)
    assert "piece 2" in crossing.notes()[0]
    assert reason in crossing.notes()[0]


def test_he_may_be_barred_from_the_start():
    assert trip({"terrain": "lava"}).blocked == trip({}, figure={"move": 0}).blocked == 1


def test_flyers_swimmers_and_large_creatures():
    wall, lake = {"terrain": "wall"}, {"terrain": "deep water", "length": 3}
    for figure, movement in (({"traits": ["flying"]}, 4), ({"size": 5}, 7)):
        found = trip(wall, lake, {}, figure=figure)
        assert (found.arrived, found.movement, found.failed_climbs) == (1, movement, 0)
    assert trip(lake, figure={"traits": ["swimming"]}).arrived == 1


def test_he_breaks_through_at_zero_hp():
    route = [{"length": 2}, {"terrain": "boulder", "way": "break", "hp": 7}]
    story = mc.play(Crossing(route=route, figure={"weapon": {"wrecks": True}}), [6, 1])
    assert (story.outcome["arrived"], story.outcome["actions"]) == (True, 4)


@pytest.mark.parametrize(
    ("leftover", "move", "actions"), [("lost", 5, 5), ("kept", 5, 4), ("lost", 1, 10), ("kept", 1, 20)]
)
def test_leftover_movement(leftover, move, actions):
    found = trip(
        {"terrain": "rough", "length": 10}, figure={"move": move}, rules={"leftover_movement": leftover}
    )
    assert found.actions == actions


def test_conditions_apply_on_the_way():
    assert trip({"length": 12}, figure={"conditions": ["paralyzed"]}).rounds == 4
    assert trip({"length": 99}, figure={"conditions": ["bleeding"], "hp": 2}).down == 1
    cursed = Crossing(route=[{"terrain": "wall"}], figure={"conditions": ["cursed"]})
    assert mc.play(cursed, [6, 7]).outcome["failed_climbs"] == 1


def test_a_house_rule_adds_terrain():
    rules = {"terrains": {"giant mushrooms": {"cost": 3}}, "natural_cost": 4}
    assert trip({"terrain": "Giant Mushrooms"}, {"terrain": "rough"}, rules=rules).movement == 7
