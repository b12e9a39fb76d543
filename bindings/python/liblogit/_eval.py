"""Evaluating scores from any model. A higher score always means the event."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from ctypes import byref, c_char_p, c_double, c_int, c_int64, c_void_p
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ._column import is_single
from ._dataset import domain_columns
from ._errors import UsageError
from ._frame import (
    check_beside,
    coded_names,
    column_keys,
    find_columns,
    is_path,
    make_frame,
    options_for,
    timeless_names,
)
from ._labels import POLYTOMOUS, outcomes
from ._library import Doubles, address, check, declare, encoded, encoded_path, vector
from ._members import Evaluation
from ._options import make_options
from ._pairing import check_paired
from ._result import Result, ResultHandle
from ._table import Record, Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import EvaluateOptions, ScoreOptions

_ROWS = (c_int64, c_void_p, c_void_p, c_void_p)
_auc = declare("auc", c_int, *_ROWS, c_void_p, c_void_p)
_auc_interval = declare("auc_interval", c_int, *_ROWS, *[c_void_p] * 5)
_confusion = declare("confusion", c_int, *_ROWS, c_int64, *[c_void_p] * 6)
_net_benefit = declare("net_benefit", c_int, *_ROWS, c_int64, *[c_void_p] * 4)
_evaluate = declare("evaluate", c_int, *_ROWS, *[c_void_p] * 3)
_evaluate_frame = declare("evaluate_frame", c_int, c_void_p, c_char_p, c_char_p, *[c_void_p] * 2)
_evaluate_csv = declare("evaluate_csv", c_int, *[c_char_p] * 3, *[c_void_p] * 2)


_SINGLE_COLUMNS = {"by": "group", "cluster": "cluster", "strata": "strata", "fpc": "fpc"}
_DEFAULT_NAMES = {**_SINGLE_COLUMNS, "compare": "other", "predictors": "x"}

Rows = tuple[Doubles, Doubles, Doubles | None]


def _read(
    y: ArrayLike, score: ArrayLike, weights: ArrayLike | None, options: dict[str, Any]
) -> Rows:
    """Takes `event` out of the options."""
    check_paired({"y": y, "score": score, "weights": weights})
    coded = outcomes(y, options.pop("event", None))
    n = len(coded)
    return (
        coded,
        vector(score, "score", n),
        None if weights is None else vector(weights, "weights", n),
    )


def _call(function: Any, rows: Rows, *arguments: object) -> None:
    check(function(len(rows[0]), *map(address, rows), *arguments))


def _meeting(score: Any, thresholds: ArrayLike) -> Any:
    """A float32 of 0.7 is below the double 0.7. As in numpy, such a score meets that threshold."""
    if not is_single(score):
        return score
    scores = vector(score, "score")
    with np.errstate(over="ignore"):
        for threshold in np.sort(thresholds, None):
            scores[scores.astype(np.float32) == np.float32(threshold)] = threshold
    return scores


def _given_thresholds(options: Mapping[str, Any]) -> list[float]:
    """Any that is not a number is left for the library to refuse."""
    given = []
    for option in ("threshold", "thresholds", "net_benefit", "apply_thresholds"):
        for item in np.ravel(options.get(option, ())).tolist():
            with suppress(ValueError):
                given += [float(text) for text in str(item).rpartition("=")[2].split(",")]
    return given


def auc(
    y: ArrayLike,
    score: ArrayLike,
    weights: ArrayLike | None = None,
    **options: Unpack[ScoreOptions],
) -> float:
    """The area under the ROC curve, with ties counting half. y is 0 or 1, or has an `event`."""
    keywords: dict[str, Any] = dict(options)
    area = c_double()
    _call(_auc, _read(y, score, weights, keywords), make_options("rank", keywords), byref(area))
    return area.value


def auc_interval(
    y: ArrayLike,
    score: ArrayLike,
    weights: ArrayLike | None = None,
    **options: Unpack[ScoreOptions],
) -> Record:
    """The AUC's `estimate`, `std_error`, and `ci_low` and `ci_high` at `level`.

    The error is DeLong's; with sampling weights or a `cluster`, it is the jackknife's.
    """
    keywords: dict[str, Any] = dict(options)
    out = {name: c_double() for name in ("estimate", "std_error", "ci_low", "ci_high")}
    if keywords.get("cluster") is not None:
        area = evaluate(y, score, weights, **keywords).auc
        return Record({name: area[name] for name in out})
    rows = _read(y, score, weights, keywords)
    _call(_auc_interval, rows, make_options("delong", keywords), *map(byref, out.values()))
    return Record({name: number.value for name, number in out.items()})


def _at_thresholds(
    function: Any,
    given: tuple[ArrayLike, ArrayLike, ArrayLike | None],
    thresholds: ArrayLike,
    options: dict[str, Any],
    *names: str,
) -> Table:
    cuts = vector(thresholds, "thresholds")
    out: dict[str, Doubles] = {name: np.empty(len(cuts)) for name in names}
    y, score, weights = given
    check_paired({"y": y, "score": score, "weights": weights})
    rows = _read(y, _meeting(score, cuts), weights, options)
    settings = make_options("rank", options)
    _call(function, rows, len(cuts), address(cuts), settings, *map(address, out.values()))
    return Table({"threshold": cuts.copy(), **out})


def confusion(
    y: ArrayLike,
    score: ArrayLike,
    thresholds: ArrayLike = 0.5,
    weights: ArrayLike | None = None,
    **options: Unpack[ScoreOptions],
) -> Table:
    """`tp`, `fp`, `fn` and `tn` for each `threshold`. A row is positive at or above it."""
    keywords: dict[str, Any] = dict(options)
    rows = (y, score, weights)
    return _at_thresholds(_confusion, rows, thresholds, keywords, "tp", "fp", "fn", "tn")


def net_benefit(
    y: ArrayLike,
    risk: ArrayLike,
    thresholds: ArrayLike,
    weights: ArrayLike | None = None,
    **options: Unpack[ScoreOptions],
) -> Table:
    """The net benefit of the `model` and of `treat_all`, for each `threshold`."""
    keywords: dict[str, Any] = dict(options)
    rows = (y, risk, weights)
    return _at_thresholds(_net_benefit, rows, thresholds, keywords, "model", "treat_all")


def spell_thresholds(options: dict[str, Any]) -> None:
    """Turns `apply_thresholds` from a number, a mapping or an earlier result into its option."""
    saved = options.get("apply_thresholds")
    if isinstance(saved, Result):
        if "groups" in saved and np.isnan(saved["threshold"]):
            saved = {name: group.threshold for name, group in saved["groups"].items()}
        else:
            saved = saved["threshold"]
    if isinstance(saved, Mapping):
        saved = [f"{group}={float(threshold)!r}" for group, threshold in saved.items()]
    elif isinstance(saved, Real):
        saved = repr(float(saved))
    options["apply_thresholds"] = saved


def named_columns(options: Mapping[str, Any]) -> list[str]:
    """The columns that these options of an evaluation name."""
    names: list[str] = []
    for option in ("weights", "by", "cluster", "strata", "fpc", "compare", "predictors", "risks"):
        value = options.get(option)
        listed = [] if value is None else value if isinstance(value, list | tuple) else [value]
        if not all(isinstance(name, str) for name in listed):
            raise UsageError(f"with data, {option} must name columns of it")
        names.extend(listed)
    return names


def per_row_arguments(options: Mapping[str, Any]) -> dict[str, Any]:
    """The arrays among an evaluation's options, for `check_paired`."""
    found = {}
    for option in ("by", "compare", "predictors", "cluster", "strata", "fpc"):
        value = options.get(option)
        if isinstance(value, Mapping):
            found.update({f"{option} '{name}'": column for name, column in value.items()})
        elif isinstance(value, list | tuple) and value and np.ndim(value[0]):
            found.update({f"{option} {j}": column for j, column in enumerate(value, 1)})
        else:
            found[option] = value
    return found


