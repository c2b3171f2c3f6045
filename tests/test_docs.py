"""Every example in the README and the manual runs, page by page, in an empty folder.

- A `pycon` block is a doctest. A page's blocks share their names.
- A `toml`, `csv` or `python` block opens with `# its-file-name`, is saved under it, and must pass `check`.
- In an `sh` block, each `montecarlo` line must succeed. A `console` block's output must match as well.
"""

import doctest
import re
import shlex
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def montecarlo(line):
    words = shlex.split(line, comments=True)
    done = subprocess.run([sys.executable, "-m", *words], capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
    return done.stdout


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
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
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
            # The cluster's commands need a cluster, which tests/engine/test_workers.py provides.
            for line in re.findall(r"^montecarlo (?!.*--scheduler).*", text, re.MULTILINE):
                montecarlo(line)
    if checked := [name for name in files if not name.endswith(".csv")]:
        plugins = "".join(f"--plugin {name} " for name in checked if name.endswith(".py"))
        montecarlo(f"montecarlo {plugins}check {' '.join(checked)}")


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


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in readme] == []
