"""The scorer and each exported language, run by its own tool, against the library's predictions."""

import ctypes
import io
import json
import math
import shutil
import sqlite3
import subprocess
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import liblogit
from liblogit._library import _library as library
from liblogit._library import check

N, N_NEW = 600, 40
# Each would end a string, a comment or a script, or run as code, if it were not escaped.
ODD_NAME = 'it\'s "x" */ </script>\\'
ODD_LEVELS = ["a'); DROP TABLE t; --", '=1+1 "q" \\', "??/ */ é😀", "A", "a*"]


def cohort(n, seed):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "age": rng.integers(20, 90, n).astype(float),
            "crp": np.round(rng.lognormal(1, 0.8, n), 2) + 0.01,
            "sex": rng.choice(["f", "m"], n),
            "stage": rng.integers(1, 5, n).astype(float),
            "site": rng.choice(list("pqrstuvw"), n),
            "bmi": np.where(rng.random(n) < 0.2, np.nan, np.round(rng.normal(26, 4, n), 1)),
            "race": rng.choice(np.array(["black", "white", None]), n),
            "smokes": rng.random(n) < 0.3,
            ODD_NAME: rng.choice(ODD_LEVELS, n),
        }
    )
    eta = (
        0.03 * (data.age - 55) + 0.4 * (data.sex == "m") + (data.site < "s") + rng.logistic(size=n)
    )
    return data.assign(y=(eta > 1).astype(int), grade=np.digitize(eta, [0, 1.5]))


DATA = cohort(N, 1)
ODD = "`" + ODD_NAME.replace("\\", "\\\\") + "`"
MODELS = {
    "splines": ("y ~ rcs(age, 5) * sex + ns(log(crp), df = 3) + factor(stage)", {}),
    "curves": ("y ~ poly(age, 3):sex + sex + rcs(age, 3):ns(crp, 2) + scale(crp)", {}),
    "functions": (
        "y ~ log2(crp) + I(log10(age) * sqrt(crp) / -age) + pmin(age, 80) + pmax(crp, age / 20)"
        " + I(abs(age - 50)^1.5) + plogis(crp) + log1p(crp) + log(crp, 3):age + offset(age / 99)",
        {},
    ),
    "tests": (
        'y ~ I(age >= 65 & sex == "m") + I(crp > age / 20 | !smokes) + I(stage %in% c(2, 3))'
        ' + I(site != "p") + cut(age, c(20, 40, 60, Inf), include.lowest = TRUE) + smokes',
        {},
    ),
    "gaps": (
        'y ~ is.na(bmi) + ifelse(is.na(bmi), 0, bmi) + ifelse(is.na(race), "unknown", race)'
        " + I(!is.na(bmi) & bmi > 30) + cut(age, c(0, 50, 100), right = FALSE)",
        {},
    ),
    "text": (f"y ~ {ODD} * age", {}),
    "codes": ("y ~ age + site", {"missing": {"age": 33, "site": "w"}}),
    "aliased": ("y ~ age + crp + I(age + ifelse(age > 95, crp, 0))", {}),
    "lasso": ("y ~ age + crp + site", {"lambda_": 0.05, "alpha": 1}),
    "no intercept": ("y ~ 0 + site + site:age", {}),
    "probit": ("y ~ age + sex", {"link": "probit"}),
    "cloglog": ("y ~ age + sex", {"link": "cloglog", "offset": "stage"}),
    "poisson": ("y ~ age + sex", {"family": "poisson"}),
    "ordinal": ("grade ~ rcs(age, 3) + sex", {"family": "ordinal"}),
    "multinomial": ("grade ~ age + sex", {"family": "multinomial"}),
    "mixed": ("y ~ age + (1 | site)", {}),
    "own effects": ("y ~ age + (1 | site)", {"group_effects": True}),
    "imputed": ("y ~ age + bmi + race", {"impute": 3}),
}


def new_rows():
    """With values on breaks and beyond knots, gaps, and then values that the models refuse."""
    rows = cohort(N_NEW, 2).drop(columns=["y", "grade"]).astype({"smokes": float})
    rows.loc[:7, "age"] = [20, 40, 50, 60, 65, 33, 98, 5]
    for k, name in enumerate(rows):
        rows.loc[10 + k, name] = None
    for k, (name, value) in enumerate(
        [("sex", "M"), ("site", "z"), ("stage", 7), ("crp", 0), ("crp", -1), (ODD_NAME, "a")]
    ):
        rows.loc[30 + k, name] = value
    return [{k: None if pd.isna(v) else v for k, v in row.items()} for _, row in rows.iterrows()]


