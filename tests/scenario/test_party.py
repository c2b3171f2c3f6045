import pytest

import montecarlo as mc
from montecarlo.scenario import lift
from montecarlo.scenario.party import best_targets, told_apart

GAMES = {"gurps.fight": (40, "out"), "adnd.melee": (30, "out"), "shattered.skirmish": (20, "down")}


def test_a_slot_stands_in_for_a_missing_name_and_follows_a_shared_one():
    names = told_apart(["Bob", "", "Ann", "Bob", "a2"], ["a1", "a2", "a3", "b1", "b2"])
    assert names == ["Bob (a1)", "a2", "Ann", "Bob (b1)", "a2 (b2)"]


@pytest.mark.parametrize("game", GAMES)
def test_namesakes_are_told_apart_across_the_sides(game):
    fight = mc.load(game).replace({"a": [{"name": "Bob"}, {"name": "Ann"}], "b": [{"name": "Bob"}]})
    metrics, out = mc.run(fight, trials=1, seed=1).metrics, GAMES[game][1]
    assert "that Bob (a1) " in metrics[f"a1_{out}"].meaning
    assert "Ann (" not in metrics[f"a2_{out}"].meaning


@pytest.mark.parametrize("game", GAMES)
def test_a_side_has_a_limit(game):
    limit = GAMES[game][0]
    assert len(mc.load(game).replace({"b": [{}] * limit}).b) == limit
    with pytest.raises(mc.InputError, match=f"b: {limit + 1} members are past the limit of {limit}"):
        mc.load(game).replace({"b": [{}] * (limit + 1)})


@pytest.mark.parametrize(
    ("target", "down", "chances"),
    [
        ("random", "", [0, 1 / 3, 1 / 3, 1 / 3, 0]),
        ("weakest", "", [0, 1 / 2, 0, 1 / 2, 0]),
        ("strongest", "", [0, 0, 1, 0, 0]),
        ("fallen", "03", [0, 0, 0, 1, 0]),
        ("fallen", "04", [0, 1 / 3, 1 / 3, 1 / 3, 0]),
    ],
)
def test_a_target_is_any_of_the_best_who_can_be_attacked(target, down, chances):
    class Aim(mc.Scenario):
        def start(self, dice):
            able = [lift(ok) for ok in (False, True, True, True, False)]
            fallen = [lift(str(place) in down) for place in range(5)]
            best = best_targets(target, able, map(lift, (1, 3, 7, 3, 9)), fallen)
            return {"foe": dice.choose(best, "target")}

        def step(self, s, dice):
            pass

        def finished(self, s):
            return True

        def metrics(self, s):
            return {"foe": s.foe}

    result = mc.run(Aim(), method="exact")
    assert [result.chance("foe", exactly=place) for place in range(5)] == pytest.approx(chances)
