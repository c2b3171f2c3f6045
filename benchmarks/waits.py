"""What people wait for, as whole processes and in CPU time, beside the same work in the last release."""

import compileall
import os
import resource
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import duration, ratio, verdict

HEADER = ("whole process", "with `fast`", "without", "the release", "ratio with", "without", "floor")
RELEASE = "2b8f50f"
CLONE = Path(__file__).parent.parent


def _script(call: str) -> list[str]:
    return ["-c", f"import montecarlo as mc; from benchmarks.cases import *; {call}"]


def _run(scenario: str, trials: int) -> list[str]:
    return _script(f"mc.run({scenario}, trials={trials}, seed=1).summary()")


def _sensitivity(name: str) -> list[str]:
    return _script(f"mc.sensitivity(mc.load({name!r}), 'a_wins', seed=1).table")


_GRID = "{'a.weapon.skill': range(8, 18), 'b.weapon.skill': range(8, 18)}"
# Python's arguments, and the least ratio that is wanted.
JOBS = {
    "an exact march, from the command line": (
        ["-m", "montecarlo", "run", "gurps.march", "--method", "exact"],
        1.5,
    ),
    "a sweep of 100 fights, 10,000 trials each": (
        _script(f"mc.sweep(mc.load('gurps.fight'), {_GRID}, trials=10_000, seed=1).table"),
        2,
    ),
    "4 against 5, a million trials": (_run("melee(4, 5)", 10**6), 2.5),
    "200 million marches": (_run("MARCH", 200 * 10**6), 2),
    "30 million duels": (_run("DUEL", 30 * 10**6), 3),
    "`sensitivity`, the default fight": (_sensitivity("gurps.fight"), 3),
    "`sensitivity`, the default skirmish": (_sensitivity("shattered.skirmish"), 3),
}


def cpu_seconds(arguments: list[str], package: Path, back_end: str) -> float:
    """The package is the one in that folder, and the cases are always this clone's."""
    variables = {"PYTHONPATH": str(CLONE), "MONTECARLO_BACKEND": back_end, "OPENBLAS_NUM_THREADS": "1"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        [sys.executable, *arguments], cwd=package, env=os.environ | variables, capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(done.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


@contextmanager
def released() -> Iterator[Path]:
    """A folder that holds the release's package."""
    with TemporaryDirectory() as folder:
        release = Path(folder)
        archive = subprocess.check_output(["git", "archive", RELEASE, "montecarlo"], cwd=CLONE)
        subprocess.run(["tar", "-x"], input=archive, cwd=release, check=True)
        for package in (CLONE, release):
            compileall.compile_dir(package / "montecarlo", quiet=1)
        yield release


def rows(rounds: int) -> Iterator[tuple[str, ...]]:
    with released() as release:
        sides = (CLONE, "auto"), (CLONE, "numpy"), (release, "auto")
        for name, (arguments, floor) in JOBS.items():
            times = [[cpu_seconds(arguments, *side) for side in sides]]
            # A long job evens out the machine's drift by itself.
            while len(times) < rounds and sum(map(sum, times)) < 60:
                times.append([cpu_seconds(arguments, *side) for side in sides])
            fast, plain, old = zip(*times, strict=True)
            median, shown = ratio(old, fast)
            yield (
                name,
                *map(duration, (fast, plain, old)),
                shown,
                ratio(old, plain)[1],
                verdict(median, floor),
            )
