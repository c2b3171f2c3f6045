import datetime
import re

import pytest

import montecarlo as mc
from montecarlo.files import load_roster
from tests.files.writers import workbook, written

# These rosters leave much to the defaults, on purpose.
pytestmark = pytest.mark.filterwarnings("ignore:.*What it leaves out")

ROWS = [
    ["Name", "ST", "Basic Speed", "Load (kg)", "Weapon Skill", "Damage", "Skills", "Traits"],
    ["José", 12, 5.25, 20, 14, "2d+1 cut", "Hiking 12; Survival (Arctic)-11", "Fit"],
    ["Bob", 10, 6, "7 lb", 12, "sw+1 cut", None, "Combat Reflexes; Very Fit"],
]
PARTY = [
    {
        "name": "José", "st": 12, "basic_speed": 5.25, "load": "20 kg", "traits": ["Fit"],
        "weapon": {"skill": 14, "damage": "2d+1 cut"}, "skills": {"Hiking": 12, "Survival (Arctic)": 11},
    },
    {
        "name": "Bob", "st": 10, "basic_speed": 6, "load": 7, "traits": ["Combat Reflexes", "Very Fit"],
        "weapon": {"skill": 12, "damage": "sw+1 cut"},
    },
]  # fmt: skip


def as_text(delimiter=",", quote='"'):
    cells = [["" if cell is None else str(cell) for cell in row] for row in ROWS]
    return "".join(delimiter.join(quote + c + quote if ";" in c else c for c in row) + "\n" for row in cells)


def side(path, scenario="gurps.fight"):
    return mc.load(scenario, {"a": path}).a


def from_text(folder, text, scenario="gurps.fight"):
    return side(written(folder, "party.csv", text), scenario)


CLEAN = as_text()
HEAD, _, BODY = CLEAN.partition("\n")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace("\n", "\r\n"), "cp1252"),
        (as_text("\t", ""), "utf-16"),
        ("sep=;\n" + as_text(";").replace("5.25", "5,25"), "cp1252"),
        (as_text(" , "), "utf-8"),
        (f"The party, by name\n,,,\n\n{HEAD.upper()}\n\n{BODY},,,,,,,\n# as of May\n", "utf-8"),
        (f"{HEAD.replace(' (kg)', '')}\n,,,kg,,,,\n{BODY}", "utf-8"),
        (f"```csv\n{CLEAN}```", "utf-8"),
        (
            f"Character,Strength,basic_speed,load in kg,weapon.skill,WeaponDamage,skills,traits:\n{BODY}",
            "utf-8",
        ),
    ],
)
def test_an_ordinary_file_reads_as_a_clean_one(tmp_path, text, encoding):
    assert side(written(tmp_path, "party.CSV", text, encoding)) == side(PARTY)


def test_a_workbook_with_a_title_and_a_sheet_of_notes(tmp_path):
    path = workbook(tmp_path, Notes=[["Name"], ["of the campaign"]], Party=[["The party"], [], *ROWS])
    assert side(path) == side(PARTY)


def test_a_workbook_of_two_forces_needs_a_sheet_named(tmp_path):
    path = workbook(tmp_path, Party=ROWS, Orcs=[["name", "st"], ["Grr", 13]])
    with pytest.raises(mc.InputError, match="could each be the roster"):
        side(path)
    assert [orc.st for orc in side(f"{path}#orcs")] == [13]


def test_a_merged_cell_counts_for_each_of_its_rows(tmp_path):
    path = workbook(tmp_path, merged=["B2:B3"], Orcs=[["name", "st"], ["A", 13], ["B"], ["C"]])
    assert [orc.st for orc in side(path)] == [13, 13, 10]


def test_the_other_games(tmp_path):
    (thief,) = from_text(
        tmp_path, "Name,Class,HP,Armor,Damage,Shield\nMim,Thief,7,leather,1d6+1,x", "adnd.melee"
    )
    assert (thief.character_class, thief.hp, thief.armour) == ("Thief", mc.Dice(7), "leather")
    assert (thief.damage, thief.shield) == (mc.Dice("1d6+1"), True)
    text = "Name,Action Die,Armor HP,Weapon,Damage,Traits\nUr,d10,6,Axe,2d4,Hero"
    (hero,) = from_text(tmp_path, text, "shattered.skirmish")
    assert (hero.action_die, hero.armour_hp, hero.traits) == (10, 6, ("hero",))
    assert (hero.weapon.name, hero.weapon.damage, hero.sidearm) == ("Axe", mc.Dice("2d4"), None)


def test_a_users_own_group(tmp_path):
    class Wolf(mc.Params):
        bite: mc.Dice = mc.Dice("1d4")
        pack_size: int = 1

    path = written(tmp_path, "wolves.tsv", "Bite\tPack size\n2d4\t\n")
    assert load_roster(path, Wolf) == (Wolf(bite="2d4"),)
    assert load_roster(path, Wolf(pack_size=5)) == (Wolf(bite="2d4", pack_size=5),)


