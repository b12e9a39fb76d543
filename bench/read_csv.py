"""Times a fit from a CSV file beside polars and scikit-learn, on files of several kinds.

Usage: python bench/read_csv.py [--rows 1000000]
"""

import argparse
import tempfile
import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

import liblogit

LEVELS = np.array(["current", "former, heavy", "former, light", "never", 'said "no"'])


def workloads(n: int) -> Iterator[tuple[str, pl.DataFrame, dict[str, str]]]:
    rng = np.random.default_rng(1)
    X = rng.normal(size=(n, 20))
    y = (rng.logistic(size=n) < X @ rng.normal(0, 0.3, 20)).astype(int)
    numbers = pl.DataFrame({"y": y} | {f"x{j}": X[:, j] for j in range(20)})
    rounded = numbers.with_columns(pl.exclude("y").round(4))
    texts = rounded[:, :5].with_columns(
        pl.Series(f"t{j}", LEVELS[rng.integers(0, len(LEVELS), n)]) for j in range(4)
    )
    yield "4 decimals", rounded, {}
    yield "17 digits", numbers, {}
    yield "quoted numbers", rounded, {"quote_style": "always"}
    yield "quoted text", texts, {"quote_style": "non_numeric"}


def ours(path: Path) -> NDArray[np.float64]:
    return liblogit.fit("y ~ .", data=path).coef[1:]


def peer(path: Path) -> NDArray[np.float64]:
    frame = pl.read_csv(path)
    indicators = [
        (pl.col(name) == str(level)).alias(name + level)
        for name in frame.select(pl.col(pl.String)).columns
        for level in LEVELS[1:]
    ]
    table = frame.select(pl.exclude(pl.String), *indicators).to_numpy()
    model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-7)
    return model.fit(table[:, 1:], table[:, 0]).coef_[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    print(f"{'file':16}{'MB':>6}{'liblogit':>12}{'peer':>12}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        for name, frame, style in workloads(parser.parse_args().rows):
            frame.write_csv(path, **style)
            np.testing.assert_allclose(ours(path), peer(path), atol=1e-5)
            mine, theirs = (
                1e3 * min(timeit.repeat(partial(work, path), number=1, repeat=2))
                for work in (ours, peer)
            )
            size = path.stat().st_size / 1e6
            print(f"{name:16}{size:6.0f}{mine:9.1f} ms{theirs:9.1f} ms{theirs / mine:7.1f}x")


if __name__ == "__main__":
    main()
