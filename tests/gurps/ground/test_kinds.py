"""The tables and worked examples of the footing text."""

import pytest

import montecarlo as mc
from montecarlo.gurps import Character, Fight, Retreat
from montecarlo.gurps.ground.footing import Footing
from montecarlo.gurps.ground.rules import FootingRules
from tests.gurps.scripted import exact, odds


def on(ground, **character):
    return Footing(Character(**character), ground, FootingRules())


# Movement points a hex, Bad Footing, the modifier to footing rolls, slip rolls, and Stealth.
ROWS = {
    ("firm", "packed sand", "wet sand", "sparse vegetation", "normal vegetation"): (1, 0, 0, False, 0),
    ("gentle slope", "gentle stairs"): (1.5, 0, 0, False, 0),
    ("moderate slope", "moderate stairs", "attic stairs", "cellar stairs"): (2, 1, -2, False, 0),
    ("severe slope", "ship's ladder"): (1, 2, -4, False, 0),
    ("shallow snow",): (1.5, 1, -2, False, -2),
    ("medium snow", "shallow water"): (2, 1, -2, False, -2),
    ("deep snow",): (3, 2, -4, False, -2),
    ("very deep snow",): (1, 3, -6, False, -2),
    ("slippery", "wet floor", "bloodied floor", "wet foliage", "sleet", "old ice"): (1, 1, -2, True, 0),
    ("very slippery", "waxed floor", "greased floor", "new ice"): (1, 2, -4, True, 0),
    ("extremely slippery", "oiled floor"): (1, 3, -6, True, 0),
    ("deep water",): (1, 1, -2, False, -2),
    ("shallow mud", "mud"): (2, 1, -2, True, -2),
    ("deep mud",): (3, 1, -2, True, -2),
    ("soft sand", "uneven", "rocks", "corpse pile", "loose pebbles", "exposed roots"): (2, 1, -2, False, 0),
    ("minor obstruction",): (2, 0, 0, False, 0),
    ("dense vegetation",): (2, 1, -2, False, 3),
    ("rocking ship", "boat", "huge creature's back"): (2, 1, -2, False, 0),
}


@pytest.mark.parametrize(("name", "row"), [(name, row) for names, row in ROWS.items() for name in names])
def test_each_ground(name, row):
    f = on(name)
    assert (f.cost, f.bad_footing, f.roll_modifier, f.slippery, f.modifier("stealth")) == row
    assert (f.attack_modifier, f.defence_modifier) == (-2 * row[1], -row[1])
    assert f.move_cap == (1 if name in ("very deep snow", "deep water") else None)
    assert f.barred is None


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("gentle slope", "rise", 1), ("moderate slope", "rise", 2), ("severe slope", "rise", 3),
        ("severe slope", "climb", True), ("old ice", "slow_walk_every", 4), ("new ice", "slow_walk_every", 2),
        ("oiled floor", "slow_walk_every", 1), ("new ice", "skid_stand_in", "Sports (Ice Hockey)"),
        ("normal vegetation", "hp", 25), ("dense vegetation", "hp", 40),
        ("impenetrable vegetation", "hp", 65),
        ("normal vegetation", "trip_every", 100), ("dense vegetation", "trip_from", 3),
    ],
)  # fmt: skip
def test_the_other_numbers(name, key, value):
    assert getattr(on(name).surfaces[name], key) == value


@pytest.mark.parametrize(
    ("described", "sm", "name"),
    [
        ("10 inches of snow", 0, "medium snow"), ("10 inches of snow", -1, "deep snow"),
        ("10 inches of snow", 1, "shallow snow"), ("6.9 in of snow", 0, "shallow snow"),
        ("7 in of snow", 0, "medium snow"), ("1 ft of snow", 0, "medium snow"),
        ("13 in of snow", 0, "deep snow"),
        ("1 yd of snow", 0, "deep snow"), ("37 in of snow", 0, "very deep snow"),
        ("snow 5 ft deep", 0, "very deep snow"), ("61 in of snow", 0, "snow to dig through"),
        ("5.25 in of snow", -1, "medium snow"), ("9 in of snow", -1, "medium snow"),
        ("10.5 in of snow", 1, "medium snow"), ("18 in of snow", 1, "medium snow"),
        ("17.78 cm of snow", 0, "medium snow"), ("0 in of snow", 0, "firm"),
        ("1 ft of water", 0, "shallow water"), ("13 in of water", 0, "deep water"),
        ("1 ft of water", -1, "deep water"), ("6 ft of water", 0, "deep water"),
        ("73 in of water", 0, "water over his head"), ("6 in of mud", 0, "shallow mud"),
        ("7 in of mud", 0, "deep mud"), ("7 in of mud", 1, "shallow mud"),
        ("14° slope", 0, "firm"), ("15° slope", 0, "gentle slope"), ("30° slope", 0, "gentle slope"),
        ("31° slope", 0, "moderate slope"), ("50° slope", 0, "moderate slope"),
        ("51° slope", 0, "severe slope"),
        ("70° slope", 0, "severe slope"), ("71° slope", 0, "cliff"), ("18° stairs", 0, "gentle slope"),
        ("38 degree stairs", 0, "moderate slope"), ("OILED Floors", 0, "oiled floor"),
        ("1 body", 0, "minor obstruction"), ("2 bodies", 0, "body pile"), ("1 body SM +1", 0, "body pile"),
        ("2 bodies SM -1", 0, "minor obstruction"), ("3 bodies SM -1", 0, "body pile"),
        ("1 body SM 0", -1, "body pile"), ("2 bodies SM 0", 1, "minor obstruction"),
        (["1 body", "2 bodies SM -1"], 0, "body pile"), (["1 body", "1 body SM -1"], 0, "minor obstruction"),
        (["10° slope", "0 in of snow"], 0, "firm"),
    ],
)  # fmt: skip
def test_measured_ground(described, sm, name):
    assert list(on(described, sm=sm).surfaces) == [name]


