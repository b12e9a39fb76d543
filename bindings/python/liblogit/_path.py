"""Paths of penalised fits."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping
from ctypes import c_char_p, c_int, c_int64, c_void_p
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _dataset
from ._coefficients import ModelHandle, design_options
from ._library import Doubles, Packable, address, check, copy_array, copy_texts, declare
from ._members import PathMembers
from ._model import Model
from ._options import make_options
from ._plot import Plot
from ._predict import Scale, row_shape, scale_code
from ._result import Part, Summarized
from ._table import data_frame

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import PathOptions, PlotOptions, PredictOptions

fit_path = declare("path", c_int, c_void_p, c_void_p, c_void_p)
_n_points = declare("path_n_points", c_int64, c_void_p)
_n_coefficients = declare("path_n_coefficients", c_int64, c_void_p)
_lambdas = declare("path_lambdas", c_void_p, c_void_p)
_names = declare("path_names", c_void_p, c_void_p)
_coefficients = declare("path_coefficients", c_int, c_void_p, c_void_p)
_model = declare("path_model", c_int, c_void_p, c_int64, c_void_p)
_predict = declare("path_predict", c_int, c_void_p, c_void_p, c_int, c_void_p, c_void_p)
_summary = declare("path_summary", c_int, c_void_p, c_int, c_void_p)


class PathHandle(Packable):
    free = declare("path_free", None, c_void_p)
    packer = declare("path_pack", c_int, *[c_void_p] * 3)
    unpacker = declare("path_unpack", c_int, c_char_p, c_int64, c_void_p)


class Path(Summarized, PathMembers):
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
        return Model(ModelHandle.made_by(_model, self._handle, place), self._design_options)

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
        """A row for each lambda, with the intercept first; if multinomial, one for each level."""
        out = np.empty((len(self), *self[0].coef.shape))
        check(_coefficients(self._handle, address(out)))
        return out

    def predict(
        self,
        X: Any,
        scale: Scale = "risk",
        *,
        offset: ArrayLike | str | None = None,
        **options: Unpack[PredictOptions],
    ) -> NDArray[Any]:
        """`Model.predict` at each lambda, as the rows of one array."""
        first = self[0]
        if first._reads_by_name(X):
            models = map(self.__getitem__, range(len(self)))
            return np.array([each.predict(X, scale, offset=offset, **options) for each in models])
        rows = _dataset.from_arrays(X, None, offset=offset)
        code = scale_code(scale, first.family)
        out = np.empty((len(self), rows.n_rows, *row_shape(first._handle, code)))
        check(_predict(self._handle, rows, code, make_options("predict", options), address(out)))
        return first._labelled(out, scale)

    def _summarize(self) -> Part:
        return Part.made_by(_summary, self._handle, False)

    def to_pandas(self) -> Any:
        """The coefficients as a DataFrame with a column for each term, indexed by lambda."""
        coef = self.coef.reshape(len(self), -1)
        return data_frame(coef, self.lambdas, self.names, copy=True).rename_axis("lambda")

    def plot(
        self, kinds: str | Iterable[str] | None = None, **options: Unpack[PlotOptions]
    ) -> Plot:
        """The coefficients against the penalty. See `Result.plot`."""
        return Part.made_by(_summary, self._handle, True).plot(kinds, **options)


def path(
    X: Any,
    y: Any = None,
    weights: ArrayLike | str | None = None,
    offset: ArrayLike | str | None = None,
    *,
    data: Any = None,
    trials: ArrayLike | str | None = None,
    names: Iterable[str] | None = None,
    **options: Unpack[PathOptions],
) -> Path:
    """Fits ridge (`alpha=0`, the default), the lasso (`alpha=1`) or the elastic net over a grid.

    The data is given as for `fit`. The `options` are those of `logit path`, such as `lambdas`,
    `standardize` and `penalty_factors`.
    """
    keywords: dict[str, Any] = dict(options, weights=weights, offset=offset, trials=trials)
    rows, settings = _dataset.from_any(X, y, data, names, "path", keywords)
    return Path(PathHandle.made_by(fit_path, rows, settings), keywords)
