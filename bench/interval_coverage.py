"""Simulates studies with a known truth, and prints how often each 95% interval covers it.

Usage: python bench/interval_coverage.py [--studies 4000] [--seed 1] [--only TEXT] [MODULE]...

The modules are those in bench/intervals. Each has scenarios(): pairs of a condition and a function
that draws one study, and gives the low limit, high limit and truth of each interval by name.
An undefined interval and a refused study are left out, and a cell says so if over 2% were.
"""

import argparse
import importlib
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import liblogit

FOLDER = Path(__file__).parent / "intervals"
sys.path.insert(0, str(FOLDER))


def simulate(study: Callable[..., Any], count: int, rng: np.random.Generator) -> dict[str, str]:
    covered = defaultdict(list)
    for _ in range(count):
        try:
            intervals = study(rng)
        except (liblogit.DataError, liblogit.NotConvergedError):  # such as separation
            continue
        for name, (low, high, truth) in intervals.items():
            if not np.isnan([low, high]).any():
                covered[name].append(low <= truth <= high)
    return {name: describe(hits, count) for name, hits in covered.items()}


def describe(hits: list[bool], count: int) -> str:
    percent = round(100 * float(np.mean(hits)), 1)
    text = f"{percent:.1f}" if 93 <= percent <= 97 else f"**{percent:.1f}**"
    return text if len(hits) >= 0.98 * count else f"{text} (of {len(hits) / count:.0%})"


def print_table(columns: dict[str, dict[str, str]]) -> None:
    names = dict.fromkeys(name for column in columns.values() for name in column)
    rows = [["interval", *columns], ["---"] * (len(columns) + 1)]
    rows += [[name, *(column.get(name, "") for column in columns.values())] for name in names]
    print(*("| " + " | ".join(row) + " |" for row in rows), "", sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", default=sorted(p.stem for p in FOLDER.glob("*.py")))
    parser.add_argument("--studies", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="the conditions that contain this text")
    arguments = parser.parse_args()
    for module in arguments.modules:
        columns: dict[str, dict[str, str]] = defaultdict(dict)
        for stream, (condition, study) in enumerate(importlib.import_module(module).scenarios()):
            if arguments.only in condition:
                rng = np.random.default_rng([arguments.seed, stream])
                columns[condition].update(simulate(study, arguments.studies, rng))
        print_table(columns)


if __name__ == "__main__":
    main()
