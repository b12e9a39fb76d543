"""Table 1, effects, screening and the nomogram. R's values are from tests/reference/tables.R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import expit

import liblogit

DATA = Path(__file__).parents[3] / "examples" / "data"
MELANOMA = pd.read_csv(DATA / "melanoma.csv")
Z = stats.norm.ppf(0.975)


def newton(columns, y):
    """The coefficients, with the intercept first, and their covariance."""
    X, y = np.column_stack([np.ones(len(y)), *columns]).astype(float), np.asarray(y, float)
    beta = np.zeros(X.shape[1])
    for _ in range(30):
        risk = expit(X @ beta)
        covariance = np.linalg.inv(X.T * (risk * (1 - risk)) @ X)
        beta += covariance @ X.T @ (y - risk)
    return beta, covariance


def cohort(n=600, seed=1):
    rng = np.random.default_rng(seed)
    d = pd.DataFrame(
        {
            "age": rng.normal(60, 10, n),
            "dose": rng.lognormal(0, 1, n),
            "site": rng.choice(["north", "south", "west"], n),
            "smoker": rng.integers(0, 2, n),
            "w": rng.integers(1, 4, n),
            "id": rng.integers(0, 60, n),
        }
    )
    return d.assign(y=(rng.random(n) < expit((d.age - 65) / 15 + d.smoker - 0.5)).astype(int))


def by(table, *keys):
    return table.to_pandas().fillna({key: "" for key in keys}).set_index(list(keys)).sort_index()


def test_table_1_has_the_groups_own_statistics_and_standardised_differences():
    d = cohort()
    d.loc[:19, "dose"] = np.nan
    result = liblogit.describe("smoker ~ age + dose + site", d)
    found, a, b = (
        by(result.statistics, "variable", "level", "group"),
        *(d[d.smoker == k] for k in (0, 1)),
    )
    dose = found.loc["dose", "", "smoker = 1"]
    assert_allclose(dose[["mean", "sd"]], [b.dose.mean(), b.dose.std()])
    assert_allclose(dose[["q1", "median", "q3"]], b.dose.quantile([0.25, 0.5, 0.75]))
    assert found.loc["dose", "(missing)", "All"]["count"] == 20
    assert found.loc["site", "west", "smoker = 0"].share == pytest.approx((a.site == "west").mean())
    p, q = (x.site.value_counts(normalize=True).sort_index().to_numpy()[1:] for x in (a, b))
    covariance = (np.diag(p + q) - np.outer(p, p) - np.outer(q, q)) / 2  # Yang and Dalton (2012)
    smd = by(result.differences, "variable").smd
    assert smd.site == pytest.approx(np.sqrt((p - q) @ np.linalg.solve(covariance, p - q)))
    assert smd.age == pytest.approx(
        abs(a.age.mean() - b.age.mean()) / np.sqrt((a.age.var() + b.age.var()) / 2)
    )
    assert {"age, mean (SD)", "dose, median (quartiles)"} < {*result.table1["Characteristic"]}


@pytest.mark.parametrize("tabulate", [liblogit.describe, liblogit.effects])
def test_frequencies_are_repeated_rows_and_a_subset_is_fewer_rows(tabulate):
    d, formula = cohort(), "y ~ age + log(dose) + site"
    repeated = tabulate(formula, d.loc[d.index.repeat(d.w)])
    assert tabulate(formula, d, weights="w").to_csv() == repeated.to_csv()
    assert (
        tabulate(formula, d, subset="age > 55").to_csv()
        == tabulate(formula, d[d.age > 55]).to_csv()
    )


def test_a_small_count_cannot_be_had_from_the_others():
    d = cohort()
    d.loc[:11, ["site", "y"]] = "island", 0
    d.loc[:1, "y"] = 1
    counts = liblogit.describe("y ~ site", d).statistics.to_pandas()
    for group in ("y = 0", "y = 1"):
        assert len(counts[counts.group == group]) == 2 and "island" not in {
            *counts.level[counts.group == group]
        }
    assert "2 (" in liblogit.describe("y ~ site", d, min_count=1).to_csv()
    effects = by(
        liblogit.effects("y ~ site", d, min_count=5, reference={"site": "west"}).effects, "level"
    )
    assert np.isnan(effects.crude["island"]) and effects.n.drop("").isna().sum() == 2


def test_no_row_or_column_of_table_1_has_just_one_count_withheld():
    rng = np.random.default_rng(4)
    for _ in range(30):
        d = pd.DataFrame(
            {
                "g": rng.choice([*"abcde"], 150, p=[0.04, 0.1, 0.2, 0.3, 0.36]),
                "arm": rng.integers(0, 3, 150),
            }
        )
        cells = liblogit.describe("arm ~ g", d).table1.to_pandas().iloc[2:, 1:-1]
        hidden = ~cells.map(lambda cell: "%" in cell)
        assert hidden.any(axis=None) and 1 not in {*hidden.sum(), *hidden.sum(axis=1)}


def test_a_saved_model_does_not_count_a_rare_level():
    saved = set()
    for count in (2, 4):
        d = cohort().assign(rare=lambda d, count=count: 1 * (d.index < count))
        model = liblogit.fit(
            "y ~ rare + factor(other)", d.assign(other=d.rare[::-1].to_numpy()), firth=True
        )
        saved.add(str(json.loads(model.to_bytes())["case_mix"]))
    assert len(saved) == 1


def test_labels_come_from_options_a_file_or_the_data_and_stay_text(tmp_path):
    d, formula = cohort(), "y ~ age + smoker"
    (tmp_path / "labels.csv").write_text(
        "\ufeffvariable;label;level;unit;step\r\nage;Age, <b>;;years;10\r\nsmoker;=Yes;1\r\n",
        "utf-8",
    )
    given = {"label": {"age": "Age, <b>"}, "unit": {"age": "years"}, "step": {"age": 10}}
    result = liblogit.effects(formula, d, **given, level_label={"smoker": {1: "=Yes"}})
    assert result.table2["Variable"] == ["Age, <b>, per 10 years", "smoker", "  0", "  =Yes"]
    assert "<b>," not in result.to_html() + result.plot().svg
    assert liblogit.effects(formula, d, labels=tmp_path / "labels.csv").to_csv() == result.to_csv()
    d.attrs = {
        "labels": given["label"],
        "units": given["unit"],
        "level_labels": {"smoker": {1.0: "=Yes"}},
    }
    assert liblogit.effects(formula, d, step={"age": 10}).to_csv() == result.to_csv()


def test_crude_and_adjusted_ratios_are_of_the_same_rows_and_for_their_steps():
    d = cohort()
    d.loc[:29, "age"] = np.nan
    found = by(
        liblogit.effects("y ~ age + log(dose) + site", d, step={"age": 10}).effects,
        "variable",
        "level",
    )
    d = d.dropna()
    beta, covariance = newton([d.age, np.log2(d.dose), d.site == "south", d.site == "west"], d.y)
    assert found.adjusted["log(dose)", "per doubling"] == pytest.approx(np.exp(beta[2]))
    age = found.loc["age", "per 10 units"]
    assert age.adjusted_high == pytest.approx(np.exp(10 * (beta[1] + Z * covariance[1, 1] ** 0.5)))
    chi2 = beta[3:] @ np.linalg.solve(covariance[3:, 3:], beta[3:])
    assert found.adjusted_p["site", ""] == pytest.approx(stats.chi2.sf(chi2, 2))
    cells = pd.crosstab(d.site, d.y).loc[["north", "west"]].to_numpy()
    ratio, west = cells[0, 0] * cells[1, 1] / cells[0, 1] / cells[1, 0], found.loc["site", "west"]
    assert_allclose(west[["events", "n", "crude"]], [cells[1, 1], cells[1].sum(), ratio])
    assert west.crude_low == pytest.approx(ratio * np.exp(-Z * np.sqrt((1 / cells).sum())))


def test_a_curve_is_given_against_its_median():
    d = cohort()
    found = liblogit.effects("y ~ age + I(age^2) + smoker", d).effects.to_pandas()[1:4]
    beta, ages = newton([d.age, d.age**2, d.smoker], d.y)[0], found.level.astype(float).to_numpy()
    assert_allclose(ages, d.age.quantile([0.25, 0.5, 0.75]), atol=0.6)
    expected = np.exp(beta[1] * (ages - ages[1]) + beta[2] * (ages**2 - ages[1] ** 2))
    assert_allclose(found.adjusted, expected, rtol=1e-6)
    model = liblogit.fit("y ~ age + I(age^2) + smoker", d)
    curve = model.infer(d, ratio_curve="age", grid=ages, at={"age": ages[1]}).ratio_curve
    assert_allclose(curve.ratio, expected, rtol=1e-6)


def test_subgroups_have_the_interactions_ratios_differences_and_reri():
    d = MELANOMA
    found = by(
        liblogit.effects(
            "dead ~ ulcer + sex + age", d, exposure="ulcer", modifiers=["sex"]
        ).subgroups,
        "level",
    ).drop("")
    beta, covariance = newton([d.ulcer, d.sex, d.ulcer * d.sex, d.age], d.dead)
    assert_allclose(found.ratio, np.exp([beta[1], beta[1] + beta[3]]))
    assert_allclose(found.p_interaction, 2 * stats.norm.sf(abs(beta[3]) / covariance[3, 3] ** 0.5))
    assert_allclose(found.risk_difference, [0.3184277044, 0.2604905476], rtol=1e-7)
    assert_allclose(
        (found.rd_high - found.rd_low) / (2 * Z), [0.07994270161, 0.10348295431], rtol=1e-5
    )
    # Zou (2008): each ratio's own limits, combined by their correlations.
    contrasts, signs = (
        np.array([[0, 1, 0, 0, 0], [0, 0, 1, 0, 0], [0, 1, 1, 1, 0]]),
        np.array([-1, -1, 1]),
    )
    ratios, variances = np.exp(contrasts @ beta), contrasts @ covariance @ contrasts.T
    errors, reri = np.sqrt(np.diag(variances)), 1 + signs @ ratios
    reaches = [signs * abs(ratios * np.exp(side * signs * Z * errors) - ratios) for side in (-1, 1)]
    down, up = (np.sqrt(r / errors @ variances @ (r / errors)) for r in reaches)
    assert_allclose(
        found.loc["1", ["reri", "reri_low", "reri_high"]].astype(float),
        [reri, reri - down, reri + up],
    )


def test_a_sparse_modifier_does_not_stop_the_others():
    d = cohort()
    d["rare"] = (d.index < 10) & ((d.y == 0) | (d.smoker == 0))
    result = liblogit.effects(
        "y ~ smoker + age", d, exposure="smoker", modifiers=["rare", "age > 60"]
    )
    assert {*result.subgroups.modifier} == {"age > 60"} and "rare is left out" in result.notes[0]
    with pytest.raises(liblogit.UsageError, match="no small set of subgroups"):
        liblogit.effects("y ~ smoker + age", d, exposure="smoker", modifiers=["age"])
    with pytest.raises(liblogit.UsageError, match="leaves none that are valid"):
        liblogit.effects("y ~ smoker + age", d, select="backward")


WAYS = [
    ("", {}),
    ("", {"weights": "w"}),
    ("", {"weights": "dose", "cluster": "id"}),
    ("", {"cluster": "id", "correlation": "exchangeable"}),
    ("", {"family": "poisson", "subset": "age > 50"}),
    ("", {"firth": True, "offset": "smoker"}),
    ("", {"impute": 3, "seed": 2}),
    ("", {"family": "ordinal"}),
    (" + strata(id)", {}),
    (" + (1 | id)", {}),
]


@pytest.mark.parametrize(("more", "options"), WAYS)
def test_each_candidate_and_each_effect_is_that_of_its_own_fit(more, options):
    d, rng = cohort(), np.random.default_rng(3)
    markers = {f"m{k}": rng.normal(10**k, 1, len(d)) + d.y * k / 4 for k in range(8)}
    d = d.assign(**markers, gappy=d.dose.where(rng.random(len(d)) > 0.1))
    each = [*markers, "gappy", "site"]
    found = by(liblogit.screen("y ~ age" + more, d, each=each, **options).coefficients, "term")
    columns = ["estimate", "std_error", "ci_low", "p_value"]
    for name in each:
        own = liblogit.fit(f"y ~ age + {name}{more}", d, **options).to_pandas()
        assert_allclose(found.loc[own.index[-1], columns], own.iloc[-1][columns], rtol=2e-6)
    effects = liblogit.effects("y ~ age + site" + more, d, **options).effects
    assert effects.adjusted_low[-1] == pytest.approx(np.exp(own.ci_low.iloc[-1]))
    alone = liblogit.fit("y ~ site" + more, d, **options)
    assert effects.crude_high[-1] == pytest.approx(np.exp(alone.ci_high[-1]))


def test_a_screen_marks_what_it_cannot_fit_and_controls_false_discoveries():
    rng = np.random.default_rng(2)
    X, covariates = rng.normal(size=(2503, 60)), rng.normal(1000, 1, (2503, 2))
    y = (rng.random(2503) < expit(X[:, 0] * 2 + X[:, 1] * 0.2)).astype(float)
    X[:, 3], X[:, 4], X[:, 5], X[:100, 6], X[7, 7] = 1, y, covariates[:, 0], np.nan, np.inf
    result = liblogit.screen(X, y, covariates=covariates, threads=2)
    assert liblogit.screen((y * (X[:, 2] > 0))[:, None], y).candidates.status == ["separated"]
    assert result.candidates.status[2:8] == [
        "ok",
        "constant",
        "separated",
        "aliased",
        "ok",
        "refused",
    ]
    tested = ~np.isnan(result.coef)
    assert tested.sum() == 56 and result.n[6] == 2403 and result.top.term[0] == "x1"
    assert_allclose(result.q_value[tested], stats.false_discovery_control(result.p_value[tested]))
    for j in (0, 1, 2, 59):
        beta, covariance = newton([*(covariates.T - 1000), X[:, j]], y)
        assert_allclose(
            [result.coef[j], result.std_error[j]], [beta[-1], covariance[-1, -1] ** 0.5], rtol=1e-8
        )
    assert liblogit.screen(X, y, covariates=covariates, threads=1).to_json() == result.to_json()


def test_a_nomogram_has_the_points_of_rms_and_gives_the_models_risk():
    model = liblogit.fit("dead ~ age + log(thickness) + ulcer", MELANOMA)
    result = liblogit.nomogram(model, range={"age": (0, 100), "thickness": "0.1:20"})
    points = by(result.points, "scale", "value").points
    chosen = [points["age", "50"], points["thickness", "1"], points["ulcer", "1"]]
    assert_allclose(chosen, [5.16675468, 43.45879897, 32.10129182], rtol=1e-6)
    risk = model.predict({"age": [50], "thickness": [1], "ulcer": [1]})
    assert_allclose(expit(result.intercept + result.per_point * sum(chosen)), risk)
    assert_allclose(
        expit(result.intercept + result.per_point * result.risks.points), result.risks.risk
    )
    stepped = liblogit.nomogram(liblogit.fit("dead ~ I(age > 60)", MELANOMA))
    assert {"60": 0, "60.1": 100}.items() < dict(
        zip(stepped.points.value, stepped.points.points.round(), strict=True)
    ).items()
    with pytest.raises(liblogit.UsageError, match="two continuous"):
        liblogit.nomogram(liblogit.fit("dead ~ age * thickness", MELANOMA))


@pytest.mark.parametrize("n", [6, 17, 333, 40_000])
@pytest.mark.parametrize("kind", [None, "frequency", "sampling"])
def test_quartiles_are_numpys_however_the_values_lie(n, kind):
    rng = np.random.default_rng(n)
    columns = {
        "normal": rng.normal(size=n),
        "tied": np.r_[0, 1, 2, rng.poisson(1, n - 3)],
        "skewed": rng.lognormal(0, 8, n),
        "apart": rng.normal(size=n) + 1e6 * (np.arange(n) % 4 == 0),
        "vast": rng.uniform(-1, 1, n) * 1e150,
    }
    weights = rng.integers(1, 4, n) if kind else np.ones(n, int)
    options = {"weights": "w", "weight_kind": kind} if kind else {}
    formula = "~" + "+".join(columns)
    found = liblogit.describe(formula, columns | {"w": weights}, min_count=1, **options).statistics
    method = "inverted_cdf" if kind == "sampling" else "linear"
    want = [
        np.quantile(x.repeat(weights), [0.25, 0.5, 0.75], method=method) for x in columns.values()
    ]
    assert_allclose(np.c_[found.q1, found.median, found.q3], want, rtol=1e-12)


def test_a_mean_keeps_its_digits_after_an_outlier_in_the_first_row():
    x = np.r_[1.234e12, np.random.default_rng(0).normal(50, 10, 200_000)]
    assert_allclose(liblogit.describe("~ x", {"x": x}).statistics["mean"], [x.mean()], rtol=1e-10)
