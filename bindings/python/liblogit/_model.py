"""Fitting, and fitted models."""

from collections.abc import Iterable
from ctypes import byref, c_int, c_int64, c_void_p
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _dataset
from ._errors import UsageError
from ._library import (
    Doubles,
    Handle,
    address,
    check,
    copy_array,
    copy_texts,
    declare,
    text_array,
    vector,
)
from ._options import make_options
from ._result import Result, ResultHandle

_fit = declare("fit", c_int, c_void_p, c_void_p, c_void_p)
_from_coefficients = declare("model_from_coefficients", c_int, c_int64, *[c_void_p] * 3)
_n_coefficients = declare("model_n_coefficients", c_int64, c_void_p)
_names = declare("model_names", c_void_p, c_void_p)
_coefficients = declare("model_coefficients", c_void_p, c_void_p)
_std_errors = declare("model_std_errors", c_void_p, c_void_p)
_covariance = declare("model_covariance", c_void_p, c_void_p)
_summary = declare("model_summary", c_int, c_void_p, c_void_p)
_predict = declare("predict", c_int, c_void_p, c_void_p, c_int, c_void_p, c_void_p)

_SCALES = {"risk": 0, "log_odds": 1, "class": 2}  # logit_scale_t


class ModelHandle(Handle):
    free = declare("model_free", None, c_void_p)


class Model:
    """A logistic model. Arrays have the intercept first, and NaN for an aliased term.

    Beside the properties below, it has each column of its summary's coefficient table (`z`,
    `p_value`, `ci_low`, `ci_high`, `odds_ratio`, `or_low`, `or_high`) and each of the summary's
    other members (`deviance`, `aic`, ...).
    """

    def __init__(self, handle: ModelHandle) -> None:
        self._handle = handle
        self._size: int = _n_coefficients(handle)

    @classmethod
    def from_coefficients(cls, coef: ArrayLike, names: Iterable[str] | None = None) -> "Model":
        """A published score: the intercept, then a coefficient for each named predictor."""
        values = vector(coef, "coef")
        texts = None if names is None else text_array(names)
        if texts is not None and len(texts) != len(values) - 1:
            raise UsageError("give a name for each coefficient but the intercept")
        handle = ModelHandle()
        check(_from_coefficients(len(values) - 1, address(values), texts, byref(handle)))
        return cls(handle)

    @property
    def names(self) -> list[str]:
        return copy_texts(_names(self._handle), self._size)

    @property
    def coef(self) -> Doubles:
        return copy_array(_coefficients(self._handle), self._size)

    @property
    def std_error(self) -> Doubles:
        return copy_array(_std_errors(self._handle), self._size)

    @property
    def covariance(self) -> Doubles | None:
        values = _covariance(self._handle)
        return copy_array(values, self._size**2).reshape(self._size, self._size) if values else None

    @cached_property
    def summary(self) -> Result:
        """What `logit fit` prints."""
        handle = ResultHandle()
        check(_summary(self._handle, byref(handle)))
        return Result.from_handle(handle)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_"):
            for members in (self.summary.coefficients, self.summary):
                if name in members:
                    return members[name]
        raise AttributeError(f"a model has no attribute {name!r}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.summary.coefficients, *self.summary]

    def __repr__(self) -> str:
        return repr(self.summary)

    def predict(
        self,
        X: ArrayLike,
        scale: Literal["risk", "log_odds", "class"] = "risk",
        *,
        offset: ArrayLike | None = None,
        **options: Any,
    ) -> Doubles:
        """Predicts for each row of X. A class is 1 where the risk is at least `threshold`."""
        if scale not in _SCALES:
            raise UsageError(f"scale must be one of {', '.join(_SCALES)}, not {scale!r}")
        data = _dataset.from_arrays(X, None, offset=offset)
        out = np.empty(_dataset.n_rows(data))
        settings = make_options("predict", options)
        check(_predict(self._handle, data, _SCALES[scale], settings, address(out)))
        return out


def fit(
    X: ArrayLike,
    y: ArrayLike,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    *,
    trials: ArrayLike | None = None,
    names: Iterable[str] | None = None,
    **options: Any,
) -> Model:
    """Fits a logistic regression; by default, by maximum likelihood with no penalty.

    X has a row for each outcome in y (0 or 1, or a count of events among `trials`) and no column
    for the intercept. Doubles and floats are used where they lie, without a copy. The `options`
    are those of `logit fit`, such as `level`, `intercept` and `threads`.
    """
    data = _dataset.from_arrays(X, y, names, weights=weights, offset=offset, trials=trials)
    handle = ModelHandle()
    check(_fit(data, make_options("fit", options), byref(handle)))
    return Model(handle)
