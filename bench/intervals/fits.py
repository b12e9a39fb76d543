"""Studies with a known truth for every interval of a fit, and of the questions put to it.

There is an exposure, which is constant within each cluster, and two normal covariates. Clusters
correlate the outcomes' errors through a normal copula, which leaves the marginal model
exact. Adjusted risks take the rows as fixed, so their truths are averages over the rows drawn;
with sampling weights they are the population's. Under the log link x is cut off at 2 standard
deviations, which keeps every risk below 1.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, ndtr

import liblogit

Array = NDArray[np.float64]
Random = np.random.Generator
Intervals = dict[str, tuple[float, float, float]]

FORMULA = "y ~ exposed + x + noise"
EXPOSURE, SLOPE = 0.7, 0.5
CORRELATION = 0.1  # within a cluster, of the errors and of x

INVERSE_LINKS: dict[str, Callable[[Any], Any]] = {
    "logit": expit,
    "probit": ndtr,
    "cloglog": lambda eta: -np.expm1(-np.exp(eta)),
    "log": np.exp,
}

NODES, MASSES = np.polynomial.hermite_e.hermegauss(30)
POPULATION = {
    "exposed": np.repeat([0, 1], 30),
    "x": np.tile(NODES, 2),
    "weight": np.tile(MASSES, 2),
}


@dataclass
class Cohort:
    rows: int  # about this many
    intercept: float = -1
    clusters: int = 0
    weighted: bool = False
    link: str = "logit"
    options: dict[str, Any] = field(default_factory=dict)

    def risk(self, exposed: Any, x: Any) -> Any:
        return INVERSE_LINKS[self.link](self.intercept + EXPOSURE * exposed + SLOPE * x)

    def draw(self, rng: Random) -> dict[str, Array]:
        ids = np.arange(self.rows)
        if self.clusters:
            sizes = rng.lognormal(0, 0.7, self.clusters)
            sizes = np.ceil(self.rows * sizes / sizes.sum())
            ids = np.repeat(np.arange(self.clusters), sizes.astype(int))

        def correlated() -> Array:
            common, own = rng.standard_normal((2, len(ids)))
            return math.sqrt(CORRELATION) * common[ids] + math.sqrt(1 - CORRELATION) * own

        exposed, x = (ids % 2).astype(float), correlated()
        if self.link == "log":
            x = np.clip(x, -2, 2)
        y = (ndtr(correlated()) < self.risk(exposed, x)).astype(float)
        data = {"y": y, "exposed": exposed, "x": x, "noise": correlated(), "id": ids.astype(float)}
        data["weight"] = rng.lognormal(0, 0.7, len(ids)) if self.weighted else np.ones(len(ids))
        return data

    def design(self) -> dict[str, Any]:
        return {
            "weights": "weight" if self.weighted else None,
            "cluster": "id" if self.clusters else None,
            "family": "poisson" if self.link == "log" else "binomial",
            "link": self.link,
            **self.options,
        }

    def coefficients(self, rng: Random) -> Intervals:
        fit = liblogit.fit(FORMULA, self.draw(rng), **self.design())
        return slopes(fit.ci_low, fit.ci_high)

    def everything(self, rng: Random) -> Intervals:
        data = self.draw(rng)
        fit = liblogit.fit(FORMULA, data, **self.design())
        asked = fit.infer(
            data,
            contrast="exposed=1:0&x=1:0",
            risk_difference="exposed=1:0",
            risk_curve="x",
            grid=[1],
            margins=True,
        )
        patient = fit.predict_table({"exposed": [1], "x": [1], "noise": [0]}, interval=True)

        rows = POPULATION if self.weighted else data

        def mean(values: Array) -> float:
            return float(np.average(values, weights=rows["weight"]))

        treated, untreated = (mean(self.risk(arm, rows["x"])) for arm in (1, 0))
        above, below = (self.risk(rows["exposed"], rows["x"] + step) for step in (1e-5, -1e-5))
        contrast, difference, curve = asked.contrasts, asked.risk_differences, asked.risk_curve
        margin = asked.margins.row("x")
        return {
            **slopes(fit.ci_low, fit.ci_high),
            "contrast": (contrast.ci_low[0], contrast.ci_high[0], EXPOSURE + SLOPE),
            "risk difference": (difference.ci_low[0], difference.ci_high[0], treated - untreated),
            "risk ratio": (difference.rr_low[0], difference.rr_high[0], treated / untreated),
            "risk curve": (curve.ci_low[0], curve.ci_high[0], mean(self.risk(rows["exposed"], 1))),
            "marginal effect": (margin.ci_low, margin.ci_high, mean(above - below) / 2e-5),
            "a patient's risk": (patient.risk_low[0], patient.risk_high[0], self.risk(1, 1)),
        }

    def joint_test(self, rng: Random) -> Intervals:
        """A confidence region holds the truth if the test does not reject it."""
        data = self.draw(rng)
        data["truth"] = EXPOSURE * data["exposed"] + SLOPE * data["x"]
        fit = liblogit.fit(FORMULA, data, offset="truth", **self.design())
        p_value = fit.wald_test(["exposed", "x", "noise"]).joint.p_value
        return {"Wald test of 3 coefficients": (0, p_value, 0.05)}

    def bootstrap(self, rng: Random) -> Intervals:
        table = liblogit.validate(FORMULA, self.draw(rng), **self.design()).coefficients
        found = slopes(table.ci_low, table.ci_high)
        return {f"bootstrap: {name}": limits for name, limits in found.items()}


def slopes(low: Array, high: Array) -> Intervals:
    return {"exposure": (low[1], high[1], EXPOSURE), "covariate": (low[2], high[2], SLOPE)}


CONDITIONS = {
    "500 rows": Cohort(500),
    "20 events": Cohort(200, intercept=-2.7),
    "weights": Cohort(500, weighted=True),
    "weights, 20 events": Cohort(200, intercept=-2.7, weighted=True),
    **{f"{count} clusters": Cohort(600, clusters=count) for count in (6, 10, 20, 40)},
    **{
        f"weights, {count} clusters": Cohort(600, clusters=count, weighted=True)
        for count in (6, 10, 20, 40)
    },
}

INDEPENDENT = ["500 rows", "20 events"]

# Intervals that an option asks for, and the conditions in which they are tried.
CHOSEN: dict[str, tuple[dict[str, Any], list[str]]] = {
    "profile": ({"ci": "profile"}, INDEPENDENT),
    "Firth": ({"firth": True}, INDEPENDENT),
    "hc3": ({"cov": "hc3"}, [*INDEPENDENT, "weights", "weights, 20 events"]),
    "jackknife": (
        {"cov": "jackknife"},
        [label for label, cohort in CONDITIONS.items() if cohort.weighted and cohort.clusters],
    ),
}


def chosen(name: str, cohort: Cohort) -> Callable[[Random], Intervals]:
    other = replace(cohort, options=CHOSEN[name][0])
    return lambda rng: {f"{name}: {term}": found for term, found in other.coefficients(rng).items()}


# For each other link, intercepts that give a common outcome, and about 20 events in 200 rows.
OTHER_LINKS = {"probit": (-0.8, -1.85), "cloglog": (-1.2, -2.75), "log": (-1.8, -2.85)}


def other_links() -> list[tuple[str, Callable[[Random], Intervals]]]:
    studies: list[tuple[str, Callable[[Random], Intervals]]] = []
    for link, (common, rare) in OTHER_LINKS.items():
        cohorts = {
            "500 rows": Cohort(500, common, link=link),
            "20 events": Cohort(200, rare, link=link),
            "weights": Cohort(500, common, weighted=True, link=link),
            "10 clusters": Cohort(600, common, clusters=10, link=link),
        }
        for label, cohort in cohorts.items():
            # The population's averages take x to be normal.
            cut_off = link == "log" and cohort.weighted
            found: list[Callable[[Random], Intervals]] = [
                cohort.coefficients if cut_off else cohort.everything,
                cohort.joint_test,
            ]
            if label in INDEPENDENT:
                found.append(chosen("hc3" if link == "log" else "profile", cohort))
            studies += [(f"{link} link, {label}", study) for study in found]
    return studies


def scenarios() -> list[tuple[str, Callable[[Random], Intervals]]]:
    studies: list[tuple[str, Callable[[Random], Intervals]]] = [
        (label, study)
        for label, cohort in CONDITIONS.items()
        for study in (cohort.everything, cohort.joint_test, cohort.bootstrap)
    ]
    studies += [
        (label, chosen(name, CONDITIONS[label])) for name in CHOSEN for label in CHOSEN[name][1]
    ]
    return studies + other_links()
