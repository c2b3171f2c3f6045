"""The first report, a scenario's own page, and users' text on every edition."""

import base64
import csv
import json
import re

import pytest

import montecarlo as mc
from tests.report.studies import HEAD, PLUGIN, words_of, written

NAMES = ["<script>alert(1)</script>", "=1+1", "$x^$", "[bold]", "a|b", "../x", "Zoë Ωμέγα", "{{7*7}}"]


def test_the_first_report(tmp_path):
    page = mc.write_report(out=tmp_path, trials=1000).index
    source, words = page.read_text("utf-8"), words_of(page)
    assert "<span" not in words
    assert page == tmp_path / "index.html"
    described = re.findall(r'<img alt="Chart\. ([^"]*)', source)
    assert len(described) == source.count("<img") >= 6
    assert all(re.search(r"\d", each) for each in described)
    assert all(link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="([^"]*)', source))
    # Joe's collapse at ST 10, 9 and 8, and a fall at DX 10: 3d6 over 13, and over 11.
    for figure in ("9.99% and 0.11%", "21.7% and 0.63%", "39.1% and 2.76%", "16.2% to fall", "37.5%"):
        assert figure in words
    # The prose says that Aldo should stay down, so the numbers must.
    for stands, fights in re.findall(r"([\d.]+)% \([^)]*\) if he gets up, and ([\d.]+)%", words) or [(1, 0)]:
        assert float(fights) > float(stands)
    assert all(claim in words for claim in ("140 s", "320 s", "about 25%", "from the floor"))


def test_a_page_for_a_class_of_ones_own(tmp_path):
    own = {"__name__": "notebook"}
    exec(PLUGIN, own)
    done = mc.write_report(own["Volley"](shots=3), tmp_path, method="exact")
    words = words_of(done.index)
    for expected in (
        "The average number of hits by Ann is 1.5",
        "12.5%",
        "Roll by roll",
        "How many shots",
        "1.5 at step 3",
    ):
        assert expected in words
    assert str(done.index) in repr(done)
    assert repr(done).splitlines()[1].split() == ["report", "status", "page"]
    assert mc.write_report(own["Volley"](shots=3), tmp_path, method="exact").reports[0].status == "built"


@pytest.mark.usefixtures("no_drawing")
def test_a_scenario_files_page_shows_how_its_rules_differ(tmp_path):
    mine = written(tmp_path, 'scenario = "gurps.march"\npace = 3\nrules.fatigue_edition = 4', "my.toml")
    words = words_of(mc.write_report(mine, tmp_path / "out", trials=500).index)
    assert "rules.fatigue_edition43" in words.split("differ from the text's")[1][:200]
    assert all(each in words for each in ("pace3 yd/s", "rules.hex_yards100 yd", "cut short by collapse"))


def test_users_text_stays_text(tmp_path):
    variants = "".join(
        f"variants.{json.dumps(name)} = {{ character.name = {json.dumps(name)} }}\n" for name in NAMES
    )
    study = HEAD.replace("Four hexes", "../<b>*x*</b>") + f'[[question]]\nkind = "sweep"\n{variants}'
    report = mc.write_report(written(tmp_path, study), tmp_path / "out").reports[0]
    assert report.folder == tmp_path / "out" / "study"
    source, markdown = (
        report.folder.joinpath(name).read_text("utf-8") for name in ("index.html", "README.md")
    )
    assert "<script>" not in source + markdown
    assert all(name in words_of(report.page) for name in (*NAMES, "../<b>*x*</b>"))
    assert all(escaped in markdown for escaped in (r"a\|b", r"\$x^\$", r"\[bold\]", r"\*x\*", "Zoë"))
    assert "$x^$" in base64.b64decode(re.search(r'base64,([^"]+)', source)[1]).decode()
    with (report.folder / "table-1-1.csv").open(encoding="utf-8-sig") as table:
        assert {row["variant"] for row in csv.DictReader(table)} == {*NAMES, "'=1+1"} - {"=1+1"}
