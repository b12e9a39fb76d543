"""Times each kind of call with default threads and with one, idle and beside busy processes.

Usage: python bench/under_load.py [--busy 0,2,6] [--seconds 2] [CASE]...

The two settings take turns, and the table has the mean time of each. It exits with 1 if default
threads ever take over 1.5 times one thread's time, or if their results differ in any bit.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from busy import busy_processes
from scipy import sparse

import liblogit

Call = Callable[..., Any]  # takes options, and gives numbers

WORST_RATIO = 1.5
TURNS = 4


def rows(n: int, p: int, per_row: int = 0) -> tuple[Any, Any]:
    """Dense normal columns, or this many ones in each sparse row; and their outcomes."""
    rng = np.random.default_rng(1)
    x: Any
    if per_row:
        columns = (p * rng.random(n * per_row) ** 3).astype(int)
        x = sparse.csr_matrix((np.ones(n * per_row), (np.arange(n).repeat(per_row), columns)))
    else:
        x = rng.standard_normal((n, p))
    log_odds = x[:, :7] @ rng.standard_normal(7) / 2
    return x, (rng.logistic(size=n) < log_odds).astype(float)


def fit(data: tuple[Any, Any], **fixed: Any) -> Call:
    return lambda **options: liblogit.fit(*data, **fixed, **options).coef


def path(data: tuple[Any, Any]) -> Call:
    return lambda **options: liblogit.path(*data, n_lambdas=30, **options).coef


def printed(function: Call, data: tuple[Any, Any], **fixed: Any) -> Call:
    return lambda **options: function(*data, **fixed, **options).to_json()


def csv(folder: Path) -> Call:
    file = folder / "rows.csv"
    np.savetxt(
        file, np.column_stack(rows(100_000, 7)), "%.6f", ",", header="a,b,c,d,e,f,g,y", comments=""
    )
    return fit(("y ~ .", file))


def auc() -> Call:
    x, y = rows(1_000_000, 7)
    scores = x[:, 0].copy()
    return lambda **options: liblogit.auc(y, scores, **options)


CASES: dict[str, Callable[[Path], Call]] = {
    "small-fit": lambda _: fit(rows(20_000, 20)),
    "tall-fit": lambda _: fit(rows(400_000, 30)),
    "broad-fit": lambda _: fit(rows(10_000, 300)),
    "sparse-lasso": lambda _: fit(rows(10_000, 50_000, 60), alpha=1, C=1),
    "path-tall": lambda _: path(rows(20_000, 100)),
    "path-wide": lambda _: path(rows(500, 10_000)),
    "path-sparse": lambda _: path(rows(30_000, 10_000, 20)),
    "firth": lambda _: fit(rows(2_000, 15), firth=True),
    "csv": csv,
    "cv": lambda _: printed(liblogit.cross_validate, rows(3_000, 50), alpha=1),
    "bootstrap": lambda _: printed(liblogit.validate, rows(3_000, 14)),
    "auc": lambda _: auc(),
}


def mean_seconds(call: Call, seconds: float, **options: int) -> float:
    start, count = time.perf_counter(), 0
    while not count or time.perf_counter() - start < seconds:
        call(**options)
        count += 1
    return (time.perf_counter() - start) / count


def compare(call: Call, seconds: float) -> tuple[float, float]:
    """The mean times with one thread and with the default."""
    each = seconds / (2 * TURNS)
    turns = [(mean_seconds(call, each, threads=1), mean_seconds(call, each)) for _ in range(TURNS)]
    one, default = np.mean(turns, axis=0)
    return one, default


def main() -> int:
    cpus = len(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--busy", default=f"0,{cpus},{3 * cpus}", help="numbers of busy processes")
    parser.add_argument("--seconds", type=float, default=2, help="for each case and load")
    arguments = parser.parse_args()
    loads = [int(count) for count in arguments.busy.split(",")]

    print("| case |", *(f"{count} busy: one thread | default | ratio |" for count in loads))
    print("| --- " * (1 + 3 * len(loads)) + "|")
    faults = []
    for name in arguments.cases or CASES:
        print(f"| `{name}` |", end="")
        with tempfile.TemporaryDirectory() as folder:
            call = CASES[name](Path(folder))
            expected = call(threads=1)
            for count in loads:
                time.sleep(0 if count else 2)  # the library forgets the earlier load
                with busy_processes(count):
                    one, default = compare(call, arguments.seconds)
                    if not np.array_equal(call(), expected):
                        faults.append(f"{name} gave other bits beside {count} busy processes")
                if default > WORST_RATIO * one:
                    faults.append(f"{name} was too slow beside {count} busy processes")
                print(f" {1e3 * one:.1f} | {1e3 * default:.1f} | {default / one:.2f} |", end="")
        print(flush=True)
    for fault in faults:
        print(fault, file=sys.stderr)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
