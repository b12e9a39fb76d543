"""The package beside mypy, notebooks, Arrow, statsmodels and scikit-learn's own tools."""

import ctypes
import dataclasses
import datetime
import decimal
import inspect
import os
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble, linear_model, pipeline, preprocessing

import liblogit
from liblogit import _keywords
from liblogit._coefficients import ModelHandle
from liblogit._column import FrameHandle
from liblogit._dataset import DatasetHandle
from liblogit._library import _library as library
from liblogit.sklearn import LogisticRegression, LogisticRegressionCV

N = 300
rng = np.random.default_rng(4)
DATA = pd.DataFrame(
    {
        "age": rng.integers(20, 90, N),
        "crp": np.round(rng.lognormal(1, 0.5, N), 2),
        "sex": rng.choice(["f", "m, a long level, <b>past</b> 12 bytes"], N),
        "y": rng.integers(0, 2, N),
    }
)
MODEL = liblogit.fit("y ~ rcs(age, 3) + log(crp) + sex", DATA)
X = rng.normal(size=(N, 3))

ACCEPTED = """
model = liblogit.fit(scipy.sparse.csr_array(X), y, lambda_=0.1, alpha=1, threads=np.int64(2))
model = liblogit.fit("y ~ x", {"y": y}, ci="profile", cluster=y, reference={"sex": "f"})
ratios: NDArray[np.float64] = model.odds_ratio
result = liblogit.evaluate(y, y, threshold=0.2, curves=True)
number: float = result.brier + result.sensitivity.estimate + model.aic + model["x"].p_value
code: str = liblogit.cross_validate(X, y, alpha=1).model.export("sql")
""".strip().splitlines()
REJECTED = """
liblogit.fit(X, y, lamda=0.1)
liblogit.fit(X, y, ci="profil")
liblogit.fit(X, y, replicates=10)
result.sensitivty
model.params
model.predict(X, treshold=0.2)
model.export("fortran")
liblogit.validate(X, y).sensitivity
""".strip().splitlines()


def test_mypy_rejects_just_the_mistakes(tmp_path):
    pytest.importorskip("mypy"), pytest.importorskip("scipy-stubs")
    start = ["import liblogit, numpy as np, scipy.sparse", "from numpy.typing import NDArray"]
    lines = [*start, "X, y = np.ones((9, 2)), np.ones(9)", *ACCEPTED, *REJECTED]
    (tmp_path / "study.py").write_text("\n".join(lines))
    (tmp_path / "liblogit").symlink_to(Path(liblogit.__file__).parent)
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "--cache-dir", os.devnull]
    said = subprocess.run(
        [*command, "study.py"], cwd=tmp_path, capture_output=True, text=True
    ).stdout
    wrong = {int(line.split(":")[1]) for line in said.splitlines() if ": error:" in line}
    assert [lines[number - 1] for number in sorted(wrong)] == REJECTED, said


def test_the_keywords_are_those_of_the_library():
    script = runpy.run_path(str(Path(__file__).parents[3] / "scripts/python-keywords.py"))
    assert script["source"]() == inspect.getsource(_keywords), "run scripts/python-keywords.py"


def test_everything_public_has_a_docstring():
    things = [getattr(liblogit, name) for name in liblogit.__all__ if name != "__version__"]
    for kind in (liblogit.Model, liblogit.Path, liblogit.Result, liblogit.Table, liblogit.Plot):
        members = inspect.getmembers(
            kind, lambda x: inspect.isfunction(x) or isinstance(x, property)
        )
        things += [member for name, member in members if not name.startswith("_")]
    assert [thing for thing in things if not inspect.getdoc(thing)] == []


def test_notebooks_get_tables_in_which_text_stays_text():
    for shown in (MODEL, MODEL.summary, MODEL.coefficients, MODEL.margins(DATA)):
        page = shown._repr_html_()
        assert "<table" in page and "&lt;b&gt;past" in page and "<b>" not in page
        assert "<html" not in page


@pytest.mark.parametrize(
    "name, said",
    [("params", "coef"), ("bse", "std_error"), ("llf", "log_likelihood"), ("aicc", "'aic'")],
)
def test_other_spellings_lead_to_ours(name, said):
    with pytest.raises(AttributeError, match=said):
        getattr(MODEL, name)
    assert all(hasattr(MODEL, ours) for ours in MODEL._foreign.values() if ours.isidentifier())
    with pytest.raises(TypeError, match=r"print\(model.summary\)"):
        MODEL.summary()


@pytest.mark.parametrize(
    "name, said", [("lamda", "'lambda_'"), ("penalty", "L1 .the lasso"), ("l1_ratio", "'alpha'")]
)
def test_a_wrong_option_names_ours(name, said):
    with pytest.raises(liblogit.UsageError, match=said):
        liblogit.fit(X, DATA.y, **{name: 1})


def test_patsys_formulas_give_the_fit_of_statsmodels():
    formula = "y ~ C(sex) + np.log(crp) + I(age**2)"
    theirs = pytest.importorskip("statsmodels.formula.api").logit(formula, DATA).fit(disp=0)
    ours = liblogit.fit(formula, DATA)
    assert_allclose([ours.coef, ours.std_error], [theirs.params, theirs.bse], 1e-8)
    assert ours["np.log(crp)"].p_value == pytest.approx(theirs.pvalues["np.log(crp)"])
    with pytest.raises(KeyError, match=r"did you mean .*np.log\(crp\)"):
        ours["log(crp)"]
    with pytest.raises(liblogit.UsageError, match="relevel"):
        liblogit.fit("y ~ C(sex, Treatment('f'))", DATA)


