"""The command on files that pandas, readstat and LibreOffice wrote. R's tests have haven's."""

import gzip
import json
import os
import shutil
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import liblogit

openpyxl, pyreadstat = pytest.importorskip("openpyxl"), pytest.importorskip("pyreadstat")
BUILT = os.path.join(os.path.dirname(os.environ.get("LIBLOGIT_LIBRARY", "")), "logit")
LOGIT = os.path.abspath(BUILT) if os.path.isfile(BUILT) else shutil.which("logit")

N = 200
rng = np.random.default_rng(3)
start = pd.Timestamp("1965-03-01") + pd.to_timedelta(rng.integers(0, 20000, N), "D")
DATA = pd.DataFrame(
    {
        "y": rng.integers(0, 2, N),
        "age": np.where(rng.random(N) < 0.1, np.nan, np.round(rng.normal(60, 9, N), 1)),
        "dose": rng.random(N),
        "town": rng.choice(["Malmö", 'a, "b"', "c"], N),
        "start": start,
        "stop": start + pd.to_timedelta(rng.integers(1, 60, N), "D"),
        "grade": rng.choice([1, 2, 10], N),
    }
)
FORMULA = 'y ~ age + dose + town + I(stop - start) + I(start < as.Date("1990-01-01"))'
GRADES = {1: "mild", 2: "moderate", 10: "critical"}


def logit(*words):
    done = subprocess.run([LOGIT, *map(str, words), "--json"], capture_output=True, timeout=20)
    answer = json.loads(done.stdout or done.stderr)
    return answer["error"]["message"] if done.returncode else answer


def estimates(*words):
    answer = logit("fit", *words)
    assert isinstance(answer, dict), answer
    return {term: row["estimate"] for term, row in answer["coefficients"].items()}


def assert_fits_as_csv(path, *options, rtol=0):
    DATA.to_csv(path.with_name("plain.csv"), index=False)
    got, want = estimates(path, FORMULA, *options), estimates(path.with_name("plain.csv"), FORMULA)
    assert list(got) == list(want)
    assert_allclose([*got.values()], [*want.values()], rtol)


