"""Simulates studies with a known truth, and counts how often 95% intervals cover it.

Usage: python bench/interval_coverage.py [--studies 10000] [--seed 1]

Rows marked as controls use an interval that is wrong for their design, to show that it can fail.
"""

import argparse
import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

import liblogit

Array = NDArray[np.float64]
Random = np.random.Generator
Study = Callable[[Random], tuple[float, float]]

EFFECT = 0.7  # the log odds ratio of the first column


def outcomes(rng: Random, log_odds: Array) -> Array:
    return (rng.logistic(size=len(log_odds)) < log_odds).astype(float)


def first_slope(fit: liblogit.Model) -> tuple[float, float]:
    return fit.ci_low[1], fit.ci_high[1]


def cohort(n: int, intercept: float, exposed: float, **options: object) -> Study:
    """An exposure that a share of the rows have, beside two confounders."""

    def study(rng: Random) -> tuple[float, float]:
        others = rng.standard_normal((n, 2))
        exposure = outcomes(rng, math.log(exposed / (1 - exposed)) + 0.5 * others[:, 0])
        y = outcomes(rng, intercept + EFFECT * exposure + others @ [0.5, -0.3])
        return first_slope(liblogit.fit(np.c_[exposure, others], y, **options))  # type: ignore[arg-type]

    return study


def visits(patients: int, robust: bool) -> Study:
    """Six visits each. Correlated logistic errors leave the marginal model exactly logistic."""
    ids = np.repeat(np.arange(patients), 6)
    normal_cdf = np.vectorize(lambda z: math.erfc(-z / math.sqrt(2)) / 2)

    def study(rng: Random) -> tuple[float, float]:
        X = np.c_[rng.integers(0, 2, patients)[ids], rng.standard_normal(len(ids))]
        noise = (rng.standard_normal(patients)[ids] + rng.standard_normal(len(ids))) / math.sqrt(2)
        y = normal_cdf(noise) < 1 / (1 + np.exp(0.5 - X @ [EFFECT, 0.4]))
        return first_slope(liblogit.fit(X, y, cluster=ids if robust else None))

    return study


def binormal(events: int, non_events: int) -> Study:
    """Scores that are 1 higher on average in events, so the AUC is Phi(1 / sqrt(2))."""
    y = np.repeat([1.0, 0.0], [events, non_events])

    def study(rng: Random) -> tuple[float, float]:
        auc = liblogit.auc_interval(y, y + rng.standard_normal(len(y)))
        return auc.ci_low, auc.ci_high

    return study


def designs() -> Iterator[tuple[str, Study, float]]:
    yield "Wald, 500 rows", cohort(500, -1, 0.4), EFFECT
    yield "HC3, 500 rows", cohort(500, -1, 0.4, cov="hc3"), EFFECT
    yield "profile, 500 rows", cohort(500, -1, 0.4, ci="profile"), EFFECT
    yield "profile, 100 rows", cohort(100, -1, 0.4, ci="profile"), EFFECT
    yield "Firth, 500 rows", cohort(500, -1, 0.4, firth=True), EFFECT
    yield "Firth, 40 rows", cohort(40, -1, 0.4, firth=True), EFFECT
    yield "Firth, 300 rows, rare events", cohort(300, -3.2, 0.15, firth=True), EFFECT
    yield "cluster, 200 patients", visits(200, robust=True), EFFECT
    yield "cluster, 40 patients", visits(40, robust=True), EFFECT
    yield "control: Wald, 200 patients", visits(200, robust=False), EFFECT
    auc = math.erfc(-0.5) / 2
    yield "DeLong, 200 events of 1000", binormal(200, 800), auc
    yield "DeLong, 40 events of 200", binormal(40, 160), auc


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=10000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    print(f"{'interval':30} {'covers':>7} {'+-':>5} {'too low':>8} {'too high':>9} {'no fit':>7}")
    for stream, (name, study, truth) in enumerate(designs()):
        rng = np.random.default_rng([arguments.seed, stream])
        limits = []
        for _ in range(arguments.studies):
            try:
                limits.append(study(rng))
            except liblogit.DataError:  # separation, or a single class
                continue
        low, high = np.array(limits).T
        covers = np.mean((low <= truth) & (truth <= high))  # an undefined limit is a miss
        margin = 1.96 * math.sqrt(covers * (1 - covers) / len(limits))
        print(
            f"{name:30} {covers:7.1%} {100 * margin:5.1f} {np.mean(high < truth):8.1%} "
            f"{np.mean(low > truth):9.1%} {arguments.studies - len(limits):7}",
            flush=True,
        )


if __name__ == "__main__":
    main()
