"""Times liblogit.dask.fit beside dask-ml on one local cluster, and counts what a fit sends.

Usage: python bench/dask_fit.py [--rows 2000000] [--columns 20] [--partitions 8] [--workers 2]

The rows are persisted first. The error is the largest distance from the coefficients in memory.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest import mock

import dask.array as da
import numpy as np
from dask_ml.linear_model import LogisticRegression
from distributed import Client, wait

import liblogit.dask


def ours(X: da.Array, y: da.Array) -> Any:
    return liblogit.dask.fit(X, y).coef[1:]


def peer(solver: str, X: da.Array, y: da.Array) -> Any:
    return LogisticRegression(C=1e12, solver=solver).fit(X, y).coef_


def count_traffic(X: da.Array, y: da.Array) -> None:
    ask, sizes = liblogit.dask._ask, []

    def counted(parts: Any, threads: int, question: bytes) -> Any:
        answer = ask(parts, threads, question)
        sizes.append(len(question) + len(answer))
        return answer

    with mock.patch.object(liblogit.dask, "_ask", counted):
        ours(X, y)
    print(f"{len(sizes)} questions; {sum(sizes)} bytes to and from each partition")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"rows": 2_000_000, "columns": 20, "partitions": 8, "workers": 2}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--solvers", nargs="*", default=["admm", "lbfgs", "newton"])
    given = parser.parse_args()
    contenders: dict[str, Callable[..., Any]] = {"liblogit": ours}
    contenders |= {f"dask-ml {solver}": partial(peer, solver) for solver in given.solvers}
    with Client(
        n_workers=given.workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        rng, rows = da.random.default_rng(1), -(-given.rows // given.partitions)
        X = rng.normal(size=(given.rows, given.columns), chunks=(rows, -1))
        beta = np.random.default_rng(2).normal(0, 1.5 / given.columns**0.5, given.columns)
        y = (rng.logistic(size=given.rows, chunks=rows) < X @ beta - 1).astype(float)
        X, y = client.persist([X, y])
        wait([X, y])
        exact = liblogit.fit(X.compute(), y.compute()).coef[1:]
        count_traffic(X, y)
        for name, fit in contenders.items():
            times: list[float] = []
            while len(times) < 3 and sum(times) < 10:
                start = time.perf_counter()
                coef = fit(X, y)
                times.append(time.perf_counter() - start)
            print(f"{name:16}{min(times):8.2f} s   error {abs(coef - exact).max():.0e}", flush=True)


if __name__ == "__main__":
    main()
