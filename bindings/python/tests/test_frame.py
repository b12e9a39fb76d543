"""Each kind of column gives the fit that the same values give as plain arrays."""

import datetime
import decimal

import numpy as np
import pytest

import liblogit

pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")

rng = np.random.default_rng(3)
N = 120
Y = rng.integers(0, 2, N)
DOSE = [None if i % 17 == 3 else int(v) for i, v in enumerate(rng.integers(0, 9, N))]
FLAG = [None if v is None else v > 4 for v in DOSE]
GRADE = [None if v is None else ("low", "mid", "high")[v % 3] for v in DOSE]
ORDER = ["low", "mid", "high"]
KEPT = np.array([v is not None for v in DOSE])


def fit(column):
    return liblogit.fit("y ~ x", data={"y": Y, "x": column})


def plain(*columns):
    return liblogit.fit(np.array(columns, float).T[KEPT], Y[KEPT]).coef


@pytest.mark.parametrize(
    "column",
    [
        DOSE,
        np.array(DOSE, np.float32),
        np.repeat(np.array(DOSE, float), 2)[::2],
        np.ma.array([v or 0 for v in DOSE], mask=~KEPT),
        ["NA" if v is None else f" {v}" for v in DOSE],
        [v and decimal.Decimal(v) for v in DOSE],
        [pd.NA if v is None else v for v in DOSE],
        pd.Series(DOSE, dtype="Int64"),
        pd.Series(DOSE, dtype=object),
        pd.array(DOSE, dtype="Float64"),
        pl.Series(DOSE),
        pl.concat([pl.Series(DOSE[:50]), pl.Series(DOSE[50:])], rechunk=False).cast(pl.Float64),
    ],
)
def test_numbers_with_gaps(column):
    np.testing.assert_allclose(fit(column).coef, plain(DOSE), rtol=1e-10)


@pytest.mark.parametrize(
    "column",
    [
        FLAG,
        pd.Series(FLAG, dtype="boolean"),
        pl.Series(FLAG),
        np.ma.array([bool(v) for v in FLAG], mask=~KEPT),
    ],
)
def test_logical_columns_are_coded_as_in_r(column):
    np.testing.assert_allclose(fit(column).coef, plain(FLAG), rtol=1e-10)
    data = {"y": Y, "x": column, "z": np.arange(N)}
    assert liblogit.fit("y ~ x:z", data).names[1:] == ["xFALSE:z", "xTRUE:z"]
    assert liblogit.fit("y ~ x", data, reference={"x": True}).names[1] == "xFALSE"
    for term in ("I(x == 1)", "I(x == TRUE)", "I(1 * x)", "as.numeric(x)", "factor(x)"):
        np.testing.assert_allclose(liblogit.fit(f"y ~ {term}", data).coef, plain(FLAG), rtol=1e-10)
    assert liblogit.fit("x ~ z", data, event=0).event == "FALSE"
    weighed = liblogit.fit("y ~ z", data, weights="x")
    assert weighed.events == sum(y for y, flag in zip(Y, FLAG, strict=True) if flag)
    report = liblogit.evaluate("y", "x", data=data, by="x", apply_thresholds={True: 1, False: 1})
    assert report.positive_rate.count == FLAG.count(True)


def test_codes_that_spell_one_number_stay_apart():
    codes = [v and {"low": "250.1", "mid": "250.10", "high": "401.9"}[v] for v in GRADE]
    model = liblogit.fit("y ~ factor(x)", {"y": Y, "x": codes})
    share = Y[[v == "mid" for v in GRADE]].mean()
    np.testing.assert_allclose(model.predict({"x": ["250.10"]}), [share])


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    "ids", [["001", "NA"], [2**60 + 1, 2**60 + 2], [datetime.date(2020, 1, 1)] * 2, [True, False]]
)
def test_kept_columns_come_back_as_given(frame, ids):
    table = fit(DOSE).predict_table(frame({"x": [1, 2], "id": ids}), keep="id")
    assert list(table) == ["id", "risk", "log_odds", "class", "outside"]
    assert [str(value) for value in table.id] == [str(value) for value in ids]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_error_analysis_passes_over_dates(frame):
    data = frame({"y": Y, "s": np.linspace(0, 1, N), "day": np.arange(N).astype("M8[D]")})
    assert liblogit.evaluate("y", "s", data=data, errors=True).errors.predictor == ["s"]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_dates_in_a_matrix_are_refused(frame):
    with pytest.raises(liblogit.UsageError, match="'day' holds"):
        liblogit.fit(frame({"s": np.linspace(0, 1, N), "day": np.arange(N).astype("M8[D]")}), Y)


@pytest.mark.parametrize("dtype", [bool, "boolean", "Int8", np.float32, pd.SparseDtype(float, 0)])
def test_a_matrix_may_mix_types_of_number(dtype):
    X = np.c_[np.sqrt(np.arange(N)), np.arange(N) % 3 == 0]
    mixed = pd.DataFrame(X).astype({1: dtype})
    np.testing.assert_allclose(liblogit.fit(mixed, Y).coef, liblogit.fit(X, Y).coef, rtol=1e-10)


