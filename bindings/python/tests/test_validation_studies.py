"""Selection, centres, and validating an existing model. See tests/reference/tables.R."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import expit, logit
from test_report import read
from test_tables import DATA, Z, cohort, newton

import liblogit


def test_selection_inside_the_bootstrap_leaves_noise_no_better_than_chance():
    rng = np.random.default_rng(1)
    found = []
    for _ in range(5):
        d = pd.DataFrame(rng.normal(size=(200, 15))).add_prefix("x").assign(y=np.arange(200) % 2)
        result = liblogit.validate("y ~ .", d, select="backward", replicates=40)
        outside = liblogit.validate(result.model.formula, d, replicates=40)
        found.append([result.auc.corrected, outside.auc.corrected])
        assert result.auc.ci_low < result.auc.corrected < result.auc.ci_high
    inside, outside = np.mean(found, axis=0)
    assert inside < 0.56 and outside > inside + 0.04
    assert np.isnan(result.model.p_value).all() and len(result.selection.frequency) == 15


def test_a_selected_model_is_saved_and_needs_only_its_own_columns():
    d = cohort()
    d.loc[:49, "age"] = np.nan
    model = liblogit.fit("y ~ age + dose + site + smoker", d, select="backward", impute=3)
    assert model.formula == "y ~ age + smoker"
    again, rows = liblogit.Model.from_bytes(model.to_bytes()), d[["age", "smoker"]]
    assert_allclose(again.predict(rows, fill_missing=True), model.predict(d, fill_missing=True))
    assert np.isnan(again.ci_low).all()


def test_centres_are_pooled_as_metafor_pools_them():
    d = pd.read_csv(DATA / "flchain.csv")
    result = liblogit.validate("dead ~ age + sex", d, centres="flc_group", replicates=2)
    centres, slope = result.centres, result.pooled.row("slope")
    assert_allclose(centres.slope[[0, 9]], [1.008124095, 0.881051877], rtol=1e-7)
    estimate, low, high, error, variance = (
        0.87873605505,
        0.79794127778,
        0.95953083231,
        0.03571581082,
        0,
    )
    assert_allclose([slope.estimate, slope.ci_low, slope.ci_high], [estimate, low, high], rtol=1e-6)
    reach = stats.t.ppf(0.975, 8) * np.sqrt(error**2 + variance)
    assert slope.prediction_high == pytest.approx(estimate + reach, rel=1e-6)
    own = d[d.flc_group == 1]
    risk = liblogit.fit("dead ~ age + sex", d[d.flc_group != 1]).predict(own)
    auc = stats.mannwhitneyu(risk[own.dead == 1], risk[own.dead == 0]).statistic
    assert centres.auc[0] == pytest.approx(auc / own.dead.sum() / (1 - own.dead).sum())
    assert centres.oe_ratio[0] == pytest.approx(own.dead.sum() / risk.sum())


def test_the_brier_score_and_a_difference_in_net_benefit_have_their_standard_errors():
    d = cohort().assign(old=lambda d: expit(d.smoker - 0.8), new=lambda d: expit((d.age - 62) / 15))
    result = liblogit.evaluate("y", "new", data=d, compare=["old"], net_benefit=[0.4])
    squares = (d.y - d.new) ** 2
    reach = np.diff(logit([result.brier_low, result.brier_high]))[0] / 2
    assert reach == pytest.approx(
        Z * stats.sem(squares) / squares.mean() / (1 - squares.mean()), rel=0.01
    )
    gains = ((d.new >= 0.4) * 1 - (d.old >= 0.4)) * (d.y - (1 - d.y) * 0.4 / 0.6)
    row = result.net_benefit_differences.row("old")
    assert row.difference == pytest.approx(gains.mean())
    assert row.std_error == pytest.approx(stats.sem(gains), rel=0.01)


def test_the_size_of_a_validation_is_rileys():
    criteria = liblogit.sample_size(external=True, prevalence=0.1, expected_auc=0.7).criteria
    assert criteria.row("auc").n == 1154  # Riley and others (2021)
    assert criteria.row("oe_ratio").n == np.ceil(9 * (Z / np.arcsinh(0.1)) ** 2)


def test_the_development_page_prints_and_tests_the_shrunk_model():
    d, test, formula = cohort(150), cohort(seed=2), "y ~ age + dose + site + smoker"
    options = {"shrink": True, "select": "backward", "force": ["dose"], "replicates": 20}
    page, shrunk = read(formula, d, test, **options), liblogit.validate(formula, d, **options).model
    equation = re.search(r"log odds = (.*?)\nrisk =", page, re.S)[1]
    printed = re.findall(r"(?:^|[+-] )-?[\d.]+", equation)
    assert_allclose([float(each.replace(" ", "")) for each in printed], shrunk.coef, rtol=1e-9)
    assert f"expected events is {test.y.sum() / shrunk.predict(test).sum():.3f} (" in page
    assert "Calibration slope|\N{EN DASH}|" in page and "Kept in the replicates" in page


def cells(page, label):
    return re.search(rf"^{re.escape(label)}\|(.*)\|$", page.replace("\N{MINUS SIGN}", "-"), re.M)[
        1
    ].split("|")


def test_an_existing_model_and_its_equation_are_validated_alike():
    old, new = cohort(), cohort(seed=2).assign(age=lambda d: d.age + 8)
    model = liblogit.fit("y ~ age + smoker", old)
    new.loc[:59, "dose"] = np.nan
    page, eta = read(model, new, replicates=None, compare=["dose"]), model.predict(new, "log_odds")
    (a, b), _ = newton([eta], new.y)
    assert f"calibration slope is {b:.3f} (" in page and "The case mix differs" in page
    assert [cells(page, "a")[2], cells(page, "b")[2]] == [f"{a:.3f}", f"{b:.3f}"]
    smd = abs(new.age.mean() - old.age.mean()) / np.sqrt((new.age.var() + old.age.var()) / 2)
    assert cells(page, "age, mean (SD)")[1:] == [
        f"{old.age.mean():.1f} ({old.age.std():.1f})",
        f"{smd:.2f}",
    ]
    both = liblogit.evaluate("y", "eta", data=new.assign(eta=eta)[60:], compare=["dose"])
    assert cells(page, "dose")[0] == "540"
    assert cells(page, "dose")[3].startswith(
        f"{both.comparison.auc_difference:.3f} ({both.comparison.ci_low:.3f}"
    )
    score = "plogis({:.17g} + {:.17g} * age + {:.17g} * smoker)".format(*model.coef)
    assert cells(read(None, new, replicates=None, score=score, outcome="y"), "AUC") == cells(
        page, "AUC"
    )
    with pytest.raises(liblogit.DataError, match="no risk from 0 to 1"):
        liblogit.report(None, new, score="age", outcome="y")


@pytest.mark.parametrize(
    "options", [{"weights": "dose"}, {"weights": "w"}, {"cluster": "id"}, {"impute": 3}]
)
def test_a_validation_page_has_the_models_own_evaluation(options):
    old, new = cohort(), cohort(seed=2)
    old.loc[:49, "age"] = new.loc[:49, "age"] = np.nan
    model = liblogit.fit("y ~ age + site", old, **options)
    own = model.evaluate(new, fill_missing="impute" in options or None).calibration
    expected = f"{own.slope:.3f} ({own.slope_low:.3f} to {own.slope_high:.3f})"
    assert f"its calibration slope is {expected}" in read(model, new, replicates=None)


def test_the_exposure_page_has_the_tables_of_its_commands_and_only_its_subset():
    d = cohort()
    d.loc[(d.index < 100) & (d.site == "west"), "age"] = np.nan
    d.loc[(d.index < 30) & (d.site != "west"), "age"] = np.nan
    options = {"exposure": "smoker", "modifiers": ["site"], "subset": 'site != "west"'}
    page = read("y ~ smoker + age", d, replicates=None, **options)
    for row in pd.read_csv(
        io.StringIO(liblogit.effects("y ~ smoker + age", d, **options).to_csv("subgroup_table"))
    )[1:].to_numpy():
        assert "|".join(row[1:5]) in page
    gaps = d.age[d.site != "west"].isna()
    assert (
        f"{gaps.sum()} ({gaps.mean():.1%})"
        in liblogit.report("y ~ smoker + age", d, **options).html
    )
