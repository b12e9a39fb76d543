"""Stratified cluster samples with a known truth, for design-based intervals.

Strata differ in their covariate and their weights. A cluster's outcomes share a latent normal, so
the population's risks follow the logistic model exactly.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import erfc

import numpy as np

import liblogit

Random = np.random.Generator
Intervals = dict[str, tuple[float, float, float]]

TRUTH = {"exposed": 0.7, "x": 0.5}
CORRELATION = 0.1


@dataclass
class Study:
    strata: int
    clusters: int  # in each stratum
    size: int
    domain: str | None = None
    imputed: bool = False

    def coefficients(self, rng: Random) -> Intervals:
        shape = (self.strata, self.clusters, self.size)
        stratum, cluster, _ = np.indices(shape)
        level = np.linspace(-1, 1, self.strata)[stratum]
        x = level + rng.standard_normal(shape)
        exposed = rng.random(shape) < 0.5
        shared = rng.standard_normal((*shape[:2], 1))
        latent = CORRELATION**0.5 * shared + (1 - CORRELATION) ** 0.5 * rng.standard_normal(shape)
        risk = 1 / (1 + np.exp(1 - TRUTH["exposed"] * exposed - TRUTH["x"] * x))
        columns = {
            "y": np.vectorize(erfc)(latent / 2**0.5) / 2 < risk,
            "exposed": exposed,
            "x": x,
            "w": rng.lognormal(0.5 * level, 0.5),
            "stratum": stratum,
            "psu": cluster,
            "u": rng.random(shape),
        }
        data = {name: values.ravel().astype(float) for name, values in columns.items()}
        if self.imputed:  # more often among events, and in the later strata
            chance = 0.2 + 0.15 * data["y"] + 0.1 * level.ravel()
            data["x"][rng.random(chance.size) < chance] = np.nan
        design = {"weights": "w", "strata": "stratum", "cluster": "psu", "domain": self.domain}
        fit = liblogit.fit("y ~ exposed + x", data, impute=10 if self.imputed else None, **design)
        return {
            name: (fit.ci_low[j], fit.ci_high[j], truth)
            for j, (name, truth) in enumerate(TRUTH.items(), 1)
        }


def scenarios() -> list[tuple[str, Callable[[Random], Intervals]]]:
    studies = {
        "15 strata of 2": Study(15, 2, 50),
        "50 strata of 2": Study(50, 2, 20),
        "4 strata of 10": Study(4, 10, 20),
        "a fifth of 15 strata of 2": Study(15, 2, 50, "u < 0.2"),
        "15 strata of 2, imputed": Study(15, 2, 50, imputed=True),
    }
    return [(name, study.coefficients) for name, study in studies.items()]
