"""Studies with a known truth for every interval of an evaluation.

A predictor x is standard normal, and the score is the true risk, so calibration is perfect.
Clusters correlate both x and the outcomes' errors, which leaves that risk exact. The other truths
are integrals over x.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

import liblogit

Array = NDArray[np.float64]
Random = np.random.Generator
Intervals = dict[str, tuple[float, float, float]]

GRID = np.arange(-7.995, 8, 0.01)  # midpoints, so that a round cut falls between two
DENSITY = np.exp(-(GRID**2) / 2) / np.exp(-(GRID**2) / 2).sum()
OTHER = 0.7  # the correlation of x with the score that it is compared with
PREVALENCE = 0.05  # of the population to which predictive values are carried
PROPORTIONS = (
    "sensitivity",
    "specificity",
    "ppv",
    "npv",
    "accuracy",
    "prevalence",
    "positive_rate",
)

normal_cdf = np.vectorize(lambda z: math.erfc(-z / math.sqrt(2)) / 2)


def auc_of(risks: Array) -> float:
    """Of a standard normal score that has these risks along the grid."""
    events, others = DENSITY * risks, DENSITY * (1 - risks)
    return float(events @ (np.cumsum(others) - others / 2) / (events.sum() * others.sum()))


@dataclass
class Population:
    intercept: float
    slope: float
    cut: float  # the x from which a row is positive

    def risk(self, x: Any) -> Any:
        return 1 / (1 + np.exp(-self.intercept - self.slope * x))

    def risk_between(self, low: float, high: float) -> float:
        ends = (np.log([low, high]) - np.log1p([-low, -high]) - self.intercept) / self.slope
        x = np.linspace(ends[0], ends[1], 200)
        return float(np.average(self.risk(x), weights=np.exp(-(x**2) / 2)))

    @cached_property
    def truth(self) -> dict[str, float]:
        risks, positive, threshold = self.risk(GRID), self.cut < GRID, self.risk(self.cut)
        tp, fn = DENSITY * risks @ positive, DENSITY * risks @ ~positive
        fp, tn = DENSITY @ positive - tp, DENSITY @ ~positive - fn
        sensitivity, fpr = tp / (tp + fn), fp / (fp + tn)
        odds, harm = PREVALENCE / (1 - PREVALENCE), threshold / (1 - threshold)
        others = self.risk(np.add.outer(OTHER * GRID, math.sqrt(1 - OTHER**2) * GRID)) @ DENSITY
        return {
            "sensitivity": sensitivity,
            "specificity": 1 - fpr,
            "ppv": tp / (tp + fp),
            "npv": tn / (tn + fn),
            "accuracy": tp + tn,
            "prevalence": tp + fn,
            "positive_rate": tp + fp,
            "lr_positive": sensitivity / fpr,
            "lr_negative": (1 - sensitivity) / (1 - fpr),
            "ppv at a prevalence": 1 / (1 + fpr / (odds * sensitivity)),
            "npv at a prevalence": 1 / (1 + odds * (1 - sensitivity) / (1 - fpr)),
            "net benefit": tp - harm * fp,
            "net benefit at a prevalence": PREVALENCE * sensitivity - (1 - PREVALENCE) * harm * fpr,
            "auc": auc_of(risks),
            "auc difference": auc_of(risks) - auc_of(others),
        }


@dataclass
class Design:
    population: Population
    rows: int  # about this many
    clusters: int = 0
    weighted: bool = False
    nested: bool = False  # each cluster lies in one subgroup

    def draw(self, rng: Random) -> dict[str, Any]:
        ids = np.arange(self.rows)
        if self.clusters:
            sizes = rng.lognormal(0, 0.7, self.clusters)
            sizes = np.ceil(self.rows * sizes / sizes.sum())
            ids = np.repeat(np.arange(self.clusters), sizes.astype(int))
        n = len(ids)

        def correlated(share: float) -> Array:
            common = rng.standard_normal(n)[ids]
            return math.sqrt(share) * common + math.sqrt(1 - share) * rng.standard_normal(n)

        x = correlated(0.1)
        risk = self.population.risk(x)
        y = normal_cdf(correlated(0.1)) < risk
        data = {
            "y": y.astype(float),
            "risk": risk,
            "other": self.population.risk(OTHER * x + math.sqrt(1 - OTHER**2) * correlated(0.1)),
            "group": (ids % 2 if self.nested else rng.integers(0, 2, n)).astype(float),
            "id": ids.astype(float),
            "weight": rng.lognormal(0, 0.7, n) * np.where(y, 1, 2),
        }
        kept = y | (rng.random(n) < 0.5) | (not self.weighted)  # the weights undo this
        return {name: column[kept] for name, column in data.items()}

    def study(self, rng: Random) -> Intervals:
        data, population = self.draw(rng), self.population
        threshold = float(population.risk(population.cut))
        options: dict[str, Any] = {
            "data": data,
            "weights": "weight" if self.weighted else None,
            "cluster": "id" if self.clusters else None,
            "threshold": threshold,
            "net_benefit": [threshold],
            "bands": 1000,
        }
        own = liblogit.evaluate("y", "risk", compare="other", by="group", curves=True, **options)
        carried = liblogit.evaluate("y", "risk", prevalence=PREVALENCE, **options)
        at = carried.at_prevalence
        limits = {
            "auc": (own.auc.logit_low, own.auc.logit_high),
            "auc difference": (own.comparison.ci_low, own.comparison.ci_high),
            **{
                name: (own[name].ci_low, own[name].ci_high)
                for name in (*PROPORTIONS, "lr_positive", "lr_negative")
            },
            "ppv at a prevalence": (at.ppv_low, at.ppv_high),
            "npv at a prevalence": (at.npv_low, at.npv_high),
            "net benefit": row_limits(own.net_benefit, 0),
            "net benefit at a prevalence": row_limits(carried.net_benefit, 0),
        }
        out = {name: (*pair, population.truth[name]) for name, pair in limits.items()}
        out["auc, ci_low to ci_high"] = own.auc.ci_low, own.auc.ci_high, population.truth["auc"]
        return out | calibration(own, population, rng) | gaps(own)


def row_limits(table: Any, row: int) -> tuple[float, float]:
    return table.ci_low[row], table.ci_high[row]


def calibration(result: Any, population: Population, rng: Random) -> Intervals:
    """The table and the curve are each judged at one point, chosen at random."""
    line, table, curve = result.calibration, result.calibration_table, result.calibration_curve
    group = int(rng.integers(len(table.total)))
    point = int(rng.integers(len(curve.predicted)))
    risk = population.risk_between(table.risk_low[group], table.risk_high[group])
    return {
        "observed / expected": (line.oe_low, line.oe_high, 1),
        "calibration intercept": (line.intercept_low, line.intercept_high, 0),
        "calibration slope": (line.slope_low, line.slope_high, 1),
        "calibration table": (*row_limits(table, group), risk),
        "calibration curve": (*row_limits(curve, point), curve.predicted[point]),
    }


def gaps(result: Any) -> Intervals:
    """The two subgroups are alike."""
    return {
        f"gap in {measure}": (*row_limits(result.gaps, row), 0)
        for row, measure in enumerate(result.gaps.measure)
        if measure not in ("fpr", "fnr")  # which mirror specificity and sensitivity
    }


def scenarios() -> list[tuple[str, Callable[[Random], Intervals]]]:
    common = Population(-1, 1.2, 0.2)  # a prevalence of 31%, and an AUC of 0.77
    rare = Population(-2.7, 1.2, 0.4)  # 10%, and 0.79
    sharp = Population(-3.7, 2.2, 0.7)  # 10%, and 0.90
    designs = {
        "1000 rows": Design(common, 1000),
        "20 events": Design(rare, 200),
        "20 events, AUC 0.9": Design(sharp, 200),
        **{f"{count} unequal clusters": Design(common, 600, count) for count in (6, 10, 20, 40)},
        "10 clusters, 5 in each subgroup": Design(common, 600, 10, nested=True),
        "variable weights": Design(common, 1000, weighted=True),
        "variable weights, 20 events": Design(rare, 200, weighted=True),
        "variable weights, 20 clusters": Design(common, 1000, 20, weighted=True),
    }
    return [(label, design.study) for label, design in designs.items()]
