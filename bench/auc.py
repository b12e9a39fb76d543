"""Times the AUC and DeLong's interval beside scikit-learn, on scores of several shapes.

Usage: python bench/auc.py [--rows 1000 1000000] [--no-peer]
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

import liblogit

Array = NDArray[np.float64]


def workloads(n: int) -> Iterator[tuple[str, Array, Array, Array | None]]:
    rng = np.random.default_rng(1)
    log_odds = rng.normal(-1.5, 1.5, n)
    risk = 1 / (1 + np.exp(-log_odds))
    y = (rng.random(n) < risk).astype(float)
    order = np.argsort(risk)
    yield "risks", y, risk, None
    yield "log odds", y, log_odds, None
    yield "sorted", y[order], risk[order], None
    yield "10 values", y, risk.round(1), None
    yield "10,000 values", y, risk.round(4), None
    yield "90% zeros", y, np.where(rng.random(n) < 0.9, 0, risk), None
    yield "skewed", y, np.exp(40 * log_odds), None
    yield "crowded near 1", y, 1 - 1e-9 * (1 - risk), None
    yield "weighted", y, risk, rng.exponential(size=n)


def best_of(work: Callable[[], object], seconds: float = 0.2) -> float:
    times: list[float] = []
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1e3 * min(times)


def beside_peer(y: Array, score: Array, weights: Array | None, ours: float) -> str:
    from sklearn.metrics import roc_auc_score

    peer = partial(roc_auc_score, y, score, sample_weight=weights)
    theirs = best_of(peer)
    return (
        f"{theirs:12.3f}{theirs / ours:7.0f}x{abs(peer() - liblogit.auc(y, score, weights)):9.0e}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[200, 5000, 10**6])
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    for n in options.rows:
        peer = "" if options.no_peer else f"{'sklearn ms':>12}{'ratio':>8}{'gap':>9}"
        print(f"{f'{n:,} rows':18}{'auc ms':>10}{'DeLong ms':>11}{peer}")
        for name, *rows in workloads(n):
            auc = best_of(partial(liblogit.auc, *rows))
            delong = best_of(partial(liblogit.auc_interval, *rows))
            peer = "" if options.no_peer else beside_peer(*rows, auc)
            print(f"  {name:16}{auc:10.3f}{delong:11.3f}{peer}")


if __name__ == "__main__":
    main()
