import json

import pytest

import montecarlo as mc
from montecarlo.adnd import Melee
from montecarlo.report.loader import read_study
from montecarlo.report.study.manifest import manifest_of, read_manifest
from tests.adnd.answers import exact, in_force

ON_ICE = {
    "slippery": True, "first": "a", "max_rounds": 40,
    "a.dex": 15, "a.hp": 16, "a.thac0": 18, "a.ac": 4, "a.damage": "1d8",
    "b.dex": 9, "b.hp": 16, "b.thac0": 18, "b.ac": 5, "b.damage": "1d8",
}  # fmt: skip
# Worked out apart from this package.
ON_ICE_ANSWERS = {
    "a_wins": 0.839657664569, "b_wins": 0.159223759992, "unfinished": 0.00111857543838,
    "rounds": 13.2626777156, "a_falls": 2.6609750092, "b_falls": 4.54378202839,
}  # fmt: skip


def duel(**changes):
    """Both are DEX 12, 16 hp, THAC0 18 and AC 5, so each needs 13."""
    return Melee(**{"first": "a", **{key.replace("__", "."): value for key, value in changes.items()}})


def hit_chance(**changes):
    return exact(duel(**{"slippery": False, "max_rounds": 1, "b__hp": 1, **changes}))["a_wins"]


def test_the_duel_on_ice_exact_and_sampled():
    melee = Melee().replace(ON_ICE)
    solved, sampled = exact(melee), mc.run(melee, trials=100_000, seed=1).summary()
    for name, answer in ON_ICE_ANSWERS.items():
        assert solved[name] == pytest.approx(answer, rel=1e-9, abs=1e-9)
        estimate, low, high = sampled.loc[name, ["estimate", "ci_low", "ci_high"]]
        assert abs(estimate - answer) < high - low


@pytest.mark.parametrize(
    ("n", "bonus", "faces"),
    [
        (13, 0, 8),
        (20, 0, 1),
        (21, 0, 1),
        (25, 0, 1),
        (26, 0, 0),
        (26, 1, 1),
        (25, 2, 3),
        (28, 3, 1),
        (1, 0, 20),
    ],
)
def test_the_run_of_twenties_and_no_natural_rolls(n, bonus, faces):
    assert hit_chance(b__ac=18 - n, a__to_hit=bonus) == pytest.approx(faces / 20)


@pytest.mark.parametrize(("applies_to", "faces"), [("roll", 0), ("ac", 1)])
def test_where_penalties_apply(applies_to, faces):
    assert hit_chance(b__ac=0, ceiling=3, rules__penalties_apply_to=applies_to) == pytest.approx(faces / 20)
    assert hit_chance(b__ac=0, a__to_hit=-3, rules__penalties_apply_to=applies_to) == pytest.approx(
        faces / 20
    )


def test_a_bonus_stays_on_the_roll_when_penalties_go_to_ac():
    assert hit_chance(b__ac=0, ceiling=3, a__to_hit=2, rules__penalties_apply_to="ac") == pytest.approx(
        3 / 20
    )


@pytest.mark.parametrize(("ceiling", "faces"), [(6, 13), (4, 13), (3.99, 8), (1.51, 8), (1.5, 5)])
def test_low_ceilings(ceiling, faces):
    assert hit_chance(ceiling=ceiling, a__weapon="dagger", b__armour="none") == pytest.approx(faces / 20)


@pytest.mark.parametrize(
    ("b", "stooping_ac", "crawling_ac"),
    [
        ({"dex": 17, "shield": True}, 1, 5),
        ({"dex": 5, "shield": True}, 6, 7),
        ({"dex": 15, "ac": 2}, 2, 3),
        ({"ac": 2}, 2, 2),
    ],
)
def test_cramped_he_loses_bonuses_and_keeps_penalties(b, stooping_ac, crawling_ac):
    for ceiling, ac in ((4, stooping_ac), (3, crawling_ac)):
        chance = hit_chance(ceiling=ceiling, a__race="halfling", b=b)
        assert chance == pytest.approx((21 - (18 - ac)) / 20)


def test_a_barred_weapon_gives_way_to_a_spare_or_to_nothing():
    narrow = duel(slippery=False, width=2.5, a__spare_weapons=["mace", "dagger"], a__damage_bonus=1)
    assert mc.play(narrow, [13, 4], steps=1).outcome["b_hp_left"] == 11
    with pytest.raises(mc.InputError, match="1d4 cannot roll"):
        mc.play(narrow, [13, 5], steps=1)
    assert "uses the dagger" in narrow.notes()[0]
    assert "cannot attack" in narrow.notes()[1]
    assert hit_chance(width=2.5, a__damage="1d8") == pytest.approx(8 / 20)


