import pytest

import montecarlo as mc
from montecarlo.gurps import Ruling
from tests.report.studies import HEAD, built

OVER = {"ground": ["firm", "old ice", "new ice"], "character.dx": [10, 12]}


def test_a_ruling_is_swept_exactly_into_a_grid():
    found = mc.sweep(Ruling(), OVER, metric="slip in combat")
    assert found.method == "exact"
    # 3d6 misses 8, 10 and 6 in 160, 108 and 196 ways of 216.
    assert (found.grid().table.iloc[1:].to_numpy() * 216).ravel() == pytest.approx([160, 108, 196, 160])
    rows = [line.split()[-2:] for line in repr(found).splitlines()[2:5]]
    assert rows == [["–", "–"], ["74%", "50%"], ["91%", "74%"]]


def test_a_swept_ruling_keeps_its_character_and_gives_its_costs():
    ruling = Ruling(character={"dx": 14}, ground="new ice")
    found = mc.sweep(ruling, {"ground": ["old ice", ["new ice", "gentle slope"]]}).table.set_index("metric")
    assert found.estimate["stand_up_target"].tolist() == [12, 10]
    assert found.estimate["cost"].tolist() == [1, 1.5]


def test_a_grid_is_saved_as_one_page_with_users_text_as_text(tmp_path):
    over = {"ground": {"<ice>": "old ice"}, "character.dx": [10, 12]}
    grid = mc.sweep(Ruling(), over).grid(["slip in combat", "stand up"])
    grid.save(tmp_path / "screen.html")
    page = (tmp_path / "screen.html").read_text(encoding="utf-8")
    assert (page.count("<table"), page.count("&lt;ice&gt;"), page.count("<ice>")) == (2, 2, 0)
    with pytest.raises(mc.InputError, match="ends in"):
        grid.save(tmp_path / "screen.pdf")


def test_a_grid_needs_two_keys():
    with pytest.raises(mc.InputError, match="varies 1"):
        mc.sweep(Ruling(), {"character.dx": [10, 12]}).grid()


def test_a_study_shows_a_grid_and_quotes_a_band(tmp_path):
    question = """
        [[question]]
        kind = "sweep"
        show = "grid"
        over.pace = [1, 5]
        over.character.ht = [11, 10]
        band = "fatigue >= 1"
        finding = "It tires at {band[ht=11]}, or at {band[ht=10]}."
    """
    # Four hexes cost 4 × 56 / 216 = 1.04 fatigue at a target of 12, and 4 × 81 / 216 = 1.5 at 11.
    _, page = built(tmp_path, HEAD + question)
    assert "It tires at 4 to 5 yd/s, or at 3 to 5 yd/s." in page
    assert "| 5 | 1.5" in page
    assert "figure-1-1" not in page
