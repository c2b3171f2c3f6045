"""Whole battles, against icepool and against symmetry."""

import icepool
import pytest

import montecarlo as mc
from tests.shattered.staging import battle, exact

A = {"hp": 4, "armour_hp": 3, "ac": 7, "armourless_ac": 4, "weapon": {"damage": "1d4", "size": 2}}
B = {"hp": 5, "armour_hp": 2, "ac": 6, "armourless_ac": 5, "action_die": 6, "primary": 3}
ROUNDS = 7


def blow(sides, bonus, ac, damage):
    hit = icepool.d(sides).map(lambda face: face == sides or (face > 1 and face + bonus >= ac))
    return hit.if_else(damage, 0)


def a_strikes(armour, hp):
    """A weapon two sizes up: half goes to the wearer, and the rest to the armour first."""

    def after(damage):
        rest = damage - damage // 2
        return max(armour - rest, 0), max(hp - damage // 2 - max(rest - armour, 0), 0)

    return blow(8, 2, 6 if armour else 5, icepool.d4).map(after)


def b_strikes(armour, hp):
    return blow(6, 3, 7 if armour else 4, icepool.d6).map(
        lambda damage: (max(armour - damage, 0), max(hp - max(damage - armour, 0), 0))
    )


def icepool_duel(rolled):
    """The state is a's and b's (armour, hp), the lead, quiet rounds, and redeterminations."""
    lead = ((icepool.d8 + 2) - (icepool.d6 + 3)).sign() if rolled else icepool.Die([0])

    def one_round(a, b, ahead, quiet, used):
        def settle(new_a, new_b):
            new_a, new_b = (
                a if ahead > 0 and not new_b[1] else new_a,
                b if ahead < 0 and not new_a[1] else new_b,
            )
            if not (new_a[1] and new_b[1]):
                return (0, min(new_a[1], 1)), (0, min(new_b[1], 1)), 0, 0, used
            if rolled and used < 3 and quiet == 2:
                return lead.map(lambda fresh: (new_a, new_b, fresh, 0, used + 1))
            return new_a, new_b, ahead, min(quiet + 1, 2), used

        if not (a[1] and b[1]):
            return a, b, ahead, quiet, used
        return icepool.map(settle, b_strikes(*a), a_strikes(*b), star=False)

    return lead.map(lambda ahead: ((3, 4), (2, 5), ahead, 0, 0)).map(one_round, star=True, repeat=ROUNDS)


@pytest.mark.parametrize("rule", ["rolled", "simultaneous"])
def test_a_duel_agrees_with_icepool(rule):
    ends = icepool_duel(rule == "rolled")
    duel = battle(A, B, besieger="none", max_rounds=ROUNDS, rules={"initiative": rule})
    found, sampled = exact(duel), mc.run(duel, trials=50_000, seed=1).summary().estimate
    for metric, of in {
        "a_wins": lambda end: end[0][1] > 0 and not end[1][1],
        "b_wins": lambda end: end[1][1] > 0 and not end[0][1],
        "draw": lambda end: not (end[0][1] or end[1][1]),
        "redeterminations": lambda end: end[4],
    }.items():
        expected = float(ends.map(of, star=False).mean())
        assert found[metric] == pytest.approx(expected, abs=1e-12)
        assert sampled[metric] == pytest.approx(expected, abs=0.012)


SWORD = {"hp": 2, "armour_hp": 1, "weapon": {"damage": 2, "inflicts": ["stunned"]}}
BOW = {"hp": 2, "armour_hp": 0, "weapon": {"damage": 1, "range": 9, "size": 3}}
SIMULTANEOUS = {"besieger": "none", "rules": {"initiative": "simultaneous"}, "distance": 7, "max_rounds": 20}


@pytest.mark.parametrize("force", [[{"actions": 2}], [SWORD, BOW]])
def test_mirror_images_are_exactly_even(force):
    found = exact(battle(force, force, **SIMULTANEOUS))
    assert 0.1 < found.a_wins == pytest.approx(found.b_wins, abs=1e-12)


@pytest.mark.parametrize("rule", ["rolled", "simultaneous"])
def test_the_order_of_a_list_changes_no_odds(rule):
    changes = {**SIMULTANEOUS, "rules": {"initiative": rule, "most_redeterminations": 1}, "max_rounds": 8}
    foe = {"hp": 4, "armour_hp": 2, "actions": 2, "weapon": {"damage": 2}}
    one, other = (exact(battle(force, foe, **changes)) for force in ([BOW, BOW, SWORD], [SWORD, BOW, BOW]))
    assert 0.1 < one.a_wins == pytest.approx(other.a_wins, abs=1e-12)
    assert 0 < one.a1_down == pytest.approx(one.a2_down, abs=1e-12)
    assert one.a3_hits == pytest.approx(other.a1_hits, abs=1e-12)


def test_a_count_is_so_many_numbered_figures_each_with_his_own_fate():
    orc = {"name": "Orc", "hp": 1, "armour_hp": 0}
    # His one blow hits AC 7 half the time.
    counted = battle({"name": "Ann"}, {**orc, "count": 2}, max_rounds=1)
    result = mc.run(counted, method="exact")
    assert list(exact(counted)) == pytest.approx(list(exact(battle({}, [orc, orc], max_rounds=1))))
    assert list(exact(counted)[["b_dead", "b1_dead", "b2_dead"]]) == pytest.approx([0.5, 0.25, 0.25])
    assert result.metrics["b2_dead"].meaning == "the chance that Orc 2 dies"
    assert result.metrics["a_wins"].meaning == "the chance that Ann wins"


@pytest.mark.parametrize(("weapon", "dead"), [({"damage": 20}, 0), ({"inflicts": ["dead"]}, 0.5)])
def test_where_zero_hp_does_not_kill_only_a_fatal_condition_does(weapon, dead):
    figures = exact(battle({"weapon": weapon}, {}, max_rounds=1, rules={"zero_hp_kills": False}))
    assert (figures.b_losses, figures.b_dead) == pytest.approx((0.5, dead))