def test_one_who_cannot_be_in_the_tunnel_is_refused():
    with pytest.raises(mc.InputError, match=r"width: a does not fit .* 2 ft 3 in\. They fit without armour"):
        Melee(width=2)


def test_a_fall_costs_this_attack_and_the_next_round():
    rolls = [
        ("a DEX check", 13), ("b DEX check", 12), ("b attack", 9), ("b damage", 1),
        ("b DEX check", 1), ("b attack", 9), ("b damage", 2),
        ("a DEX check", 12), ("a attack", 12), ("b DEX check", 1), ("b attack", 12),
    ]  # fmt: skip
    story = mc.play(duel(), rolls, steps=3)
    assert (story.outcome["a_hp_left"], story.outcome["a_falls"], story.outcome["b_hp_left"]) == (13, 1, 16)
    assert "round 2: a gets back up" in story.lines


def test_fighting_from_the_floor():
    melee = duel(a__tactics={"when_down": "fight"}, b__crampons=True)
    rolls = [13, 8, ("a attack", 16), ("b attack", 9), 3, ("a attack", 17), 5, 8]
    outcome = mc.play(melee, rolls, steps=3).outcome
    assert (outcome["a_hp_left"], outcome["b_hp_left"]) == (13, 11)


def test_down_and_cramped_the_worse_penalty_counts():
    melee = duel(a__tactics={"when_down": "fight"}, b__attacks=0, ceiling=3)
    assert mc.play(melee, [13, 17, 18, 2], steps=3).outcome["b_hp_left"] == 14


def test_a_twenty_fails_at_any_dex():
    assert exact(duel(a__dex=25, max_rounds=1))["a_falls"] == pytest.approx(1 / 20)


def test_each_attack_has_its_own_check():
    three = {"a__attacks": 3, "b__attacks": 0}
    assert mc.play(duel(**three), [1, 13, 2, ("a DEX check 2", 13)], steps=1).outcome["b_hp_left"] == 14
    floor = {**three, "a__tactics": {"when_down": "fight"}}
    rolls = [13, ("a attack 2", 17), 2, ("a attack 3", 16)]
    assert mc.play(duel(**floor), rolls, steps=1).outcome["b_hp_left"] == 14
    assert mc.play(duel(**floor, rules__fall_ends_attacks=True), [13], steps=1).outcome["a_falls"] == 1


def test_a_half_attack_comes_in_odd_rounds():
    story = mc.play(duel(slippery=False, a__half_attack=True, b__attacks=0), [1] * 5, steps=3)
    assert [roll.step for roll in story.rolls] == [1, 1, 2, 3, 3]


def test_a_killing_blow_ends_the_duel_at_once_and_damage_is_at_least_1():
    outcome = mc.play(duel(b__hp=1, a__attacks=2, a__damage="1d4-3"), [1, 13, -2]).outcome
    assert (outcome["a_wins"], outcome["rounds"]) == (True, 1)


def test_initiative():
    melee = duel(first="initiative", slippery=False, a__hp=1, b__hp=1)
    assert mc.play(melee, [4, 3, ("a attack", 13), 1]).outcome["a_wins"]
    assert mc.play(melee, [3, 4, ("b attack", 13), 1]).outcome["b_wins"]
    assert mc.play(melee, [3, 3, 13, 1, 13, 1]).outcome["draw"]


def test_on_a_tie_a_fall_counts_against_the_other_attack():
    assert mc.play(duel(first="initiative", b__hp=1), [2, 2, 12, 13, ("a attack", 9), 1]).outcome["a_wins"]


def test_rolled_hp_is_at_least_1():
    result = mc.run(duel(a__hp="1d4-2", b__attacks=0, max_rounds=1), method="exact")
    assert result.distribution("a_hp_left").to_dict() == pytest.approx({1: 0.75, 2: 0.25})


def test_a_giant_does_not_wrap():
    melee = duel(slippery=False, b__hp=1_000_000, a__damage=70_000, a__thac0=-20, b__attacks=0)
    assert mc.run(melee, trials=10, seed=1).summary().loc["rounds", "estimate"] == 15


BRUTE = {"hp": 3, "damage": "2", "thac0": 15, "attacks": 2, "tactics": {"target": "weakest"}}
RUNT = {"hp": 2, "damage": "1", "tactics": {"when_down": "fight", "target": "fallen"}}


def test_mirror_images_are_even_and_the_order_of_a_list_changes_nothing():
    listed = exact(Melee(a=[BRUTE, RUNT], b=[RUNT, BRUTE], max_rounds=4))
    for one, other in (
        ("a_wins", "b_wins"),
        ("a_falls", "b_falls"),
        ("a1_out", "b2_out"),
        ("a2_falls", "b1_falls"),
    ):
        assert listed[one] == pytest.approx(listed[other], abs=1e-12)
    assert listed["a_wins"] > 0.05


