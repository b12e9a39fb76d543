"""Times Python code. Each line of input is a job, and each line of output "SECONDS BYTES".

A job runs in a fork, so it finds its modules loaded and no memory left over from another job.
"""

import importlib
import json
import os
import re
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from data import Data

MODULES = {
    "adelie": "adelie",
    "da": "dask.array",
    "dask_ml": "dask_ml.linear_model",
    "figure": "matplotlib.figure",
    "glum": "glum",
    "inspection": "sklearn.inspection",
    "intel": "sklearnex.linear_model",
    "joblib": "joblib",
    "liblogit": "liblogit",
    "liblogit_dask": "liblogit.dask",
    "liblogit_sklearn": "liblogit.sklearn",
    "linear_model": "sklearn.linear_model",
    "metrics": "sklearn.metrics",
    "model_selection": "sklearn.model_selection",
    "np": "numpy",
    "pd": "pandas",
    "pl": "polars",
    "skglm": "skglm",
    "sm": "statsmodels.api",
    "smf": "statsmodels.formula.api",
}


def coefficients(estimator: Any) -> Any:
    return np.append(estimator.intercept_, estimator.coef_)


def inputs(job: dict[str, Any]) -> dict[str, Callable[[], Any]]:
    """What code may name, beside the modules. Only what it does name is made."""
    data = Data(**{field.name: job[field.name] for field in fields(Data)})

    def frame() -> Any:
        return importlib.import_module("pandas").DataFrame(data.named_columns())

    return {
        "X": data.matrix,
        "y": lambda: data.read("y"),
        "w": lambda: data.read("w"),
        "score": lambda: np.ascontiguousarray(data.matrix()[:, 0]),
        "frame": frame,
        "formula": lambda: "y ~ " + " + ".join(f"x{j + 1}" for j in range(data.columns)),
        "csv": lambda: job["csv"],
        "dta": lambda: job["dta"],
        "lambdas": lambda: np.fromfile(job["lambdas"]),
        "scratch": lambda: Path(job["scratch"]),
        "coefficients": lambda: coefficients,
    }


def memory(field: str) -> int:
    return 1024 * int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0])


def measure(job: dict[str, Any], names: dict[str, Any]) -> str:
    *setup, last = job["code"].splitlines()
    exec("\n".join(setup), names)
    work = eval(f"lambda: ({last})", names)

    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, peak = memory("RssAnon"), 0
    runs, total, best, seconds = 0, 0.0, float("inf"), job["seconds"]
    while not runs or total < (10 * seconds if runs < 3 else seconds):
        answer = None
        start = time.perf_counter()
        answer = work()
        elapsed = time.perf_counter() - start
        if not runs:
            peak = memory("VmHWM") - memory("RssFile") - before
        runs, total, best = runs + 1, total + elapsed, min(best, elapsed)
    if job["answer"]:
        np.asarray(answer, float).tofile(job["answer"])
    return f"{best} {peak}"


def serve(job: dict[str, Any]) -> None:
    words = set(re.findall(r"(?<![\w.])\w+", job["code"]))
    names = {name: importlib.import_module(MODULES[name]) for name in words & MODULES.keys()}
    if child := os.fork():
        if os.waitpid(child, 0)[1]:
            raise RuntimeError("the job died")
        return
    try:
        names |= {name: make() for name, make in inputs(job).items() if name in words}
        print(measure(job, names), flush=True)
    except Exception as failure:
        print(repr(failure), flush=True)
    os._exit(0)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for line in sys.stdin:
        try:
            serve(json.loads(line))
        except (ImportError, RuntimeError) as failure:
            print(repr(failure), flush=True)
