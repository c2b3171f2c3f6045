import json
import sys

import pytest

from montecarlo.files import catalog
from tests.cli.shell import output, refusal
from tests.files.writers import written

PLUGIN = '''from __future__ import annotations
import montecarlo as mc

class Rules(mc.Params):
    needed: int = mc.param(5, "The roll that wins")

class Lucky(mc.Scenario):
    """One die."""
    rules: Rules = Rules()
    die: mc.Dice = "1d6"

    def start(self, dice):
        return {"won": False}

    def step(self, s, dice):
        s.won = dice.roll(self.die, "luck") >= self.rules.needed

    def finished(self, s):
        return s.steps >= 1

    def metrics(self, s):
        return {"won": s.won}
'''


@pytest.fixture(autouse=True)
def _forget_plugins(monkeypatch):
    monkeypatch.setattr(catalog, "_plugins", {})
    monkeypatch.setattr(sys, "path", list(sys.path))


def test_a_plugin_gets_every_command(tmp_path):
    plugin, file = written(tmp_path, "lucky.py", PLUGIN), tmp_path / "my.toml"
    assert "There is no scenario 'Lucky'" in refusal("run", "Lucky")
    assert "One die." in output("--plugin", plugin, "list")
    assert "The roll that wins" in output("describe", "lucky", "--plugin", plugin)
    assert "a plugin with Lucky" in output("check", plugin)
    output("init", "Lucky", file, "--plugin", plugin)
    assert '# die = "1d6"' in file.read_text()
    rules = written(tmp_path, "rules.toml", "[rules]\nneeded = 4\nstumble_injury = 2")
    text = output("run", file, "--set", f"house_rules={rules}", "--method", "exact", "--format", "json")
    assert json.loads(text)["metrics"]["won"]["estimate"] == pytest.approx(0.5)


def test_workers_need_no_copy_of_a_plugin(tmp_path):
    plugin = written(tmp_path, "lucky.py", PLUGIN)
    asked = ("run", "Lucky", "--trials", "2e6", "--seed", 1)
    alone = output(*asked, "--plugin", plugin)
    (tmp_path / "lucky.py").unlink()
    assert output(*asked, "--workers", 2) == alone


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        (
            "def finished(self, s):",
            "def finished(self, s)",
            ["SyntaxError", "line 18", "def finished(self, s)"],
        ),
        ("import montecarlo as mc", "import montecarl as mc", ["ModuleNotFoundError", "line 2"]),
        ("self.rules.needed", "1 / 0", ["ZeroDivisionError", "line 16", ">= 1 / 0"]),
        ("s.steps >= 1", "1 if s.won else 0", ["line 19", "1 if s.won else 0"]),
        ("(mc.Scenario)", "", ["defines no scenario"]),
        ('"""One die."""', 'scenario_name = "gurps.march"', ["is taken"]),
        ("die: mc.Dice", "die: Dise", ["Dise"]),
        ("class Rules", "raise SystemExit\nclass Rules", ["SystemExit", "line 4"]),
    ],
)
def test_a_broken_plugin_shows_the_users_line(tmp_path, old, new, told):
    message = refusal("run", "Lucky", "--plugin", written(tmp_path, "lucky.py", PLUGIN.replace(old, new)))
    assert all(part in message for part in ["lucky.py", *told]), message
