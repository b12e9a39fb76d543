"""Measures the serial share of some calls, and how many times faster more cores would make them.

Usage: LIBLOGIT_LIBRARY=build/bench/libsimulated.so python bench/amdahl.py [THREADS [CASE]...]

That library runs on one core, and times each task that it would have given to a thread. The serial
share is all other time. The schedule also counts threads that start, wait, or have no task left.
Neither counts the limit that memory's bandwidth sets.
"""

import ctypes
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from data import Data
from tables import markdown

import liblogit

lasso_path = partial(liblogit.path, alpha=1, standardize=False)
CASES: dict[str, tuple[Data, Callable[..., Any]]] = {
    "tall": (Data(1_000_000, 50), liblogit.fit),
    "broad": (Data(100_000, 500), liblogit.fit),
    "ridge-wide": (Data(20_000, 2_000), partial(liblogit.fit, C=1)),
    "path-tall": (Data(50_000, 200, signals=40), partial(lasso_path, lambda_ratio=0.001)),
    "path-wide": (Data(1_000, 20_000, signals=30), partial(lasso_path, lambda_ratio=0.05)),
    "path-sparse": (Data(50_000, 20_000, "sparse"), partial(lasso_path, lambda_ratio=0.01)),
    "bootstrap": (Data(8_000, 14), partial(liblogit.validate, replicates=200)),
}


def simulate(call: Callable[[], Any]) -> tuple[float, float]:
    """The serial share, and the speed-up by the schedule."""
    library = ctypes.CDLL(os.environ["LIBLOGIT_LIBRARY"])
    sums = (ctypes.c_double * 3).in_dll(library, "simulated_seconds")
    sums[:] = [0, 0, 0]
    start = time.perf_counter()
    call()
    whole = time.perf_counter() - start
    tasks, merges, scheduled = sums
    return 1 - tasks / whole, whole / (whole - tasks - merges + scheduled)


def measure(name: str, threads: int) -> list[str]:
    data, function = CASES[name]
    data.generate()
    call = partial(function, data.matrix(), data.read("y"), threads=threads)
    share, scheduled = np.median([simulate(call) for _ in range(5)], axis=0)
    by_amdahl = 1 / (share + (1 - share) / threads)
    return [f"`{name}`", f"{share:.1%}", f"{by_amdahl:.1f}", f"{scheduled:.1f}"]


def main(threads: str = "16", *names: str) -> None:
    header = ["case", "serial share", "speed-up by Amdahl's law", "by the schedule"]
    print(markdown(header, [measure(name, int(threads)) for name in names or CASES]))


if __name__ == "__main__":
    main(*sys.argv[1:])
