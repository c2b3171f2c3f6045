"""Every example in the README and the manual runs, page by page, in a folder of its own.

- A `pycon` block is a doctest. A page's blocks share their names, and can import its `python` blocks.
- A `toml`, `csv` or `python` block opens with `# its-file-name`, is saved under it, and must pass `check`.
- In an `sh` block, each `montecarlo` line must succeed. A `console` block's output must match as well.
- A `text` block is not run. A block with no language is refused.
- The folder starts with a GURPS sheet, `dai.gcs`, and an empty `docs/images/`.
"""

import doctest
import re
import shlex
import sys
import tomllib
from pathlib import Path

import matplotlib
import pydantic
import pytest
from matplotlib import pyplot

import montecarlo as mc
from montecarlo.report.output.status import Reports
from tests.cli.shell import output, started
from tests.gurps.gcs.files import save, sheet, sword

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def montecarlo(line):
    program, *words = shlex.split(line, comments=True)
    assert program == "montecarlo"
    if "--plugin" not in words:
        return output(*words)
    process = started(*words, encoding="utf-8")  # a plugin would stay loaded in this process
    out, err = process.communicate()
    assert process.returncode == 0, f"{line}\n{out}{err}"
    return out


@pytest.fixture
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    matplotlib.use("agg")
    save(tmp_path, sheet(equipment=[sword()], profile={"name": "Dai"}), "dai.gcs")
    (tmp_path / "docs" / "images").mkdir(parents=True)
    yield
    pyplot.close("all")
    for module in tmp_path.glob("*.py"):
        sys.modules.pop(module.stem, None)


def save_files(blocks):
    names = []
    for language, text in blocks:
        if language in ("toml", "csv", "python"):
            name = re.match(r"# ([\w.-]+\.(?:toml|csv|py))\b", text)
            assert name, f"This block does not open with its file name:\n{text}"
            Path(name[1]).write_text(text, encoding="utf-8")
            names.append(name[1])
    return names


@each_page
@pytest.mark.usefixtures("_folder")
def test_examples_run(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    assert {language for language, _ in blocks} <= {"pycon", "toml", "csv", "python", "sh", "console", "text"}
    files, names = save_files(blocks), {"__name__": "__main__"}
    for language, text in blocks:
        if language == "pycon":
            test, report = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0), []
            results = doctest.DocTestRunner(optionflags=FLAGS, verbose=False).run(
                test, out=report.append, clear_globs=False
            )
            assert not results.failed, "".join(report)
            names = test.globs
        elif language == "console":
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
                found = montecarlo(command)
                assert doctest.OutputChecker().check_output(shown, found, FLAGS), (
                    f"{command} prints:\n{found}"
                )
        elif language == "sh":
            # The cluster's commands need a cluster, which tests/runner/test_workers.py provides.
            for line in re.findall(r"^montecarlo (?!.*--scheduler).*", text, re.MULTILINE):
                montecarlo(line)
    if files:
        plugins = "".join(f"--plugin {name} " for name in files if name.endswith(".py"))
        montecarlo(f"montecarlo {plugins}check {' '.join(files)}")


@each_page
def test_links_lead_somewhere(page):
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
        return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]

    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), f"{target}#{anchor}"
    for image in re.findall(r'<img src="([^"]+)"', prose):
        assert (page.parent / image).exists(), image


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in readme] == []


def test_the_table_of_layers_is_the_import_contract():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"][
        "contracts"
    ]
    layers = [layer.split(" | ") for layer in contracts[0]["layers"]]
    cells = re.findall(r"^\| (`.*?) \|", sections("architecture.md")["Layers"], re.MULTILINE)
    assert [re.findall(r"`(\w+)", cell) for cell in cells] == layers


def sections(page):
    parts = (ROOT / "docs" / page).read_text(encoding="utf-8").split("\n## ")[1:]
    return dict(part.split("\n", 1) for part in parts)


def names_in(text):
    return set(re.findall(r"`(\w+)[`(]", text))


def tabled(section):
    """The names in the first column of a section's tables."""
    return names_in(" ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)))


def members(thing, but_for=object):
    return {name for name in dir(thing) if not name.startswith("_") and not hasattr(but_for, name)}


def test_the_api_page_lists_exactly_the_exported_names():
    api = sections("api.md")
    assert tabled(api["Functions"]) | tabled(api["Other names"]) == {*mc.__all__, "__version__"}
    for game in {name.partition(".")[0] for name in re.findall(r"(?m)^\w+\.\w+", output("list"))}:
        assert tabled(api[game]) == set(getattr(mc, game).__all__)


def test_the_api_page_lists_each_member_or_calls_it_internal():
    march, paces, exact = mc.load("gurps.march"), {"pace": [3, 5]}, {"method": "exact"}
    result = mc.run(march, trials=10, seed=1)
    answers = [
        mc.sweep(march, paces, **exact),
        mc.compare(march, {"pace": 3}, **exact),
        mc.tune(march, paces, minimize="seconds", **exact),
        mc.sensitivity(march, only="pace", **exact),
    ]
    found = {
        "Scenario": members(mc.Scenario, but_for=pydantic.BaseModel),
        "Result": members(result),
        "Story": members(result.narrate(), but_for=str),
        "Balancing results": set().union(*map(members, answers)),
        "BestTactics": members(mc.best_tactics(march.replace({"deadline": 360}))),
        "Reports": members(Reports(None, ())),
        "Explorer": members(mc.explore(march, trials=10, seed=1)),
        "HouseRules": members(mc.load_house_rules(ROOT / "tests" / "stored" / "1" / "house-rules.toml")),
        "Dice": members(mc.Dice("3d")),
    }
    api = sections("api.md")
    for heading, names in found.items():
        internal = names_in(api[heading].partition("Internal:")[2])
        assert tabled(api[heading]) | internal == names, heading
