"""Centres or patients with a normal intercept each, for the intervals of a mixed model.

`x` varies within groups, and half the groups are `treated`. A group's own effect is judged in the
first group. With gaps, 30% of `x` is missing, more often after an event, and is imputed 10 times.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

import liblogit

Random = np.random.Generator
Intervals = dict[str, tuple[float, float, float]]

FORMULA = "y ~ x + treated + (1 | g)"
INTERCEPT, WITHIN, BETWEEN = -1, 0.5, 0.7


@dataclass
class Study:
    groups: int
    size: int
    sd: float

    def draw(self, rng: Random) -> tuple[dict[str, NDArray[Any]], float]:
        g = np.repeat(np.arange(self.groups), self.size)
        effects = self.sd * rng.standard_normal(self.groups)
        x = 0.5 * rng.standard_normal(self.groups)[g] + rng.standard_normal(len(g))
        y = rng.logistic(size=len(g)) < INTERCEPT + WITHIN * x + BETWEEN * (g % 2) + effects[g]
        return {"y": y * 1.0, "x": x, "treated": g % 2, "g": g}, effects[0]

    def intervals(self, fit: Any, suffix: str) -> Intervals:
        random = fit.random.row("g")
        return {
            "within groups" + suffix: (fit.ci_low[1], fit.ci_high[1], WITHIN),
            "between groups" + suffix: (fit.ci_low[2], fit.ci_high[2], BETWEEN),
            "sd" + suffix: (random["sd_low"], random["sd_high"], self.sd),
        }

    def complete(self, rng: Random) -> Intervals:
        data, effect = self.draw(rng)
        fit = liblogit.fit(FORMULA, data)
        first = fit.group_effects.row("0")
        new = fit.predict_table({"x": [1.0], "treated": [0]}, interval=True)
        u, weights = np.polynomial.hermite_e.hermegauss(60)
        risk = np.average(expit(INTERCEPT + WITHIN + self.sd * u), weights=weights)
        return self.intervals(fit, "") | {
            "a group's effect": (first["ci_low"], first["ci_high"], effect),
            "risk in a new group": (new["risk_low"][0], new["risk_high"][0], risk),
        }

    def profiled(self, rng: Random) -> Intervals:
        fit = liblogit.fit(FORMULA, self.draw(rng)[0], ci="profile")
        return self.intervals(fit, ", profile")

    def imputed(self, rng: Random) -> Intervals:
        data = self.draw(rng)[0]
        data["x"][rng.random(len(data["y"])) < 0.25 + 0.1 * data["y"]] = np.nan
        fit = liblogit.fit(FORMULA, data, impute=10, seed=int(rng.integers(2**31)))
        return self.intervals(fit, ", imputed")


def scenarios() -> list[tuple[str, Callable[[Random], Intervals]]]:
    studies = {f"{groups} of 50": Study(groups, 50, 0.7) for groups in (6, 10, 20, 50)}
    studies["150 of 4"] = Study(150, 4, 2)
    return [
        (name, method)
        for name, study in studies.items()
        for method in (study.complete, study.profiled, study.imputed)
    ]