def name_option_arrays(options: dict[str, Any]) -> dict[str, Any]:
    """Replaces the arrays among the options with names, and returns them under those."""
    columns: dict[str, Any] = {}
    for option, default_name in _DEFAULT_NAMES.items():
        value = options.get(option)
        if value is None:
            continue
        if isinstance(value, str):
            raise UsageError(f"{option}={value!r} names a column, so data must be given too")
        is_single_column = option in _SINGLE_COLUMNS
        if not is_single_column and (isinstance(value, Mapping) or hasattr(value, "columns")):
            given = {str(key): value[key] for key in column_keys(value)}
        elif not is_single_column and np.ndim(value) == 2:
            each = value if isinstance(value, list | tuple) else np.asarray(value).T
            given = {f"{default_name}{j}": column for j, column in enumerate(each, 1)}
        else:
            given = {default_name: value}
        for name, column in given.items():
            if columns.setdefault(name, column) is not column:
                raise UsageError(f"two columns are named '{name}'; rename one")
        options[option] = default_name if is_single_column else list(given)
    return columns


def _evaluate_levels(y: Any, risks: Any, data: Any, options: dict[str, Any]) -> Evaluation:
    """Arrays become a frame, with a column for each level."""
    if data is None:
        check_paired({"y": y, "weights": options["weights"], **per_row_arguments(options)})
        if isinstance(risks, Mapping) or hasattr(risks, "columns"):
            own = {str(key): risks[key] for key in column_keys(risks)}
        elif np.ndim(risks) == 2:
            names, matrix = options.get("levels"), np.asarray(risks).T
            if names is None or len(names) != len(matrix):
                raise UsageError(f"levels must name each of the {len(matrix)} columns of risks")
            own = {f"risk_{name}": column for name, column in zip(names, matrix, strict=True)}
        else:
            raise UsageError("the risks of several levels need a column for each level")
        data = {**name_option_arrays(options), "y": y}
        if options["weights"] is not None:
            data["weights"], options["weights"] = options["weights"], "weights"
        if shared := data.keys() & own.keys():
            raise UsageError(f"two columns are named '{min(shared)}'; rename one")
        y, risks, data = "y", list(own), data | own
    if not isinstance(y, str) or isinstance(risks, str):
        raise UsageError("with data, y must name a column of it, and the risks one for each level")
    options["risks"] = list(risks)
    settings = options_for(data, "eval", options)
    if is_path(data):
        return Evaluation.made_by(_evaluate_csv, encoded_path(data), encoded(y), None, settings)
    wanted = [y, *named_columns(options), *coded_names(data, options)]
    columns = find_columns(data, wanted + domain_columns(options, data))
    return Evaluation.made_by(_evaluate_frame, make_frame(columns), encoded(y), None, settings)


