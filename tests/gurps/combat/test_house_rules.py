"""The methods and rolls that are promised to users' own rules."""

import icepool
import pytest

import montecarlo as mc
from montecarlo.gurps import KNEELING, PRONE, Fight
from tests.gurps.scripted import exact, targets

CRITICAL, PASS, HIT, MISS, FUMBLE = 3, 4, 7, 16, 18
FIRM = {"ground": "firm", "first": "a"}


class Deceptive(Fight):
    def attack_modifier(self, attack):
        return -4 if attack.attacker.side == "a" else 0

    def defence_modifier(self, attack):
        return -2 if attack.attacker.side == "a" else 0


def test_the_modifiers_equal_the_same_change_to_the_sheets():
    duel = FIRM | {
        "rules.wounds": "simple",
        "max_seconds": 6,
        "a.weapon.parry": 11,
        "b.tactics.defence": "dodge",
    }
    by_rule = exact(Deceptive().replace(duel | {"a.weapon.skill": 17}))
    assert by_rule == pytest.approx(exact(Fight().replace(duel | {"a.weapon.skill": 13, "b.dodge": 7})))


def test_a_rule_reads_the_foe_who_was_chosen():
    class Slayer(Fight):
        def attack_modifier(self, attack):
            foe = attack.defender
            return mc.where(foe.has_trait("Undead"), foe.level("IQ") + foe.hp, -attack.skill)

    foes = [{}, {"traits": ["undead"], "iq": 2, "hp": 3}]
    story = mc.play(Slayer().replace(FIRM | {"b": foes}), [2, FUMBLE], steps=1)
    assert targets(story) == [13 + 2 + 3]


def test_a_skill_that_is_missing_is_named():
    class Feints(Fight):
        def defence_modifier(self, attack):
            return attack.defender.level("Acrobatics")

    with pytest.raises(mc.InputError, match=r"no level in 'Acrobatics'\. Give one under [ab]\.skills"):
        mc.run(Feints(), trials=10)


class Sweeps(Fight):
    def after_attack_roll(self, dice, attack, roll):
        with mc.when(roll.fumbled):
            self.knock_down(dice, attack.attacker, KNEELING)
        with mc.when(roll.margin >= 6):
            self.knock_down(dice, attack.defender)


def test_a_knockdown_comes_before_the_defence_and_is_no_fall():
    story = mc.play(Sweeps().replace(FIRM | {"b.tactics.when_down": "fight"}), [HIT, PASS, FUMBLE], steps=1)
    assert targets(story) == [13, 9 + 3 - 3, 13 - 4]
    assert (story.state["b.0.posture"], story.outcome["b_falls"]) == (PRONE, 0)


def test_a_quick_contest_agrees_with_icepool():
    class Tug(mc.Scenario):
        def start(self, dice):
            return {"by": mc.gurps.quick_contest(dice, 13, 10, "tug")}

        def step(self, s, dice):
            pass

        def finished(self, s):
            return True

        def metrics(self, s):
            return {"by": s.by}

    three = 3 @ icepool.d6
    want = (13 - three) - (10 - three)
    got = mc.run(Tug(), method="exact").distribution("by").to_dict()
    assert got == pytest.approx({by: float(want.probability(by)) for by in want.outcomes()})
