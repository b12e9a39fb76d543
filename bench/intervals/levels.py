"""Studies with a known truth for the coefficients of multinomial and ordinal models.

The predictors and the clusters are those of fits.py. The outcome's error is correlated within
clusters through a normal copula, which leaves the marginal model exact. When x is imputed, it is
missing more often at higher levels of the outcome.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from fits import CORRELATION, EXPOSURE, FORMULA, SLOPE, Array, Cohort, Intervals, Random
from scipy.special import logit, ndtr, softmax

import liblogit

# The last class against the first has the effects of fits.py. Those of the middle one lie outside.
MIDDLE_EXPOSURE, MIDDLE_SLOPE = 0.3, -0.5


@dataclass
class Study:
    cohort: Cohort
    rare: bool = False  # the last class, or the top level, has about 20 rows in 500
    continuous: bool = False  # every row has a level of its own
    imputed: bool = False
    bootstrap: bool = False  # the limits are validate()'s, which leaves out thresholds

    def draw(self, rng: Random) -> tuple[dict[str, Array], Array]:
        data = self.cohort.draw(rng)
        common, own = rng.standard_normal((2, len(data["x"])))
        shared = np.sqrt(CORRELATION) * common[data["id"].astype(int)]
        return data, ndtr(shared + np.sqrt(1 - CORRELATION) * own)

    def fit(self, family: str, data: dict[str, Array], rng: Random) -> dict[str, Any]:
        options = {**self.cohort.design(), "family": family}
        if self.imputed:
            lost = rng.random(len(data["x"])) < 0.2 + 0.3 * (data["y"] > np.mean(data["y"]))
            data["x"] = np.where(lost, np.nan, data["x"])
            options["impute"] = 20
        if self.bootstrap:
            seed = int(rng.integers(2**31))
            table = liblogit.validate(FORMULA, data, seed=seed, **options).coefficients
        else:
            table = liblogit.fit(FORMULA, data, **options).summary.coefficients
        return dict(zip(table.term, zip(table.ci_low, table.ci_high, strict=True), strict=True))

    def ordinal(self, rng: Random) -> Intervals:
        data, error = self.draw(rng)
        latent = EXPOSURE * data["exposed"] + SLOPE * data["x"] + logit(error)
        cuts = [-1.2, -0.2, 0.6, 1.5, 3.7 if self.rare else 2.4]
        data["y"] = latent if self.continuous else np.digitize(latent, cuts).astype(float)
        limits = self.fit("ordinal", data, rng)
        truths = {"exposure": ("exposed", EXPOSURE), "covariate": ("x", SLOPE)}
        if self.continuous and not self.bootstrap:  # the threshold nearest to 0.6
            truths["threshold"] = (list(limits)[np.sum(latent < 0.6) - 1], 0.6)
        elif not self.bootstrap:
            truths["threshold"] = ("4|5", cuts[-1])
        return {f"ordinal: {name}": (*limits[term], b) for name, (term, b) in truths.items()}

    def multinomial(self, rng: Random) -> Intervals:
        data, error = self.draw(rng)
        exposed, x = data["exposed"], data["x"]
        middle = -0.3 + MIDDLE_EXPOSURE * exposed + MIDDLE_SLOPE * x
        last = (-3.1 if self.rare else -0.7) + EXPOSURE * exposed + SLOPE * x
        risks = softmax([0 * x, middle, last], axis=0)
        data["y"] = np.sum(error > np.cumsum(risks, axis=0)[:2], axis=0).astype(float)
        limits = self.fit("multinomial", data, rng)
        truths = {
            "1:exposed": MIDDLE_EXPOSURE,
            "1:x": MIDDLE_SLOPE,
            "2:exposed": EXPOSURE,
            "2:x": SLOPE,
        }
        return {f"multinomial: {term}": (*limits[term], b) for term, b in truths.items()}


CONDITIONS = {
    "500 rows": Study(Cohort(500)),
    "a level of 20": Study(Cohort(500), rare=True),
    "weights": Study(Cohort(500, weighted=True)),
    **{f"{count} clusters": Study(Cohort(600, clusters=count)) for count in (6, 10, 20, 40)},
    "a level of 20, 10 clusters": Study(Cohort(500, clusters=10), rare=True),
    "a level of 20, weights": Study(Cohort(500, weighted=True), rare=True),
    "weights, 20 clusters": Study(Cohort(600, clusters=20, weighted=True)),
    "imputed": Study(Cohort(500), imputed=True),
    "imputed, 20 clusters": Study(Cohort(600, clusters=20), imputed=True),
    "bootstrap, 300 rows": Study(Cohort(300), bootstrap=True),
    "bootstrap, a level of 20": Study(Cohort(500), rare=True, bootstrap=True),
    "bootstrap, 20 clusters": Study(Cohort(300, clusters=20), bootstrap=True),
}


def scenarios() -> list[tuple[str, Callable[[Random], Intervals]]]:
    def continuous(study: Study) -> Callable[[Random], Intervals]:
        other = replace(study, continuous=True)
        return lambda rng: {
            name.replace("ordinal", "continuous"): found
            for name, found in other.ordinal(rng).items()
        }

    return [
        (label, found)
        for label, study in CONDITIONS.items()
        for found in [
            study.multinomial,
            study.ordinal,
            *([] if study.rare else [continuous(study)]),
        ]
    ]
