"""Rows that are awkward to cut into parts, and a comparison with the fit of the whole."""

import json

import numpy as np
import pandas as pd
import pytest

FORMULAS = [
    ("dead ~ age + dose + site + factor(grade)", {}),
    (
        "dead ~ . - id - status - events - tries - stage - late - clock - clinic - code - adult",
        {"weights": "w"},
    ),
    ("status ~ scale(age) * site + scale(clock)", {"event": "Died", "reference": {"site": "west"}}),
    ("status ~ age", {"event": "died", "offset": "dose"}),
    ("dead ~ scale(scale(age)^2) + factor(scale(clock) > 1) + scale(dose, 1)", {}),
    ("dead ~ factor(stage) + I(site == 'annex') + rcs(age, c(40, 60, 80)) - 1", {}),
    ("I(age > 70) ~ late + relevel(factor(grade), '10')", {}),
    ("cbind(events, tries - events) ~ age + offset(scale(dose))", {}),
    ("events ~ site + log(age)", {"trials": "tries"}),
    ("dead ~ age + factor(clinic)", {}),
    ("dead ~ factor(code) + I(code^2) + factor(ward) + smoker", {"weights": "adult"}),
    ("dead ~ age + I(2 * age) + site", {}),
    ("dead ~ age + dose + site", {"lambda_": 0.01}),
    ("dead ~ age + dose + site", {"lambda_": 0.01, "alpha": 0.5}),
]


def cohort(n):
    """The first half has one class of `status`, no `late` and only numbers in `stage`, and the
    level that sorts first comes last."""
    rng = np.random.default_rng(1)
    row = np.arange(n) / n
    age, dose = rng.uniform(20, 95, n).round(1), rng.normal(size=n).round(3)
    site = np.where(row > 0.9, "annex", rng.choice(["north", "west"], n))
    risk = 1 / (1 + np.exp(2 - 0.03 * age - 0.5 * dose - 0.4 * (site == "west")))
    dead, tries = rng.binomial(1, risk), rng.integers(1, 5, n)
    return pd.DataFrame(
        {
            "id": np.char.add("p", np.arange(n).astype(str)),
            "dead": dead,
            "status": np.where((row > 0.5) & (dead == 1), "Died", "died"),
            "age": np.where(rng.random(n) < 0.02, np.nan, age),
            "dose": dose,
            "clock": 1e9 + (10 * row + rng.normal(size=n)).round(2),
            "site": np.where(rng.random(n) < 0.01, None, site),
            "grade": rng.choice([2, 10], n) - (row > 0.7),
            "stage": np.where(row > 0.95, "1a", rng.choice(["01", "1", "10", "2"], n)),
            "late": np.where(row > 0.5, rng.choice(["u", "v"], n), None),
            "clinic": (110 * row).astype(int),
            "code": np.where(row > 0.6, rng.choice(["2.10", "10"], n), "2.1"),
            "ward": np.where(row > 0.6, "02", rng.choice(["10", "3.0"], n)),
            "smoker": (row > 0.3) & (rng.random(n) < 0.4),
            "adult": age > 25,
            "w": rng.integers(0, 4, n) / 2,
            "events": rng.binomial(tries, risk),
            "tries": tries,
        }
    )


def leaves(tree, path=""):
    if not isinstance(tree, dict | list):
        yield path, tree
        return
    for key, branch in tree.items() if isinstance(tree, dict) else enumerate(tree):
        if key not in ("iterations", "tolerance"):  # which depend on rounding
            yield from leaves(branch, f"{path}/{key}")


def assert_same_model(got, want):
    assert got.names == want.names
    np.testing.assert_allclose(got.coef, want.coef, rtol=1e-9, atol=1e-12)
    np.testing.assert_allclose(got.std_error, want.std_error, rtol=1e-9)
    # Rows that are streamed, or in partitions, leave no record of their case mix.
    files = [dict(leaves({**json.loads(m.to_bytes()), "case_mix": None})) for m in (got, want)]
    assert sorted(files[0]) == sorted(files[1])
    for key, value in files[1].items():
        # Entries of the covariance's root, which may be near 0, are on the standard errors' scale.
        floor = 1e-9 * np.nanmax(want.std_error) if key.startswith("/covariance") else 1e-12
        near = value if isinstance(value, str | bool | None) else pytest.approx(value, 1e-9, floor)
        assert files[0][key] == near, key
