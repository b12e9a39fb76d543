"""Studies with a known truth for the intervals of an evaluation of several levels.

The risks are those of the ordinal model that draws the outcomes, so calibration is perfect. They
are judged both as ordinal and as multinomial. The other truths are integrals over the predictor.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from evaluation import DENSITY, GRID, OTHER, Array, Intervals, Random, normal_cdf

import liblogit


def concordance(higher: Array, lower: Array, score: Array) -> float:
    """The weight of the pairs, from two weights along the grid, that the score puts in order."""
    order = np.argsort(score)
    return float(higher[order] @ (np.cumsum(lower[order]) - lower[order] / 2))


@dataclass
class Design:
    cuts: tuple[float, ...]
    rows: int
    clusters: int = 0
    weighted: bool = False

    def risks(self, x: Array) -> Array:
        below = 1 / (1 + np.exp(np.subtract.outer(1.3 * x, self.cuts)))
        return np.diff(below, prepend=0, append=1)

    @cached_property
    def truth(self) -> dict[str, Any]:
        risks = self.risks(GRID)
        joint = risks.T * DENSITY
        shares, count = joint.sum(1), len(joint)
        below = np.cumsum(joint, 0)
        pairs = shares[1:] @ below[:-1].sum(1)
        c = sum(concordance(joint[k], below[k - 1], GRID) for k in range(1, count)) / pairs
        if count > 20:
            return {"c": c}
        called = risks.argmax(1)[:, None] == np.arange(count)
        right = (joint.T * called).sum(0)
        each = [
            concordance(joint[k], joint[m], risks[:, k]) / (shares[k] * shares[m])
            for k in range(count)
            for m in range(count)
            if k != m
        ]
        return {
            "c": c,
            "pairwise": np.mean(each),
            "accuracy": right.sum(),
            "sensitivity": right / shares,
            "specificity": 1 - (DENSITY @ called - right) / (1 - shares),
            "ppv": right / np.maximum(DENSITY @ called, 1e-300),
            "auc": [
                concordance(own, DENSITY - own, risks[:, k]) / (shares[k] * (1 - shares[k]))
                for k, own in enumerate(joint)
            ],
        }

    def study(self, rng: Random) -> Intervals:
        ids = np.arange(self.rows)
        if self.clusters:
            sizes = rng.lognormal(0, 0.7, self.clusters)
            sizes = np.ceil(self.rows * sizes / sizes.sum())
            ids = np.repeat(np.arange(self.clusters), sizes.astype(int))
        n, truth = len(ids), self.truth

        def correlated() -> Array:
            common = rng.standard_normal(n)[ids]
            return math.sqrt(0.1) * common + math.sqrt(0.9) * rng.standard_normal(n)

        # Two equally noisy copies of x give two models that are equally good.
        x = correlated()
        noisy = [self.risks(OTHER * x + math.sqrt(1 - OTHER**2) * correlated()) for _ in range(2)]
        y = (np.cumsum(self.risks(x), 1)[:, :-1] < normal_cdf(correlated())[:, None]).sum(1)
        weights = rng.lognormal(0, 0.7, n) if self.weighted else None
        cluster = ids if self.clusters else None
        out: Intervals = {}
        for family, name in (("ordinal", "ordinal_c"), ("multinomial", "pairwise_auc")):
            options: dict[str, Any] = {"family": family, "cluster": cluster}
            options["levels"] = list(range(noisy[0].shape[1]))
            own = liblogit.evaluate(y, self.risks(x), weights, by=rng.integers(0, 2, n), **options)
            gap = liblogit.evaluate(y, noisy[0], weights, compare=noisy[1], **options).comparison
            want = truth["c" if family == "ordinal" else "pairwise"]
            out[name] = own[name].ci_low, own[name].ci_high, want
            out[f"difference in {name}"] = gap.ci_low, gap.ci_high, 0
            out[f"gap in {name}"] = own.gaps.ci_low[1], own.gaps.ci_high[1], 0
            table = own.level_calibration
            k = rng.integers(len(table["slope"]))
            for measure, ideal in (("oe", 1), ("intercept", 0), ("slope", 1)):
                limits = table[f"{measure}_low"][k], table[f"{measure}_high"][k]
                out[f"{family} {measure}"] = *limits, ideal
            if "pairwise" not in truth:
                return out
        out["accuracy"] = own.accuracy.ci_low, own.accuracy.ci_high, truth["accuracy"]
        for measure in ("sensitivity", "specificity", "ppv", "auc"):
            limits = own.classes[f"{measure}_low"][k], own.classes[f"{measure}_high"][k]
            out[f"a class's {measure}"] = *limits, truth[measure][k]
        return out


def scenarios() -> list[tuple[str, Callable[[Random], Intervals]]]:
    four = (-1.6, 0, 1.6)
    designs = {
        "500 rows": Design(four, 500),
        "80 rows": Design(four, 80),
        "10 of 200 in a level": Design((-1, 1, 3.7), 200),
        "100 levels": Design(tuple(np.linspace(-4, 4, 99)), 150),
        **{f"{count} unequal clusters": Design(four, 500, count) for count in (6, 10, 40)},
        "variable weights": Design(four, 500, weighted=True),
    }
    return [(label, design.study) for label, design in designs.items()]
