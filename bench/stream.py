"""Measures the time and peak memory of `logit fit --stream` and `logit predict` on a large file.

Usage: python bench/stream.py LOGIT [--rows 20000000] [--columns 20]

The file, about 3 GB, and the command's own temporary file, as large, go to TMPDIR. It repeats one
block of rows, so the estimates must be that block's and the standard errors smaller by a known
factor.
"""

import argparse
import io
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import liblogit

BLOCK_ROWS = 100_000


def write_files(block: Path, whole: Path, repeats: int, p: int) -> None:
    rng = np.random.default_rng(1)
    X = rng.normal(size=(BLOCK_ROWS, p))
    y = rng.logistic(size=BLOCK_ROWS) < X @ rng.normal(0, 0.3, p) - 1
    header = ",".join(["y", *(f"x{j}" for j in range(p))]).encode() + b"\n"
    rows = io.BytesIO()
    np.savetxt(rows, np.column_stack([y, X]), ["%d"] + ["%.4f"] * p, ",")
    for path, count in ((block, 1), (whole, repeats)):
        with path.open("wb") as file:
            file.writelines([header, *[rows.getvalue()] * count])


def measure(label: str, *command: str | Path) -> None:
    """GNU time reports the command's own peak; a child of this process would inherit ours."""
    timed = ["/usr/bin/time", "--format", "%e %M", *command]
    run = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    seconds, kibibytes = map(float, run.stderr.split())
    print(f"{label:16}{seconds:8.2f} s{kibibytes * 1024 / 1e6:8.0f} MB resident")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logit")
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--columns", type=int, default=20)
    arguments = parser.parse_args()
    logit, repeats = arguments.logit, arguments.rows // BLOCK_ROWS
    with tempfile.TemporaryDirectory() as folder:
        block, whole, model = (Path(folder, name) for name in ("block.csv", "all.csv", "fit.json"))
        write_files(block, whole, repeats, arguments.columns)
        print(f"{repeats * BLOCK_ROWS} rows, {whole.stat().st_size / 1e9:.2f} GB")
        measure("fit --stream", logit, "fit", whole, "y ~ .", "--stream", "--save", model)
        measure("predict", logit, "predict", model, whole)
        measure("fit in memory", logit, "fit", whole, "y ~ .")
        got, want = liblogit.load(model), liblogit.fit("y ~ .", block)
        np.testing.assert_allclose(got.coef, want.coef, 1e-9)
        np.testing.assert_allclose(got.std_error * repeats**0.5, want.std_error, 1e-9)


if __name__ == "__main__":
    main()
