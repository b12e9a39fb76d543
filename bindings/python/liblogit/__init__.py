"""Logistic regression for clinical research. All the arithmetic is done by the C library."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from ._errors import (
    DataError,
    FileError,
    LimitError,
    LogitError,
    NotConvergedError,
    OutcomeError,
    RangeWarning,
    SeparationError,
    UnknownColumnError,
    UsageError,
    WriteError,
)
from ._eval import auc, auc_interval, confusion, evaluate, net_benefit
from ._fit import fit
from ._impute import describe_missing, impute
from ._library import __version__, versions
from ._members import (
    Answers,
    CrossValidation,
    Evaluation,
    Imputation,
    SampleSize,
    Split,
    Tabulation,
    Validation,
)
from ._model import Model, load
from ._options import options
from ._path import Path, path
from ._plot import Plot
from ._report import Report, report
from ._resample import cross_validate, sample_size, validate
from ._result import Result
from ._split import split
from ._table import Record, Table
from ._tables import describe, effects, nomogram, screen

__all__ = [
    "Answers",
    "CrossValidation",
    "DataError",
    "Evaluation",
    "FileError",
    "Imputation",
    "LimitError",
    "LogitError",
    "Model",
    "NotConvergedError",
    "OutcomeError",
    "Path",
    "Plot",
    "RangeWarning",
    "Record",
    "Report",
    "Result",
    "SampleSize",
    "SeparationError",
    "Split",
    "Table",
    "Tabulation",
    "UnknownColumnError",
    "UsageError",
    "Validation",
    "WriteError",
    "__version__",
    "auc",
    "auc_interval",
    "confusion",
    "cross_validate",
    "describe",
    "describe_missing",
    "effects",
    "evaluate",
    "fit",
    "impute",
    "load",
    "net_benefit",
    "nomogram",
    "options",
    "path",
    "report",
    "sample_size",
    "screen",
    "split",
    "validate",
    "versions",
]


if TYPE_CHECKING:
    from . import dask as dask
    from . import sklearn as sklearn
else:

    def __getattr__(name: str) -> ModuleType:
        """Imports `liblogit.dask` and `liblogit.sklearn` late, since they need more than numpy."""
        if name not in ("dask", "sklearn"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module(f"{__name__}.{name}")
