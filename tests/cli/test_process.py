"""What only a process of its own can show."""

import os
import signal
import subprocess
import sys

import pytest

from tests.cli.shell import started
from tests.files.writers import written

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and signals")


def test_help_imports_nothing_heavy():
    heavy = "{'numpy', 'pandas', 'scipy', 'matplotlib'}"
    code = f"import sys, montecarlo.cli; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("how", ["--method=exact", "--trials=1000"])
def test_a_march_imports_no_tables_charts_or_combat(how):
    unneeded = {
        "pandas",
        "scipy",
        "llvmlite",
        "montecarlo.plots",
        "montecarlo.gurps.combat",
        "montecarlo.adnd",
    }
    code = (
        "import atexit, sys, montecarlo.cli;"
        f"atexit.register(lambda: print({unneeded} & set(sys.modules)));"
        "montecarlo.cli.main()"
    )
    said = subprocess.check_output([sys.executable, "-c", code, "run", "gurps.march", how], text=True)
    assert "collapsed" in said
    assert said.splitlines()[-1] == "set()"


def test_an_ascii_console():
    process = started(
        "narrate", "gurps.march", "--set", "character.name=Åsa", env={"PYTHONIOENCODING": "ascii"}
    )
    out, err = process.communicate()
    assert (process.returncode, err) == (0, b"")
    assert b"\\xc5sa rolls" in out


@posix
def test_a_closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    process = started("--version", stdout=writer)
    os.close(writer)
    assert process.communicate()[1] == b"error: The output could not be written. Broken pipe.\n"
    assert process.returncode == 2


@posix
@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_ctrl_c_and_sigterm(tmp_path, stop, status):
    plugin = written(tmp_path, "slow.py", "import time\nprint('ready', flush=True)\ntime.sleep(60)")
    process = started(
        "list", "--plugin", plugin, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    process.stdout.readline()
    process.send_signal(stop)
    assert process.communicate()[1].strip() == b""
    assert process.returncode == status
