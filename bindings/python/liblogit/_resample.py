"""Cross-validation, the optimism bootstrap, and sample sizes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from ctypes import byref, c_int, c_void_p
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _dataset, _validation
from ._coefficients import ModelHandle
from ._dataset import DatasetHandle
from ._frame import check_beside
from ._labels import fold_codes
from ._library import check, declare
from ._matrix import own_names
from ._members import CrossValidation, SampleSize, Validation
from ._model import Model
from ._options import make_options
from ._pairing import check_paired, has_index
from ._result import ResultHandle

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import CrossValidationOptions, SampleSizeOptions, ValidationOptions

_cross_validate = declare("cross_validate", c_int, *[c_void_p] * 4)
_validate = declare("validate", c_int, *[c_void_p] * 4)
_sample_size = declare("sample_size", c_int, c_void_p, c_void_p)


def _spell_folds(X: Any, y: Any, data: Any, keywords: dict[str, Any]) -> None:
    """`folds` is a count, the name of a column, or a label for each row."""
    folds = keywords.get("folds")
    per_row = {name: keywords.get(name) for name in ("folds", "fold_ids", *_dataset.PER_ROW)}
    if not isinstance(X, str):
        check_paired({"X": X, "y": y, **per_row})
    elif has_index(folds) or has_index(keywords.get("fold_ids")):
        check_beside(y if data is None else data, None, per_row)
    if isinstance(folds, str):
        keywords["fold_column"] = keywords.pop("folds")
    elif folds is not None and np.ndim(folds):
        keywords["fold_ids"] = fold_codes(keywords.pop("folds"))


def _run(
    function: Callable[..., Any], rows: DatasetHandle, settings: Any, keywords: dict[str, Any]
) -> tuple[ResultHandle, Model]:
    result, model = ResultHandle(), ModelHandle()
    check(function(rows, settings, byref(result), byref(model)))
    return result, Model(model, keywords)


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
    **options: Unpack[CrossValidationOptions],
) -> CrossValidation:
    """Cross-validates a model. With `alpha` but no strength, or with a grid, it chooses a penalty.

    The data is given as for `fit`. `folds` is their number (10), a label for each row, or the name
    of a column. In their place, `validation` is rows to hold out, given as for `fit`.
    The `options` are those of `logit cv`, such as `cluster`, `measure`, `rule` and `seed`.

    Beside the members of the command's JSON, the result has `lambdas`, and `deviance`, `auc`,
    `brier` and `error` for each; and its `model` is a Model, fitted to all the rows.
    """
    steps = "fit path folds tuning cv"
    keywords = {**options, "weights": weights, "offset": offset, "folds": folds}
    _spell_folds(X, y, data, keywords)
    if validation is not None and not isinstance(X, str):
        names = own_names(X) if names is None else names
        X, y = _validation.stack_arrays(X, y, validation, keywords)
    rows, settings = _dataset.from_any(X, y, data, names, steps, keywords)
    if validation is not None and isinstance(X, str):
        rows = _validation.stack_named(X, rows, validation, settings)
    handle, model = _run(_cross_validate, rows, settings, keywords)
    result = CrossValidation.from_handle(handle)
    curve = {name: values for name, values in result.curve.items() if name not in ("lambda", "C")}
    return result.adding({**curve, "lambdas": result.curve["lambda"], "model": model}, "curve")


def validate(
    X: Any,
    y: Any = None,
    weights: ArrayLike | str | None = None,
    offset: ArrayLike | str | None = None,
    *,
    data: Any = None,
    names: Iterable[str] | None = None,
    **options: Unpack[ValidationOptions],
) -> Validation:
    """Corrects a model's performance for optimism, by the bootstrap: `.auc.corrected`, and so on.

    The data is given as for `fit`, and the model as for `cross_validate`. The `options` are those
    of `logit validate`, such as `replicates`, `seed`, `cluster`, `curves` and `shrink`.

    The result has the members of the command's JSON. Its `model` is a Model, which with
    `shrink=True` is the shrunk one.
    """
    keywords = {**options, "weights": weights, "offset": offset}
    _spell_folds(X, y, data, keywords)
    steps = "fit path folds tuning validate size"
    rows, settings = _dataset.from_any(X, y, data, names, steps, keywords)
    handle, model = _run(_validate, rows, settings, keywords)
    return Validation.from_handle(handle).adding({"model": model}, main="performance")


def sample_size(
    parameters: int | None = None,
    prevalence: float | None = None,
    **options: Unpack[SampleSizeOptions],
) -> SampleSize:
    """The least sample, `.n`, on which to develop a model with so many candidate coefficients.

    Say how good it should be with `expected_auc`, `expected_r2` or `expected_nagelkerke`. With
    `external=True` and no parameters, it is the sample on which to validate a model.
    """
    keywords = {**options, "parameters": parameters, "prevalence": prevalence}
    return SampleSize.made_by(_sample_size, make_options("plan size", keywords))
