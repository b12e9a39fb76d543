"""Patients who are seen again, and centres, for the intervals of GEE.

Outcomes have a logistic margin, tied within a cluster by a normal copula. `x` varies within
clusters, and half the clusters are `treated`. With gaps, 30% of `x` is missing, more often after an
event, and is imputed 10 times.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, ndtr

import liblogit

Random = np.random.Generator
Intervals = dict[str, tuple[float, float, float]]

INTERCEPT, WITHIN, BETWEEN = -1, 0.5, 0.7


@dataclass
class Study:
    clusters: int
    size: int
    shared: float  # of the latent variance

    def draw(self, rng: Random) -> dict[str, NDArray[Any]]:
        sizes = rng.integers(self.size // 2, self.size * 3 // 2 + 1, self.clusters)
        g = np.repeat(np.arange(self.clusters), sizes)
        x = 0.5 * rng.standard_normal(self.clusters)[g] + rng.standard_normal(len(g))
        latent = np.sqrt(self.shared) * rng.standard_normal(self.clusters)[g]
        latent += np.sqrt(1 - self.shared) * rng.standard_normal(len(g))
        y = ndtr(latent) < expit(INTERCEPT + WITHIN * x + BETWEEN * (g % 2))
        return {"y": y * 1.0, "x": x, "treated": g % 2, "g": g, "t": np.arange(len(g))}

    def intervals(self, data: dict[str, NDArray[Any]], name: str, **options: Any) -> Intervals:
        fit = liblogit.fit("y ~ x + treated", data, cluster="g", **options)
        return {
            f"within clusters, {name}": (fit.ci_low[1], fit.ci_high[1], WITHIN),
            f"between clusters, {name}": (fit.ci_low[2], fit.ci_high[2], BETWEEN),
        }

    def exchangeable(self, rng: Random) -> Intervals:
        return self.intervals(self.draw(rng), "exchangeable", correlation="exchangeable")

    def ar1(self, rng: Random) -> Intervals:
        return self.intervals(self.draw(rng), "ar1", correlation="ar1", time="t")

    def imputed(self, rng: Random) -> Intervals:
        data, seed = self.draw(rng), int(rng.integers(2**31))
        data["x"][rng.random(len(data["y"])) < 0.25 + 0.1 * data["y"]] = np.nan
        return self.intervals(data, "imputed", correlation="exchangeable", impute=10, seed=seed)


def scenarios() -> list[tuple[str, Callable[[Random], Intervals]]]:
    studies = {f"{count} of 50": Study(count, 50, 0.1) for count in (6, 10, 20, 50)}
    studies |= {f"{count} of 4": Study(count, 4, 0.6) for count in (30, 150)}
    return [
        (name, method)
        for name, study in studies.items()
        for method in (study.exchangeable, study.ar1, study.imputed)
    ]
