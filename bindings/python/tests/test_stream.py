"""A streamed file must give what the same file gives in memory: the model, or the refusal."""

import os
import re

import numpy as np
import polars as pl
import pytest
from cohort import FORMULAS, assert_same_model, cohort

import liblogit

N = 300_000  # three chunks


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("stream") / "cohort.csv"
    columns = cohort(N).astype(object).replace({np.nan: None}).to_dict("list")
    pl.DataFrame(columns).write_csv(path)
    return path


@pytest.mark.parametrize(("formula", "options"), FORMULAS)
def test_the_model_is_that_of_memory(path, formula, options):
    streamed = liblogit.fit(formula, path, stream=True, **options)
    assert_same_model(streamed, liblogit.fit(formula, path, **options))


def test_threads_do_not_change_the_bits(path):
    fits = [liblogit.fit("dead ~ scale(age) * site", path, stream=True, threads=t) for t in (1, 3)]
    assert fits[0].to_bytes() == fits[1].to_bytes()


def test_a_path_is_that_of_memory(path):
    formula, options = (
        "dead ~ age + dose + site",
        {"alpha": 1, "lambdas": [0.05, 0.001], "tolerance": 1e-12},
    )
    streamed = liblogit.path(formula, path, stream=True, **options)
    np.testing.assert_allclose(streamed.coef, liblogit.path(formula, path, **options).coef, 1e-9)


def write_with(path, changes):
    """Columns y, x and g, with some rows replaced. A blank line keeps rows and lines apart."""
    rows = [f"{i * 7 % 11 % 2};{i % 20011};{'abc'[i % 3]}" for i in range(150_000)]
    rows[9] += "\n"
    for row, text in changes.items():
        rows[row] = text
    path.write_text("y;x;g\n" + "\n".join(rows) + "\n")


@pytest.mark.parametrize(
    ("formula", "changes", "mention"),
    [
        ("y ~ x", {-5: "1;high;a"}, "line 149998, column 'x': 'high' is not a number"),
        ("y ~ log(x + 1)", {-5: "1;high;a"}, "line 149998, column 'x': 'high' is not a number"),
        ("y ~ x", {3: "1;2.5;a", -5: "1;2,5;a"}, "decimal"),
        ("y ~ x", {-5: "1;Inf;a"}, "line 149998.*infinite"),
        ("y ~ scale(x)", {-5: "1;Inf;a"}, "line 149998.*infinite"),
        ("y ~ sqrt(x)", {-5: "1;-1;a"}, "undefined at line 149998"),
        ("y ~ g", {-5: "1;1;A"}, "line 149998.*another spelling"),
        ("y ~ g", {-5: "1;1;#DIV/0!"}, "spreadsheet"),
        ("y ~ I(g == 'd')", {}, "no row has that value"),
        ("y ~ x", {-5: "2;1;a"}, "two values.*line 149998"),
        ("g ~ x", {}, "two values"),
        ("x ~ g", {}, "two values"),
        ("y ~ y + x", {}, "also be a predictor"),
        ("y ~ factor(x < 0)", {}, "in every row"),
        ("y ~ scale(0 * x + 0.1)", {}, "nothing to scale by"),
        ("y ~ x", {-5: "1;1"}, "line 149998 ends before"),
        ("y ~ x", {-1: "Total;1;a"}, "totals"),
        ("y ~ x", {-1: f"1;{sum(i % 20011 for i in range(149_999))};a"}, "sum of the values"),
        ("y ~ x + g", {-5: "1;1;d"}, "g = d"),
    ],
)
def test_the_refusal_is_that_of_memory(tmp_path, formula, changes, mention):
    write_with(tmp_path / "rows.csv", changes)
    errors = []
    for stream in (False, True):
        with pytest.raises(liblogit.LogitError, match=mention) as caught:
            liblogit.fit(formula, tmp_path / "rows.csv", stream=stream)
        # Streamed rows have fewer remedies for separation.
        cause = re.sub("(?<=is infinite).*", "", str(caught.value))
        errors.append((caught.value.code, cause))
    assert errors[0] == errors[1]


@pytest.mark.parametrize("last", ["2,5", "2.5", "1.234,5"])
def test_a_late_cell_decides_what_an_early_one_means(tmp_path, last):
    write_with(
        tmp_path / "rows.csv", {3: "1;1.234;a" if last != "2,5" else "1;1,234;a", -5: f"1;{last};a"}
    )
    fits = [liblogit.fit("y ~ scale(x)", tmp_path / "rows.csv", stream=s) for s in (True, False)]
    assert_same_model(*fits)


@pytest.mark.parametrize(
    ("formula", "options", "mention"),
    [
        ("dead ~ rcs(age, 4)", {}, "give its knots, as in rcs"),
        ("dead ~ age", {"cluster": "site"}, "all the rows at once"),
        ("dead ~ age", {"firth": True}, "all the rows at once"),
        ("dead ~ age", {"solver": "sgd"}, "^gradient descent .* all the rows at once"),
        ("dead ~ age", {"weights": np.ones(N)}, "name any further columns"),
        ("dead ~ id", {}, "over 10000 different values"),
    ],
)
def test_what_needs_all_the_rows_is_refused(path, formula, options, mention):
    with pytest.raises(liblogit.LogitError, match=mention):
        liblogit.fit(formula, path, stream=True, **options)


@pytest.mark.parametrize(
    ("resample", "mention"),
    [
        (liblogit.cross_validate, "^cross-validation needs all the rows at once"),
        (liblogit.validate, "^the bootstrap needs all the rows at once"),
        (liblogit.report, "it is for: fitting a model or a path to a file"),
    ],
)
def test_resampling_is_refused(path, resample, mention):
    with pytest.raises(liblogit.UsageError, match=mention):
        resample("dead ~ age", path, stream=True)


def open_files():
    """On Windows, a temporary file that stays open also stays on disk."""
    return 0 if os.name == "nt" else len(os.listdir("/dev/fd"))


def test_no_file_stays_open_or_on_disk(path, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    before = open_files()
    liblogit.fit("dead ~ age", path, stream=True)
    assert (open_files(), os.listdir(tmp_path)) == (before, [])


def test_predictions_by_chunk_are_those_of_the_whole(path, tmp_path):
    model = liblogit.fit("dead ~ age + site + factor(stage) + late", path)
    model.predict_file(path, tmp_path / "risks.csv", keep="id")
    written = pl.read_csv(tmp_path / "risks.csv", schema_overrides={"risk": float}, columns=[0, 1])
    np.testing.assert_array_equal(written["risk"].to_numpy(), model.predict(path))
    assert written["id"][-1] == f"p{N - 1}"
    with pytest.raises(liblogit.UsageError, match="is the input"):
        model.predict_file(path, path)