ROWS = new_rows()


@cache
def fitted(name):
    """The model, and its risks: a row for each patient, with NaN where it gives none or refuses."""
    formula, options = MODELS[name]
    model = liblogit.fit(formula, DATA, **options)
    risks = np.full((N_NEW, len(model.levels) or 1), np.nan)
    refused = np.zeros(N_NEW, bool)
    for k, row in enumerate(ROWS):
        try:
            table = model.predict_table(row)
            risks[k] = [table[key][0] for key in table if key.partition(":")[0] == "risk"]
        except liblogit.DataError:
            refused[k] = True
    assert N_NEW / 3 < np.isfinite(risks[:, 0]).sum() < N_NEW
    return model, risks, refused


def assert_same(got, name):
    got = np.array(got, float).reshape(N_NEW, -1)
    assert_allclose(got, fitted(name)[1], rtol=0, atol=1e-9 if "(1 |" in MODELS[name][0] else 1e-12)


def scorer_of(model):
    scorer = ctypes.c_void_p()
    check(
        library.logit_scorer_new(model._handle, 5 * bool(model.levels), None, ctypes.byref(scorer))
    )
    return scorer


def inputs_of(model):
    scorer = scorer_of(model)
    library.logit_scorer_inputs.restype = ctypes.POINTER(ctypes.c_char_p)
    names = library.logit_scorer_inputs(scorer)[: library.logit_scorer_n_inputs(scorer)]
    library.logit_scorer_free(scorer)
    return [name.decode() for name in names]


def run(*command, **options):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("named", [True, False])
def test_the_scorer_gives_the_risks_and_the_refusals(name, named):
    model, risks, refused = fitted(name)
    scorer, got, failed = scorer_of(model), np.empty(risks.shape), []
    names = [*ROWS[0]] if named else inputs_of(model)
    for row, out in zip(ROWS, got, strict=True):
        values = [row[key] for key in names]
        arrays = (
            (ctypes.c_char_p * len(names))(*map(str.encode, names)) if named else None,
            np.array([None if isinstance(v, str) else v for v in values], float).ctypes,
            (ctypes.c_char_p * len(names))(
                *(v.encode() if type(v) is str else None for v in values)
            ),
        )
        failed.append(
            library.logit_score(scorer, ctypes.c_int64(len(names)), *arrays, out.ctypes, None)
        )
    library.logit_scorer_free(scorer)
    assert_same(got, name)
    complete = [None not in (row[key] for key in inputs_of(model)) for row in ROWS]
    assert (np.array(failed, bool) == refused)[complete].all()


@pytest.mark.parametrize("name", MODELS)
def test_c(name, tmp_path):
    model, risks, _ = fitted(name)
    model.export("c", tmp_path / "risk.c", function_name="f")
    flags = "-std=c99 -pedantic -Wall -Wextra -Werror -shared -fPIC risk.c -o risk.so -lm"
    run("cc", *flags.split(), cwd=tmp_path)
    function, got = ctypes.CDLL(str(tmp_path / "risk.so")).f, np.empty(risks.shape)
    function.restype, names = ctypes.c_double, inputs_of(model)
    for row, out in zip(ROWS, got, strict=True):
        values = [
            ctypes.c_char_p(row[key] and row[key].encode())
            if DATA[key].dtype.kind == "O"
            else ctypes.c_double(math.nan if row[key] is None else row[key])
            for key in names
        ]
        if model.levels:
            function(*values, out.ctypes)
        else:
            out[0] = function(*values)
    assert_same(got, name)


def in_sqlite(model, rows, column_type=""):
    with sqlite3.connect(":memory:") as database:
        database.create_function("ERFC", 1, lambda x: None if x is None else math.erfc(x))
        columns = ", ".join('"' + key.replace('"', '""') + f'" {column_type}' for key in rows[0])
        database.execute(f"CREATE TABLE t ({columns})")
        places = ", ".join("?" * len(rows[0]))
        database.executemany(f"INSERT INTO t VALUES ({places})", [[*r.values()] for r in rows])
        return database.execute(f"SELECT {model.export('sql')} FROM t").fetchall()


