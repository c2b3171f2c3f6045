"""What a reader finds on a page: where its links lead, and that it says each thing once and in its place."""

import base64

import pytest
from bs4 import BeautifulSoup

import montecarlo as mc
from tests.report.studies import HEAD, SWEEP, words_of, written

pytestmark = pytest.mark.usefixtures("no_drawing")

RULE = 'name = "Long hexes"\n# <b>Ours</b>\nrules.hex_yards = 200\n'


def page_of(folder, study, **options):
    (report,) = mc.write_report(written(folder, study), folder / "out", trials=200, **options).reports
    return BeautifulSoup(report.page.read_text("utf-8"), "html.parser")


def downloads(page):
    return {
        each["download"]: base64.b64decode(each["href"].split(",")[1]) for each in page("a", download=True)
    }


def rows(part):
    return [[cell.text for cell in row("td")] for row in part.select("tbody tr")]


def test_the_html_edition_holds_its_own_csv_tables(tmp_path):
    alone = downloads(page_of(tmp_path, HEAD + SWEEP, edition="html"))
    page_of(tmp_path, HEAD + SWEEP)
    assert alone == {"table-1-1.csv": (tmp_path / "out" / "study" / "table-1-1.csv").read_bytes()}


def test_only_a_page_below_the_index_leads_back_to_it(tmp_path):
    assert page_of(tmp_path, HEAD + SWEEP).find("a", href="../index.html")
    assert "../index.html" not in (tmp_path / "out" / "index.html").read_text("utf-8")


@pytest.mark.parametrize(
    "use",
    [
        'variants = { text = {}, ours = "rules/ours.toml" }',
        '[[question]]\nkind = "compare"\nvariant.house_rules = "rules/ours.toml"',
        'house_rules = "outer.toml"',
    ],
)
def test_a_house_rule_file_is_linked_where_it_is_named_even_from_a_manifest(tmp_path, use):
    file = written(tmp_path, RULE, "rules/ours.toml")
    written(tmp_path, 'house_rules = "rules/ours.toml"', "outer.toml")
    page_of(tmp_path, f'recommendation = "Use ours.toml, not yours.toml."\n{HEAD}{SWEEP}{use}')
    file.unlink()
    again = mc.write_report(tmp_path / "out" / "study" / "manifest.json", tmp_path / "again").reports[0]
    page = BeautifulSoup(again.page.read_text("utf-8"), "html.parser")
    (link,) = page.select(".advice a")
    assert page.select_one(link["href"]).pre.text == RULE
    assert downloads(page)["ours.toml"] == RULE.encode()
    assert "[ours.toml](#house-rule-files), not yours" in (again.folder / "README.md").read_text("utf-8")


@pytest.mark.parametrize(("own", "generated"), [("", 1), ('finding = "It costs more."', 0)])
def test_a_finding_is_said_once(tmp_path, own, generated):
    words = page_of(tmp_path, HEAD + SWEEP + own).main.text
    assert (words.count("rises from"), words.count("It costs more.")) == (generated, 1 - generated)


def test_a_figure_that_is_quoted_anywhere_is_in_its_questions_table(tmp_path):
    study = f'recommendation = "{{once.fatigue >= 4}}"\n{HEAD}[[question]]\nname = "once"\nkind = "run"\n'
    study += (
        '[[question]]\nkind = "run"\nshow = "timeline"\nmetric = "fatigue"\nset.route = [{ hexes = 40 }]\n'
    )
    page = page_of(tmp_path, study + 'set.character.st = 60\nfinding = "{fatigue[hex=3]}"')
    assert any(row[-1] == "1.98%" for row in rows(page.select_one("#tables-1")))  # (81/216)⁴
    quoted = page.select_one("#question-2 .finding p").text.strip()
    assert any(row[0] == "3" and row[-1] == quoted for row in rows(page.select_one("#tables-2")))


def test_a_generated_sentence_quotes_only_steps_that_are_in_the_table(tmp_path):
    study = HEAD.replace("hexes = 4", "hexes = 41") + "set.character.st = 60\n"
    page = page_of(tmp_path, study + '[[question]]\nkind = "run"\nshow = "timeline"\nmetric = "fatigue"')
    said = [row for row in rows(page.select_one("#tables-1")) if f" {row[1]} at " in page.figcaption.text]
    assert len(said) == page.figcaption.p.text.count(" at ") == 3


def test_a_note_says_which_question_and_cases_it_is_about(tmp_path):
    study = 'scenario = "gurps.retreat"\n[[question]]\nkind = "run"\n[[question]]\nkind = "sweep"\n'
    page = page_of(
        tmp_path, study + 'over.character.dx = [9, 10]\nover.character.footwear = ["boots", "skis"]'
    )
    assert not page.select("#notes-1")
    (note,) = page.select("#notes-2 + ul li")
    assert note.text.startswith("For “boots”: ")
    swept = mc.sweep(mc.load("gurps.retreat"), {"character.footwear": ["boots", "skis"]}, method="exact")
    assert note.text in swept.notes


def test_a_default_that_drives_the_answer_stands_beside_it_unless_it_is_varied(tmp_path):
    study = 'scenario = "gurps.retreat"\nlabels."character.footwear" = "footwear"\n'
    study += '[[question]]\nkind = "run"\nset.character.load = "14 kg"\n'
    page = page_of(
        tmp_path, study + '[[question]]\nkind = "sweep"\nover.character.footwear = ["boots", "skis"]'
    )
    first, second = ([item.text for item in each("li")] for each in page.select(".setup"))
    assert {"footwear: snowshoes", "character.load: 14 kg (30.9 lb)"} <= set(first)
    assert not [item for item in second if "footwear" in item]
    assert "30.86" not in page.main.text


def test_the_index_gives_a_few_lines_and_a_count_for_each_study(tmp_path):
    expect = '[[question.expect]]\ntext = "{}"\nat_most = {}\n'
    study = f'recommendation = "Walk. It is safer. Here is why{" not" * 50}."\n{HEAD}{SWEEP}'
    study += expect.format("Never spent", 9) + expect.format("Always fresh", 0)
    words = words_of(
        mc.write_report([written(tmp_path, study, f"{n}.toml") for n in "ab"], tmp_path / "o").index
    )
    assert all(each in words for each in ("Walk. It is safer.", "1 held", "1 broken", "Always fresh"))
    assert not any(each in words for each in ("Here is why", "Never spent"))
