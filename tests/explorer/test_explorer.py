import asyncio
import subprocess
import sys

import pytest
from ipywidgets import Textarea
from matplotlib import pyplot

import montecarlo as mc
from montecarlo.explorer import selection, session
from montecarlo.explorer.controls import Control
from montecarlo.explorer.values import as_text, from_text, stops
from montecarlo.files.catalog import scenario_classes
from montecarlo.params.inventory import parameters
from tests.explorer.screen import Screen

PNG = b"\x89PNG"
BUILT_IN = pytest.mark.parametrize("model", scenario_classes().values(), ids=scenario_classes())


class Throw(mc.Scenario):
    """One die, and a bonus."""

    bonus: int = mc.param(0, "Added to the <die>", unit="pips", kind="assumed")
    share: int = mc.param(1, "The people who share it")
    needs: float = 2 / 3
    doubled: bool = mc.param(False, "Whether it counts twice", kind="switch")
    die: mc.Dice = mc.Dice("1d6")

    def start(self, dice):
        return {"total": 0, "done": False}

    def step(self, s, dice):
        s.total = (dice.roll(self.die, "throw") + self.bonus // self.share) * (1 + self.doubled)
        s.done = True

    def finished(self, s):
        return s.done

    def metrics(self, s):
        twice = {"half": s.total // 2} if self.doubled else {}
        return {"total": mc.Metric(s.total, "the total"), "enough": s.total > 6 * self.needs, **twice}


def explore(scenario="gurps.march", keys=None, **options):
    explorer = mc.explore(scenario, keys, **{"trials": 500, "seed": 1, **options})
    return explorer, Screen(explorer)


@pytest.fixture
def runs(monkeypatch):
    """The scenarios that are run, in order."""
    seen = []
    monkeypatch.setattr(session, "run", lambda each, **options: seen.append(each) or mc.run(each, **options))
    return seen


def test_a_slider_moves_the_scenario_the_words_and_the_picture():
    (explorer, screen), figures = explore(Throw), pyplot.get_fignums()
    before = screen.picture
    screen.rows["bonus"].slider.value = 2
    assert (explorer.scenario, explorer.baseline) == (Throw(bonus=2), Throw())
    assert screen.rows["bonus"].entry.value == "2"
    # Only on the same dice is the difference in 500 trials exactly the bonus.
    assert "The average total rises" in screen.text
    assert screen.table["total"][2].startswith("+2")
    assert "bonus 0 → 2" in screen.text
    assert screen.picture != before
    assert pyplot.get_fignums() == figures


def test_its_figures_are_those_of_compare():
    _, screen = explore(metric="collapsed")
    screen.rows["pace"].slider.value = 3
    expected = mc.compare(mc.load("gurps.march"), {"pace": 3}, trials=500, seed=1)
    assert screen.table == {name: cells for name, *cells in expected.sheet().rows}
    assert expected.finding("collapsed") in screen.text


def test_pinning_moves_the_baseline_and_a_reset_leaves_it():
    explorer, screen = explore(Throw)
    screen.rows["bonus"].slider.value = 2
    screen.click("Pin as baseline")
    assert "same as the baseline" in screen.text
    screen.click("Reset all")
    assert (explorer.scenario, explorer.baseline) == (Throw(), Throw(bonus=2))
    assert screen.rows["bonus"].slider.value == 0
    assert screen.table["total"][2].startswith("-2")


def test_a_forbidden_setting_waits_with_its_reason_until_it_is_allowed():
    explorer, screen = explore()
    screen.type_in("character.st", "12")
    pace = screen.type_in("pace", "8")
    assert "too fast" in pace.reason.value
    assert (pace.entry.value, explorer.scenario) == ("8", mc.load("gurps.march", {"character.st": 12}))
    screen.search.value = "character.move"
    assert "pace" in screen.rows
    screen.type_in("character.move", "7")
    screen.search.value = ""
    assert (explorer.scenario.pace, explorer.scenario.character.st, pace.reason.value) == (8, 12, "")


@pytest.mark.parametrize(("key", "text", "reason"), [("share", "0", "ZeroDivision"), ("die", "lots", "lots")])
def test_bad_text_and_slips_in_the_rules_lose_nothing(key, text, reason):
    explorer, screen = explore(Throw(bonus=1))
    row = screen.type_in(key, text)
    assert reason in row.reason.value
    assert explorer.scenario == Throw(bonus=1)
    row.undo.click()
    assert (row.reason.value, row.entry.value) == ("", as_text(getattr(Throw(), key)))


def test_a_derived_value_follows_until_it_is_set_and_a_masked_change_is_said():
    explorer, screen = explore(keys=["character.st", "character.hp", "character.iq", "character.per"])
    screen.rows["character.st"].slider.value = 14
    assert screen.rows["character.hp"].slider.value == 14
    assert explorer.scenario.character.hp is None
    screen.rows["character.per"].slider.value = 12
    screen.rows["character.iq"].slider.value = 8
    assert "character.iq has no effect" in screen.text
    screen.rows["character.per"].entry.value = "auto"
    assert screen.rows["character.per"].slider.value == 8


def test_a_drag_runs_only_where_it_ends(runs):
    async def drag():
        for bonus in (1, 2, 3, 4):
            screen.rows["bonus"].slider.value = bonus
        assert runs == [Throw()]
        while len(runs) < 2:
            await asyncio.sleep(0.01)
        screen.rows["bonus"].slider.value = 5
        assert explorer.scenario.bonus == 5

    explorer, screen = explore(Throw)
    asyncio.run(asyncio.wait_for(drag(), 60))
    assert [each.bonus for each in runs if each.bonus] == [4, 5]


def test_a_slow_scenario_gets_fewer_trials_and_says_so(monkeypatch):
    monkeypatch.setattr(session, "PATIENCE_IN_SECONDS", float("inf"))
    _, screen = explore(Throw, trials=None)
    assert "20,000 trials" in screen.text
    assert "slow" not in screen.text
    monkeypatch.setattr(session, "PATIENCE_IN_SECONDS", -float("inf"))
    screen.rows["bonus"].slider.value = 1
    assert "1,000 trials" in screen.text
    assert "slow" in screen.text
    screen.find(description="Trials").value = 2000
    assert "2,000 trials each" in screen.text
    assert (
        screen.table["total"][0] == mc.compare(Throw(), {"bonus": 1}, trials=2000, seed=1).sheet().rows[0][1]
    )


def test_every_view_draws_and_the_metrics_follow_the_settings():
    _, screen = explore(Throw(die="1d100"))
    pictures = set()
    for _, view in screen.find(description="View").options:
        screen.find(description="View").value = view
        pictures.add(bytes(screen.picture))
    assert [picture[:4] for picture in pictures] == [PNG] * 4
    screen.find(description="View").value = "exactly"
    screen.rows["doubled"].entry.label = "yes"
    screen.find(description="Metric").value = "half"
    assert "Only the variant has half" in screen.text
    screen.click("Reset all")
    assert screen.find(description="Metric").value == "total"
    assert "half" not in screen.find(description="Metric").options


def test_a_save_loads_back_equal_and_replaces_only_its_own(tmp_path):
    (explorer, screen), file = explore(), tmp_path / "trot.toml"
    screen.find(tooltip="The scenario file to write").value = str(tmp_path / "trot")
    for key, text in [("pace", "3"), ("character.traits", '["Fit"]'), ("route.1.rest", "1 h")]:
        screen.type_in(key, text)
        screen.click("Save")
        assert mc.load(file) == explorer.scenario
    assert (explorer.scenario.character.traits, explorer.scenario.route[0].rest) == (("Fit",), 60)
    file.write_text("# mine")
    screen.click("Save")
    assert "exists already" in screen.text
    with pytest.raises(mc.InputError, match="exists already"):
        explore()[0].save(file)
    with pytest.raises(mc.InputError, match="a name"):
        explorer.save("")
    assert file.read_text() == "# mine"


def test_labels_give_meanings_units_and_marks():
    rows = explore(Throw)[1].rows
    assert 'title="Added to the &lt;die&gt; (pips)' in rows["bonus"].label.value
    assert ">assumed<" in rows["bonus"].label.value
    assert ">switch<" in rows["doubled"].label.value
    assert rows["needs"].slider.value == 2 / 3


def test_keys_search_and_groups_choose_the_rows():
    assert {"pace", "character.ht", "character.sm"} <= set(
        selection.default_keys(mc.load("gurps.march", {"character.sm": 1}))
    )
    _, screen = explore(keys=["Character.HT", "character.shield"])
    assert list(screen.rows) == ["character.ht", *(f"character.shield.{k}" for k in ("db", "skill", "block"))]
    screen.search.value = "Fatigue edition"
    assert next(iter(screen.rows)) == "rules.fatigue_edition"
    screen.find(tooltip="Which parameters to list").value = "rules"
    first_page = list(screen.rows)
    screen.find(tooltip="List more parameters").click()
    assert set(first_page) < set(screen.rows)
    with pytest.raises(mc.InputError, match="Did you mean 'pace'"):
        explore(keys="paec")
    with pytest.raises(mc.InputError, match="Did you mean 'collapsed'"):
        explore(metric="colapsed")


@BUILT_IN
def test_every_parameter_is_in_the_menu_and_reads_back_from_its_text(model):
    scenario = model()
    every = parameters(scenario)
    assert {key for keys in selection.groups(every).values() for key in keys} == {each.key for each in every}
    assert 3 < len(selection.default_keys(scenario)) <= selection.FIRST_SHOWN
    typed = {
        each.key: from_text(as_text(each.value), each)
        for each in every
        if not isinstance(each.value, float) and not each.choices
    }
    assert scenario.replace(typed) == scenario


def test_showing_a_row_of_any_kind_changes_nothing():
    every = [each for model in scenario_classes().values() for each in parameters(model())]
    kinds = {(each.types, type(each.value), type(each.in_force), bool(each.choices)): each for each in every}
    moves = []
    for each in kinds.values():
        row = Control(each, lambda *move: moves.append(move))
        row.show(each, False, None)
        assert row.entry.value in (as_text(each.in_force), (each.in_force,))
    assert not moves


@pytest.mark.parametrize(
    ("value", "options", "first", "last"),
    [
        (0, {"whole": True}, -5, 5),
        (12, {"whole": True, "low": 3, "high": 18}, 3, 18),
        (600, {"whole": True, "low": 1}, 50, 1200),
        (0.0, {"whole": False, "low": 0, "high": 1}, 0, 1),
        (5.75, {"whole": False}, 0, 11.5),
    ],
)
def test_a_slider_surrounds_its_value_within_the_bounds(value, options, first, last):
    found = stops(value, **options)
    assert (found[0], found[-1]) == (first, last)
    assert value in found
    assert len(found) < 64


def test_without_ipywidgets_the_reports_import_and_explore_says_what_to_install():
    script = "import sys; sys.modules['ipywidgets'] = None; import montecarlo as m; m.explore('gurps.march')"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert 'pip install ".[notebook]"' in done.stderr.splitlines()[-1]


HOUSE = {"bonus": 0}


class Edited(Throw):
    """Its rule reads something from another cell."""

    def metrics(self, s):
        return {"total": s.total + HOUSE["bonus"]}


@pytest.mark.parametrize("first", ["move", "pin", "view"])
def test_an_edit_to_the_rules_is_never_taken_for_the_effect_of_a_slider(monkeypatch, first):
    _, screen = explore(Edited)
    before = float(screen.table["total"][0])
    monkeypatch.setitem(HOUSE, "bonus", 10)
    if first == "move":
        screen.rows["needs"].entry.value = "0.5"
    elif first == "pin":
        screen.click("Pin as baseline")
    else:
        screen.find(description="View").value = "at_least"
    assert "The rules have been edited" in screen.text
    assert [float(each) for each in screen.table["total"][:2]] == pytest.approx([before + 10] * 2, abs=0.06)
    screen.rows["bonus"].slider.value = 2
    assert screen.table["total"][2].startswith("+2")


@pytest.mark.parametrize(
    ("key", "typed"),
    [("pace", "3"), ("character.load", "14 kg"), ("character.per", "14"), ("deadline", "5 min")],
)
def test_clearing_a_box_puts_it_back(key, typed):
    explorer, screen = explore()
    screen.type_in(key, typed)
    assert explorer.scenario != explorer.baseline
    assert not screen.type_in(key, " ").reason.value
    assert explorer.scenario == explorer.baseline


@pytest.mark.parametrize(("key", "use", "usual"), [("pace", 2, 5), ("rests", True, False)])
def test_a_tactic_takes_conditions_and_a_fixed_value_again(key, use, usual):
    policy = [{"when": "fatigue >= 4", "use": use}, usual]
    explorer, screen = explore(keys=key)
    screen.find(description="if").value = True
    (box,) = screen.every(Textarea)
    box.value = f'[{{ when = "fatige >= 4", use = {use} }}, {usual}]'.lower()
    assert "fatigue" in screen.rows[key].reason.value
    box.value = box.value.replace("fatige", "fatigue")
    assert explorer.scenario == mc.load("gurps.march", {key: policy})
    expected = mc.compare(explorer.baseline, {key: policy}, trials=500, seed=1)
    assert screen.table == {name: cells for name, *cells in expected.sheet().rows}

    explorer, screen = explore(explorer.scenario, key)
    (box,) = screen.every(Textarea)
    assert (box.layout.display, "fatigue >= 4" in box.value) == (None, True)
    screen.rows[key].entry.value = (usual,) if key == "rests" else str(usual)
    assert (explorer.scenario, box.value) == (mc.load("gurps.march"), "")


def test_a_saved_file_says_how_to_repeat_the_figures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    explorer, screen = explore(seed=None)
    screen.type_in("character.ht", "9")
    screen.click("Pin as baseline")
    screen.type_in("pace", "3")
    *steps, last = (
        line[4:]
        for line in explorer.save("mine").read_text().splitlines()
        if line[:2] == "# " and "=" in line
    )
    names = {"mc": mc}
    exec("\n".join(steps), names)
    assert screen.table == {name: cells for name, *cells in eval(last, names).sheet().rows}
