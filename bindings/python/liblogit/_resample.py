"""Cross-validation."""

from collections.abc import Callable, Iterable
from ctypes import byref, c_char_p, c_int, c_void_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _dataset
from ._dataset import DatasetHandle
from ._errors import UsageError
from ._frame import encoded_path, is_path
from ._library import check, declare, encoded
from ._model import Model, ModelHandle
from ._options import OptionsHandle, assign
from ._result import Result, ResultHandle

_cross_validate = declare("cross_validate", c_int, *[c_void_p] * 4)
_stack_frame = declare("dataset_stack_frame", c_int, *[c_void_p] * 4)
_stack_csv = declare("dataset_stack_csv", c_int, c_void_p, c_char_p, c_void_p, c_void_p)


def _spell_folds(keywords: dict[str, Any]) -> None:
    """`folds` is a count, the name of a column, or a label for each row."""
    folds = keywords.get("folds")
    if isinstance(folds, str):
        keywords["fold_column"] = keywords.pop("folds")
    elif np.ndim(folds):
        labels = np.asarray(keywords.pop("folds"))
        numeric = labels.dtype.kind in "biuf"
        keywords["fold_ids"] = labels if numeric else np.unique(labels, return_inverse=True)[1]


def _stack_arrays(X: Any, y: Any, validation: Any, keywords: dict[str, Any]) -> tuple[Any, Any]:
    if not isinstance(validation, tuple | list) or len(validation) != 2:
        raise UsageError("with a matrix, validation is the pair (X, y)")
    if any(keywords.get(name) is not None for name in ("weights", "offset", "trials", "cluster")):
        raise UsageError(
            "with weights, offsets, trials or clusters, put the validation rows after the others, "
            "and give their number as validation_rows"
        )
    more, outcomes = validation
    if list(getattr(X, "columns", ())) != list(getattr(more, "columns", getattr(X, "columns", ()))):
        raise UsageError("the validation rows must have the same columns, in the same order")
    if np.shape(X)[1:] != np.shape(more)[1:] or np.shape(more)[0] != len(outcomes):
        raise UsageError("the validation rows need as many columns as X, and one outcome each")
    keywords["validation_rows"] = len(outcomes)
    if hasattr(X, "tocsr"):
        from scipy.sparse import vstack

        return vstack([X, more]), np.concatenate([y, outcomes])
    return np.ma.concatenate([X, more]), np.ma.concatenate([y, outcomes])


def _stack_named(
    formula: str, rows: DatasetHandle, validation: Any, settings: OptionsHandle | None
) -> DatasetHandle:
    both = DatasetHandle()
    if is_path(validation):
        check(_stack_csv(rows, encoded_path(validation), settings, byref(both)))
    else:
        frame = _dataset.needed_frame(encoded(formula), validation, {}, settings)
        check(_stack_frame(rows, frame, settings, byref(both)))
    return both


def _run(function: Callable[..., Any], rows: DatasetHandle, settings: Any) -> tuple[Result, Model]:
    result, model = ResultHandle(), ModelHandle()
    check(function(rows, settings, byref(result), byref(model)))
    return Result.from_handle(result), Model(model)


def cross_validate(
    X: Any,
    y: Any = None,
    weights: ArrayLike | str | None = None,
    offset: ArrayLike | str | None = None,
    *,
    data: Any = None,
    folds: ArrayLike | str | None = None,
    validation: Any = None,
    names: Iterable[str] | None = None,
    **options: Any,
) -> Result:
    """Cross-validates a model. With `alpha` but no strength, or with a grid, it chooses a penalty.

    The data is given as for `fit`. `folds` is their number (10), a label for each row, or the name
    of a column. In their place, `validation` is rows to hold out: (X, y), or with a formula, more
    data. The `options` are those of `logit cv`, such as `cluster`, `measure`, `rule` and `seed`.

    Beside the members of the command's JSON, the result has `lambdas`, and `deviance`, `auc`,
    `brier` and `error` for each; and its `model` is a Model, fitted to all the rows.
    """
    steps = "fit path folds tuning cv"
    keywords = {**options, "weights": weights, "offset": offset, "folds": folds}
    _spell_folds(keywords)
    if validation is not None and not isinstance(X, str):
        names = _dataset.own_names(X) if names is None else names
        X, y = _stack_arrays(X, y, validation, keywords)
    rows, settings = _dataset.from_any(X, y, data, names, steps, keywords)
    if validation is not None and isinstance(X, str):
        assert settings is not None
        training, rows = rows, _stack_named(X, rows, validation, settings)
        assign(settings, "validation_rows", _dataset.n_rows(rows) - _dataset.n_rows(training))
    result, model = _run(_cross_validate, rows, settings)
    curve = {name: values for name, values in result.curve.items() if name not in ("lambda", "C")}
    return result.adding({**curve, "lambdas": result.curve["lambda"], "model": model})
