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


PARTIES = ("gurps.march", "adnd.crossing", "adnd.tunnel")


def figures(scenario):
    result = mc.run(scenario, trials=200, seed=1, method="sample")
    return result.summary().estimate.to_dict(), [each.meaning for each in result.metrics.values()]


@pytest.mark.parametrize(
    ("game", "key"), [*((game, "b") for game in GAMES), *((game, "character") for game in PARTIES)]
)
def test_a_count_stands_for_that_many_numbered_members(game, key):
    counted = [{"name": "Orc", "count": 2}, {"name": "Nobody", "count": 0}, {"name": "Chief"}]
    listed = [{"name": "Orc 1"}, {"name": "Orc 2"}, {"name": "Chief"}]
    assert figures(mc.load(game, {key: counted})) == figures(mc.load(game, {key: listed}))


@pytest.mark.parametrize("game", GAMES)
def test_a_count_is_within_the_limit_and_leaves_someone(game):
    for count, fault in ((GAMES[game][0] + 1, "past the limit"), (0, "leaves nobody")):
        with pytest.raises(mc.InputError, match=fault):
            mc.load(game, {"b": {}, "b.count": count})


@pytest.mark.parametrize(
    ("game", "key"), [("gurps.retreat", "character"), ("gurps.race", "b"), ("shattered.crossing", "figure")]
)
def test_a_count_is_refused_where_there_is_room_for_one(game, key):
    with pytest.raises(mc.InputError, match=f"{key}.count"):
        mc.load(game, {f"{key}.count": 2})


@pytest.mark.parametrize(
    ("game", "total"),
    [
        ("gurps.fight", "b_dead"),
        ("gurps.fight", "b_out"),
        ("adnd.melee", "b_losses"),
        ("shattered.skirmish", "b_losses"),
    ],
)
def test_a_sides_totals_can_be_swept_over_its_count(game, total):
    swept = mc.sweep(mc.load(game, {"b": [{}]}), {"b.count": [1, 2]}, metric=total, trials=2000, seed=1)
    assert list(swept.table.estimate > 0) == [True, True]


def test_tune_finds_how_many_orcs_are_fair():
    """He fells one a second and cannot be missed, so they strike 1, 3 and 6 blows if they are 2, 3 and 4."""
    sure = {"rules.always_fails": 19, "rules.critical_success": 18, "rules.wounds": "simple"}
    fighters = {
        "a.hp": 4,
        "a.weapon.damage": "20 cr",
        "b.weapon.damage": "3 cr",
        "a.weapon.skill": 18,
        "b.weapon.skill": 18,
    }
    fight = mc.load("gurps.fight", {"ground": "firm", "first": "a", **sure, **fighters})
    found = mc.tune(fight, {"b.count": range(1, 6)}, maximize="b_out", at_least={"a_wins": 0.5})
    assert found.best == {"b.count": 3}


def test_a_rosters_count_still_repeats_its_row(tmp_path):
    (path := tmp_path / "orcs.csv").write_text("Name,ST,Count\nOrc,12,2\n")
    found = mc.load_roster(path, mc.gurps.Fighter)
    assert [(each.name, each.count) for each in found] == [("Orc 1", 1), ("Orc 2", 1)]


def test_counted_members_share_their_conditions():
    wary = [{"when": "number == 2", "use": "all-out defence"}, {"use": "attack"}]
    counted = mc.load("gurps.fight", {"b.count": 2, "b.tactics.manoeuvre": wary})
    always = [{"when": "hp < 99", "use": "all-out defence"}, {"use": "attack"}]
    listed = mc.load("gurps.fight", {"b": [{}, {"tactics.manoeuvre": always}]})
    assert figures(counted) == figures(listed)
