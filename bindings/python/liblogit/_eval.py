"""Evaluating scores from any model. A higher score always means the event."""

from collections.abc import Mapping
from ctypes import byref, c_char_p, c_double, c_int, c_int64, c_void_p
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._errors import UsageError
from ._frame import is_path, make_frame, options_for, timeless_names
from ._library import Doubles, address, check, declare, encoded, encoded_path, vector
from ._options import make_options
from ._result import Result, ResultHandle
from ._table import Record, Table

_ROWS = (c_int64, c_void_p, c_void_p, c_void_p)
_auc = declare("auc", c_int, *_ROWS, c_void_p, c_void_p)
_auc_interval = declare("auc_interval", c_int, *_ROWS, *[c_void_p] * 5)
_confusion = declare("confusion", c_int, *_ROWS, c_int64, *[c_void_p] * 6)
_net_benefit = declare("net_benefit", c_int, *_ROWS, c_int64, *[c_void_p] * 4)
_evaluate = declare("evaluate", c_int, *_ROWS, *[c_void_p] * 3)
_evaluate_frame = declare("evaluate_frame", c_int, c_void_p, c_char_p, c_char_p, *[c_void_p] * 2)
_evaluate_csv = declare("evaluate_csv", c_int, *[c_char_p] * 3, *[c_void_p] * 2)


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


def spell_thresholds(options: dict[str, Any]) -> None:
    """Turns `apply_thresholds` from a number, a mapping or an earlier result into its option."""
    saved = options.get("apply_thresholds")
    if isinstance(saved, Result):
        if "groups" in saved and np.isnan(saved.threshold):
            saved = {name: group.threshold for name, group in saved.groups.items()}
        else:
            saved = saved.threshold
    if isinstance(saved, Mapping):
        saved = [f"{group}={float(threshold)!r}" for group, threshold in saved.items()]
    elif isinstance(saved, Real):
        saved = repr(float(saved))
    options["apply_thresholds"] = saved


def named_columns(options: Mapping[str, Any]) -> list[str]:
    """The columns that these options of an evaluation name."""
    names: list[str] = []
    for option in ("weights", "by", "compare", "predictors"):
        value = options.get(option)
        listed = [] if value is None else value if isinstance(value, list | tuple) else [value]
        if not all(isinstance(name, str) for name in listed):
            raise UsageError(f"with data, {option} must name columns of it")
        names.extend(listed)
    return names


def _name_arrays(options: dict[str, Any]) -> dict[str, Any]:
    """Replaces the arrays among the options with names, and returns them under those."""
    columns: dict[str, Any] = {}
    for option, default_name in (("by", "group"), ("compare", "other"), ("predictors", "x")):
        value = options.get(option)
        if value is None:
            continue
        if isinstance(value, str):
            raise UsageError(f"{option}={value!r} names a column, so data must be given too")
        if option != "by" and (isinstance(value, Mapping) or hasattr(value, "columns")):
            given = {str(key): value[key] for key in getattr(value, "columns", value)}
        elif option != "by" and np.ndim(value) == 2:
            each = value if isinstance(value, list | tuple) else np.asarray(value).T
            given = {f"{default_name}{j}": column for j, column in enumerate(each, 1)}
        else:
            given = {default_name: value}
        for name, column in given.items():
            if columns.setdefault(name, column) is not column:
                raise UsageError(f"two columns are named '{name}'; rename one")
        options[option] = default_name if option == "by" else list(given)
    return columns


def evaluate(
    y: ArrayLike | str,
    score: ArrayLike | str,
    weights: ArrayLike | str | None = None,
    *,
    data: Any = None,
    **options: Any,
) -> Result:
    """Everything that `logit eval` reports, with its options as keywords.

    With `data` (a path, a dict of columns or a DataFrame), y, score, weights, `by`, `compare` and
    `predictors` name its columns, and rows with a missing value are dropped. Without it they are
    arrays, and `compare` and `predictors` may also be lists of arrays, matrices, dicts or
    DataFrames. `apply_thresholds` takes an earlier result, a number, or a dict by subgroup.
    """
    spell_thresholds(options)
    if data is None:
        if any(isinstance(value, str) for value in (y, score, weights)):
            raise UsageError("to name columns, give data too")
        columns = _name_arrays(options)
        frame, handle = make_frame(columns) if columns else None, ResultHandle()
        _call(_evaluate, y, score, weights, frame, make_options("eval", options), byref(handle))
        return Result.from_handle(handle)

    if not (isinstance(y, str) and isinstance(score, str)):
        raise UsageError("with data, y and score must name columns of it")
    options["weights"] = weights
    wanted = [y, score, *named_columns(options)]
    names = encoded(y), encoded(score)
    settings = options_for(data, "eval", options)
    if is_path(data):
        return Result.made_by(_evaluate_csv, encoded_path(data), *names, settings)
    describes_all = options.get("errors") and options.get("predictors") is None
    frame = make_frame(data, [*wanted, *timeless_names(data)] if describes_all else wanted)
    return Result.made_by(_evaluate_frame, frame, *names, settings)