def test_text_in_arrays_is_refused_by_name():
    with pytest.raises(liblogit.UsageError, match=r"X must hold numbers.*use a formula"):
        liblogit.fit(pd.DataFrame({"x": GRADE}), Y)
    with pytest.raises(liblogit.UsageError, match="score must hold numbers"):
        liblogit.auc([0, 1], ["low", "high"])


@pytest.mark.parametrize(
    ("column", "levels"),
    [
        (GRADE, sorted(ORDER)),
        (np.array([v or "" for v in GRADE]), sorted(ORDER)),
        (np.array([v or "" for v in GRADE], "S"), sorted(ORDER)),
        (pd.Series(GRADE), sorted(ORDER)),
        (pd.Series(GRADE, dtype="string"), sorted(ORDER)),
        (pl.Series(GRADE), sorted(ORDER)),
        (pl.Series(GRADE, dtype=pl.Categorical), sorted(ORDER)),
        (pd.Categorical(GRADE, ORDER), ORDER),
        (pd.Series(pd.Categorical(GRADE, ["unused", *ORDER])), ORDER),
        (pl.Series(GRADE, dtype=pl.Enum(ORDER)), ORDER),
    ],
)
def test_text_is_sorted_and_categories_keep_their_order(column, levels):
    model = fit(column)
    assert model.names[1:] == ["x" + level for level in levels[1:]]
    expected = plain(*([v == level for v in GRADE] for level in levels[1:]))
    np.testing.assert_allclose(model.coef, expected, rtol=1e-10)


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical])
def test_a_long_polars_column_is_coded_as_a_short_one(dtype):
    short = pl.DataFrame({"y": Y, "x": pl.Series(GRADE, dtype=dtype)})
    long = liblogit.fit("y ~ x", pl.concat([short] * 10))
    assert long.names == ["(Intercept)", "xlow", "xmid"]
    np.testing.assert_allclose(long.coef, fit(GRADE).coef, rtol=1e-10)


DAYS = [datetime.date(2024, 1, 1 + i % 4) for i in range(N)]


@pytest.mark.parametrize(
    "column", [DAYS, np.array(DAYS, "M8[D]"), pd.to_datetime(pd.Series(DAYS)), pl.Series(DAYS)]
)
def test_dates_are_refused(column):
    with pytest.raises(liblogit.DataError, match=r"days (since entry|from another)"):
        fit(column)


@pytest.mark.parametrize("column", [pl.Series([None] * N, dtype=pl.String), [None] * N])
def test_a_column_with_no_values_leaves_no_rows(column):
    with pytest.raises(liblogit.DataError, match="'x'"):
        fit(column)


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame])
def test_only_the_used_columns_are_touched(kind):
    data = kind({"Y": Y, "day": DAYS, "Dose": DOSE, "visits": [[1, 2]] * N})
    np.testing.assert_allclose(liblogit.fit("y ~ dose", data=data).coef, plain(DOSE), rtol=1e-10)
    with pytest.raises(liblogit.DataError, match="did you mean 'Dose'"):
        liblogit.fit("y ~ dosse", data=data)


@pytest.mark.parametrize("rows", [slice(None), slice(None, None, -2)])
def test_a_frame_of_numbers_gives_the_fit_of_its_columns(rows):
    columns = {"y": Y, "id": np.arange(N), "x": np.array(DOSE, float), "z": np.sqrt(np.arange(N))}
    want = liblogit.fit("y ~ z + x", {name: values[rows] for name, values in columns.items()})
    for frame in (
        pd.DataFrame(columns),
        pd.DataFrame(np.column_stack([*columns.values()]), None, [*columns]),
    ):
        np.testing.assert_array_equal(liblogit.fit("y ~ z + x", frame[rows]).coef, want.coef)


def test_malformed_data_is_refused():
    for column, message in [(DOSE[1:], "119"), (3, "sequence"), ([[1]] * N, "numbers or text")]:
        with pytest.raises(liblogit.UsageError, match=message):
            fit(column)
    with pytest.raises(liblogit.UsageError, match="two columns"):
        liblogit.fit("y ~ x", data=pd.DataFrame(np.c_[Y, Y, Y], columns=["y", "x", "x"]))


@pytest.mark.parametrize(
    ("style", "options"),
    [
        ({}, {}),
        ({"sep": ";", "decimal": ",", "encoding": "utf-8-sig", "lineterminator": "\r\n"}, {}),
        ({"sep": "\t", "encoding": "utf-16"}, {"encoding": "UTF-16"}),
        ({"quoting": 1, "na_rep": "?"}, {"missing": "?"}),
    ],
)
def test_a_file_from_pandas_gives_the_fit_of_its_frame(tmp_path, style, options):
    frame = pd.DataFrame({"y": Y > 0, "größe": np.sqrt(np.arange(N)), "grade": GRADE})
    frame.to_csv(tmp_path / "data.csv", **style)
    from_file = liblogit.fit("y ~ .", data=tmp_path / "data.csv", **options)
    in_memory = liblogit.fit("y ~ .", data=frame)
    assert from_file.names == in_memory.names
    np.testing.assert_array_equal(from_file.coef, in_memory.coef)
