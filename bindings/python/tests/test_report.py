import html
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import mannwhitneyu

import liblogit


def cohort(n=300, seed=1):
    rng = np.random.default_rng(seed)
    d = pd.DataFrame(
        {
            "age": rng.normal(60, 10, n).round(4),
            "dose": rng.lognormal(2, 0.5, n).round(4),
            "site": rng.choice(["north", "south", "west"], n),
            "smoker": rng.integers(0, 2, n),
        }
    )
    d["y"] = (rng.random(n) < expit((d.age - 60) / 10 + d.smoker - 1)).astype(int)
    return d


def read(formula, data, test=None, **options):
    """The page as a reader sees it, with bars between cells, and without its pictures."""
    page = liblogit.report(formula, data, test, **{"replicates": 20, **options}).html
    page = re.sub(r"<svg.*?</svg>", "", page, flags=re.S)
    return html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"</t[dh]>", "|", page)))


def test_the_printed_equation_gives_the_models_risks():
    d = cohort()
    formula = "y ~ rcs(age, 4) + site * scale(dose) + offset(smoker)"
    page = read(formula, d)
    t = np.array(re.search(r"the knots are (.*)\.\n", page)[1].split(", "), float)
    m, s = map(float, re.search(r"m = (\S+) and s = (\S+)\.\n", page).groups())
    c, gap = np.maximum(d.age.to_numpy() - t[:, None], 0) ** 3, t[-1] - t[-2]
    values = {"rcs(age, 4)0": d.age, "scale(dose)": (d.dose - m) / s, "offset(smoker)": d.smoker}
    for j in (0, 1):
        piece = c[j] - c[-2] * (t[-1] - t[j]) / gap + c[-1] * (t[-2] - t[j]) / gap
        values[f"rcs(age, 4){j + 1}"] = piece / (t[-1] - t[0]) ** 2
    values.update({f"[site = {site}]": d.site == site for site in d.site})
    total = 0
    for line in re.search(r"log odds = (.*?)\nrisk =", page, re.S)[1].split("\n  "):
        sign, factors = -1 if line.startswith("- ") else 1, re.sub(r"^[+-] ", "", line)
        product = 1
        for factor in factors.split(" \N{MULTIPLICATION SIGN} "):
            product = product * (values[factor] if factor in values else float(factor))
        total = total + sign * product
    np.testing.assert_allclose(expit(total), liblogit.fit(formula, d).predict(d), atol=1e-7)


def test_counts_means_and_performance_are_those_of_the_rows_used():
    d, test = cohort(), cohort(200, seed=2)
    d.loc[:29, "age"] = np.nan
    d.loc[40:49, "site"] = None
    formula = "y ~ age + smoker"
    page, used = read(formula, d, test, by="site", seed=3), d.dropna(subset="age")
    assert "Dropped for a missing value|30|0|" in page and "10.0% of the development rows" in page
    ages = [used.age[used.y == 0], used.age[used.y == 1], used.age, test.age]
    cells = re.search(r"age, mean \(SD\)(.*)", page)[1]
    expected = [[age.mean(), age.std()] for age in ages]
    np.testing.assert_allclose(
        np.array(re.findall(r"[\d.]+", cells)[:8], float), np.ravel(expected), atol=0.05
    )
    risk = liblogit.fit(formula, d).predict(test)
    events, others = risk[test.y == 1], risk[test.y == 0]
    auc = mannwhitneyu(events, others).statistic / len(events) / len(others)
    corrected = liblogit.validate(formula, d, replicates=20, seed=3).auc.corrected
    assert re.search(rf"\|{corrected:.3f} \([^|]*\|{auc:.3f} \(", page)
    west = test.site == "west"
    assert f"west|{west.sum()}|{test.y[west].sum()}|{risk[west].sum():.1f}|" in page
    assert "People whose subgroup is missing: 10." in page


