"""Reads the pictures back: their ticks give the scales, and their paths must then give the data."""

import gc
import pickle
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import mannwhitneyu

import liblogit

BLUE, ORANGE = "#0072b2", "#d55e00"


def cohort(n=400, seed=1):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 3))
    risk = expit(X @ [1, -0.5, 0] - 1)
    return X, (rng.random(n) < risk).astype(float), risk


def elements(plot, tag):
    return list(ElementTree.fromstring(plot.svg).iter("{http://www.w3.org/2000/svg}" + tag))


def texts(plot):
    return [text.text for text in elements(plot, "text")]


def scale(plot, axis, log=False):
    """From pixels to values. A name under a tick is centred on it; one beside it, nearly."""
    pixels, values = [], []
    for text in elements(plot, "text"):
        name = text.text.replace("\N{MINUS SIGN}", "-")
        wanted = text.get("text-anchor") == {"x": "middle", "y": "end"}[axis]
        if wanted and re.fullmatch(r"-?[\d.]+%?", name):
            pixels.append(float(text.get(axis)) - (4.55 if axis == "y" else 0))
            values.append(float(name.rstrip("%")) / (100 if "%" in name else 1))
    line = np.poly1d(np.polyfit(pixels, np.log(values) if log else values, 1))
    return (lambda pixel: np.exp(line(pixel))) if log else line


def curve(plot, colour=BLUE, log=False):
    (path,) = (
        path.get("d")
        for path in elements(plot, "path")
        if path.get("stroke") == colour and "l0 0" in path.get("d")
    )
    points = np.array(re.findall(r"-?[\d.]+", path), float).reshape(-1, 2).cumsum(0)
    return scale(plot, "x", log)(points[:, 0]), scale(plot, "y")(points[:, 1])


def area(x, y):
    return np.sum(np.diff(x) * (y[1:] + y[:-1]) / 2)


def auc(y, score):
    return mannwhitneyu(score[y == 1], score[y == 0]).statistic / y.sum() / (1 - y).sum()


def test_the_area_under_each_drawn_roc_curve_is_its_auc():
    X, y, risk = cohort()
    plot = liblogit.evaluate(y, risk, compare={"x": X[:, 0]}, curves=True).plot("roc")
    assert area(*curve(plot)) == pytest.approx(auc(y, risk), abs=1e-3)
    assert area(*curve(plot, ORANGE)) == pytest.approx(auc(y, X[:, 0]), abs=1e-3)
    group = X[:, 1] > 0
    plot = liblogit.evaluate(y, risk, by=group * 1, curves=True).plot("roc")
    assert area(*curve(plot, ORANGE)) == pytest.approx(auc(y[group], risk[group]), abs=1e-3)


def test_the_area_under_the_drawn_precision_is_the_average_precision():
    _, y, risk = cohort()
    ranked = y[np.argsort(-risk)]
    expected = np.mean((ranked.cumsum() / np.arange(1, len(y) + 1))[ranked == 1])
    recall, precision = curve(liblogit.evaluate(y, risk, curves=True).plot("precision_recall"))
    assert recall[0] == pytest.approx(0, abs=1e-3)
    assert area(recall, precision) == pytest.approx(expected, abs=2e-3)


def test_thresholds_and_net_benefit_are_drawn_where_they_belong():
    _, y, risk = cohort()
    result = liblogit.evaluate(y, risk, curves=True, net_benefit=[0.4, 0.1, 0.2])
    cuts, benefit = curve(result.plot("decision"))
    expected = [np.mean((risk >= t) * (y - (1 - y) * t / (1 - t))) for t in (0.1, 0.2, 0.4)]
    np.testing.assert_allclose([cuts[1:], benefit[1:]], [[0.1, 0.2, 0.4], expected], atol=1e-3)
    cuts, sensitivity = curve(result.plot("threshold"))
    assert np.interp(0.3, cuts[::-1], sensitivity[::-1]) == pytest.approx(
        np.mean(risk[y == 1] >= 0.3), abs=0.01
    )
    assert str(np.sum((risk >= 0.5) & (y == 1))) in texts(result.plot("confusion"))


def test_calibration_shows_groups_and_the_distribution_of_risks():
    _, y, risk = cohort()
    result = liblogit.evaluate(y, risk / 10, curves=True)
    counts, _ = np.histogram(risk[y == 1] / 10, 50, (0, 0.1))
    np.testing.assert_array_equal(result.risk_distribution.events, counts)
    plot = liblogit.evaluate(y, risk, curves=True).plot("calibration")
    dots = [scale(plot, "y")(float(dot.get("cy"))) for dot in elements(plot, "circle")[:10]]
    np.testing.assert_allclose(dots, y[np.argsort(risk)].reshape(10, -1).mean(1), atol=1e-3)


