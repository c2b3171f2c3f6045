"""What an author meets in a longer study: headlines, gaps, conditions, editions and shared runs."""

import warnings

import pandas as pd
import pytest

import montecarlo as mc
from montecarlo import plots
from montecarlo.balance import measurement
from montecarlo.report.loader import read_study
from montecarlo.report.output import editions
from tests.report.studies import HEAD, SWEEP, built, words_of, written

PARTY = """
[[question]]
kind = "sweep"
variants = { alone = {}, party = { character = [{}, {}] } }
metric = "member2_fatigue"
"""


@pytest.fixture
def drawn(monkeypatch):
    """The words on each figure."""
    found = []

    def draw(figure):
        ax = figure.draw(ax=plots.new_axes()[1], title=figure.headline)
        texts = [ax.title, *ax.texts, *ax.get_yticklabels()]
        found.append([" ".join(each.get_text().split()) for each in texts])

    monkeypatch.setattr(editions, "_drawn", draw)
    monkeypatch.setattr(plots, "to_png", lambda drawing: b"png")
    return found


def test_a_headline_titles_its_figure(tmp_path, drawn):
    built(tmp_path, HEAD + SWEEP + 'headline = "In short, haste tires"')
    assert drawn[0][0] == "In short, haste tires"


@pytest.mark.parametrize(
    ("headline", "fault"), [('["a", "b"]', "has 1 figure"), ('"{fatigue}"', "placeholders")]
)
def test_a_headline_that_cannot_be_shown_is_refused(tmp_path, headline, fault):
    with pytest.raises(mc.InputError, match=fault):
        built(tmp_path, f"{HEAD}{SWEEP}headline = {headline}")


def test_a_sensitivity_is_drawn_in_the_authors_words(tmp_path, drawn):
    question = '[[question]]\nkind = "sensitivity"\nmetric = "fatigue"\nonly = "character.ht"'
    built(tmp_path, f'{HEAD}labels."character.ht" = "Health"\n{question}')
    assert drawn[0][0].startswith("Health matters most")
    assert "Health" in drawn[0]


def test_a_case_without_the_metric_is_not_called_forbidden(tmp_path, drawn):
    _, text = built(tmp_path, HEAD + PARTY)
    assert "| alone | does not apply |" in text
    assert "does not apply" in drawn[0]
    assert "not allowed" not in drawn[0]
    with pytest.raises(mc.InputError, match="that case has no 'member2_fatigue'"):
        built(tmp_path, HEAD + PARTY + 'finding = "{member2_fatigue[alone]}"')


def test_a_line_says_why_it_has_a_gap():
    table = pd.DataFrame({"x": [1, 2], "estimate": [1, None], "gap": "does not apply"})
    ax = plots.lines(
        table.assign(ci_low=table.estimate, ci_high=table.estimate), x="x", ax=plots.new_axes()[1]
    )
    assert [each.get_text() for each in ax.get_legend().get_texts()] == ["does not apply"]


def test_a_condition_keeps_the_caveat_and_names_its_question(tmp_path):
    # Everyone who collapses has been slowed first, so this mean is full of marches cut short.
    study = """
    scenario = "gurps.march"
    recommendation = "{slow.seconds}"
    trials = 200
    question = [{ name = "slow", kind = "run", show = "mean", metric = "seconds", given.slowed = true }]
    """
    advice = built(tmp_path, study)[1].split("## Findings")[0]
    assert "includes marches cut short by collapse" in advice
    assert "from question 1: This counts only the trials in which “slowed” is yes" in advice


@pytest.mark.parametrize(("first", "then"), [("html", "markdown"), ("markdown", "html")])
def test_an_earlier_edition_is_kept_and_brought_up_to_date(tmp_path, first, then):
    study, out = written(tmp_path, HEAD + SWEEP), tmp_path / "out"
    mc.write_report(study, out, edition=first)
    study.write_text(HEAD.replace("Four hexes", "A new title") + SWEEP)
    mc.write_report(study, out, edition=then)
    for page in ("index.html", "study/index.html", "study/README.md"):
        assert "A new title" in words_of(out / page)


def test_questions_share_a_run_only_if_it_is_the_same(tmp_path, monkeypatch):
    runs, real = [], measurement.execute
    monkeypatch.setattr(measurement, "execute", lambda *given: runs.append(given) or real(*given))
    again = SWEEP.replace('name = "pace"', "")
    report, _ = built(tmp_path, HEAD + again + "given.fatigue = 1\n" + again + again + 'method = "sample"')
    assert len(runs) == 6
    fatigue = pd.read_csv(report.folder / "table-2-1.csv").query("metric == 'fatigue' and pace == 5")
    assert fatigue.estimate.item() == pytest.approx(4 * 81 / 216)


def test_a_varied_key_warns_only_if_it_never_matters(tmp_path):
    study = """
    scenario = "gurps.crossing"
    set.character.basic_move = 5
    question = [{ kind = "sweep", over.character.dx = [12, 13, 14], over.ground = GROUNDS }]
    """
    with warnings.catch_warnings(action="error"):
        read_study(written(tmp_path, study.replace("GROUNDS", '["firm", "old ice"]')))
    with pytest.warns(mc.errors.InputWarning, match="character.dx has no effect"):
        read_study(written(tmp_path, study.replace("GROUNDS", '["firm"]')))


def test_many_variants_make_the_rows(tmp_path, drawn):
    variants = "\n".join(f'variants."HT {ht}" = {{ character.ht = {ht} }}' for ht in (9, 10, 12, 13))
    question = (
        '[[question]]\nkind = "sweep"\nmetric = "fatigue"\nover.rules.terrain_modifies = ["ht", "injury"]'
    )
    built(tmp_path, f"{HEAD}{question}\n{variants}")
    assert drawn[0][-4:] == ["HT 9", "HT 10", "HT 12", "HT 13"]
    assert drawn[0][1:3] == ["2.5", "2"]  # four rolls, each failed 135 or 108 times in 216


@pytest.mark.parametrize(("bound", "status"), [("1.5", "held"), ("1.4", "broken")])
def test_a_bound_may_be_in_quotes(tmp_path, no_drawing, bound, status):
    report, _ = built(tmp_path, f'{HEAD}{SWEEP}expect = [{{ at_most = "{bound}" }}]')
    assert report.expectations[0].status == status  # a run costs 4 × 81 / 216