def test_each_kind_of_term_has_a_true_sentence():
    d = cohort()
    formula = "y ~ site * smoker + log2(dose) + age + I(age^2)"
    model, page = liblogit.fit(formula, d), read(formula, d)

    def ratio(first, second):
        base = {"site": "north", "smoker": 0, "dose": 8, "age": 60}
        rows = pd.DataFrame([{**base, **first}, {**base, **second}])
        return np.exp(-np.diff(model.predict(rows, "log_odds"))[0])

    smoking = ratio({"smoker": 1}, {})
    assert f"{smoking:.2f} times as high with smoker = 1 rather than 0, when site = north." in page
    assert f"{ratio({'dose': 16}, {}):.2f} times as high for each doubling of dose." in page
    change = ratio({"site": "west", "smoker": 1}, {"smoker": 1}) / ratio({"site": "west"}, {})
    assert f"site = west rather than north is itself multiplied by {change:.2f} with smoker" in page
    assert page.count("One piece of the curve for age") == 2
    high, low, said = re.search(r"age = (\d+) rather than (\d+), .* is (\S+) \(", page).groups()
    assert float(said) == pytest.approx(ratio({"age": int(high)}, {"age": int(low)}), abs=0.005)
    assert "for each rise of 1 in age, when site = west" in read("y ~ site + site:age", d)
    assert "when age = 0, which may be far from" in read("y ~ smoker * age", d)


def test_copied_rows_are_pointed_out_even_under_new_ids():
    d = cohort()
    events = d[d.y == 1]
    padded = pd.concat([d, events, events], ignore_index=True).rename_axis("id").reset_index()
    test = pd.concat([cohort(50, seed=2), events[:7]], ignore_index=True).assign(id=-1)
    page = read("y ~ smoker", padded, test)
    assert "Rows repeat. Of the" in page and "rows, 300 are distinct" in page
    assert f"Of the {3 * len(events)} with an event, {len(events)} are." in page
    assert "not independent. 7 of the 57 test rows" in page


def test_people_who_merely_match_are_not_taken_for_copies():
    columns = ["y", "site", "smoker"]
    page = read("y ~ .", cohort()[columns], cohort(seed=2)[columns])
    assert "Rows repeat" not in page and "not independent" not in page
    assert "different people can match" in page
    assert "No development row repeats" in read("y ~ smoker", cohort())


@pytest.mark.parametrize("seed", range(5))
def test_similar_people_in_columns_that_go_together_are_not_taken_for_copies(seed):
    """As with hormone receptors, which are often all 0, and a menopause that follows age."""
    rng = np.random.default_rng(seed)
    age, positive = rng.integers(30, 80, 1500), rng.random(1500) < 0.7
    receptors = {name: positive * rng.integers(1, 500, 1500) for name in ("er", "pgr", "ar")}
    d = pd.DataFrame({"age": age, "menopause": 1 * (age > 50), **receptors})
    d = d.assign(grade=rng.integers(1, 4, 1500), y=rng.integers(0, 2, 1500))
    assert d.duplicated().sum() > 100
    page = read("y ~ age", d[:1000], d[1000:])
    assert "ows repeat" not in page and "not independent" not in page

    padded = pd.concat([d[:1000], *[d[:1000].query("y == 1 and er > 0")] * 3])
    assert "Rows repeat" in read("y ~ age", padded)


def test_visits_of_one_patient_may_agree():
    visits = pd.concat([cohort().rename_axis("patient").reset_index()] * 3)
    assert "Rows repeat" in read("y ~ age", visits)
    assert "ows repeat" not in read("y ~ age", visits, cluster="patient")


def test_clusters_on_both_sides_are_pointed_out():
    d, test = cohort().assign(ward=np.arange(300) % 40), cohort(100, 2).assign(ward=range(30, 130))
    page = read("y ~ age", d, test, cluster="ward")
    assert (
        "Clusters are in both files. 10 of the 100" in page and "jackknife of the clusters" in page
    )
    assert "Clusters: ward|40|100|" in page
    page = read("y ~ age", d, cluster="ward", firth=True)
    assert "Odds ratio|Same sign|" in page and "no standard errors that allow for clusters" in page


def test_it_stays_useful_when_the_bootstrap_fails():
    d = cohort(100)
    d["marker"] = d.y + np.arange(100) / 1000
    d.loc[[d.y.idxmax(), d.y.idxmin()], "marker"] = [-0.5, 1.5]  # all that prevents separation
    page = read("y ~ age + marker", d)
    assert "There is no correction for optimism" in page and "Corrected (95% CI)|" not in page
    assert "AUC|0." in page and "People needed" in page and "marker" in page
    assert "Corrected (95% CI)|" in read("y ~ age + marker", d, firth=True)


