"""Batches: skipping, rebuilding, failing alone, and losing nothing."""

import json
import sys
from pathlib import Path

import pytest

import montecarlo as mc
from montecarlo.files import catalog
from montecarlo.report.output import editions
from montecarlo.report.study.schema import Expectation, amount
from tests.report.studies import HEAD, PLUGIN, SWEEP, contents, words_of, written

pytestmark = pytest.mark.usefixtures("no_drawing")

STUDY = HEAD + SWEEP
BROKEN = STUDY + "[[question.expect]]\nat_most = 1"


def statuses(*arguments, **options):
    return [report.status for report in mc.write_report(*arguments, **options).reports]


def test_an_unchanged_study_is_skipped_and_keeps_its_exit_status(tmp_path):
    rules = written(tmp_path, "[rules]\nroad_modifier = 0", "ours.toml")
    study, out = written(tmp_path, 'house_rules = "ours.toml"' + BROKEN), tmp_path / "out"
    assert statuses(study, out) == ["built"]
    again = mc.write_report(study, out)
    assert (again.reports[0].status, again.exit_status) == ("skipped", 1)
    assert statuses(study, out, force=True) == ["built"]
    rules.write_text("[rules]\nroad_modifier = -1")
    assert statuses(study, out) == ["built"]
    (out / "study" / "figure-1-1.png").unlink()
    assert statuses(study, out) == ["built"]
    assert statuses(study, out, seed=5) == ["built"]


def test_a_manifest_rebuilds_after_the_inputs_have_gone(tmp_path):
    inputs = [
        written(tmp_path, "[rules.terrains]\nbog = -6\nclear = -2", "ours.toml"),
        written(tmp_path, "name,st,dx,ht\nAnn,9,12,12\nBo,12,12,9\n", "party.csv"),
        written(tmp_path, 'scenario = "gurps.march"\nroute = [{ hexes = 6 }]', "walk.toml"),
        written(
            tmp_path,
            """scenario = "walk.toml"
trials = 500
[[question]]
kind = "sweep"
over.character = "party.csv"
variants = { text = {}, ours = "ours.toml" }
[[question]]
kind = "compare"
variant = "ours.toml"
set.character.skills.Hiking = 12
[[question]]
kind = "tune"
over.pace = [3, 4, 9]
metric = "fatigue"
target = 2
""",
        ),
    ]
    first = mc.write_report(inputs[-1], tmp_path / "a").reports[0].folder
    for file in inputs:
        file.unlink()
    second = mc.write_report(first / "manifest.json", tmp_path / "b").reports[0].folder
    before, after = ({k: v for k, v in contents(each).items() if k[0] != "."} for each in (first, second))
    assert before == after
    assert b"Bo,ours,fatigue" in before["table-1-1.csv"]
    assert not any(str(tmp_path).encode() in content for content in contents(first).values())
    assert statuses(first / "manifest.json", tmp_path / "a") == ["skipped"]