def test_the_forest_puts_woolfs_interval_on_a_log_axis():
    X, y = np.array([[1.0], [1], [0], [0]]), [1, 0, 1, 0]
    plot = liblogit.fit(X, y, weights=[30, 70, 10, 90], names=['<b>&"x']).plot()
    limits = 27 / 7 * np.exp(np.array([-1.96, 1.96]) * np.sqrt(1 / 30 + 1 / 70 + 1 / 10 + 1 / 90))
    (whisker,) = (path for path in elements(plot, "path") if path.get("stroke") == BLUE)
    ends = np.array(re.findall(r"[\d.]+", whisker.get("d")), float)[::2]
    np.testing.assert_allclose(scale(plot, "x", log=True)(ends), limits, rtol=3e-3)
    assert {'<b>&"x', "3.86 (1.77 to 8.42)"} <= set(texts(plot))


def test_paths_folds_descent_and_adjusted_risks_are_drawn_from_their_tables():
    X, y, _ = cohort()
    lambdas = [0.01, 0.1, 0.003, 0.03]
    path = liblogit.path(X, y, alpha=1, lambdas=lambdas)
    x, coefficient = curve(path.plot(), log=True)
    np.testing.assert_allclose(x[1:], sorted(lambdas), rtol=3e-3)
    np.testing.assert_allclose(coefficient[1:], path.coef[np.argsort(lambdas), 1], atol=3e-3)

    folds = liblogit.cross_validate(X, y, alpha=1, lambdas=lambdas, measure="brier")
    drawn = curve(folds.plot(), log=True)[1][1:]
    np.testing.assert_allclose(drawn, folds.brier[np.argsort(lambdas)], atol=1e-4)

    descent = liblogit.fit(X, y, solver="gd", epochs=5)
    assert curve(descent.plot("training"))[1][0] == pytest.approx(np.log(2), abs=1e-3)

    data = {"y": y, "x": X[:, 0], "g": np.where(X[:, 1] > 0, "a", "b")}
    model = liblogit.fit("y ~ x + g", data)
    risks = [model.predict({**data, "x": np.full(len(y), x)}).mean() for x in (-1, 1)]
    drawn = curve(model.risk_curve("x", data, grid=[1, -1]).plot())[1][1:]
    np.testing.assert_allclose(drawn, risks, atol=1e-3)
    at_a = model.predict({**data, "g": ["a"] * len(y)}).mean()
    assert any(t.startswith(f"{at_a:.1%} (") for t in texts(model.risk_curve("g", data).plot()))

    checked = liblogit.validate(X, y, replicates=10, net_benefit=[0.2, 0.4])
    np.testing.assert_allclose(
        curve(checked.plot())[1][1:], checked.net_benefit.corrected, atol=1e-3
    )


def test_with_a_minimum_count_no_step_is_one_person():
    _, y, risk = cohort(43)
    result = liblogit.evaluate(y, risk, curves=True)
    fpr, sensitivity = curve(result.plot("roc", min_count=5))
    people = np.diff(fpr * (1 - y).sum() + sensitivity * y.sum())[1:]
    assert people.round().tolist() == [5] * 7 + [8]
    cuts, _ = curve(result.plot("decision", min_count=5))
    above = (risk >= cuts.round(2)[:, None]).sum(1)
    assert above.min() >= 5 and not set(-np.diff(above)) & {1, 2, 3, 4}


def test_a_million_rows_make_a_small_file():
    _, y, risk = cohort(1_000_000)
    assert len(liblogit.evaluate(y, risk, curves=True).plot().svg) < 100_000


def test_a_plot_shows_saves_and_outlives_its_parents(tmp_path):
    X, y, risk = cohort()
    group = liblogit.evaluate(y, risk, by=(X[:, 1] > 0) * 1, curves=True).groups["1"]
    gc.collect()
    plot = group.plot(["roc", "decision"], title="血圧")
    assert {"血圧", "B. Decision curve"} <= set(texts(plot))
    plot.save(tmp_path / "a.svg")
    assert (tmp_path / "a.svg").read_text("utf-8") == plot._repr_svg_()
    with pytest.raises(liblogit.UsageError, match=r"\.svg"):
        plot.save(tmp_path / "a.png")
    assert pickle.loads(pickle.dumps(plot)) == plot
    assert pickle.loads(pickle.dumps(group)).plot() == group.plot()
    with pytest.raises(liblogit.UsageError, match="min_count"):
        liblogit.fit(X, y).plot(min_count=5)
