"""An explorer's update, from a slider's move to the new picture, beside the last release's."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import duration, ratio, verdict
from benchmarks.waits import CLONE, released

HEADER = ("an explorer's update", "CPU time", "the release", "ratio", "floor")
_SLIDERS = {"gurps.fight": "a.weapon.skill", "shattered.skirmish": "a.1.hp"}
# The first move also pays for what the later ones share, so it is not timed.
_MOVES = """
import time, montecarlo as mc
explorer = mc.explore({name!r}, [{key!r}], trials=20_000, seed=1)
for value in range(20, 21 + {rounds}):
    began = time.process_time()
    explorer._moved({key!r}, value)
    print(time.process_time() - began)
"""


def _updates(script: str, package: Path) -> list[float]:
    variables = os.environ | {"PYTHONPATH": str(package), "OPENBLAS_NUM_THREADS": "1"}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=package, env=variables)
    return [float(line) for line in printed.split()[1:]]


def rows(rounds: int) -> Iterator[tuple[str, ...]]:
    with released() as release:
        for name, key in _SLIDERS.items():
            script = _MOVES.format(name=name, key=key, rounds=rounds)
            new, old = _updates(script, CLONE), _updates(script, release)
            median, shown = ratio(old, new)
            yield name, duration(new), duration(old), shown, verdict(median, 2)