@pytest.mark.parametrize("text", ["{", "[]", '{"manifest": "montecarlo report", "format": 1}'])
def test_a_damaged_manifest(tmp_path, text):
    with pytest.raises(mc.InputError, match="not a manifest"):
        mc.write_report(written(tmp_path, text, "manifest.json"), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_one_failure_does_not_stop_the_others(tmp_path):
    written(tmp_path, "title = \n", "in/a.toml")
    written(tmp_path, BROKEN, "in/b.toml")
    written(tmp_path, "[rules]\nroad_modifier = 1", "in/rules.toml")
    written(tmp_path, 'scenario = "gurps.retreat"', "in/step.toml")
    done = mc.write_report(tmp_path / "in", tmp_path / "out", trials=200)
    assert [report.status for report in done.reports] == ["failed", "built", "built"]
    assert done.exit_status == 2
    assert all(words in words_of(done.index) for words in ("failed a.toml", "line 1", "Four hexes", "broken"))


def test_two_studies_of_one_name_keep_their_own_folders(tmp_path):
    one, other = (
        written(tmp_path, STUDY.replace("Four", name), f"{name}/x.toml") for name in ("One", "Other")
    )
    out = tmp_path / "out"
    mc.write_report(one, out)
    mc.write_report(other, out)
    assert statuses([other, one], out) == ["skipped", "skipped"]
    assert "One hexes" in words_of(out / "x" / "index.html")
    assert "Other hexes" in words_of(out / "x-2" / "index.html")


def test_files_of_others_are_left_alone(tmp_path):
    study, out = written(tmp_path, STUDY + SWEEP.replace('"pace"', '"again"')), tmp_path / "out"
    mine = [written(out, "mine", name) for name in ("index.html", "study/notes.txt")]
    done = mc.write_report(study, out)
    assert (done.index, done.exit_status) == (None, 2)
    assert "left as it is" in done.problem
    mine.append(written(out, "mine", "study/table-2-1.csv"))
    study.write_text(STUDY)
    mc.write_report(study, out)
    assert not (out / "study" / "figure-2-1.png").exists()
    mine.append(written(out, "mine", "study/README.md"))
    with pytest.raises(mc.InputError, match="has been edited"):
        mc.write_report(study, out, force=True)
    assert [file.read_text() for file in mine] == ["mine"] * 4


@pytest.mark.parametrize("method", ["write_bytes", "replace"])
@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_full_disk_or_an_interrupt_leaves_the_earlier_report(tmp_path, monkeypatch, method, fault):
    study, out = written(tmp_path, STUDY), tmp_path / "out"
    mc.write_report(study, out)
    before, real, calls = contents(out), getattr(Path, method), []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == 4:
            raise fault
        return real(*arguments)

    study.write_text(STUDY.replace("4, road", "5, road"))
    monkeypatch.setattr(Path, method, failing)
    with pytest.raises((mc.InputError, KeyboardInterrupt)):
        mc.write_report(study, out)
    assert contents(out) == before


def test_check_compares_text_and_numbers_but_not_pictures(tmp_path):
    study, out = written(tmp_path, HEAD.replace('method = "exact"', "trials = 300") + SWEEP), tmp_path / "out"
    assert mc.write_report(study, out, check=True).exit_status == 1
    assert not out.exists()
    mc.write_report(study, out, edition="markdown")
    assert not list(out.rglob("*.html"))
    (out / "study" / "figure-1-1.png").write_bytes(b"from another machine")
    assert mc.write_report(study, out, check=True).exit_status == 0
    assert json.loads((out / "study" / "manifest.json").read_text())["questions"][0]["question"]["seed"] == 1
    table = out / "study" / "table-1-1.csv"
    table.write_text(table.read_text().replace("80.0", "81.0"))
    assert "table-1-1.csv" in mc.write_report(study, out, check=True).reports[0].problem


@pytest.mark.parametrize(("rival", "folders"), [("in/x.toml", ["x"]), ("other/x.toml", ["x", "x-2"])])
def test_a_report_that_finishes_second_blames_no_one(tmp_path, monkeypatch, rival, folders):
    study, out = written(tmp_path, STUDY, "in/x.toml"), tmp_path / "out"
    rival, render = written(tmp_path, STUDY, rival), editions.render

    def overtaken(*arguments):
        monkeypatch.setattr(editions, "render", render)
        mc.write_report(rival, out, seed=7)
        return render(*arguments)

    monkeypatch.setattr(editions, "render", overtaken)
    assert statuses(study, out) == ["built"]
    assert sorted(each.name for each in out.iterdir() if each.is_dir()) == folders
    assert statuses(study, out) == ["skipped"]


@pytest.mark.parametrize("bound", ["2,5%", "2,5 %", "2½%", "0,025", "2.5\u202f%"])
def test_a_chance_as_people_type_it(bound):
    assert amount(Expectation(at_most=bound).at_most, "falls", True) == 0.025


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ('recommendation = "Walk."', "recommendation: .* Move it up, to the top"),
        ("[question.set]\ntrials = 50", r"set.trials: .* Move it up, .*\[\[question"),
        ("[set]\nseed = 5", "set.seed: .* Move it up, to the top"),
        ('[[question.expect]]\nat_most = 1\ntitle = "x"', r"expect.1.title: .* Move it up, .*\[\[question"),
    ],
)
def test_a_studys_key_under_the_wrong_heading(tmp_path, text, told):
    study = written(tmp_path, f'scenario = "gurps.march"\n[[question]]\nkind = "run"\n{text}')
    with pytest.raises(mc.InputError, match=told):
        mc.write_report(study, tmp_path / "out")


def test_a_plugin_that_reads_a_file_is_built_again(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(catalog, "_plugins", {})
    data = written(tmp_path, "4", "elsewhere/needs.txt")
    reading = f"int(__import__('pathlib').Path({str(data)!r}).read_text())"
    catalog.load_plugin(written(tmp_path, PLUGIN.replace("self.needs", reading), "volley.py"))
    study = written(tmp_path, 'scenario = "Volley"\nmethod = "exact"\n[[question]]\nkind = "run"')
    table = mc.write_report(study, tmp_path / "out").reports[0].folder / "table-1-1.csv"
    before = table.read_text()
    data.write_text("6")
    assert statuses(study, tmp_path / "out") == ["built"]
    assert table.read_text() != before
