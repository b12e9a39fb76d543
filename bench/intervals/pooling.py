"""Studies with a known truth for what is pooled over 20 imputations, beyond the coefficients.

x is missing at random, more often among events. The null predictors u, which is correlated
with x, and v are incomplete too. Adjusted risks take the rows as fixed, so
their truths are averages over the complete rows; with sampling weights, over the population.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from fits import EXPOSURE, POPULATION, SLOPE, Array, Intervals, Random
from scipy.special import expit, ndtr

import liblogit

FORMULA = "y ~ exposed + x + u + v"


@dataclass
class Cohort:
    rows: int
    intercept: float = -1
    clusters: int = 0
    weighted: bool = False

    def risk(self, exposed: Any, x: Any) -> Any:
        return expit(self.intercept + EXPOSURE * exposed + SLOPE * x)

    def draw(self, rng: Random) -> dict[str, Array]:
        ids = np.arange(self.rows) % (self.clusters or self.rows)
        common, own, x, u, v = rng.standard_normal((5, self.rows))
        exposed = (ids % 2).astype(float)
        error = np.sqrt(0.1) * common[ids] + np.sqrt(0.9) * own
        y = (ndtr(error) < self.risk(exposed, x)).astype(float)

        def with_gaps(values: Array, share: Any) -> Array:
            return np.where(rng.random(self.rows) < share, np.nan, values)

        return {
            "y": y,
            "exposed": exposed,
            "whole_x": x,
            "x": with_gaps(x, 0.2 + 0.2 * y),
            "u": with_gaps(0.5 * x + u, 0.2),
            "v": with_gaps(v, 0.3),
            "id": ids.astype(float),
            "weight": rng.lognormal(0, 0.7 * self.weighted, self.rows),
        }

    def study(self, rng: Random) -> Intervals:
        data = self.draw(rng)
        weights, cluster = "weight" if self.weighted else None, "id" if self.clusters else None
        fit = liblogit.fit(FORMULA, data, impute=20, weights=weights, cluster=cluster)
        asked = fit.infer(
            data,
            contrast="exposed=1:0&x=1:0",
            risk_difference="exposed=1:0",
            risk_curve="x",
            grid=[1],
            margins=True,
            joint=["u", "v"],
            against="y ~ exposed + x",
        )
        patient = fit.predict_table({"exposed": [1], "x": [1], "u": [0], "v": [0]}, interval=True)
        rows = POPULATION if self.weighted else {**data, "x": data["whole_x"]}

        def mean(values: Array) -> float:
            return float(np.average(values, weights=rows["weight"]))

        treated, untreated = (mean(self.risk(arm, rows["x"])) for arm in (1, 0))
        risks = self.risk(rows["exposed"], rows["x"])
        contrast, difference, curve = asked.contrasts, asked.risk_differences, asked.risk_curve
        margin = asked.margins.row("x")
        return {
            "exposure": (fit.ci_low[1], fit.ci_high[1], EXPOSURE),
            "covariate": (fit.ci_low[2], fit.ci_high[2], SLOPE),
            "contrast": (contrast.ci_low[0], contrast.ci_high[0], EXPOSURE + SLOPE),
            "risk difference": (difference.ci_low[0], difference.ci_high[0], treated - untreated),
            "risk ratio": (difference.rr_low[0], difference.rr_high[0], treated / untreated),
            "risk curve": (curve.ci_low[0], curve.ci_high[0], mean(self.risk(rows["exposed"], 1))),
            "marginal effect": (margin.ci_low, margin.ci_high, mean(SLOPE * risks * (1 - risks))),
            "a patient's risk": (patient.risk_low[0], patient.risk_high[0], self.risk(1, 1)),
            # A confidence region holds the truth if the test does not reject it.
            "joint test of 2": (0, asked.joint.p_value, 0.05),
            "test against a smaller model": (0, asked.nested.p_value, 0.05),
        }


def scenarios() -> list[tuple[str, Callable[[Random], Intervals]]]:
    return [
        ("500 rows", Cohort(500).study),
        ("20 events", Cohort(200, intercept=-2.7).study),
        ("weights", Cohort(500, weighted=True).study),
        ("20 clusters", Cohort(600, clusters=20).study),
    ]