@pytest.mark.parametrize(
    ("ground", "skill"),
    [
        ("old ice", "Arctic"),
        ("new ice", "Arctic"),
        ("wet foliage", "Jungle"),
        ("mud", "Swampland"),
        ("deep mud", "Swampland"),
        ("sleet", None),
        ("oiled floor", None),
    ],
)
@pytest.mark.parametrize("specialty", ["Arctic", "Jungle", "Swampland"])
def test_only_the_right_survival_stands_in(ground, skill, specialty):
    f = on(ground, skills={f"Survival ({specialty})": 15})
    assert f.slip_target - f.roll_modifier == (15 if specialty == skill else 10)


@pytest.mark.parametrize(
    ("density", "sm", "cost", "barred"),
    [
        ("impenetrable", 0, 1, True), ("impenetrable", -1, 2, False), ("impenetrable", -2, 2, False),
        ("impenetrable", -3, 1, False), ("dense", -1, 1, False), ("dense", 1, 1, True),
        ("normal", 1, 2, False),
        ("sparse", 1, 1, False),
    ],
)  # fmt: skip
def test_size_shifts_vegetation(density, sm, cost, barred):
    f = on(f"{density} vegetation", sm=sm)
    assert (f.cost, f.barred is not None) == (cost, barred)


def test_size_leaves_bad_footing_cover_and_skills_alone():
    def seen(f):
        return [f.bad_footing, *map(f.modifier, ("stealth", "camouflage", "vision", "hearing", "cover"))]

    halfling = on("impenetrable vegetation", sm=-2)
    assert seen(halfling) == [1, 4, 4, -6, -5, -2]
    assert (halfling.roll_modifier, halfling.slippery) == (-2, False)
    assert seen(on("dense vegetation", sm=-2)) == seen(on("dense vegetation")) == [1, 3, 2, -2, -3, -2]
    assert seen(on("normal vegetation", sm=1)) == [0] * 6


@pytest.mark.parametrize(
    ("ground", "message"),
    [
        ("old ise", "Did you mean 'old ice'"), ("ice", "Say which: 'old ice', 'new ice'"),
        ("snow", "10 in of snow"), ("-5 in of snow", "must be 0 or more"), ("10 of snow", "a unit"),
        ("-20° slope", "from 0° to 90°"), ("95° slope", "from 0° to 90°"), ([], "at least 1"),
        ("old ice, gentle slope", "is a list"), (["sleet", "Sleet"], "twice over"),
        ("7 ft of water", "cannot be waded"), ("80° slope", "cliff"),
    ],
)  # fmt: skip
def test_bad_ground_is_refused(ground, message):
    with pytest.raises(mc.InputError, match=f"ground: .*{message}"):
        Retreat(ground=ground)


def test_plain_mud_says_how_it_is_read():
    assert "taken to be shallow" in Retreat(ground="mud").notes()[0]


def test_black_ice_by_overrides():
    black_ice = {"rules.grounds": {"black ice": {"cost": 1, "bad_footing": 1, "fall_penalty": -5}}}
    got = exact(Retreat().replace(black_ice | {"ground": "Black Ice", "character.footwear": "boots"}))
    assert got["fell"] == pytest.approx(1 - odds(10 - 5))
    assert got["defended"] == pytest.approx(odds(8 + 3 - 1))


def test_a_ground_takes_after_the_one_it_is_like():
    rules = FootingRules(grounds={"black ice": {"like": "new ice"}, "very slippery": {"fall_penalty": -5}})
    f = Footing(Character(skills={"Survival (Arctic)": 14}), "black ice", rules)
    assert (f.bad_footing, f.slip_target) == (2, 9)


def test_a_kind_is_read_in_any_letter_case():
    rules = FootingRules(grounds={"rink": {"kind": "Ice", "fall_penalty": -2}})
    assert Footing(Character(footwear="ice skates"), "rink", rules).on_skates


@pytest.mark.parametrize(
    ("grounds", "message"),
    [
        ({"x": {"like": "old ise"}}, "grounds.x.like: .*'old ice'"),
        ({"slippery": {"like": "sleet"}}, "circle"),
        ({"x": {"fall_penalty": 2}}, "fall_penalty"),
    ],
)
def test_a_bad_ground_of_ones_own_is_refused(grounds, message):
    with pytest.raises(mc.InputError, match=message):
        Fight().replace({"rules.grounds": grounds})