def test_a_roster_goes_wherever_a_character_does(tmp_path):
    two, one = written(tmp_path, "two.csv", CLEAN), written(tmp_path, "one.csv", "name,dx\nAnn,14")
    assert [who.name for who in side([one, {"name": "X"}, two])] == ["Ann", "X", "José", "Bob"]
    assert [
        who.ht for who in mc.gurps.March(pace=1).replace({"character": two, "character.ht": 9}).character
    ] == [9, 9]
    assert mc.gurps.Retreat(character=tmp_path / "one.csv").character.dx == 14
    with pytest.raises(mc.InputError, match="lists 2, and this takes only one"):
        mc.gurps.Retreat(character=two)


def test_bare_headings_go_to_the_group_that_is_meant(tmp_path):
    (who,) = from_text(tmp_path, "Weapon,Skill,Parry,Skill: Hiking\nAxe,15,9,12")
    assert (who.weapon.skill, who.weapon.parry, who.bought.parry, who.skills) == (15, 9, 0, {"Hiking": 12})


def test_extra_columns_and_totals_are_named(tmp_path):
    with pytest.warns(mc.InputWarning) as caught:
        party = from_text(tmp_path, "Player,Name,ST,Speed\nSam,Ann,9,6\nTotal,,9,6")
    assert [who.name for who in party] == ["Ann"]
    told = "\n".join(str(each.message) for each in caught)
    assert re.search(r"row 3: This row, 'Total'.*\n.*'Player', 'Speed' \(Did you mean 'basic_speed'", told)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "This is empty"),
        ("a,b\n1,2", "No row names the columns"),
        ("name,st\n", "no one under the headings"),
        ("name,st,Strength\nA,9,9", "row 1, column 'Strength': The column 'st' gives st too"),
        ("name,skill\nA,9", "could be weapon.skill or shield.skill"),
        ("Title\n\nname,st\nA,9\nB,strong", "row 5, column 'st': 'strong' will not do"),
        ("name,basic speed\nA,5,25", "row 2: This row has 3 cells under 2 headings"),
        ('name,st\n"A,9\nB,9', "row 2: A quote"),
        ("name,st,dx\nA,9,9\nExported in May,,", "row 3: This row has only 'Exported in May'"),
        ("name;hp\nA;1.200", "could mark thousands or decimals"),
        ("name;hp\nA;1,200", "could mark thousands or decimals"),
        ("name,hp\nA,12/12", "'12/12' will not do"),
        ("name,load (stone)\nA,3", "'stone' in '3 stone' is no unit"),
        ("name,skills\nA,Hiking", "not a name and a number"),
        ("name,skills\nA,Hiking -12", "could mean two things"),
        ("name,skills\nA,Hiking 500", "row 2, column 'skills': 500|row 2, column 'skills': '500'"),
    ],
)
def test_what_is_doubtful_is_refused_by_place(tmp_path, text, cause):
    with pytest.raises(mc.InputError, match=rf"party\.csv.*({cause})"):
        from_text(tmp_path, text)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("8-Jan", "is a date"), ("2-Dec", "is a date"),
        ("2025-01-08", "is a date"), ("1/8/2025", "is a date"),
        ("45665", "is a number"), ("1.00E+06", "is a number"), ("-7", "is a number"), ("3", "write 3d1"),
        ("1-8", "is not dice"), (datetime.date(2025, 1, 8), "is a date"), (1e6, "is a number"),
        ("=A1", "is not dice|no saved result"),
    ],
)  # fmt: skip
def test_dice_that_a_spreadsheet_changed_are_reported(tmp_path, cell, cause):
    book = workbook(tmp_path, Party=[["Name", "Damage"], ["A", cell]])
    text = written(tmp_path, "party.csv", f"Name,Damage\nA,{cell}")
    for path in (text,) if cell == "3" else (book, text):
        with pytest.raises(mc.InputError, match=f"row 2, column 'Damage': .*({cause})"):
            side(path, "adnd.melee")


def test_all_rows_faults_come_at_once(tmp_path):
    with pytest.raises(mc.InputError) as raised:
        from_text(tmp_path, "name,st,dx\nA,x,-1\nB,9,9\nC,9,y")
    assert re.findall(r"row (\d), column '(\w+)'", str(raised.value)) == [
        ("2", "st"),
        ("2", "dx"),
        ("4", "dx"),
    ]


@pytest.mark.parametrize(
    ("name", "cause"), [("x.xlsx", "cannot be read as an xlsx"), ("x.ods", "Save it as")]
)
def test_other_files(tmp_path, name, cause):
    with pytest.raises(mc.InputError, match=cause):
        side(written(tmp_path, name, CLEAN))


def test_a_skill_may_end_in_a_footnote_mark_as_books_print_it(tmp_path):
    path = tmp_path / "party.csv"
    path.write_text("Name,Skills\nAda,Hiking-14*; Skiing-12†.\n", encoding="utf-8")
    assert dict(mc.load_roster(path, mc.gurps.Character)[0].skills) == {"Hiking": 14, "Skiing": 12}
