"""Runs every notebook, and holds it to its committed outputs. As a script, it rewrites those outputs."""

import copy
import os
import re
import sys
import tempfile
from pathlib import Path

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
WIDGET = "application/vnd.jupyter.widget-view+json"
REFRESH = "Run `make notebooks`, and check that the prose still agrees with the outputs."
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def executed(notebook):
    with tempfile.TemporaryDirectory() as folder:
        return executed_in(copy.deepcopy(notebook), folder)


def executed_in(notebook, folder):
    # With no folders to search, the only kernel is this interpreter's own.
    kernel = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    if os.name == "posix":  # private sockets in place of open ports
        kernel.transport = "ipc"
        kernel.ip = str(Path(folder) / ".kernel")
    client = NotebookClient(
        notebook, km=kernel, timeout=600, record_timing=False, store_widget_state=False, coalesce_streams=True
    )
    client.execute(cwd=str(folder), cleanup_kc=True, env=kernel_environment(folder))
    for cell in code_cells(notebook):
        # A widget is dead without its kernel: a progress bar goes, and the explorer leaves its sentence.
        cell.outputs = [o for o in cell.outputs if o.output_type != "display_data" or WIDGET not in o.data]
        for output in cell.outputs:
            output.get("data", {}).pop(WIDGET, None)
    notebook.metadata = nbformat.from_dict(METADATA)
    return notebook


def kernel_environment(folder):
    """Neither the user's IPython profile nor a chosen matplotlib backend may change the outputs."""
    kept = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    return {**kept, "IPYTHONDIR": str(Path(folder) / ".ipython")}


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def texts(cell):
    """A cell's outputs as text. A picture's pixels depend on the machine, so it counts only as one."""
    return [
        output.text
        if output.output_type == "stream"
        else "a picture"
        if "image/png" in output.data
        else output.data["text/plain"]
        for output in cell.outputs
        if output.get("name") != "stderr"
    ]


def read(path):
    return nbformat.read(path, as_version=4)


def test_the_manual_lists_each():
    manual = (ROOT / "docs" / "notebooks.md").read_text(encoding="utf-8")
    assert len(NOTEBOOKS) >= 7
    assert sorted(re.findall(r"\(\.\./notebooks/(.+?)\)", manual)) == [path.name for path in NOTEBOOKS]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_is_committed_with_clean_outputs(path):
    cells = code_cells(read(path))
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1)), REFRESH
    outputs = [output for cell in cells for output in cell.outputs]
    assert not [output for output in outputs if output.get("name") == "stderr" or "traceback" in output]
    shown = [text for cell in cells for text in texts(cell)]
    assert "a picture" in shown
    assert not [text for text in shown if re.search(r"/(home|tmp|Users)/|0x[0-9a-f]{6}|<Axes", text)]
    # A rule is one class in one cell, so that an edit to any part of it takes effect.
    assert max(len(cell.source.splitlines()) for cell in cells if "class " not in cell.source) < 20
    assert path.stat().st_size < 400_000


def test_an_edit_to_the_climbers_rule_takes_effect_and_the_old_rule_is_not_run_in_silence():
    rule = code_cells(read(NOTEBOOKS[5]))[0].source
    minutes = "print(round(mc.run({}, method='exact').estimate('minutes').estimate, 3))"
    make = "Climb(skill=10, falls_at=99)"
    edited = rule.replace("(2 if self.hurry else 1)", "5")
    cells = [rule, f"old = {make}", edited, minutes.format(make), minutes.format("old")]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    *_, new, old = executed(notebook).cells
    assert [output.text for output in new.outputs] == ["2.0\n"]
    assert "Climb has been defined again" in "".join(output.text for output in old.outputs)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_runs_and_gives_its_committed_text(path):
    committed = read(path)
    fresh = executed(committed)
    for old, new in zip(code_cells(committed), code_cells(fresh), strict=True):
        assert not [output.text for output in new.outputs if "Warning" in output.get("text", "")]
        assert texts(new) == texts(old), f"Cell {old.execution_count} is stale. {REFRESH}"


if __name__ == "__main__":
    for each in map(Path, sys.argv[1:] or NOTEBOOKS):
        nbformat.write(executed(read(each)), each)
        print(f"Ran {each.name}")
