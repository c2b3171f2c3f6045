import pytest

from montecarlo.errors import InputError
from montecarlo.gurps.character.character import Character, Stats
from montecarlo.gurps.rules import BaseRules


def stats(**values):
    return Stats(Character(**values))


def test_what_follows_from_attributes():
    him = stats(st=13, dx=12, iq=9, ht=11)
    assert (him.hp, him.fp, him.per, him.basic_speed, him.move, him.dodge) == (13, 11, 9, 5.75, 5, 8)


@pytest.mark.parametrize(
    ("st", "lift"), [(0, 0), (1, 0.2), (7, 9.8), (8, 13), (11, 24), (13, 34), (200, 8000)]
)
def test_basic_lift_is_rounded_from_10_up(st, lift):
    assert stats(st=st).basic_lift == lift


@pytest.mark.parametrize(
    ("load", "level", "move"),
    [
        (20, 0, 5),
        (20.1, 1, 4),
        (40, 1, 4),
        (41, 2, 3),
        (60, 2, 3),
        (61, 3, 2),
        (120, 3, 2),
        (121, 4, 1),
        (200, 4, 1),
    ],
)
def test_encumbrance_in_pounds_and_kilograms(load, level, move):
    for typed in (load, f"{load} lb", f"{load * 0.45359237:.9f} kg"):
        for him in (stats(load=typed), Stats(Character().replace({"load": typed}))):
            assert (him.encumbrance, him.move, him.dodge) == (level, move, 8 - level)


@pytest.mark.parametrize("basic_move", range(1, 31))
def test_encumbered_move_is_floored_and_never_under_1(basic_move):
    moves = [stats(basic_move=basic_move, encumbrance=level).move for level in range(5)]
    assert moves == [max(1, basic_move * fifths // 5) for fifths in (5, 4, 3, 2, 1)]


def test_too_much_load():
    with pytest.raises(InputError, match="201 lb is more than the 200 lb"):
        stats(load=201)
    wading = Stats(Character(load=190), extra_load=20)
    assert (wading.overloaded, wading.encumbrance) == (True, 4)


def test_extra_load_tells_on_values_given_outright():
    him = Stats(Character(move=10, dodge=11), extra_load=50)
    assert (him.encumbrance, him.move, him.dodge) == (2, 6, 9)


def test_defences():
    values = {"weapon": {"skill": 13}, "shield": {"db": 2, "skill": 12}, "traits": ["combat reflexes"]}
    him = stats(**values)
    assert (him.dodge, him.parry, him.block) == (11, 12, 12)
    assert stats(dodge=9, **values).dodge == 9
    him = Stats(him.character, BaseRules(combat_reflexes=2, dodge_base=4, parry_base=5, block_base=6))
    assert (him.dodge, him.parry, him.block) == (13, 15, 16)
    assert (stats(weapon={"ranged": True}).parry, stats(shield={"db": 1}).block) == (None, None)


def test_heights_by_sm():
    assert [stats(sm=sm).height for sm in range(-4, 5)] == pytest.approx([0.5, 2 / 3, 1, 1.5, 2, 3, 5, 7, 10])
    assert stats(sm=3, height="4 ft 6 in").height == 1.5


def test_skill_defaults():
    him = stats(dx=14, ht=12, iq=9, per=11)
    names = ("Skiing", "Skating", "Running", "Hiking", "Sports (Snowshoeing)", "Climbing", "Survival", "Law")
    assert [him.skill(name) for name in names] == [6, 6, 7, 7, 9, 9, 6, None]
    assert (him.dx_or("Skiing"), him.dx_based("Skiing")) == (14, 8)


def test_learned_skills():
    him = stats(dx=12, ht=11, skills={"skiing": 14, "Survival (Arctic)": 12, "Survival (Desert)": 13})
    assert (him.dx_or("Skiing"), him.dx_based("Skiing")) == (14, 15)
    assert [him.learned(f"Survival{kind}") for kind in ("", " (arctic)", " (Jungle)")] == [13, 12, None]


@pytest.mark.parametrize(
    ("traits", "target"),
    [([], 10), (["Fit"], 11), (["very fit"], 12), (["Unfit"], 9), (["Fit", "Very Fit"], 12)],
)
def test_fitness(traits, target):
    assert stats(traits=traits).ht_roll == target


def test_notes_list_ignored_traits_and_doubt_only_slips():
    notes = stats(
        traits=["Fit", "Perfect Balence", "Very Unfit", "Low Pain Threshold"], skills={"Sking": 9}
    ).notes("Jo")
    assert "ignored: Perfect Balence, Very Unfit, Low Pain Threshold." in notes[0]
    assert [note.split("'")[3] for note in notes[1:]] == ["Perfect Balance", "Skiing"]
    many = [*(f"Quirk {n}" for n in range(12)), "Wealth", *(f"Extra Legs {n}" for n in range(12))]
    note = stats(traits=many).notes("Jo")[0]
    assert (note.count("Extra Legs"), "Quirk 1" in note, "13 quirks" in note) == (12, False, True)
    assert "Move 1 at least" in stats(basic_move=0).notes("Jo")[0]
    assert "does not follow ST" in stats(thrust="2d").caveats("Jo", "attack")[0]
    assert not stats(thrust="2d").notes("Jo")