def test_one_patient():
    row, want = DATA.iloc[5], MODEL.predict(DATA)[5]
    record = dataclasses.make_dataclass("Patient", row.index)(*row)
    for patient in (row, dict(row), record, [*DATA.itertuples()][5], DATA.to_records()[5]):
        risk = MODEL.predict(patient)
        assert isinstance(risk, float) and risk == want
    assert np.isnan(MODEL.predict({**row, "age": None}))
    assert MODEL.predict_table(row, interval=True).risk_low < want


def test_dates_of_any_kind_are_subtracted_as_days():
    start = np.datetime64("1969-12-01") + rng.integers(0, 99, N)
    data = pd.DataFrame({"y": DATA.y, "start": start, "end": start + DATA.age.to_numpy()})
    data.loc[3, "end"] = pd.NaT
    want = liblogit.fit("y ~ age", DATA.drop(3)).coef
    zoned = data.assign(end=data.end.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"))
    plain = data.assign(start=data.start.dt.date)
    for given in (data, zoned, plain, pl.from_pandas(data), pa.Table.from_pandas(plain)):
        model = liblogit.fit("y ~ I(end - start)", given)
        assert_allclose(model.coef, want, 1e-12)
    patient = {"start": datetime.date(2020, 2, 1), "end": "2020-03-01"}
    assert model.predict(patient, "log_odds") == pytest.approx(want @ [1, 29])
    with pytest.raises(liblogit.DataError, match="not a date"):
        model.predict({"start": 1580515200, "end": 1583020800})


def fit_from_stream(table, formula):
    """Through the C interface, as a C program would."""
    capsule, get = table.__arrow_c_stream__(), ctypes.pythonapi.PyCapsule_GetPointer
    get.restype, get.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
    stream = ctypes.c_void_p(get(capsule, b"arrow_array_stream"))
    frame = FrameHandle.made_by(library.logit_frame_from_arrow, stream, ctypes.c_int64(0), None)
    del capsule, table
    rows = DatasetHandle.made_by(library.logit_dataset_from_frame, frame, formula.encode(), None)
    return liblogit.Model(ModelHandle.made_by(library.logit_fit, rows, None))


def test_a_frame_reads_arrows_c_stream():
    start = pd.Timestamp("1969-12-01") + pd.to_timedelta(rng.integers(0, 9999, N), "D")
    data = DATA.assign(
        age=DATA.age.astype("Int16").mask(rng.random(N) < 0.1),
        x=X[:, 0],
        single=X[:, 1].astype("float32"),
        flag=X[:, 2] > 0,
        stage=pd.Categorical(rng.choice(np.array(["low", "high", None]), N), ["low", "high"]),
        start=start.date,
        end=start + pd.to_timedelta(rng.integers(0, 999, N), "h"),
        cost=[decimal.Decimal(int(k)) / 100 for k in rng.integers(-999, 999, N)],
    )
    formula = "y ~ age + x + sex + single + flag + stage + I(end - start) + cost"
    want = liblogit.fit(formula, data.astype({"cost": float})[7:])
    table = pa.Table.from_pandas(data)
    batches = pa.concat_tables([table[7:100], table[100:100], table[100:]])
    for given in (
        table[7:],
        batches,
        pl.from_arrow(table).cast({"stage": pl.Enum(["low", "high"])})[7:],
    ):
        model = fit_from_stream(given, formula)
        assert model.names == want.names
        assert_allclose(model.coef, want.coef, 1e-12)
    with pytest.raises(liblogit.DataError, match="'x' has Arrow's type"):
        fit_from_stream(pa.table({"x": [[1]]}), "y ~ x")


@pytest.mark.parametrize("kind", [LogisticRegression, LogisticRegressionCV])
@pytest.mark.parametrize("labels", [DATA.y, np.resize(["a", "b", "c"], N)], ids=["two", "three"])
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_the_estimators_pass_for_scikit_learns(kind, labels):
    skl2onnx, runtime = pytest.importorskip("skl2onnx"), pytest.importorskip("onnxruntime")
    assert isinstance(kind(), getattr(linear_model, kind.__name__))
    model = pipeline.make_pipeline(preprocessing.StandardScaler(), kind()).fit(X, labels)
    single = X.astype(np.float32)
    for options in (None, {"zipmap": False}):
        graph = skl2onnx.to_onnx(model, single, options=options).SerializeToString()
        classes, risks = runtime.InferenceSession(graph).run(None, {"X": single})
        assert_allclose(pd.DataFrame(risks), model.predict_proba(X), atol=1e-6)
        assert_array_equal(classes, model.predict(X))


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("parameters", [{}, {"class_weight": "balanced"}, {"l1_ratio": 1}])
def test_bagging_with_a_class_that_some_samples_lack(n_classes, parameters):
    y = np.append((X[1:, 0] + X[1:, 1] * X[1:, 2] > 0) * (n_classes - 2), n_classes - 1)
    rows = np.roll(X, -1, 0)
    ours = ensemble.BaggingClassifier(LogisticRegression(**parameters), random_state=1).fit(rows, y)
    lacking = [N - 1 not in drawn for drawn in ours.estimators_samples_]
    assert any(lacking) and not all(lacking)
    for model, lacks in zip(ours.estimators_, lacking, strict=True):
        assert (model.predict_proba(rows)[:, -1].max() < 1e-8) == lacks
    if not parameters:
        exact = linear_model.LogisticRegression(tol=1e-12, max_iter=9999)
        theirs = ensemble.BaggingClassifier(exact, random_state=1).fit(rows, y)
        assert_allclose(ours.predict_proba(rows), theirs.predict_proba(rows), atol=1e-5)