@pytest.mark.parametrize("name", MODELS)
def test_sql(name):
    whole = [
        {k: int(v) if type(v) is float and v % 1 == 0 else v for k, v in r.items()} for r in ROWS
    ]
    assert_same(in_sqlite(fitted(name)[0], whole), name)


def test_sql_gives_no_risk_for_a_blank_that_sqlite_imported_as_text():
    model = fitted("probit")[0]
    rows = [{"age": age, "sex": "f"} for age in ("65", "", "NA")]
    (first,), *others = in_sqlite(model, rows, "TEXT")
    assert first == pytest.approx(model.predict({"age": 65, "sex": "f"}), abs=1e-12)
    assert others == [(None,), (None,)]


@pytest.mark.parametrize("name", MODELS)
def test_javascript(name, tmp_path):
    code = fitted(name)[0].export("js")
    assert code.isascii() and "</" not in code
    (tmp_path / "risk.js").write_text(
        f"{code}\nprint(JSON.stringify({json.dumps(ROWS)}.map(risk)))"
    )
    assert_same(json.loads(run("duk", tmp_path / "risk.js")), name)


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    """Each workbook with the patients typed in, as LibreOffice saves it."""
    openpyxl, folder = pytest.importorskip("openpyxl"), tmp_path_factory.mktemp("excel")
    for name in MODELS:
        book = openpyxl.load_workbook(io.BytesIO(fitted(name)[0].export("excel")))
        for column, key in enumerate(inputs_of(fitted(name)[0]), 1):
            assert book.active.cell(1, column).value == key
            for k, row in enumerate(ROWS):
                cell = book.active.cell(k + 2, column, row[key])
                cell.data_type = "s" if isinstance(row[key], str) else "n"
        book.save(folder / f"{name}.xlsx")
    fitted("probit")[0].export("excel", folder / "as written.xlsx")
    profile = f"-env:UserInstallation={folder.as_uri()}/profile"
    run(
        "soffice",
        profile,
        "--convert-to",
        "xlsx",
        "--outdir",
        folder / "out",
        *folder.glob("*.xlsx"),
    )
    return folder / "out"


@pytest.mark.parametrize("name", MODELS)
def test_excel(name, recalculated):
    sheet = pd.read_excel(recalculated / f"{name}.xlsx")
    assert_same(sheet.filter(regex="^risk")[:N_NEW], name)


def test_an_empty_workbook_opens_and_shows_no_risk(recalculated):
    sheet = pd.read_excel(recalculated / "as written.xlsx")
    assert list(sheet)[:3] == ["age", "sex", "risk"] and sheet.risk.isna().all()


@pytest.mark.parametrize(
    "formula, options, said",
    [
        ("y ~ age + strata(site)", {}, "matched"),
        ("y ~ age + I(y == 1 & age > 80)", {"separation": "limit"}, "infinite"),
        ("y ~ I(end - start)", {}, "is a date"),
    ],
)
def test_what_cannot_be_exported_is_refused(formula, options, said):
    start = np.datetime64("2020-01-01")
    data = DATA.assign(start=start, end=start + DATA.age.to_numpy("timedelta64[D]"))
    with pytest.raises(liblogit.LogitError, match=said):
        liblogit.fit(formula, data, **options).export("c")


def test_a_saved_model_exports_the_same_code():
    for name in MODELS:
        model = fitted(name)[0]
        assert liblogit.Model.from_bytes(model.to_bytes()).export("sql") == model.export("sql")


def test_rows_far_outside_are_marked():
    model = liblogit.fit("y ~ age + log(crp) + smokes", DATA.astype({"smokes": int}))
    rows = {"age": [50, 700, 95, 4, 700, None], "crp": [3, 3, 3, 3, 300, 300], "smokes": [0] * 6}
    assert model.predict_table(rows).outside == [None, "age", None, "age", "age, crp", "crp"]
    with pytest.warns(liblogit.RangeWarning, match="1 of the rows .* in smokes"):
        model.predict({"age": 50, "crp": 3, "smokes": 2})
