"""A model's predictions, for matrices and for named columns."""

from __future__ import annotations

import os
import warnings
from collections.abc import Collection, Mapping
from ctypes import byref, c_char, c_char_p, c_int, c_int64, c_void_p
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _dataset
from ._coefficients import Coefficients, ModelHandle, n_levels
from ._errors import RangeWarning, UsageError
from ._frame import (
    check_beside,
    coded_names,
    column_names,
    copy_columns,
    finds,
    is_path,
    options_for,
)
from ._labels import as_labels
from ._library import Doubles, address, check, declare, encoded_path
from ._matrix import is_sparse
from ._options import make_options
from ._patient import Scorer, as_patient, as_row
from ._table import Table, TableHandle

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import PredictFileOptions, PredictOptions

_predict = declare("predict", c_int, c_void_p, c_void_p, c_int, c_void_p, c_void_p)
_predict_rows = declare(
    "predict_rows", c_int, c_void_p, c_int64, c_int64, c_char_p, c_int, c_void_p
)
_predict_table = declare("predict_table", c_int, *[c_void_p] * 4)
_predict_frame = declare("predict_frame", c_int, *[c_void_p] * 4)
_predict_csv = declare("predict_csv", c_int, c_void_p, c_char_p, c_void_p, c_void_p)
_predict_file = declare("predict_file", c_int, c_void_p, c_char_p, c_char_p, c_int, c_void_p)
_predict_needs = declare("predict_needs", c_int, *[c_void_p] * 3)

Scale = Literal["risk", "log_odds", "linear_predictor", "class", "at_least"]
SCALES = {"risk": 0, "log_odds": 1, "class": 2, "linear_predictor": 4}  # logit_scale_t
BOTH_RISKS, LEVEL_RISKS, CUMULATIVE_RISKS, LEVEL_PREDICTORS = 3, 5, 6, 7
_FAMILY_SCALES = {
    "multinomial": {"risk": LEVEL_RISKS, "linear_predictor": LEVEL_PREDICTORS, "class": 2},
    "ordinal": {
        "risk": LEVEL_RISKS,
        "at_least": CUMULATIVE_RISKS,
        "linear_predictor": 4,
        "class": 2,
    },
}
_DOUBLE = np.dtype(np.float64)
_FEW_CELLS = 4096  # are quicker to copy than to lend
_CSV = 2  # logit_format_t


def scale_code(scale: str, family: str) -> int:
    scales = _FAMILY_SCALES.get(family, SCALES)
    if scale not in scales:
        raise UsageError(f"scale must be one of {', '.join(scales)}, not {scale!r}")
    return scales[scale]


def row_shape(model: ModelHandle, scale: int) -> tuple[int, ...]:
    """Of the predictions for one row."""
    return (n_levels(model),) if scale >= LEVEL_RISKS else (2,) if scale == BOTH_RISKS else ()


def predict_matrix(
    model: ModelHandle, X: Any, scale: int, offset: ArrayLike | None, options: Mapping[str, Any]
) -> Doubles:
    rows = _dataset.from_arrays(X, None, offset=offset)
    out = np.empty((rows.n_rows, *row_shape(model, scale)))
    check(_predict(model, rows, scale, make_options("predict", options), address(out)))
    return out


def predict_rows(model: ModelHandle, X: Doubles, scale: int) -> Doubles:
    n, p = X.shape
    out = np.empty(n)
    check(_predict_rows(model, n, p, X.tobytes(), scale, byref(c_char.from_buffer(out.data))))
    return out


def _warn_if_outside(table: TableHandle) -> TableHandle:
    """An array of risks has no room for the column `outside`."""
    if Table.has_texts(table, "outside"):
        marks = [mark for mark in Table.texts(table, "outside") if mark]
        warnings.warn(
            f"{len(marks)} of the rows lie far outside the values that the model was fitted to, "
            f"the first in {marks[0]}; check the units. predict_table marks each such row",
            RangeWarning,
            stacklevel=3,
        )
    return table


