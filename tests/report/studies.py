"""Small studies of a scenario whose odds are known in closed form."""

import html
import re

import montecarlo as mc

PLUGIN = '''
import montecarlo as mc

class Volley(mc.Scenario):
    """Each shot hits on `needs` or more on a die."""

    needs: int = mc.param(4, "The least roll that hits", low=1, high=6)
    shots: int = mc.param(2, "How many shots", low=1)
    name: str = mc.param("Ann", "Who shoots")

    def start(self, dice):
        return {"hits": 0}

    def step(self, s, dice):
        s.hits += dice.roll("1d6", "shot") >= self.needs

    def finished(self, s):
        return s.steps >= self.shots

    def step_limit(self):
        return self.shots

    def metrics(self, s):
        return {"hits": mc.Metric(s.hits, f"hits by {self.name}"), "missed": s.hits == 0}
'''

# Joe cannot tire enough to slow in four hexes, so his fatigue is binomial.
HEAD = """
title = "Four hexes"
scenario = "gurps.march"
method = "exact"
set.route = [{ hexes = 4, road = true }]
"""
SWEEP = """
[[question]]
name = "pace"
kind = "sweep"
over.pace = [3, 4, 5]
metric = "fatigue"
"""
# The ways in 216 for 3d6 to miss 13, 12 and 11.
MISSES = {3: 35, 4: 56, 5: 81}


def written(folder, text, name="study.toml"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def built(folder, text, **options):
    """The one report of a study, and its Markdown."""
    (report,) = mc.write_report(written(folder, text), folder / "out", edition="markdown", **options).reports
    return report, report.page.read_text(encoding="utf-8")


def words_of(page):
    """What a reader of an HTML file sees."""
    return html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", page.read_text("utf-8"), flags=re.DOTALL))


def contents(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}
