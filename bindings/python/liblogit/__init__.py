"""Logistic regression for clinical research. All the arithmetic is done by the C library."""

from ._errors import (
    DataError,
    LogitError,
    NotConvergedError,
    SeparationError,
    UsageError,
)
from ._eval import auc, auc_interval, confusion, evaluate, net_benefit
from ._library import __version__
from ._model import Model, fit, load
from ._path import Path, path
from ._plot import Plot
from ._report import Report, report
from ._resample import cross_validate, sample_size, validate
from ._result import Result, Table
from ._split import split

__all__ = [
    "DataError",
    "LogitError",
    "Model",
    "NotConvergedError",
    "Path",
    "Plot",
    "Report",
    "Result",
    "SeparationError",
    "Table",
    "UsageError",
    "__version__",
    "auc",
    "auc_interval",
    "confusion",
    "cross_validate",
    "evaluate",
    "fit",
    "load",
    "net_benefit",
    "path",
    "report",
    "sample_size",
    "split",
    "validate",
]