def test_a_penalised_fit_has_no_intervals_but_still_has_its_curve_and_collinearity():
    d = cohort()
    d["twin"] = d.dose + np.random.default_rng(5).normal(0, 0.2, len(d))
    formula = "y ~ rcs(age, 3) + smoker + dose + twin"
    page = read(formula, d, lambda_=0.03, alpha=1)
    assert "The penalty removed it" in page and "Odds ratio|Same sign|" in page
    assert re.search(r"near its quartiles, is [\d.]+\.\n", page)
    assert "Strong collinearity: dose and twin." in page


def test_a_test_set_or_subgroup_with_one_outcome_is_explained():
    d = cohort()
    d.loc[d.site == "west", "y"] = 0
    page = read("y ~ age", d, d[d.y == 0].assign(age=50.5), by="site")
    assert "The test data has only one outcome" in page
    assert re.search(r"west\|\d+\|0\|[\d.]+\|\W\|\W\|", page)


def test_counts_give_the_performance_of_their_people():
    d = cohort()
    counts = d.groupby(["site", "smoker"]).y.agg(["sum", "size"]).reset_index()
    pages = read("sum ~ site + smoker", counts, trials="size"), read("y ~ site + smoker", d)
    for row in (r"\nAUC\|[^|]*", r"\nwest\|.*", r"Sensitivity\|.*"):
        assert re.search(row, pages[0])[0] == re.search(row, pages[1])[0]


def test_a_lone_event_or_subgroup_member_is_not_described():
    d = cohort(40).assign(y=0, name=[f"patient{i}" for i in range(40)])
    d.loc[7, ["y", "age", "site"]] = 1, 61.7531, "island"
    page = liblogit.report("y ~ age", d, by="site", firth=True, replicates=20, max_failures=0.5)
    shown = re.sub(r"<svg.*?</svg>", "", page.html, flags=re.S)
    assert "61.7" not in shown and "61.8" not in shown
    assert "island" not in page.html and "patient7" not in page.html
    assert "too small to show: 1" in shown


def test_files_and_frames_agree_and_the_page_shows_and_saves(tmp_path):
    d = cohort()
    d.to_csv(tmp_path / "d.csv", index=False)
    pages = [read("y ~ .", data).split("logit report")[0] for data in (d, tmp_path / "d.csv")]
    assert pages[0] == pages[1]
    report = liblogit.report("y ~ age", d.assign(junk=[{}] * len(d)), title='"<b>')
    report.save(tmp_path / "r.html")
    assert (tmp_path / "r.html").read_text("utf-8") == report.html
    assert html.unescape(re.search(r'srcdoc="([^"]*)"', report._repr_html_())[1]) == report.html
    with pytest.raises(liblogit.UsageError, match="name a column"):
        liblogit.report("y ~ age", d, weights=d.smoker)
    with pytest.raises(liblogit.UsageError, match="compare"):
        liblogit.report("y ~ age", d, compare=["dose"])


@pytest.mark.parametrize("visits", [1, 3])
@pytest.mark.parametrize("term", ["mrn", "factor(number)"])
def test_a_predictor_of_ids_is_refused(term, visits):
    d = cohort(60).assign(number=np.arange(60) // visits)
    d["mrn"] = pd.Categorical([f"MRN{k}" for k in d.number])
    with pytest.raises(liblogit.DataError, match=f"looks like ids: {60 // visits} of its"):
        read(f"y ~ age + {term}", d, lambda_=0.1)
    assert f"[{term} = " in read(f"y ~ age + {term}", d, lambda_=0.1, min_count=1)


def test_a_tail_of_rare_codes_is_not_taken_for_ids():
    d = cohort()
    d.loc[:29, "site"] = [f"rare{k // 2}" for k in range(30)]
    d.loc[:29, "y"] = np.arange(30) % 2
    assert "[site = rare7]" in read("y ~ age + site", d, lambda_=0.1)


@pytest.mark.parametrize(("events", "shown"), [(2, "<5"), (10, "\N{EN DASH}")])
def test_subgroups_withhold_the_counts_that_the_cohort_does(events, shown):
    d = cohort()
    d.loc[:11, "site"] = "tiny"
    d.loc[:11, "y"] = (np.arange(12) < events).astype(int)
    cohort_row, *rows = re.findall(r"\ntiny\|(.*)", read("y ~ age + site", d, by="site"))
    assert sorted(cohort_row.split("|")[:2]) == ["<5", "\N{EN DASH}"]
    dashes = "\N{EN DASH}|" * 3
    assert rows == [f"12|{shown}|{dashes}", dashes]
