"""Matched studies with a known truth, for the intervals of conditional logistic regression.

The sets differ in their risk, and so in a binary exposure and a normal covariate, which matching
must allow for. In a 1:m set the case is drawn by its odds.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import liblogit

Random = np.random.Generator
Intervals = dict[str, tuple[float, float, float]]

FORMULA = "y ~ exposed + x + strata(set)"
TRUTH = {"exposed": 0.7, "x": 0.5}


@dataclass
class Study:
    sets: int
    size: int
    one_case: bool = True

    def draw(self, rng: Random) -> dict[str, NDArray[np.float64]]:
        shape = (self.sets, self.size)
        level = rng.standard_normal((self.sets, 1))
        x = level + rng.standard_normal(shape)
        exposed = rng.logistic(size=shape) < 0.5 * x
        eta = TRUTH["exposed"] * exposed + TRUTH["x"] * x
        if self.one_case:
            utility = eta + rng.gumbel(size=shape)
            y = utility == utility.max(1, keepdims=True)
        else:
            y = rng.logistic(size=shape) < eta + level - 1
        sets = np.indices(shape)[0]
        columns = {"y": y, "exposed": exposed, "x": x, "set": sets}
        return {name: values.ravel().astype(float) for name, values in columns.items()}

    def coefficients(self, rng: Random) -> Intervals:
        data = self.draw(rng)
        profile = liblogit.fit(FORMULA, data, ci="profile")
        return intervals(liblogit.fit(FORMULA, data), "") | intervals(profile, ", profile")


def intervals(fit: Any, suffix: str) -> Intervals:
    return {
        name + suffix: (fit.ci_low[j], fit.ci_high[j], truth)
        for j, (name, truth) in enumerate(TRUTH.items())
    }


def scenarios() -> list[tuple[str, Callable[[Random], Intervals]]]:
    studies = {
        "50 pairs": Study(50, 2),
        "500 pairs": Study(500, 2),
        "100 sets of 1:4": Study(100, 5),
        "100 sets of 5": Study(100, 5, one_case=False),
        "5 sets of 100": Study(5, 100, one_case=False),
    }
    return [(name, study.coefficients) for name, study in studies.items()]
