"""Rosters as spreadsheets dress them: number formats, merged cells, rows of sums, and many rows."""

import warnings

import openpyxl
import pytest

import montecarlo as mc
from montecarlo.gurps.character.character import Stats
from tests.files.writers import workbook, written

POUNDS_IN_20_KG = 20 / 0.45359237


def read(path, like=mc.gurps.Character):
    with warnings.catch_warnings(record=True, action="always") as caught:
        return mc.load_roster(path, like), [str(each.message) for each in caught]


def formatted(folder, heading, value, code):
    path = workbook(folder, Party=[["Name", heading], ["Ann", value]])
    book = openpyxl.load_workbook(path)
    book.active["B2"].number_format = code
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("key", "value", "code", "right"),
    [
        ("load", 20, '0" kg"', POUNDS_IN_20_KG),
        ("load", 20, r"#,##0.0\ \k\g_);[Red]\(#,##0.0\ \k\g\)", POUNDS_IN_20_KG),
        ("load", 20, 'General" kg"', POUNDS_IN_20_KG),
        ("load", 20, '"kg "0', POUNDS_IN_20_KG),
        ("load", 20, "0 [$kg-407]", POUNDS_IN_20_KG),
        ("load", "20", '@" kg"', POUNDS_IN_20_KG),
        ("load", 20_000, '[<1000]0" g";0.0," kg"', POUNDS_IN_20_KG),
        ("load", 20.5, '# ?/2" lbs."', 20.5),
        ("load", 20, '_(* #,##0_);_(* (#,##0);_(* "-"_);_(@_)', 20),
        ("load", 20, "0.00E+00", 20),
        ("height", 72, r"0\"", 2),
        ("hp", 12, '0" HP"', 12),
        ("sm", -1, "+0;-0;0", -1),
        ("move", 5, '0" yds"', 5),
    ],
)
def test_a_number_format_gives_the_unit(tmp_path, key, value, code, right):
    (who,), told = read(formatted(tmp_path, key, value, code))
    assert (getattr(who, key), told) == (pytest.approx(right), [])


def test_a_format_may_spell_dice_or_a_percentage(tmp_path):
    class Trap(mc.Params):
        name: str = ""
        harm: mc.Dice = mc.Dice("1d4")
        chance: float = mc.param(0, "How often it springs", unit="%")

    assert read(formatted(tmp_path, "harm", 8, '"1d"0'), Trap)[0][0].harm == mc.Dice("1d8")
    for value, code in [(25, '0"%"'), (25, r"0\%"), (0.25, "0%")]:
        assert read(formatted(tmp_path, "chance", value, code), Trap)[0][0].chance == 25


@pytest.mark.parametrize(
    ("key", "code"), [("load", '0" stone"'), ("move", '0" km/h"'), ("height", '0"\'"00'), ("load", '0" m"')]
)
def test_a_format_that_cannot_be_followed_is_refused(tmp_path, key, code):
    with pytest.raises(mc.InputError, match=f"row 2, column '{key}'"):
        read(formatted(tmp_path, key, 510, code))


def test_a_merged_cell_covers_its_rows_and_columns(tmp_path):
    rows = [["Name", "ST", "DX", "HT"], ["The orcs"], ["A", 13, None, 9], ["B", None, None, 8], ["C", 7, 12]]
    party, told = read(workbook(tmp_path, merged=["A2:D2", "B3:C4", "C5:D5"], Party=rows))
    assert [(who.st, who.dx, who.ht) for who in party] == [(13, 13, 9), (13, 13, 8), (7, 12, 12)]
    assert len(told) == 1
    assert "'The orcs', is left out" in told[0]


def test_an_empty_merged_cell_takes_nothing_from_an_earlier_one(tmp_path):
    rows = [["Name", "ST"], ["A", 13], ["B"], [], ["C"]]
    party, _ = read(workbook(tmp_path, merged=["B2:B3", "B4:B5"], Party=rows))
    assert [who.st for who in party] == [13, 13, 10]


def test_headings_in_two_tiers(tmp_path):
    rows = [
        ["The party"],
        ["Name", "Load", "Weapon", None, "Shield", None, "Skills"],
        [None, "kg", "Name", "Skill", "Skill", "DB", "Hiking", "Skiing"],
        ["Ann", 20, "Axe", 14, 12, 2, 11, 9],
    ]
    merged = ["A1:H1", "A2:A3", "C2:D2", "E2:F2", "G2:H2"]
    (who,), told = read(workbook(tmp_path, merged=merged, Party=rows))
    assert (who.name, who.weapon.name, who.weapon.skill, who.shield.skill) == ("Ann", "Axe", 14, 12)
    assert (who.load, who.skills, told) == (pytest.approx(POUNDS_IN_20_KG), {"Hiking": 11, "Skiing": 9}, [])


