"""Paths of penalised fits."""

import operator
from collections.abc import Iterable, Sequence
from ctypes import byref, c_int, c_int64, c_void_p
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _dataset
from ._library import Doubles, Handle, address, check, copy_array, copy_texts, declare, vector
from ._model import Model, ModelHandle
from ._options import make_options
from ._plot import Plot
from ._result import Result, ResultHandle, Table, TableHandle

_path = declare("path", c_int, c_void_p, c_void_p, c_void_p)
_n_points = declare("path_n_points", c_int64, c_void_p)
_n_coefficients = declare("path_n_coefficients", c_int64, c_void_p)
_lambdas = declare("path_lambdas", c_void_p, c_void_p)
_names = declare("path_names", c_void_p, c_void_p)
_coefficients = declare("path_coefficients", c_int, c_void_p, c_void_p)
_model = declare("path_model", c_int, c_void_p, c_int64, c_void_p)
_summary = declare("path_summary", c_int, c_void_p, c_int, c_void_p)
_splits = declare("cross_validate_splits", c_int, c_void_p, c_int64, *[c_void_p] * 6)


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


def cross_validate_splits(
    X: Any,
    y: Doubles,
    weights: Doubles | None,
    splits: Sequence[tuple[ArrayLike, ArrayLike]],
    score_weights: ArrayLike | None,
    **options: Any,
) -> tuple[list[Path], Table]:
    """A path for each pair of training and test rows, and its measures on the test rows."""
    data, positions = _dataset.from_arrays(X, y, weights=weights), np.arange(len(y), dtype=np.int64)
    parts = [positions[np.asarray(part)] for train, test in splits for part in (train, test)]
    starts = np.cumsum([0, *map(len, parts)], dtype=np.int64)
    rows = np.concatenate([positions[:0], *parts])
    scoring = None if score_weights is None else vector(score_weights, "weights", len(y))
    settings = make_options("path predict", options)
    paths, table = (c_void_p * len(splits))(), TableHandle()
    listed = address(starts), address(rows), address(scoring)
    check(_splits(data, len(splits), *listed, settings, paths, byref(table)))
    return [Path(PathHandle(path)) for path in paths], Table.from_handle(table)
