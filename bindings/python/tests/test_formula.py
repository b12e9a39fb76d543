"""Formulas, predictions from named columns, and saved models."""

import copy
import json
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import liblogit

N = 300


@pytest.fixture
def columns():
    rng = np.random.default_rng(7)
    age, arm = rng.normal(60, 10, N), rng.choice(["drug", "placebo", "surgery"], N)
    dead = rng.random(N) < 1 / (1 + np.exp((60 - age) / 10))
    return {"dead": dead, "age": age, "arm": arm, "w": rng.integers(1, 4, N)}


@pytest.fixture(params=["dict", "pandas", "polars", "file"])
def data(request, columns, tmp_path):
    if request.param == "dict":
        return columns
    if request.param == "file":
        rows = [columns, *zip(*columns.values(), strict=True)]
        (tmp_path / "data.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
        return tmp_path / "data.csv"
    return pytest.importorskip(request.param).DataFrame(columns)


def matrix(columns):
    return np.c_[columns["age"], columns["arm"] == "placebo", columns["arm"] == "surgery"]


def test_a_formula_gives_the_fit_of_its_matrix(data, columns):
    expected = liblogit.fit(matrix(columns), columns["dead"], weights=columns["w"])
    named = liblogit.fit("dead ~ .", data=data, weights="w")
    given = liblogit.fit("dead ~ . - w", data, weights=columns["w"])
    for fit in (named, given):
        assert fit.names == ["(Intercept)", "age", "armplacebo", "armsurgery"]
        assert_allclose(fit.coef, expected.coef, rtol=1e-10)
        assert_allclose(fit.predict(data), expected.predict(matrix(columns)), rtol=1e-10)


def test_an_offset_is_needed_again_to_predict(data, columns):
    named = liblogit.fit("dead ~ age", data, offset="w")
    given = liblogit.fit("dead ~ age", data, offset=columns["w"])
    plain = liblogit.fit(
        columns["age"][:, None], columns["dead"], None, columns["w"], names=["age"]
    )
    expected = named.coef[0] + named.coef[1] * columns["age"] + columns["w"]
    assert_allclose(named.predict(data, "log_odds"), expected, atol=1e-12)
    for fit in (named, given, plain):
        loaded = pickle.loads(pickle.dumps(fit))
        for offset in ("w", columns["w"]):
            assert_allclose(loaded.predict(data, "log_odds", offset=offset), expected, atol=1e-9)
    for fit in (given, plain):
        with pytest.raises(liblogit.LogitError, match="offset"):
            fit.predict(data)


def test_intervals_are_walds_on_the_log_odds(data, columns):
    fit = liblogit.fit("dead ~ age + arm", data)
    x = np.c_[np.ones(N), matrix(columns)]
    se = np.sqrt(np.einsum("ij,jk,ik->i", x, fit.covariance, x))
    high = 1 / (1 + np.exp(-x @ fit.coef - 1.959963984540054 * se))
    table = fit.predict_table(data, interval=True, keep="arm")
    assert table.arm == list(columns["arm"])
    assert_allclose(table.risk_high, high, rtol=1e-10)
    plain = liblogit.fit(x[:, 1:], columns["dead"])
    assert_allclose(plain.predict_table(x[:, 1:], interval=True).risk_high, high, rtol=1e-10)


def test_unused_columns_cannot_make_it_fail(columns):
    columns["seen"] = np.arange(N).astype("datetime64[D]")
    columns["notes"] = [[] for _ in range(N)]
    fit = liblogit.fit("dead ~ . - seen - notes", columns)
    assert len(fit.predict(columns)) == N
    with pytest.raises(liblogit.DataError, match="seen"):
        liblogit.fit("dead ~ . - sen - notes", columns)


def test_the_summary_says_how_the_rows_were_read(columns):
    columns["age"][:3] = np.nan
    fit = liblogit.fit("dead ~ rcs(age, 3) + arm", columns, reference={"arm": "placebo"})
    assert (fit.formula, fit.event, fit.n, fit.n_dropped) == (
        "dead ~ rcs(age, 3) + arm",
        "TRUE",
        297,
        3,
    )
    assert fit.dropped.row("age").n_missing == 3
    assert fit.references.row("arm").level == "placebo"
    assert_allclose(fit.knots.knot, np.nanquantile(columns["age"], [0.1, 0.5, 0.9]))
    assert_array_equal(np.isnan(fit.predict(columns)), np.arange(N) < 3)


def test_new_rows_use_what_was_learnt(columns):
    fit = liblogit.fit("dead ~ rcs(age, 4) + scale(w) * arm", columns)
    one = {name: values[5:6] for name, values in columns.items()}
    assert_allclose(fit.predict(one), fit.predict(columns)[5:6], rtol=1e-14)
    assert len(fit.predict({name: values[:0] for name, values in columns.items()})) == 0
    with pytest.raises(liblogit.DataError, match="'Drug' at row 1"):
        fit.predict({**one, "arm": ["Drug"]})
    with pytest.raises(liblogit.UsageError, match="named columns"):
        fit.predict(np.zeros((1, len(fit.coef) - 1)))


def test_truth_values_may_come_as_text_or_as_numbers(columns):
    old = columns["age"] > 60
    forms = [{"dead": columns["dead"], "old": values} for values in (old, old.astype(str))]
    risks = [liblogit.fit("dead ~ old", a).predict(b) for a in forms for b in forms]
    assert_allclose(risks, [risks[0]] * 4, rtol=1e-12)


def test_a_dataframe_as_the_matrix_names_the_predictors(columns):
    X = pytest.importorskip("pandas").DataFrame({"age": columns["age"], "w": columns["w"]})
    fit = liblogit.fit(X, columns["dead"])
    assert fit.names == ["(Intercept)", "age", "w"]
    assert_allclose(fit.predict(X[["w", "age"]]), fit.predict(X.to_numpy()), rtol=1e-14)


def test_saving_pickling_and_copying_keep_every_bit(columns, tmp_path):
    fit = liblogit.fit("dead ~ rcs(age, 4) * arm", columns)
    fit.save(tmp_path / "model.json")
    reordered = json.dumps(json.loads(fit.to_bytes()), sort_keys=True)
    for loaded in (
        liblogit.load(tmp_path / "model.json"),
        liblogit.Model.from_bytes(reordered),
        pickle.loads(pickle.dumps(fit)),
        copy.deepcopy(fit),
    ):
        assert repr(loaded) == repr(fit)
        assert_array_equal(loaded.covariance, fit.covariance)
        assert_array_equal(loaded.predict(columns), fit.predict(columns))
    with pytest.raises(liblogit.DataError, match="damaged"):
        liblogit.Model.from_bytes(fit.to_bytes()[:-9])


def test_threads_do_not_change_the_bits():
    rng = np.random.default_rng(1)
    x, k = rng.normal(size=300_000), rng.integers(0, 3, 300_000)
    data = {"y": rng.random(len(x)) < 0.3, "x": np.where(x > 3, np.nan, x), "k": k}
    formula = "y ~ rcs(x, 3) * factor(k) + I(scale(x)^2)"
    assert len({liblogit.fit(formula, data, threads=t).to_bytes() for t in (1, 4)}) == 1


@pytest.mark.parametrize(
    "arguments",
    [{}, {"y": [1], "data": {}}, {"data": {"y": [0, 1], "x": [1, 2]}, "weights": [1]}],
)
def test_wrong_calls_are_usage_errors(arguments):
    with pytest.raises(liblogit.UsageError):
        liblogit.fit("y ~ x", **arguments)


@pytest.mark.parametrize("n_gaps", [0, 50])
def test_many_rows_of_a_wide_factor_are_predicted_in_order(n_gaps):
    rng = np.random.default_rng(2)
    effects = {f"factor(k){level}": value for level, value in enumerate(rng.normal(size=400))}
    text = {
        "formula": "~ factor(k) + x + offset(t) - 1",
        "levels": {"factor(k)": list(range(400))},
        "coefficients": {**effects, "x": 2},
    }
    k, x, t = rng.integers(0, 400, 9001), rng.normal(size=9001), rng.normal(size=9001)
    x[rng.integers(0, 9001, n_gaps)] = np.nan
    got = liblogit.Model.from_bytes(json.dumps(text)).predict({"k": k, "x": x, "t": t}, "log_odds")
    assert_allclose(got, np.array(list(effects.values()))[k] + 2 * x + t, atol=1e-14)
