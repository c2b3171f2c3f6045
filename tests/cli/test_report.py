"""`montecarlo report`: its exit statuses and what it prints."""

import sys

import pytest

from montecarlo.cli import main
from tests.report.conftest import no_drawing  # noqa: F401
from tests.report.studies import HEAD, PLUGIN, SWEEP, written

pytestmark = pytest.mark.usefixtures("no_drawing")


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(arguments))
        return (stop.value.code or 0, *capsys.readouterr())

    return run


def test_a_broken_expectation_exits_1_and_a_failure_2(command, tmp_path):
    written(tmp_path, f'{HEAD}{SWEEP}[[question.expect]]\ntext = "[bold] is fresh"\nat_most = 1', "in/a.toml")
    status, out, _ = command("report", "in")
    assert status == 1
    assert "broken: [bold] is fresh" in out
    written(tmp_path, HEAD + SWEEP.replace("fatigue", "fatige"), "in/b.toml")
    status, out, errors = command("report", "in")
    assert status == 2
    assert "skipped" in out
    assert "Did you mean 'fatigue'?" in errors
    assert command("check", "in/a.toml")[0] == 0
    assert command("check", "in/b.toml")[0] == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gurps.marc"], "gurps.march"),
        (["gone.toml"], "gone.toml"),
        (["."], "no study"),
        (["--set", "pace=3"], "not a study"),
        (["gurps.march", "--edition", "pdf"], "pdf"),
        (["gurps.march", "--trials", "0"], "trials"),
    ],
)
def test_bad_input_writes_nothing(command, tmp_path, arguments, cause):
    status, _, errors = command("report", *arguments)
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert cause in errors


def test_a_changed_plugin_is_built_again_and_workers_change_nothing(command, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def report(*more):
        arguments = ["report", "study.toml", "--plugin", "volley.py", "--edition", "markdown", *more]
        monkeypatch.setattr("montecarlo.files.catalog._plugins", {})
        status, out, errors = command(*arguments)
        assert status == 0, errors
        return out

    plugin = written(tmp_path, PLUGIN, "volley.py")
    written(
        tmp_path, 'scenario = "Volley"\ntrials = 500\n[[question]]\nkind = "sweep"\nover.needs = [2, 3, 4, 5]'
    )
    report()
    before = (tmp_path / "out/study/table-1-1.csv").read_text()
    plugin.write_text(PLUGIN.replace("s.hits == 0", "s.hits < 1"))
    assert report("--workers", "2").startswith("built")
    assert (tmp_path / "out/study/table-1-1.csv").read_text() == before
