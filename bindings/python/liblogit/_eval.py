"""Evaluating scores from any model. A higher score always means the event."""

from ctypes import byref, c_double, c_int, c_int64, c_void_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._library import Doubles, address, check, declare, vector
from ._options import make_options
from ._result import Record, Table

_ROWS = (c_int64, c_void_p, c_void_p, c_void_p)
_auc = declare("auc", c_int, *_ROWS, c_void_p, c_void_p)
_auc_interval = declare("auc_interval", c_int, *_ROWS, *[c_void_p] * 5)
_confusion = declare("confusion", c_int, *_ROWS, c_int64, *[c_void_p] * 6)
_net_benefit = declare("net_benefit", c_int, *_ROWS, c_int64, *[c_void_p] * 4)


def _call(
    function: Any, y: ArrayLike, score: ArrayLike, weights: ArrayLike | None, *arguments: object
) -> None:
    outcomes = vector(y, "y")
    n = len(outcomes)
    scores = vector(score, "score", n)
    counts = None if weights is None else vector(weights, "weights", n)
    check(function(n, address(outcomes), address(scores), address(counts), *arguments))


def auc(y: ArrayLike, score: ArrayLike, weights: ArrayLike | None = None, **options: Any) -> float:
    """The area under the ROC curve, with ties counting half. y is 0 or 1."""
    area = c_double()
    _call(_auc, y, score, weights, make_options("rank", options), byref(area))
    return area.value


def auc_interval(
    y: ArrayLike, score: ArrayLike, weights: ArrayLike | None = None, **options: Any
) -> Record:
    """The AUC's `estimate`, and DeLong's `std_error`, `ci_low` and `ci_high` at `level`."""
    out = {name: c_double() for name in ("estimate", "std_error", "ci_low", "ci_high")}
    settings = make_options("delong", options)
    _call(_auc_interval, y, score, weights, settings, *map(byref, out.values()))
    return Record({name: number.value for name, number in out.items()})


def _at_thresholds(
    function: Any,
    rows: tuple[ArrayLike, ArrayLike, ArrayLike | None],
    thresholds: ArrayLike,
    options: dict[str, Any],
    *names: str,
) -> Table:
    cuts = vector(thresholds, "thresholds")
    out: dict[str, Doubles] = {name: np.empty(len(cuts)) for name in names}
    settings = make_options("rank", options)
    _call(function, *rows, len(cuts), address(cuts), settings, *map(address, out.values()))
    return Table({"threshold": cuts.copy(), **out})


def confusion(
    y: ArrayLike,
    score: ArrayLike,
    thresholds: ArrayLike = 0.5,
    weights: ArrayLike | None = None,
    **options: Any,
) -> Table:
    """`tp`, `fp`, `fn` and `tn` for each `threshold`. A row is positive at or above it."""
    rows = (y, score, weights)
    return _at_thresholds(_confusion, rows, thresholds, options, "tp", "fp", "fn", "tn")


def net_benefit(
    y: ArrayLike,
    risk: ArrayLike,
    thresholds: ArrayLike,
    weights: ArrayLike | None = None,
    **options: Any,
) -> Table:
    """The net benefit of the `model` and of `treat_all`, for each `threshold`."""
    rows = (y, risk, weights)
    return _at_thresholds(_net_benefit, rows, thresholds, options, "model", "treat_all")
