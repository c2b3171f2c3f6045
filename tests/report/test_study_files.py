"""A study is read as people type it, and its faults come all at once, before anything is run."""

from pathlib import Path

import pytest

import montecarlo as mc
from montecarlo.report.loader import read_study
from tests.report.studies import HEAD, SWEEP, written


def test_keys_and_names_in_any_letter_case_and_encoding(tmp_path):
    path = tmp_path / "study.toml"
    text = (
        'Format = 1\nTITLE = "Été"\nScenario = "GURPS.March"\n[[Question]]\nKind = "Sweep"\nOver.PACE = [3]'
    )
    path.write_bytes(f'{text}\nMetric = "Fatigue"\nShow = "At Least"'.replace("\n", "\r\n").encode("utf-16"))
    plan = read_study(path)
    assert (plan.title, plan.questions[0].scenarios[0].pace) == ("Été", 3)


def test_all_faults_come_at_once(tmp_path):
    path = written(
        tmp_path,
        f"""titel = "x"
recommendation = "{{pace.colapsed[3]}} {{bad.fatigue}}"
{HEAD}{SWEEP}finding = "{{fatigue[pace=7]}}"
[[question]]
name = "bad"
kind = "run"
set.character.htt = 3
[[question]]
kind = "swep"
trials = 0
""",
    )
    with pytest.raises(mc.InputError) as raised:
        read_study(path)
    lines = str(raised.value).splitlines()
    assert len(lines) == 6
    assert all(line.startswith(str(path)) for line in lines)
    for words in ("'title'", "'collapsed'", "pace = 7", "question 2: character.htt", "'sweep'", "3: trials"):
        assert words in str(raised.value)


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ('kind = "run"\nover.pace = [3]', "no use for it"),
        ('kind = "sweep"', "what to vary"),
        ('kind = "sweep"\nover.pace = [8, 9]', "None of these cases"),
        ('kind = "sweep"\nover.route.1.terrain = ["grass", "forrest"]', "'forest'"),
        ('kind = "sweep"\nover.character = [{ st = 9 }, "gone.gcs"]', "gone.gcs"),
        ('kind = "sweep"\nover.pace = [3]\nvariants = { a = {}, b.character = "gone.gcs" }', "gone.gcs"),
        ('kind = "sweep"\nover.pace = [3]\nvariants.x = { pace = 4 }', "which `over` varies"),
        ('kind = "sweep"\nover.pace = [3, 4]\ntext = "{fatigue}"', "Say which pace"),
        ('kind = "compare"\nvariant.pace = 3\ntext = "{fatigue}"', "Say which"),
        ('kind = "tune"\nover.pace = [3]', "one of target"),
        ('kind = "run"\ntext = "{fatigue"', "no partner"),
        ('kind = "run"\ntext = "{fatigue.__class__}"', "no metric"),
        ('kind = "run"\ngiven.arived = true', "'arrived'"),
        ('kind = "run"\nexpect = [{ metric = "collapsed", at_most = 2 }]', '"2%"'),
        ('kind = "run"\nexpect = [{ metric = "fatigue", at_most = "2%" }]', "not a chance"),
        ('kind = "run"\nexpect = [{ metric = "fatigue", at_most = nan }]', "will not do"),
        ('kind = "run"\nexpect = [{ metric = "fatigue" }]', "a bound"),
        ('kind = "run"\nmarks = [{ label = "x", value = 1 }]', "which figure"),
    ],
)
def test_a_fault_is_named(tmp_path, monkeypatch, question, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(mc.InputError, match=r"study\.toml: question 1") as raised:
        read_study(written(Path(), f"{HEAD}[[question]]\n{question}"))
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("format = 2" + HEAD + SWEEP, "format 2"),
        (HEAD + '[question]\nkind = "run"', "double brackets"),
        (HEAD + SWEEP + SWEEP, "earlier question"),
    ],
)
def test_a_fault_of_the_whole_file(tmp_path, text, cause):
    with pytest.raises(mc.InputError, match=cause):
        read_study(written(tmp_path, text))


def test_a_question_adds_to_the_studys_settings(tmp_path):
    more = '[[question]]\nkind = "run"\nset.character.ht = 13\n'
    more += '[[question]]\nkind = "run"\nscenario = "gurps.retreat"'
    march, retreat = read_study(written(tmp_path, f"{HEAD}set.character.st = 14\n{more}")).questions
    assert (march.base.character.st, march.base.character.ht, retreat.base.character.st) == (14, 13, 10)
