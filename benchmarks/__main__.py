"""Prints each table as Markdown, with medians and their spread."""

import argparse
import os
import platform
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from benchmarks import beside_icepool, costs, explorer, journeys, pairs, tactics, waits

PAIRS = {"dice": pairs.dice, "sampled": pairs.sampled, "workers": pairs.workers, "start-up": pairs.start_up}
COSTS = {
    "runs": (costs.RUN_HEADER, costs.runs),
    "growth": (costs.GROWTH_HEADER, costs.growth),
    "waits": (waits.HEADER, waits.rows),
    "explorer": (explorer.HEADER, explorer.rows),
    "questions": (beside_icepool.HEADER, beside_icepool.rows),
    "journeys": (journeys.HEADER, journeys.rows),
    "tactics": (tactics.HEADER, tactics.rows),
}


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print()
    for row in chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(row)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("--only", nargs="*", choices=[*PAIRS, *COSTS], default=[*PAIRS, *COSTS])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--icepool", action="store_true", help="also solve the duel with icepool, once")
    options = parser.parse_args()
    machine = f"{os.cpu_count()} cores, {platform.machine()}"
    print(f"Python {platform.python_version()}, numpy {np.__version__}, {machine}")
    chosen = [pair for name, pair in PAIRS.items() if name in options.only] + [pairs.exact] * options.icepool
    if chosen:
        print_table(pairs.HEADER, (row for pair in chosen for row in pair(options.rounds)))
    for name, (header, rows) in COSTS.items():
        if name in options.only:
            print_table(header, rows(options.rounds))


if __name__ == "__main__":
    main()