def test_equal_fighters_fare_equally():
    fared = exact(Melee(a=[{"hp": 2, "damage": "1"}] * 2, b={"hp": 3, "damage": "1"}, max_rounds=6))
    for figure in ("out", "falls", "hp_left"):
        assert fared[f"a1_{figure}"] == pytest.approx(fared[f"a2_{figure}"], abs=1e-12)
    assert fared["a_losses"] == pytest.approx(2 * fared["a1_out"])


@pytest.mark.parametrize(("target", "chances"), [("random", [1 / 3] * 3), ("weakest", [0, 0.5, 0.5])])
def test_choice_of_target(target, chances):
    a = {"thac0": 0, "damage": "9", "tactics": {"target": target}}
    fared = exact(duel(slippery=False, max_rounds=1, a=a, b=[{"hp": 5}, {"hp": 2}, {"hp": 2}]))
    assert [fared[f"b{number}_out"] for number in (1, 2, 3)] == pytest.approx(chances)


def test_the_fallen_can_be_picked_on():
    a = {"thac0": 0, "damage": "99", "crampons": True, "tactics": {"target": "fallen"}}
    b = [{"dex": 10, "damage": "1"}, {"crampons": True, "damage": "1"}]
    assert exact(duel(first="b", max_rounds=1, a=a, b=b))["b1_out"] == pytest.approx(1 / 2 + 1 / 4)


def test_derived_values_follow_and_a_masked_override_warns():
    assert in_force(Melee().replace({"a.level": 7}), "a.thac0") == 14
    with pytest.warns(mc.InputWarning, match=r"a\.thac0 is given outright"):
        Melee(a={"thac0": 12}).replace({"a.level": 7})


def test_a_subclass_replaces_one_rule():
    class NoTwenties(Melee):
        def table_number(self, thac0, ac):
            return thac0 - ac

    sides = {"a": {"ac": -4, "hp": 1}, "b": {"ac": -4, "hp": 1}, "slippery": False}
    assert exact(NoTwenties(**sides))["unfinished"] == pytest.approx(1)
    assert exact(Melee(**sides))["unfinished"] == pytest.approx(0.95**200)


@pytest.mark.parametrize(("ceiling", "posture"), [("40 in", "crawling"), ("16 in", "prone")])
def test_one_whom_the_roof_keeps_down_cannot_fall(ceiling, posture):
    low = duel(ceiling=ceiling, max_rounds=1, a__weapon="dagger", b__weapon="dagger")
    assert exact(low)["a_falls"] == 0
    assert exact(low.replace({f"rules.{posture}.can_slip": True}))["a_falls"] == pytest.approx(8 / 20)


def test_a_blow_that_takes_him_far_enough_below_zero_kills():
    # A hit, on 8 faces of the 20, does 1d8 to his 1 hp: 5 or more leaves him at -4 or less.
    melee = duel(slippery=False, max_rounds=1, b__hp=1)
    assert exact(melee)["b_dead"] == pytest.approx(0.4 * 4 / 8)
    assert exact(melee.replace({"rules.dead_at": 0}))["b_dead"] == pytest.approx(0.4)
    assert "b is killed" in str(mc.play(melee, [20, 5]))
    assert "b is out" in str(mc.play(melee, [20, 4]))


def test_a_count_is_so_many_numbered_members_each_with_his_own_fate():
    orc = {"name": "Orc", "hp": 1}
    counted = duel(slippery=False, max_rounds=1, b={**orc, "count": 2})
    result = mc.run(counted, method="exact")
    assert exact(counted) == pytest.approx(exact(counted.replace({"b": [orc, orc]})))
    assert (result.chance("b1_dead"), result.chance("b2_dead")) == pytest.approx((0.1, 0.1))
    assert result.metrics["b2_dead"].meaning == "the chance that Orc 2 dies"
    swept = mc.sweep(counted, {"b.count": [1, 2, 3]}, method="exact").table
    assert list(swept[swept.metric == "b_dead"].estimate) == pytest.approx([0.2] * 3)


def test_a_manifest_from_when_the_crawling_could_slip_plays_as_it_did_then(tmp_path):
    study = tmp_path / "study.toml"
    study.write_text(
        'title = "Duel"\n[[question]]\nscenario = "adnd.melee"\nkind = "run"\nset.ceiling = 3.5\n'
    )
    document = json.loads(manifest_of(read_study(study)))
    rules = document["scenarios"]["adnd.melee"]["rules"]
    # As the first release wrote it.
    rules["crawling"]["can_slip"] = rules["prone"]["can_slip"] = True
    del rules["dead_at"]
    (path := tmp_path / "manifest.json").write_text(json.dumps(document))
    stored = read_manifest(path, {})[0].questions[0].base
    assert exact(stored.replace({"max_rounds": 1, "first": "a"}))["a_falls"] == pytest.approx(8 / 20)
