"""Paths of penalised fits."""

import operator
from collections.abc import Iterable
from ctypes import byref, c_int, c_int64, c_void_p
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _dataset
from ._library import Doubles, Handle, address, check, copy_array, copy_texts, declare
from ._model import Model, ModelHandle
from ._plot import Plot
from ._result import Result, ResultHandle

_path = declare("path", c_int, c_void_p, c_void_p, c_void_p)
_n_points = declare("path_n_points", c_int64, c_void_p)
_n_coefficients = declare("path_n_coefficients", c_int64, c_void_p)
_lambdas = declare("path_lambdas", c_void_p, c_void_p)
_names = declare("path_names", c_void_p, c_void_p)
_coefficients = declare("path_coefficients", c_int, c_void_p, c_void_p)
_model = declare("path_model", c_int, c_void_p, c_int64, c_void_p)
_summary = declare("path_summary", c_int, c_void_p, c_int, c_void_p)


class PathHandle(Handle):
    free = declare("path_free", None, c_void_p)


class Path:
    """A penalised fit at each of several lambdas. `path[i]` is the model at one of them.

    Beside the properties below, it has each column of its summary's table (`C`, `n_nonzero`,
    `deviance`, `deviance_explained`, `objective`) and each of the summary's other members.
    """

    def __init__(self, handle: PathHandle) -> None:
        self._handle = handle

    def __len__(self) -> int:
        return int(_n_points(self._handle))

    def __getitem__(self, point: int) -> Model:
        handle = ModelHandle()
        check(_model(self._handle, range(len(self))[operator.index(point)], byref(handle)))
        return Model(handle)

    @property
    def names(self) -> list[str]:
        return copy_texts(_names(self._handle), _n_coefficients(self._handle))

    @property
    def lambdas(self) -> Doubles:
        return copy_array(_lambdas(self._handle), len(self))

    @cached_property
    def coef(self) -> Doubles:
        """A row for each lambda, with the intercept first."""
        out = np.empty((len(self), _n_coefficients(self._handle)))
        check(_coefficients(self._handle, address(out)))
        return out

    @cached_property
    def summary(self) -> Result:
        """What `logit path` prints."""
        handle = ResultHandle()
        check(_summary(self._handle, False, byref(handle)))
        return Result.from_handle(handle)

    def plot(self, kinds: str | Iterable[str] | None = None, **options: Any) -> Plot:
        """The coefficients against the penalty. See `Result.plot`."""
        handle = ResultHandle()
        check(_summary(self._handle, True, byref(handle)))
        return Result.from_handle(handle).plot(kinds, **options)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_"):
            for members in (self.summary.path, self.summary):
                if name in members:
                    return members[name]
        raise AttributeError(f"a path has no attribute {name!r}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.summary.path, *self.summary]

    def __repr__(self) -> str:
        return repr(self.summary)


def path(
    X: Any,
    y: Any = None,
    weights: ArrayLike | str | None = None,
    offset: ArrayLike | str | None = None,
    *,
    data: Any = None,
    trials: ArrayLike | str | None = None,
    names: Iterable[str] | None = None,
    **options: Any,
) -> Path:
    """Fits ridge (`alpha=0`, the default), the lasso (`alpha=1`) or the elastic net over a grid.

    The data is given as for `fit`. The `options` are those of `logit path`, such as `lambdas`,
    `standardize` and `penalty_factors`.
    """
    keywords = {**options, "weights": weights, "offset": offset, "trials": trials}
    rows, settings = _dataset.from_any(X, y, data, names, "path", keywords)
    handle = PathHandle()
    check(_path(rows, settings, byref(handle)))
    return Path(handle)
