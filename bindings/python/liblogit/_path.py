"""Paths of penalised fits."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from ctypes import c_char_p, c_int, c_int64, c_void_p
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _dataset
from ._infer import design_options
from ._library import Doubles, Packable, address, check, copy_array, copy_texts, declare, vector
from ._model import Model, ModelHandle
from ._options import make_options
from ._plot import Plot
from ._result import Result, Summarized
from ._table import Table, data_frame

_path = declare("path", c_int, c_void_p, c_void_p, c_void_p)
_n_points = declare("path_n_points", c_int64, c_void_p)
_n_coefficients = declare("path_n_coefficients", c_int64, c_void_p)
_lambdas = declare("path_lambdas", c_void_p, c_void_p)
_names = declare("path_names", c_void_p, c_void_p)
_coefficients = declare("path_coefficients", c_int, c_void_p, c_void_p)
_model = declare("path_model", c_int, c_void_p, c_int64, c_void_p)
_summary = declare("path_summary", c_int, c_void_p, c_int, c_void_p)
_splits = declare("cross_validate_splits", c_int, c_void_p, c_int64, *[c_void_p] * 6)


class PathHandle(Packable):
    free = declare("path_free", None, c_void_p)
    packer = declare("path_pack", c_int, *[c_void_p] * 3)
    unpacker = declare("path_unpack", c_int, c_char_p, c_int64, c_void_p)


class Path(Summarized):
    """A penalised fit at each of several lambdas. `path[i]` is the model at one of them.

    Beside the properties below, it has each column of its summary's table (`C`, `n_nonzero`,
    `deviance`, `deviance_explained`, `objective`) and each of the summary's other members.
    """

    _main = "path"

    def __init__(self, handle: PathHandle, keywords: Mapping[str, Any] | None = None) -> None:
        self._handle = handle
        self._design_options = design_options(keywords or {})

    def __len__(self) -> int:
        return int(_n_points(self._handle))

    def __getitem__(self, point: int) -> Model:
        place = range(len(self))[operator.index(point)]
        model = Model(ModelHandle.made_by(_model, self._handle, place))
        model._remember(self._design_options)
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._handle, self._design_options)

    @property
    def names(self) -> list[str]:
        """Of the coefficients."""
        return copy_texts(_names(self._handle), _n_coefficients(self._handle))

    @property
    def lambdas(self) -> Doubles:
        """The strength of the penalty at each point."""
        return copy_array(_lambdas(self._handle), len(self))

    @cached_property
    def coef(self) -> Doubles:
        """A row for each lambda, with the intercept first."""
        out = np.empty((len(self), _n_coefficients(self._handle)))
        check(_coefficients(self._handle, address(out)))
        return out

    def _summarize(self) -> Result:
        return Result.made_by(_summary, self._handle, False)

    def to_pandas(self) -> Any:
        """The coefficients as a DataFrame with a column for each term, indexed by lambda."""
        return data_frame(self.coef, self.lambdas, self.names, copy=True).rename_axis("lambda")

    def plot(self, kinds: str | Iterable[str] | None = None, **options: Any) -> Plot:
        """The coefficients against the penalty. See `Result.plot`."""
        return Result.made_by(_summary, self._handle, True).plot(kinds, **options)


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
    return Path(PathHandle.made_by(_path, rows, settings), keywords)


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
    paths = (c_void_p * len(splits))()
    listed = address(starts), address(rows), address(scoring)
    table = Table.made_by(_splits, data, len(splits), *listed, settings, paths)
    return [Path(PathHandle(path)) for path in paths], table