def tool(*command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    subprocess.run(command, check=True, capture_output=True)


WRITERS = {
    "a.csv.gz": lambda path: DATA.to_csv(path, index=False),
    "old.dta": lambda path: DATA.to_stata(path, convert_dates={"start": "td"}, version=114),
    "a.DTA": lambda path: DATA.to_stata(path, version=118),
    "a.dta.gz": lambda path: DATA.to_stata(path, version=118),
    "a.xlsx": lambda path: DATA.to_excel(path, index=False),
    "a.sav": lambda path: pyreadstat.write_sav(DATA, path),
    "a.zsav": lambda path: pyreadstat.write_sav(DATA, path, compress=True),
    "a.xpt": lambda path: pyreadstat.write_xport(DATA, path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_gives_the_fit_of_its_csv(name, tmp_path):
    WRITERS[name](tmp_path / name)
    assert_fits_as_csv(tmp_path / name, rtol=1e-10 if name.endswith(("xlsx", "xpt")) else 0)


@pytest.mark.parametrize("name", WRITERS)
def test_a_damaged_file_is_refused(name, tmp_path):
    path = tmp_path / name
    WRITERS[name](path)
    whole = path.read_bytes()
    for damaged in (whole[: len(whole) * 2 // 3 | 1], b"", b"y,age\n1,2\n" * 40):
        path.write_bytes(damaged)
        said = logit("fit", path, "y ~ age")
        assert isinstance(said, str) and name in said and ("damaged" in said or "cut short" in said)


@pytest.mark.parametrize("ending", ["sas7bdat", "sav", "xpt"])
def test_the_files_of_readstat(ending, tmp_path):
    data = DATA.drop(columns=["start", "stop"]).astype({"y": float, "grade": float})
    pyreadstat.write_dta(data, tmp_path / "a.dta")
    tool("readstat", tmp_path / "a.dta", tmp_path / f"a.{ending}")
    got = estimates(tmp_path / f"a.{ending}", "y ~ .")
    assert_allclose([*got.values()], liblogit.fit("y ~ .", data).coef, 1e-10)


def test_a_workbook_of_libreoffice_with_a_title(tmp_path):
    (tmp_path / "a.csv").write_text("Our study\n\n" + DATA.to_csv(index=False), "utf-8")
    options = [f"-env:UserInstallation={tmp_path.as_uri()}/profile", "--infilter=CSV:44,34,76"]
    tool("soffice", *options, "--convert-to", "xlsx", "--outdir", tmp_path, tmp_path / "a.csv")
    assert_fits_as_csv(tmp_path / "a.xlsx", rtol=1e-10)
    assert_fits_as_csv(tmp_path / "a.xlsx", "--header-line", 3, "--stream", rtol=1e-8)


def test_sheets(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        pd.DataFrame().to_excel(book, sheet_name="Empty")
        DATA.to_excel(book, sheet_name="Patients", index=False, startrow=2, startcol=1)
        DATA[:1].to_excel(book, sheet_name="Hidden")
        book.sheets["Hidden"].sheet_state = "hidden"
    assert_fits_as_csv(path, rtol=1e-10)
    with pd.ExcelWriter(path, mode="a") as book:
        DATA[:1].to_excel(book, sheet_name="Notes")
    assert "--sheet: 'Empty', 'Patients'" in logit("fit", path, FORMULA)
    assert "no sheet 'x'" in logit("fit", path, FORMULA, "--sheet", "x")
    for sheet in ("Patients", 2):
        assert_fits_as_csv(path, "--sheet", sheet, rtol=1e-10)


def test_a_formula_with_no_value_is_refused_and_a_bad_cell_has_its_row(tmp_path):
    for value, said in (("=1+1", "row 7 of"), ("old", "line 7, column 'age'")):
        DATA.to_excel(path := tmp_path / "a.xlsx", index=False)
        book = openpyxl.load_workbook(path)
        book.active["B7"] = value
        book.save(path)
        assert said in logit("fit", path, "y ~ age")


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_labels_and_declared_missing_values(ending, tmp_path):
    data = DATA[["y", "age", "grade"]].assign(pain=rng.integers(0, 11, N)).astype(float)
    coded, path = data.copy(), tmp_path / f"a.{ending}"
    labels = {
        "column_labels": {"age": "Age, in years", "grade": "Severity"},
        "variable_value_labels": {"grade": GRADES, "y": {0: "well", 1: "ill"}, "pain": {0: "none"}},
    }
    if ending == "sav":
        coded["age"] = coded.age.fillna(-1)
        pyreadstat.write_sav(coded, path, missing_ranges={"age": [-1]}, **labels)
    else:
        coded["age"] = coded.age.astype(object).fillna("a")
        pyreadstat.write_dta(coded, path, missing_user_values={"age": ["a"]}, **labels)
    got = estimates(path, "y ~ age + grade + pain")
    assert list(got) == ["(Intercept)", "age", "grademoderate", "gradecritical", "pain"]
    assert_allclose(
        [*got.values()], liblogit.fit("y ~ age + factor(grade) + pain", data).coef, 1e-12
    )
    ordinal = logit("fit", path, "grade ~ age", "--family", "ordinal")
    assert [*ordinal["levels"]] == [*GRADES.values()]
    for command in ("describe", "effects"):
        table = json.dumps(logit(command, path, "y ~ age + grade", "--label", "grade=Grade"))
        assert "Age, in years" in table and "Grade" in table and "Severity" not in table


def test_a_stata_float_is_the_decimal_that_was_typed(tmp_path):
    DATA.astype({"age": "float32"}).to_stata(tmp_path / "a.dta", version=118)
    assert_fits_as_csv(tmp_path / "a.dta")


def test_a_model_of_decimal_commas_reads_a_workbook_with_points(tmp_path):
    data = DATA.assign(dose=np.round(DATA.dose + 1, 3))
    data.to_csv(tmp_path / "a.csv", sep=";", decimal=",")
    data.to_excel(tmp_path / "a.xlsx")
    logit("fit", tmp_path / "a.csv", "y ~ dose", "--save", tmp_path / "m.json")
    risks = [row["risk"] for row in logit("predict", tmp_path / "m.json", tmp_path / "a.xlsx")]
    assert_allclose(risks, liblogit.fit("y ~ dose", data).predict(data), 1e-12)


def test_a_file_that_expands_past_the_limit_is_refused(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"0," * 500_000) * 300)
    assert "expands past 200 MB" in logit("fit", tmp_path / "a.csv.gz", "y ~ x")
    DATA[:1].to_excel(tmp_path / "small.xlsx")
    corner = '<worksheet><row r="1000000"><c r="XFD1000000"><v>1</v></c></row></worksheet>'
    entities = '<!DOCTYPE a [<!ENTITY a "aaaa">]><worksheet>&a;</worksheet>'
    for sheet, said in ((corner, "expands past"), (entities, "damaged")):
        with (
            zipfile.ZipFile(tmp_path / "small.xlsx") as old,
            zipfile.ZipFile(tmp_path / "a.xlsx", "w") as new,
        ):
            for member in old.namelist():
                new.writestr(member, sheet if "sheet1" in member else old.read(member))
        assert said in logit("fit", tmp_path / "a.xlsx", "y ~ x")


def test_a_model_remembers_declared_codes(tmp_path):
    coded, model = DATA.assign(age=DATA.age.fillna(-2.5)), tmp_path / "model.json"
    ranges = {"age": [{"lo": -9, "hi": -1}, 999], "dose": [7]}
    pyreadstat.write_sav(coded, tmp_path / "a.sav", missing_ranges=ranges)
    logit("fit", tmp_path / "a.sav", "y ~ age", "--save", model)
    risks = liblogit.load(model).predict({"age": [-8, -2.5, 999, 50]})
    assert list(np.isnan(risks)) == [True, True, True, False]
    assert "dose" not in model.read_text()


@pytest.mark.parametrize("test", ["grade == 10", "grade %in% c(2, 10)", "factor(grade) == 10"])
def test_a_code_is_not_compared_with_its_label(test):
    model = liblogit.fit(f"y ~ I({test})", DATA)
    by_code = DATA.assign(grade=pd.Categorical(DATA.grade))
    assert_allclose(model.predict(by_code), model.predict(DATA))
    with pytest.raises(liblogit.DataError, match="numbers are needed"):
        model.predict(DATA.assign(grade=pd.Categorical(DATA.grade.map(GRADES))))


def test_a_date_is_compared_with_text():
    plain = DATA.assign(late=DATA.start >= "1990-01-01", days=(DATA.stop - DATA.start[0]).dt.days)
    model = liblogit.fit(f'y ~ I(start >= "1990-01-01") + I(stop - "{start[0]:%Y-%m-%d}")', DATA)
    assert_allclose(model.coef, liblogit.fit("y ~ late + days", plain).coef)
    patient = {"start": "1990-01-01", "stop": "1990-02-01"}
    assert_allclose(model.predict(patient), model.predict_table(patient)["risk"][0])
    with pytest.raises(liblogit.UsageError, match="not a number"):
        liblogit.fit('y ~ I(log(dose) > "1990-01-01")', DATA)


@pytest.mark.parametrize(
    "ask",
    [
        lambda formula: liblogit.fit(formula, DATA).importance(DATA),
        lambda formula: liblogit.fit(formula, DATA).margins(DATA),
        lambda formula: liblogit.nomogram(liblogit.fit(formula, DATA)),
        lambda formula: liblogit.fit(formula, DATA, impute=2),
        lambda formula: liblogit.report(formula, DATA),
    ],
)
def test_what_goes_column_by_column_refuses_dates(ask):
    with pytest.raises(liblogit.UsageError, match="cannot use dates"):
        ask("y ~ age + I(stop - start)")


def test_a_mark_of_gaps_has_no_margin_beside_their_filling():
    for filling in (0, 60):
        model = liblogit.fit(f"y ~ is.na(age) + ifelse(is.na(age), {filling}, age)", DATA)
        assert list(model.margins(DATA).margins["term"]) == ["age"]
    alone = liblogit.fit("y ~ is.na(age)", DATA).margins(DATA).margins["estimate"]
    assert_allclose(alone, DATA.y[DATA.age.isna()].mean() - DATA.y[DATA.age.notna()].mean())


def test_a_workbook_with_decimal_commas_in_text(tmp_path):
    typed = [str(x).replace(".", ",") if i % 2 else x for i, x in enumerate(DATA.dose)]
    DATA.assign(dose=typed).to_excel(tmp_path / "a.xlsx", index=False)
    assert "decimal comma" in logit("fit", tmp_path / "a.xlsx", "y ~ dose")
    assert_fits_as_csv(tmp_path / "a.xlsx", "--decimal", "comma", rtol=1e-11)
