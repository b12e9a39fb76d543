"""Writes the Python package's typed keywords from the library's table of options.

Run it after changing an option, with the package importable. A test fails if they are stale.
"""

from pathlib import Path

import liblogit

TARGET = Path(__file__).parents[1] / "bindings/python/liblogit/_keywords.py"

FORMULA = "read stream design"
RESAMPLING = f"{FORMULA} fit path folds tuning"
STUDY = "design fit path folds tuning size report describe effects label holdout external"

# Each class's steps, and the options that its functions have as parameters of their own.
CLASSES = {
    "Fit": (f"{FORMULA} fit", "weights offset trials"),
    "Path": (f"{FORMULA} path", "weights offset trials"),
    "DaskPath": (f"{FORMULA} path", ""),
    "CrossValidation": (f"{RESAMPLING} cv", "weights offset folds"),
    "Validation": (f"{RESAMPLING} validate size", "weights offset"),
    "SampleSize": ("plan size", "parameters prevalence"),
    "Infer": (f"{FORMULA} infer diagnose influence", ""),
    "Contrast": (f"{FORMULA} infer", "contrast"),
    "Predict": ("read predict tabulate apply", "offset"),
    "PredictFile": ("read predict tabulate apply", ""),
    "Export": ("export", "to"),
    "Evaluate": ("read eval holdout", "weights"),
    "Holdout": ("read eval holdout recalibrate", "weights offset"),
    "Score": ("eval rank delong", "weights thresholds"),
    "Missing": ("read design", ""),
    "Impute": ("read design impute_file", "impute"),
    "Split": ("read split split_file", "cluster"),
    "Table": ("read design fit describe effects screen nomogram label", ""),
    "Report": (f"read {STUDY}", ""),
    "Plot": ("plot", ""),
}
EXTRA = {
    "Infer": {"data": "Any"},
    "Contrast": {"data": "Any"},
    "DaskPath": {"data": "Any", "names": "Iterable[str]"},
}

TYPES = {
    "flag": "bool",
    "integer": "SupportsIndex",
    "number": "SupportsFloat",
    "text": "str",
    "numbers": "ArrayLike",
    "names": "Names",
}
# Where the package takes more than the library does.
COLUMNS = "weights offset trials cluster time strata fpc domain imputation by folds fold_ids"
WIDER = {
    **dict.fromkeys(COLUMNS.split(), "ArrayLike | str"),
    "event": "object",
    "labels": "str | os.PathLike[str]",
    "thresholds": "ArrayLike | str",
}

HEAD = '''"""The library's options as typed keywords. Written by scripts/python-keywords.py."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, SupportsFloat, SupportsIndex, TypedDict

from numpy.typing import ArrayLike

Names = str | float | Iterable[Any] | Mapping[Any, Any]
'''


def keyword(option: liblogit.Record) -> tuple[str, str]:
    name, kind = option["name"], option["type"]
    words = option["allowed"].partition(":")[2].split() if kind == "choice" else []
    choices = ", ".join(f'"{word}"' for word in words)
    annotation = WIDER.get(name, f"Literal[{choices}]" if words else TYPES.get(kind, ""))
    return "lambda_" if name == "lambda" else name, annotation


def declare(name: str, bases: list[str], keywords: dict[str, str]) -> str:
    start = f"class {name}({', '.join(bases)}, total=False):"
    if len(start) > 100:
        start = "\n    ".join(
            [f"class {name}(", *(f"{base}," for base in bases), "total=False,\n):"]
        )
    lines = [f"    {key}: {kind} | None" for key, kind in keywords.items()]
    return "\n".join(["", "", start, *(lines or ["    pass"])]) + "\n"


def source() -> str:
    """A class for each step, without the options that some function has as a parameter."""
    table = liblogit.options()
    options = [table.row(k) for k in range(len(table["name"]))]
    apart = {name for _, own in CLASSES.values() for name in own.split()}

    def of_step(step: str) -> list[liblogit.Record]:
        return [option for option in options if step in option["steps"].split()]

    general = dict(map(keyword, of_step("*")))
    text = declare("_Any", ["TypedDict"], {**general, "progress": "bool | Callable[..., Any]"})
    for step in dict.fromkeys(step for steps, _ in CLASSES.values() for step in steps.split()):
        shared = dict(keyword(option) for option in of_step(step) if option["name"] not in apart)
        text += declare(f"_{step.title().replace('_', '')}", ["_Any"], shared)
    for name, (steps, own) in CLASSES.items():
        wanted = [option for step in steps.split() for option in of_step(step)]
        rest = dict(keyword(each) for each in wanted if each["name"] in apart - {*own.split()})
        bases = [f"_{step.title().replace('_', '')}" for step in steps.split()]
        text += declare(f"{name}Options", bases, {**rest, **EXTRA.get(name, {})})
    return HEAD + text


if __name__ == "__main__":
    TARGET.write_text(source())