class Prediction(Coefficients):
    @cached_property
    def _scorers(self) -> dict[str, Scorer]:
        return {}

    def _scorer(self, scale: str) -> Scorer:
        if scale not in self._scorers:
            self._scorers[scale] = Scorer(self._handle, SCALES[scale])
        return self._scorers[scale]

    def _reads_by_name(self, X: Any) -> bool:
        """Only unnamed predictors are taken from a DataFrame by position."""
        if type(X) is np.ndarray and not (X.dtype.names or self.formula):
            return False
        if is_path(X) or (isinstance(X, Mapping) and not is_sparse(X)):
            return True
        has_names = hasattr(X, "columns") or (isinstance(X, np.ndarray) and X.dtype.names)
        if self.formula is not None:
            if not has_names:
                raise UsageError("a model with a formula predicts from named columns, or a file")
            return True
        if has_names and not self._is_named:
            self._refuse_reordered(column_names(X))
        return bool(has_names) and self._is_named

    def _refuse_reordered(self, labels: list[str]) -> None:
        """Labels that stand for places, but are out of place, could be meant either way."""
        for places in (self._predictors, [str(j) for j in range(len(labels))]):
            if labels != places and sorted(labels) == sorted(places):
                raise UsageError(
                    "the model's predictors have no names, and X has its numbered columns out of "
                    "order; put them in order, or pass X.to_numpy() to take them as they stand"
                )

    def _predict_by_name(
        self, data: Any, keywords: dict[str, Any], kept: Collection[str] = ()
    ) -> TableHandle:
        arrays = _dataset.name_arrays(keywords)
        options = options_for(data, "predict tabulate apply", keywords)
        if is_path(data) and not arrays:
            return TableHandle.made_by(_predict_csv, self._handle, encoded_path(data), options)
        if is_path(data) and keywords.get("keep") is not None:
            raise UsageError("to keep a file's columns as written, name its column of offsets")
        needs = Table.made_by(_predict_needs, self._handle, options)
        read = _dataset.frame_of_present if keywords.get("fill_missing") else _dataset.frame_with
        frame = read(data, [*needs["name"], *coded_names(data, keywords)], arrays, options)
        if kept:
            own = column_names(data)
            check_beside(
                data, [*kept, *(name for name in needs["name"] if finds(own, name))], arrays
            )
        return TableHandle.made_by(_predict_frame, self._handle, frame, options)

    def _column_of(self, scale: Scale) -> str:
        if self.link == "logit":
            return "log_odds" if scale == "linear_predictor" else scale
        if scale == "log_odds":
            raise UsageError(
                f"a model with the {self.link} link does not predict log odds; ask for its "
                "linear_predictor, or its risks"
            )
        return scale

    def _levels_by_name(self, data: Any, scale: Scale, keywords: dict[str, Any]) -> Doubles:
        """As the library predicts for a matrix: a class is its place among the levels."""
        by_level = row_shape(self._handle, scale_code(scale, self.family))
        if self.family == "ordinal" and not by_level:
            keywords["at_least"] = self.levels[1]  # spares a column for each level
        table = _warn_if_outside(self._predict_by_name(data, keywords))
        if scale == "class":
            places = {level: place for place, level in enumerate(self.levels)}
            return np.array([places.get(each, np.nan) for each in Table.texts(table, scale)], float)
        if not by_level:
            return Table.doubles(table, scale)
        named = self.levels[scale == "at_least" :]
        columns = [Table.doubles(table, f"{scale}:{level}") for level in named]
        if scale == "at_least":
            columns.insert(0, np.where(np.isnan(columns[0]), np.nan, 1))
        return np.column_stack(columns)

    def _labelled(self, values: Doubles, scale: Scale) -> NDArray[Any]:
        return as_labels(self.levels, values) if self.levels and scale == "class" else values

    def predict(
        self,
        X: Any,
        scale: Scale = "risk",
        *,
        offset: ArrayLike | str | None = None,
        **options: Unpack[PredictOptions],
    ) -> Any:
        """Predicts for each row of X: a matrix, a DataFrame, a dict of columns or a CSV file.

        That gives an array. One patient, as a dict of values, a Series or a record, gives a number.
        A value far outside those that were fitted, as in a wrong unit, draws a `RangeWarning`.

        Named columns go through the model's formula, and a row that misses a predictor gets NaN,
        unless `fill_missing=True` has a model that was fitted with `impute` fill the gap.
        A class is 1 where the risk is at least `threshold`. Only the logit link has log odds.

        A multinomial or ordinal model's risks have a column for each of its `levels`, and its class
        is the likeliest level. An ordinal model's "at_least" is the risk of each level or a higher.
        """
        is_plain = offset is None and not options and scale in SCALES and not self.levels
        if type(X) is np.ndarray:
            is_small = X.ndim == 2 and X.dtype is _DOUBLE and 0 < X.size <= _FEW_CELLS
            if is_plain and is_small and not self.formula:
                return predict_rows(self._handle, X, SCALES[scale])
        elif patient := as_patient(X):
            if is_plain and (score := self._scorer(scale).score(patient)) is not None:
                return score
            offset = offset if isinstance(offset, str | None) else np.atleast_1d(offset)
            return self.predict(as_row(patient), scale, offset=offset, **options)[0]
        code = scale_code(scale, self.family)
        if options.keys() & {"interval", "keep", "at_least"}:
            raise UsageError("predict gives one array; use predict_table for more columns")
        if not self._reads_by_name(X):
            return self._labelled(predict_matrix(self._handle, X, code, offset, options), scale)
        keywords = {**options, "offset": offset}
        if self.levels:
            return self._labelled(self._levels_by_name(X, scale, keywords), scale)
        table = _warn_if_outside(self._predict_by_name(X, keywords))
        return Table.doubles(table, self._column_of(scale))

    def predict_table(
        self, X: Any, *, offset: ArrayLike | str | None = None, **options: Unpack[PredictOptions]
    ) -> Table:
        """What `logit predict` writes: the columns `risk`, `log_odds` and `class`.

        `interval=True` adds `risk_low` and `risk_high`, at `level`, and `log_odds_se`. `keep` names
        columns of X to carry over. Other links have `linear_predictor` in place of `log_odds`.
        An outcome with several levels has `risk:LEVEL` for each, and so on. `outside` names any
        values that lie far outside those that were fitted.
        """
        if patient := as_patient(X):
            X = as_row(patient)
        if self._reads_by_name(X):
            keywords: dict[str, Any] = {**options, "offset": offset}
            keep = None if is_path(X) else keywords.pop("keep", None)
            names = () if keep is None else [keep] if isinstance(keep, str) else keep
            kept = copy_columns(X, names)
            made = Table.from_handle(self._predict_by_name(X, keywords, kept))
            if twice := kept.keys() & made.keys():
                raise UsageError(f"keeping '{twice.pop()}' would make two columns of that name")
            return Table({**kept, **made})
        data = _dataset.from_arrays(X, None, offset=offset)
        settings = make_options("predict tabulate", options)
        return Table.made_by(_predict_table, self._handle, data, settings)

    def predict_file(
        self,
        path: str | os.PathLike[str],
        output: str | os.PathLike[str],
        **options: Unpack[PredictFileOptions],
    ) -> None:
        """Writes `predict_table` of a CSV file as CSV, in memory that does not grow with it."""
        if os.path.exists(path) and os.path.exists(output) and os.path.samefile(path, output):
            raise UsageError(f"{output} is the input; give the output another name")
        settings = make_options("read predict tabulate apply", options)
        check(_predict_file(self._handle, encoded_path(path), encoded_path(output), _CSV, settings))
