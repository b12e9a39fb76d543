"""The report's account of missing values, with and without imputation."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu
from test_report import cohort, read

import liblogit

FORMULA = "y ~ age + dose + site"


def gappy(n=400, seed=1):
    d = cohort(n, seed).astype({"y": float})
    rng = np.random.default_rng(seed)
    d.loc[rng.random(n) < np.where(d.age > 60, 0.4, 0.1), "dose"] = np.nan
    d.loc[rng.random(n) < 0.1, "site"] = None
    d.loc[:19, "y"] = np.nan
    return d


def rows(page, label):
    """The numbers of each table's row with this label."""
    found = re.findall(rf"^{re.escape(label)}\|(.*)", page, re.M)
    return [np.array(re.findall(r"[\d.]+", row), float) for row in found]


def moments(*groups):
    return np.ravel([[group.mean(), group.std()] for group in groups])


def test_without_imputation_the_excluded_are_compared_and_the_option_is_named():
    d = gappy()
    page, kept = read(FORMULA, d), d.notna().all(axis=1)
    assert "(--impute 20)" in page
    np.testing.assert_allclose(
        rows(page, "age, mean (SD)")[1][:4], moments(d.age[kept], d.age[~kept]), atol=0.05
    )
    assert rows(page, "event")[0][[0, 2]].tolist() == [d.y[kept].sum(), d.y[~kept].sum()]
    assert rows(page, "Missing")[0][2] == 20
    assert "--impute" not in read("y ~ age", d.assign(y=d.y.mask(d.index < 40)))


def test_tables_have_observed_values_and_count_the_missing():
    d = gappy()
    page, used = read(FORMULA, d, impute=5, mean=["dose"]), d.dropna(subset="y")
    gap = used.isna().any(axis=1)
    first, second = rows(page, "dose, mean (SD)")
    by_outcome = [used.dose[used.y == 0], used.dose[used.y == 1], used.dose]
    np.testing.assert_allclose(first[:6], moments(*by_outcome), atol=0.05)
    groups = [used.dose[~gap], used.dose[gap], used.dose, d.dose[:20]]
    np.testing.assert_allclose(second[:8], moments(*groups), atol=0.05)
    after_dose = page[page.index("dose, mean (SD)") :]
    assert rows(after_dose, "Missing")[0][::2].tolist() == [g.isna().sum() for g in by_outcome]
    west = (used.site == "west").sum()
    np.testing.assert_allclose(
        rows(page, "west")[0][4:], [west, 100 * west / used.site.count()], atol=0.05
    )
    assert f"Of the 380 rows used, {gap.sum()} (" in page


def test_both_results_are_those_of_the_two_fits():
    d = gappy()
    page = read("y ~ .", d, impute=5, auxiliary=["smoker"], seed=2)
    pooled = liblogit.fit(FORMULA, d, impute=5, auxiliary=["smoker"], seed=2)
    both = rows(page, "site: west")[-1]
    for shown, model in ((both[0], pooled), (both[3], liblogit.fit(FORMULA, d))):
        assert shown == pytest.approx(np.exp(model.coef[-1]), abs=0.005)
    for words in ("missing at random", "imputed 5 times", "10 iterations", "it had smoker"):
        assert words in page


def test_the_page_says_why_the_complete_rows_have_no_fit():
    d = cohort()
    d.loc[d.index % 2 == 0, "age"] = np.nan
    d.loc[d.index % 2 == 1, "dose"] = np.nan
    assert "because no row is complete" in read(FORMULA, d, impute=3)
    d = cohort()
    d.loc[d.site == "north", "age"] = np.nan
    assert "because they lack a factor's reference level" in read(FORMULA, d, impute=3)


def test_performance_is_of_the_risks_that_the_model_gives_without_outcomes():
    d, test = gappy(), gappy(300, seed=2)
    page, model = read(FORMULA, d, test, impute=5), liblogit.fit(FORMULA, d, impute=5)
    shown = rows(page, "AUC")[0]
    for auc, sample in ((shown[0], d), (shown[-3], test)):
        risk = np.asarray(model.predict(sample.drop(columns="y"), fill_missing=True))
        events, others = risk[sample.y == 1], risk[sample.y == 0]
        expected = mannwhitneyu(events, others).statistic / len(events) / len(others)
        assert auc == pytest.approx(expected, abs=5e-4)
    assert "Rows used|380|280|" in page


def test_a_few_people_with_gaps_are_not_described():
    d = cohort()
    d.loc[:2, "dose"] = np.nan
    d.loc[:2, "age"] = 97.125
    for options in ({}, {"impute": 3}):
        assert "to compare them with the rest" in read(FORMULA, d, **options)
        assert "97.1" in read(FORMULA, d, min_count=1, **options)
    page = liblogit.report(FORMULA, d, impute=3, replicates=5).html
    assert "97.1" not in re.sub(r"<svg.*?</svg>", "", page, flags=re.S)
    assert 'class="imputed"' not in page


def test_rare_values_and_gaps_within_a_few_clusters_are_not_drawn():
    d = gappy().assign(ward=np.arange(400) // 10, grade=np.arange(400) % 3 * 1.0)
    d.loc[[100, 101], "grade"] = 7.75
    d.loc[200:229, "grade"] = np.nan
    drawn = liblogit.report("y ~ age + grade", d, impute=3, replicates=5).html
    assert 'class="imputed"' in drawn and ">7.75<" not in drawn
    clustered = liblogit.report("y ~ age + grade", d, impute=3, replicates=5, cluster="ward").html
    assert 'class="imputed"' not in clustered


def test_firths_method_gives_no_interval_and_explains_what_it_gives():
    page = read(FORMULA, gappy(), impute=3, firth=True)
    assert "Term|Coefficient|Odds ratio|Same sign" in page
    assert "“Same sign” is the share" in page and "no standard errors after imputation" in page
    assert "pooled by Rubin's rules" not in page


def test_copies_from_elsewhere_are_refused():
    stack = pd.concat([cohort().assign(copy=m) for m in (1, 2)])
    with pytest.raises(ValueError, match="give the incomplete data"):
        liblogit.report(FORMULA, stack, imputation="copy")


@pytest.mark.parametrize(
    "options",
    [{"weights": "w", "C": 1}, {"cluster": "ward", "firth": True}, {"family": "poisson"}],
)
def test_no_section_is_lost_beside_other_features(options):
    d = gappy().assign(ward=np.arange(400) // 10, w=np.linspace(0.5, 3, 400))
    page = read("y ~ age + rcs(dose, 3)", d, impute=3, replicates=3, **options)
    assert "could not be" not in page and "Complete cases" in page
