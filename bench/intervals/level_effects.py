"""Studies with a known truth for the contrasts, tests and risks of several levels.

They are drawn as in levels.py. Each risk is of the last class, of the top level, or of a cut in
a continuous outcome. As in fits.py, its truth is the population's under sampling weights.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from fits import EXPOSURE, FORMULA, POPULATION, SLOPE, Array, Cohort, Intervals, Random
from levels import MIDDLE_EXPOSURE, MIDDLE_SLOPE, Study
from scipy.special import expit, logit, softmax

import liblogit


def level_risks(family: str, study: Study, exposed: Any, x: Any) -> Array:
    eta = EXPOSURE * exposed + SLOPE * x
    if family == "multinomial":
        middle = -0.3 + MIDDLE_EXPOSURE * exposed + MIDDLE_SLOPE * x
        risks: Array = softmax([0 * eta, middle, eta - (3.1 if study.rare else 0.7)], axis=0)
        return risks
    cuts = [-np.inf, -1.2, 0.6, 3.7 if study.rare else 2.4, np.inf]
    return np.diff([expit(cut - eta) for cut in cuts], axis=0)


def effects(family: str, study: Study, rng: Random) -> Intervals:
    data, error = study.draw(rng)
    risks = partial(level_risks, family, study)
    below = np.cumsum(risks(data["exposed"], data["x"]), axis=0)[:-1]
    data["y"] = np.sum(error > below, axis=0).astype(float)
    # Each is what is asked for, its label in the tables, and its levels.
    last = len(below)
    wanted = [(str(last), str(last), [last]), ("1", "1", [1])]
    if study.continuous:
        data["y"] = EXPOSURE * data["exposed"] + SLOPE * data["x"] + logit(error)
        wanted = [("0.6", "0.6 or higher", [2, 3])]
    elif family == "ordinal":
        wanted.append(("2", "2 or higher", [2, 3]))
    rows = POPULATION if study.cohort.weighted else dict(data)
    options = {**study.cohort.design(), "family": family}
    if study.imputed:
        lost = rng.random(len(error)) < 0.2 + 0.3 * (data["y"] > np.mean(data["y"]))
        data["x"], options["impute"] = np.where(lost, np.nan, data["x"]), 20
    trusted = not (study.cohort.weighted or study.cohort.clusters)
    fit = liblogit.fit(FORMULA, data, **options)
    asked = fit.infer(
        data,
        contrast="exposed=1:0&x=1:0",
        risk_difference="exposed=1:0",
        risk_curve="x",
        grid=[1],
        margins=True,
        risk_levels=[level for level, _, _ in wanted],
        wald=True,
        anova=trusted,
        proportional_odds=family == "ordinal",
    )
    contrast, curve = asked.contrasts, asked.risk_curve
    found = {
        "contrast": (contrast.ci_low[-1], contrast.ci_high[-1], EXPOSURE + SLOPE),
        "Wald test": (0, asked.wald.row("noise").p_value, 0.05),
    }
    if trusted:
        found["likelihood-ratio test"] = (0, asked.anova.row("noise").p_value, 0.05)
    if family == "ordinal":
        cuts = asked.cut_effects
        at = np.flatnonzero(np.array(cuts.term) == "x")[-1]
        found["a cut's slope"] = (cuts.ci_low[at], cuts.ci_high[at], SLOPE)
        if trusted:
            found["Brant's test"] = (0, asked.proportional_odds.p_value[-1], 0.05)
    patient = {"exposed": [1], "x": [1], "noise": [0]}
    own = fit.predict_table(patient, interval=True, at_least=0.6 if study.continuous else None)
    for level, label, levels in wanted:
        kind = "risk" if level == label else "at_least"
        low, high = (own[f"{kind}_{end}:{level}"][0] for end in ("low", "high"))
        found[f"{label}: a patient's risk"] = (low, high, risks(1, 1)[levels].sum())

        def mean(exposed: Any, x: Any, levels: list[int] = levels) -> float:
            return float(np.average(risks(exposed, x)[levels].sum(axis=0), weights=rows["weight"]))

        treated, untreated = (mean(arm, rows["x"]) for arm in (1, 0))
        rise = mean(rows["exposed"], rows["x"] + 1e-5) - mean(rows["exposed"], rows["x"] - 1e-5)
        change = asked.risk_differences.row(f"{label}:exposed=1:0")
        margin, at = asked.margins.row(f"{label}:x"), list(curve.outcome).index(label)
        found |= {
            f"{label}: risk difference": (change.ci_low, change.ci_high, treated - untreated),
            f"{label}: risk ratio": (change.rr_low, change.rr_high, treated / untreated),
            f"{label}: curve": (curve.ci_low[at], curve.ci_high[at], mean(rows["exposed"], 1)),
            f"{label}: marginal effect": (margin.ci_low, margin.ci_high, rise / 2e-5),
        }
    return {f"{family}: {name}": interval for name, interval in found.items()}


CONDITIONS = {
    "500 rows": Study(Cohort(500)),
    "a level of 20": Study(Cohort(500), rare=True),
    "weights": Study(Cohort(500, weighted=True)),
    "10 clusters": Study(Cohort(600, clusters=10)),
    "40 clusters": Study(Cohort(600, clusters=40)),
    "imputed": Study(Cohort(500), imputed=True),
    "continuous": Study(Cohort(500), continuous=True),
}


def scenarios() -> list[tuple[str, Callable[[Random], Intervals]]]:
    return [
        (label, partial(effects, family, study))
        for label, study in CONDITIONS.items()
        for family in ("multinomial", "ordinal")
        if family == "ordinal" or not study.continuous
    ]
