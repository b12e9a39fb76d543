"""Seeded data, kept as files of raw doubles so that every language reads the same bits."""

import os
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import scipy.sparse
from numpy.typing import NDArray
from scipy.special import expit

Array = NDArray[np.float64]

CACHE = Path(os.environ.get("BENCH_DATA", Path(__file__).parents[1] / "build/bench/data"))
LEVELS = ["current", "former, heavy", "former, light", "never", 'said "no"']


@dataclass(frozen=True)
class Data:
    """An outcome y and columns x1, x2, ... A case's `data` table sets these fields."""

    rows: int
    columns: int = 20
    kind: str = "dense"  # or "sparse" indicators, or "scores" whose columns are risks
    correlation: float = 0.6  # of each column with the one before
    signals: int = 0  # columns that affect the outcome; 0 is all
    intercept: float = -1.5
    raw_units: bool = False  # each column has its own scale and origin
    sort: bool = False  # by the outcome, and then by x1
    indicators: int = 0  # the last columns are 1 in about 100 rows, and otherwise 0
    factors: int = 0  # the last columns hold five codes, which frames and files spell as text
    group_size: int = 0  # the last column numbers groups of rows, each with its own intercept
    survey: bool = False  # the two columns before that are sampling weights, and the groups' strata
    grades: int = 0  # the outcome has this many ordered levels
    gaps: bool = False  # every other column misses 15% of its values
    levels: int = 0  # the last column numbers this many sites, and every 30th has no events
    decimals: int = 0  # 0 keeps every digit

    @property
    def folder(self) -> Path:
        changed = (f.name for f in fields(self) if getattr(self, f.name) != f.default)
        return CACHE / ",".join(f"{name}={getattr(self, name)}" for name in changed)

    def file(self, name: str, write: Callable[[Path], object]) -> Path:
        """A file that is derived from these rows; `write` makes it if it is not yet there."""
        path = self.folder / name
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(f".{os.getpid()}")
            write(draft)
            draft.rename(path)
        return path

    def generate(self) -> None:
        def write(path: Path) -> None:
            make = {"dense": dense, "sparse": sparse, "scores": scores}[self.kind]
            for name, values in make(self, np.random.default_rng(1)).items():
                values.tofile(self.folder / name)
            path.touch()

        self.file("complete", write)

    def read(self, name: str, dtype: type = np.float64) -> NDArray[Any]:
        return np.fromfile(self.folder / name, dtype)

    def matrix(self) -> Any:
        shape = (self.rows, self.columns)
        if self.kind != "sparse":
            return self.read("rows").reshape(shape)
        parts = self.read("values"), self.read("indices", np.int32), self.read("starts", np.int32)
        return scipy.sparse.csr_matrix(parts, shape)

    def by_column(self) -> Path:
        return self.file("columns", lambda path: self.matrix().T.copy().tofile(path))

    def named_columns(self) -> dict[str, NDArray[Any]]:
        columns = list(np.fromfile(self.by_column()).reshape(self.columns, self.rows))
        for j in range(self.columns - self.factors, self.columns):
            columns[j] = np.array(LEVELS, object)[columns[j].astype(int)]
        return {"y": self.read("y")} | {f"x{j}": x for j, x in enumerate(columns, 1)}

    def csv(self) -> Path:
        return self.file("data.csv", lambda path: self.table().write_csv(path))

    def stata(self) -> Path:
        frame = self.table().to_pandas
        return self.file("data.dta", lambda path: frame().to_stata(path, write_index=False))

    def table(self) -> pl.DataFrame:
        return pl.DataFrame(self.named_columns(), nan_to_null=True)

    def lambdas(self, ratio: float) -> Path:
        """100 values, down from the least at which the lasso selects nothing."""

        def write(path: Path) -> None:
            y = self.read("y")
            largest = np.abs((y - y.mean()) @ self.matrix()).max() / self.rows
            np.geomspace(largest, largest * ratio, 100).tofile(path)

        return self.file(f"lambdas={ratio}", write)


def outcomes(log_odds: Array, rng: np.random.Generator) -> Array:
    return (rng.logistic(size=len(log_odds)) < log_odds).astype(float)


def grades(log_odds: Array, count: int, rng: np.random.Generator) -> Array:
    latent = log_odds + rng.logistic(size=len(log_odds))
    return np.digitize(latent, np.quantile(latent, np.arange(1, count) / count)).astype(float)


def dense(data: Data, rng: np.random.Generator) -> dict[str, NDArray[Any]]:
    n, p, signals = data.rows, data.columns, data.signals or data.columns
    beta = np.zeros(p)  # drawn first, so that every size has the same model
    beta[rng.permutation(p)[:signals]] = rng.normal(0, 1.5 / signals**0.5, signals)
    scale, origin = 10 ** rng.uniform(-1, 2, p), rng.uniform(0, 100, p)

    X = rng.standard_normal((p, n))
    for j in range(1, p):
        X[j] = data.correlation * X[j - 1] + (1 - data.correlation**2) ** 0.5 * X[j]
    X[p - data.indicators :] = rng.random((data.indicators, n)) < 100 / n
    X[p - data.factors :] = rng.integers(0, len(LEVELS), (data.factors, n))
    log_odds = beta @ X + data.intercept
    if data.group_size:
        groups = np.arange(n) // data.group_size
        X[-1] = groups
        log_odds += rng.normal(size=n)[groups]
    if data.survey:
        X[-3], X[-2] = rng.lognormal(5, 0.7, n), X[-1] % 5
    y = grades(log_odds, data.grades, rng) if data.grades else outcomes(log_odds, rng)
    if data.gaps:
        X[::2][rng.random(X[::2].shape) < 0.15] = np.nan
    if data.levels:
        X[-1] = rng.integers(0, min(data.levels, n // 30), n)  # fewer, in a smoke test
        y[X[-1] % 30 == 29] = 0
    X = X.T.copy()
    if data.raw_units:
        X = X * scale + origin
    if data.decimals:
        X = X.round(data.decimals)
    order = np.lexsort((X[:, 0], y)) if data.sort else slice(None)
    return {"rows": X[order], "y": y[order], "w": rng.exponential(size=n)}


def sparse(data: Data, rng: np.random.Generator) -> dict[str, NDArray[Any]]:
    """About 40 indicators in a row, with a long tail of rare ones, as diagnosis codes have."""
    n, p = data.rows, data.columns
    beta = np.where(rng.random(p) < 0.1, rng.normal(size=p), 0)
    codes = (p * rng.random(40 * n) ** 3).astype(np.int32)
    X = scipy.sparse.csr_matrix((np.ones(40 * n), codes, 40 * np.arange(n + 1)), (n, p))
    X.sum_duplicates()
    X.data[:] = 1
    log_odds = X @ beta + data.intercept
    y = grades(log_odds, data.grades, rng) if data.grades else outcomes(log_odds, rng)
    return {"values": X.data, "indices": X.indices, "starts": X.indptr, "y": y}


def scores(data: Data, rng: np.random.Generator) -> dict[str, NDArray[Any]]:
    """x1 is the true risk, and any other columns are noisier versions of it."""
    log_odds = rng.normal(data.intercept, 1.5, data.rows)
    noise = rng.normal(size=(data.rows, data.columns)) * np.arange(data.columns)
    risks, weights = expit(log_odds[:, None] + noise), rng.exponential(size=data.rows)
    return {"rows": risks, "y": outcomes(log_odds, rng), "w": weights}