def evaluate(
    y: ArrayLike | str,
    score: ArrayLike | str,
    weights: ArrayLike | str | None = None,
    *,
    data: Any = None,
    **options: Unpack[EvaluateOptions],
) -> Evaluation:
    """Everything that `logit eval` reports, with its options as keywords.

    With `data` (a path, a dict of columns or a DataFrame), y, score, weights, `by`, `cluster`,
    `compare` and `predictors` name its columns, and rows with a missing value are dropped. Without
    it they are arrays, and `compare` and `predictors` may also be lists of arrays, matrices, dicts
    or DataFrames. `apply_thresholds` takes an earlier result, a number, or a dict by subgroup.

    Whole-number weights are counts and others are sampling weights, unless `weight_kind` says.

    With `family="multinomial"` or `"ordinal"`, `score` has a column of risks for each level, or
    with `data` lists their names. `levels` says whose they are, unless their names end in them.
    """
    keywords: dict[str, Any] = dict(options)
    spell_thresholds(keywords)
    if keywords.get("family") in POLYTOMOUS:
        return _evaluate_levels(y, score, data, {**keywords, "weights": weights})
    if data is None:
        if any(isinstance(value, str) for value in (y, score, weights)):
            raise UsageError("to name columns, give data too")
        check_paired({"y": y, "score": score, "weights": weights, **per_row_arguments(keywords)})
        columns, cuts = name_option_arrays(keywords), _given_thresholds(keywords)
        columns.update(
            {name: _meeting(columns[name], cuts) for name in keywords.get("compare") or ()}
        )
        rows = _read(y, _meeting(score, cuts), weights, keywords)
        frame, handle = make_frame(columns) if columns else None, ResultHandle()
        _call(_evaluate, rows, frame, make_options("eval", keywords), byref(handle))
        return Evaluation.from_handle(handle)

    if not (isinstance(y, str) and isinstance(score, str)):
        raise UsageError("with data, y and score must name columns of it")
    keywords["weights"] = weights
    wanted = [y, score, *named_columns(keywords), *coded_names(data, keywords)]
    names = encoded(y), encoded(score)
    settings = options_for(data, "eval", keywords)
    if is_path(data):
        return Evaluation.made_by(_evaluate_csv, encoded_path(data), *names, settings)
    wanted += domain_columns(keywords, data)
    describes_all = keywords.get("errors") and keywords.get("predictors") is None
    columns = find_columns(data, [*wanted, *timeless_names(data)] if describes_all else wanted)
    check_beside(columns, None, {})
    for name in find_columns(
        columns, [score, *named_columns({"compare": keywords.get("compare")})]
    ):
        columns[name] = _meeting(columns[name], _given_thresholds(keywords))
    return Evaluation.made_by(_evaluate_frame, make_frame(columns), *names, settings)
