"""Runs the command line, in this process for speed or in its own where that matters."""

import io
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import pytest

from montecarlo.cli import main


class Ran(NamedTuple):
    code: int
    out: str
    err: str


def run(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as ended:
        main([str(argument) for argument in arguments])
    return Ran(ended.value.code, out.getvalue(), err.getvalue())


def output(*arguments):
    ran = run(*arguments)
    assert ran.code == 0, ran.err
    return ran.out


def refusal(*arguments):
    ran = run(*arguments)
    assert (ran.code, ran.out) == (2, "")
    assert "Traceback" not in ran.err
    return ran.err


def started(*arguments, env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    command = [sys.executable, "-m", "montecarlo", *map(str, arguments)]
    return subprocess.Popen(command, env={**os.environ, **(env or {})}, **options)
