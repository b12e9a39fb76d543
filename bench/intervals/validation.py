"""Studies with a known truth for the intervals of validation and of effect modification.

A corrected measure's truth is that of the study's own model in 20,000 new people. A centre's true
slope and O/E are those of the model of all the rows, in a new centre or on average.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import liblogit

Array = NDArray[np.float64]
Random = np.random.Generator
Intervals = dict[str, tuple[float, float, float]]
Study = Callable[[Random], Intervals]

NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(40)


def expit(eta: Any) -> Any:
    return 1 / (1 + np.exp(-eta))


def mean_of(values: Array) -> float:
    """Over a standard normal variable, at the nodes."""
    return float(values @ WEIGHTS / WEIGHTS.sum())


def corrected(n: int, slopes: list[float], intercept: float, **options: Any) -> Study:
    def draw(rng: Random, size: int) -> dict[str, Array]:
        X = rng.normal(size=(size, len(slopes)))
        y = (rng.random(size) < expit(intercept + X @ slopes)) * 1.0
        return {"y": y, **{f"x{j}": X[:, j].copy() for j in range(len(slopes))}}

    people = draw(np.random.default_rng(0), 20000)

    def study(rng: Random) -> Intervals:
        found = liblogit.validate("y ~ .", draw(rng, n), replicates=100, threads=1, **options)
        true = found.model.evaluate(people, threads=1)
        truths = {"auc": true.auc.estimate, "brier": true.brier}
        truths["calibration_slope"] = np.nan_to_num(true.calibration.slope) if any(slopes) else 0
        return {f"corrected {m}": (found[m].ci_low, found[m].ci_high, truths[m]) for m in truths}

    return study


def across_centres(count: int, size: int) -> Study:
    """Each centre has its own intercept and slope."""

    def truths(coef: Array, intercept: float, slope: float) -> dict[str, float]:
        risks, given = expit(intercept + slope * NODES), expit(coef[0] + coef[1] * NODES)
        x = np.linspace(-6, 6, 601)
        events = np.exp(-x * x / 2) * expit(intercept + slope * x)
        others = np.exp(-x * x / 2) - events
        auc = events @ (np.cumsum(others) - others / 2) / events.sum() / others.sum()
        return {"auc": auc, "slope": slope / coef[1], "oe_ratio": mean_of(risks) / mean_of(given)}

    def study(rng: Random) -> Intervals:
        intercepts, slopes = rng.normal(-1, 0.3, count + 1), rng.normal(1, 0.2, count + 1)
        centre, x = np.repeat(np.arange(count), size), rng.normal(size=count * size)
        y = rng.random(len(x)) < expit(intercepts[centre] + slopes[centre] * x)
        rows = {"y": y, "x": x, "centre": centre}
        found = liblogit.validate("y ~ x", rows, centres="centre", replicates=2, threads=1)
        typical = truths(found.model.coef, -1, 1)
        new = truths(found.model.coef, intercepts[-1], slopes[-1])
        intervals = {}
        for name in typical:
            row = found.pooled.row(name)
            intervals[f"pooled {name}"] = (row.ci_low, row.ci_high, typical[name])
            intervals[f"a new centre's {name}"] = (
                row.prediction_low,
                row.prediction_high,
                new[name],
            )
        return intervals

    return study


def clusters_of(rng: Random, n: int, count: int) -> tuple[Array, dict[str, Any], dict[str, Any]]:
    """Uniform numbers that are alike within clusters, the column of those, and the option."""
    if not count:
        return rng.random(n), {}, {}
    codes = rng.integers(0, count, n)
    shared = rng.random(count)[codes]
    return np.where(rng.random(n) < 0.3, shared, rng.random(n)), {"id": codes}, {"cluster": "id"}


def scores(n: int, intercept: float, n_clusters: int = 0) -> Study:
    grid = np.arange(-7.9995, 8, 0.001)
    risks, density = expit(intercept + grid), np.exp(-grid * grid / 2)
    threshold = float(expit(intercept + 0.5))
    gain = risks - (1 - risks) * threshold / (1 - threshold)
    brier = np.average(risks * (1 - risks), weights=density)
    difference = np.average(gain * ((grid > 0.5) * 1 - (grid > -0.5)), weights=density)

    def study(rng: Random) -> Intervals:
        x, (uniform, columns, options) = rng.normal(size=n), clusters_of(rng, n, n_clusters)
        rows = {"risk": expit(intercept + x), "other": expit(intercept + x + 1), **columns}
        rows["y"] = uniform < rows["risk"]
        found = liblogit.evaluate(
            "y", "risk", data=rows, compare=["other"], net_benefit=[threshold], **options
        )
        row = found.net_benefit_differences.row("other")
        return {
            "Brier score": (found.brier_low, found.brier_high, brier),
            "difference in net benefit": (row.ci_low, row.ci_high, difference),
        }

    return study


def modification(n: int, intercept: float, n_clusters: int = 0) -> Study:
    a, m, both, slope = 0.5, 0.4, 0.3, 0.5
    reri = np.exp(a + m + both) - np.exp(a) - np.exp(m) + 1
    unexposed = intercept + m + slope * NODES
    difference = mean_of(expit(unexposed + a + both) - expit(unexposed))

    def study(rng: Random) -> Intervals:
        uniform, columns, options = clusters_of(rng, n, n_clusters)
        exposed, group, x = rng.integers(0, 2, n), rng.integers(0, 2, n), rng.normal(size=n)
        y = uniform < expit(
            intercept + a * exposed + m * group + both * exposed * group + slope * x
        )
        rows = {"y": y, "a": exposed, "m": group, "x": x, **columns}
        table = liblogit.effects(
            "y ~ a + x", rows, exposure="a", modifiers=["m"], **options
        ).subgroups
        if not table.level:
            return {}
        row = table.row(2)
        model = liblogit.fit("y ~ a * m + rcs(x, 3)", rows, **options)
        curve = model.infer(rows, ratio_curve="x", grid=[1.0], at={"x": 0}).ratio_curve.row(0)
        return {
            "a subgroup's odds ratio": (row.ci_low, row.ci_high, np.exp(a + both)),
            "its risk difference": (row.rd_low, row.rd_high, difference),
            "RERI": (row.reri_low, row.reri_high, reri),
            "a curve's odds ratio": (curve.ci_low, curve.ci_high, np.exp(slope)),
        }

    return study


def scenarios() -> list[tuple[str, Study]]:
    strong, noise = [0.8, 0.5, 0.3, 0, 0], [0.0] * 10
    designs = {
        "1,000 rows": (1000, -1.5, 0),
        "40 events": (500, -3.1, 0),
        "20 clusters": (1000, -1.5, 20),
    }
    return [
        ("500 rows, 5 terms", corrected(500, strong, -1)),
        ("200 rows, 15 terms", corrected(200, strong + noise, -1)),
        ("the same, selected", corrected(200, strong + noise, -1, select="backward")),
        ("200 rows, noise", corrected(200, noise, -1)),
        ("5 centres of 400", across_centres(5, 400)),
        ("15 centres of 400", across_centres(15, 400)),
        *(
            (name, make(*design))
            for name, design in designs.items()
            for make in (scores, modification)
        ),
    ]
