import pytest

import montecarlo as mc
from montecarlo.gurps import KNEELING, PRONE, SITTING, STANDING, Retreat
from tests.gurps.scripted import exact, odds, targets

BOOTS_ON_ICE = {"character.footwear": "boots", "ground": "old ice"}


def play(changes, rolls):
    """DX 10 and Dodge 8, on snowshoes in deep snow unless changed."""
    return mc.play(Retreat().replace(changes), rolls)


@pytest.mark.parametrize(("gear", "target"), [("snowshoes", 10), ("skis", 8)])
@pytest.mark.parametrize(
    ("missed_by", "dodge", "stuck", "prone"),
    [(0, 11, False, False), (1, 8, True, False), (3, 8, True, False), (4, 11, False, True)],
)
def test_the_gear_roll(gear, target, missed_by, dodge, stuck, prone):
    story = play({"character.footwear": gear}, [target + missed_by, 9])
    assert targets(story) == [target, dodge]
    assert [story.outcome[key] for key in ("stuck", "prone", "defended")] == [stuck, prone, not stuck]


def test_on_ice_a_slip_roll_follows_unless_the_gear_fells_him():
    skis_on_ice = {"character.footwear": "skis", "ground": "old ice"}
    assert targets(play(skis_on_ice, [9, 10, 8])) == [6, 7, 8]
    assert targets(play(skis_on_ice, [10, 10])) == [6, 10]


@pytest.mark.parametrize(
    ("roll", "posture"), [(8, STANDING), (9, KNEELING), (10, SITTING), (11, PRONE), (16, PRONE)]
)
def test_the_fall_table(roll, posture):
    assert play(BOOTS_ON_ICE, [10, roll]).state["posture"] == posture


@pytest.mark.parametrize(
    ("die", "injury", "words"), [(-1, 0, "no injury"), (4, 4, "4 injury to the left leg")]
)
def test_a_critical_failure_hurts_a_limb_through_armour(die, injury, words):
    story = play(BOOTS_ON_ICE | {"character.dr": 9}, [10, 17, die, 3])
    assert story.outcome["injury"] == injury
    assert words in story


def test_an_18_against_20_fails_by_1_and_still_hurts():
    story = play(BOOTS_ON_ICE | {"character.dx": 22}, [10, 18, 2, 1])
    assert (story.state["posture"], story.outcome["injury"]) == (KNEELING, 2)


@pytest.mark.parametrize(
    ("changes", "how", "target"),
    [
        ({"retreat": False}, "dodge", 8),
        ({"defence": "parry"}, "parry", 9),
        ({"defence": "best", "character.weapon.skill": 14}, "dodge", 11),
        ({"defence": "best", "character.weapon.skill": 16}, "parry", 12),
        ({"defence": "best", "character.weapon.skill": 12, "retreat": False}, "parry", 9),
        ({"defence": "best", "character.shield": {"db": 2, "skill": 16}}, "block", 14),
        ({"character.shield.db": 2, "character.traits": ["Combat Reflexes"]}, "dodge", 14),
        ({"character.shield.db": 2, "character.dodge": 9}, "dodge", 12),
    ],
)
def test_the_choice_of_defence(changes, how, target):
    assert targets(play({"character.footwear": "boots", "ground": "firm"} | changes, [10]), how) == [target]


def test_stuck_he_keeps_the_defence_that_he_chose():
    assert targets(play({"defence": "best", "character.weapon.skill": 14}, [11, 10]), "dodge") == [8]


def test_a_huge_creature_lurches_as_often_as_it_is_said_to():
    changes = {"character.footwear": "boots", "ground": "huge creature", "rules.creature_lurches": 30}
    assert exact(Retreat().replace(changes))["defended"] == pytest.approx(0.3 * odds(9) + 0.7 * odds(10))


def test_a_subclass_replaces_the_fall_table():
    class Forgiving(Retreat):
        def landing(self, missed_by):
            return mc.where(missed_by <= 2, STANDING, KNEELING)

    got = exact(Forgiving().replace(BOOTS_ON_ICE))
    assert (got["fell"], got["prone"]) == pytest.approx((1 - odds(10), 0))


def test_a_defence_that_he_lacks_is_refused():
    with pytest.raises(mc.InputError, match="defence: They cannot block"):
        Retreat(defence="block")


def test_a_character_who_comes_in_boots_is_pointed_out():
    assert "'boots'" in " ".join(mc.gurps.Retreat(character=mc.gurps.Character()).notes())
    assert not mc.gurps.Retreat().notes()


def test_the_best_retreat_and_defence_are_the_best_of_the_fixed_ones():
    skier = Retreat().replace({"character": {"dx": 7, "footwear": "skis", "weapon.skill": 18}})
    fixed = {
        (retreat, defence): exact(skier.replace({"retreat": retreat, "defence": defence}))["unscathed"]
        for retreat in (True, False)
        for defence in ("dodge", "parry")
    }
    assert max(fixed, key=fixed.get) == (False, "parry")
    best = mc.best_tactics(skier, ["retreat", "defence"], method="exact")
    assert (best.value, exact(best.variant)["unscathed"]) == pytest.approx((odds(12), odds(12)))