def test_cells_under_one_heading_or_beside_one_name_are_joined(tmp_path):
    rows = [["Name", "Load", None, "Traits"], ["Ann", 20, "kg", "Fit"], [None, None, None, "Combat Reflexes"]]
    (who,), told = read(workbook(tmp_path, merged=["B1:C1", "A2:A3"], Party=rows))
    assert (who.load, who.traits, told) == (pytest.approx(POUNDS_IN_20_KG), ("Fit", "Combat Reflexes"), [])


def test_one_name_over_two_sets_of_numbers_is_remarked(tmp_path):
    party, told = read(workbook(tmp_path, merged=["A2:A3"], Party=[["Name", "ST"], ["Orc", 9], [None, 12]]))
    assert [who.st for who in party] == [9, 12]
    assert "row 3" in told[0]


TWO = "Ann,12,11,10,0\nBob,10,13,10,0\n"


@pytest.mark.parametrize(
    "body",
    [
        TWO + "Total (2),22,24,20,0\nAvg,11,12,10,0",
        TWO + "Everybody,22,24,20,0\nTypical,11,12,10,0",
        TWO + ",22,24,20,0\nMax,12,13,10,0\nMin,10,11,10,0",
        TWO + "Party average:,11,12,10,0",
        TWO + "Mean of both,11,12,10,",
        TWO + "Σ,22,,,",
        "The band,22,24,20,0\n" + TWO,
    ],
)
def test_rows_of_sums_are_left_out_under_any_name(tmp_path, body):
    party, told = read(written(tmp_path, "party.csv", f"Name,ST,DX,HT,DR\n{body}"))
    assert [who.name for who in party] == ["Ann", "Bob"]
    assert len(told) == body.strip().count("\n") - 1


@pytest.mark.parametrize(
    ("row", "warnings"),
    [
        ("Max,14,9,10,0", 0),
        ("Mean Joe,13,12,10,0", 0),
        ("Average guard,10,10,10,0", 0),
        ("Ogre,22,9,12,0", 0),
        ("Cid,11,12,10,0", 1),
        ("Max,12,13,10,0", 1),
    ],
)
def test_someone_who_looks_like_a_sum_is_kept(tmp_path, row, warnings):
    party, told = read(written(tmp_path, "party.csv", f"Name,ST,DX,HT,DR\n{TWO}{row}"))
    assert (len(party), len(told)) == (3, warnings)


def test_a_row_of_sums_is_known_by_its_formulas(tmp_path):
    rows = [
        ["Name", "ST", "DX"],
        ["A", 9, 9],
        ["B", 12, 9],
        ["Us", "=SUM(B2:B3)", "=ROUND(AVERAGE(C2:C3),0)"],
    ]
    party, told = read(workbook(tmp_path, Party=rows))
    assert (len(party), len(told)) == (2, 1)


def test_the_limits_on_rows_are_exact(tmp_path):
    def roster(titles, rows):
        return written(tmp_path, "party.csv", "Character\n" * titles + "name,st\n" + "A,9\n" * rows)

    assert len(read(roster(30, 5000))[0]) == 5000
    with pytest.raises(mc.InputError, match="5,000 rows"):
        read(roster(0, 5001))
    with pytest.raises(mc.InputError, match="at most 30 rows of titles"):
        read(roster(31, 1))
    with pytest.raises(mc.InputError, match="at most 30 rows of titles"):
        read(written(tmp_path, "party.csv", "Notes\n" * 300 + "name,st\nA,9"))


def test_values_as_the_books_print_them(tmp_path):
    text = "Name,ST,Load (kg),Skill: Running,Skills\nAnn,12 [20],20,HT+1 [4],Hiking-12 [4]; Skiing HT-1 [1]."
    (who,), _ = read(written(tmp_path, "party.csv", text))
    assert (who.st, who.skills) == (12, {"Running": 11, "Hiking": 12, "Skiing": 9})


@pytest.mark.parametrize(
    "traits",
    [
        "Very Fit [15]",
        "Very Fit[15 points].",
        "Very Fit (15 pts)",
        "Very Fit 15 points",
        "Advantages: Very Fit [15]; Luck [15].",
        "Greed (12) [−15*] Very Fit [15]",
        ["Very Fit [15] (p. B55)"],
    ],
)
def test_a_trait_counts_with_its_cost_beside_it(traits):
    assert Stats(mc.gurps.Character(ht=10, traits=traits)).ht_roll == 12


def test_a_specialty_counts_with_the_books_marks_beside_it():
    who = mc.gurps.Character(
        traits="Terrain Adaptation (Ice) [5]", skills={"Survival (Arctic) (A) Per+2 [8]": "12 [8]"}
    )
    assert Stats(who).trait_specialties("Terrain Adaptation") == ["ice"]
    assert Stats(who).learned("Survival (Arctic)") == 12


@pytest.mark.parametrize("last", ["Warband,5,54,52", "Count,,2,2"])
def test_a_summary_of_rows_that_stand_for_several(tmp_path, last):
    party, told = read(written(tmp_path, "party.csv", f"Name,Qty,ST,DX\nOrc,3,12,10\nImp,2,9,11\n{last}"))
    assert ([who.st for who in party], len(told)) == ([12, 12, 12, 9, 9], 1)
