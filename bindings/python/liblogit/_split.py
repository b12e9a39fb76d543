"""Splitting rows into train, validation and test parts."""

from __future__ import annotations

import os
from ctypes import c_char_p, c_int, c_void_p
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _frame
from ._column import holds_times, is_time
from ._errors import UsageError
from ._frame import is_path
from ._library import address, as_array, declare, encoded, encoded_path
from ._members import Split

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import SplitOptions

_split_frame = declare("split_frame", c_int, c_void_p, c_char_p, *[c_void_p] * 3)
_split_csv = declare("split_csv", c_int, *[c_char_p] * 3, c_void_p, c_void_p)

_PARTS = ("train", "validation", "test")  # logit_part_t


def _comparable(column: Any) -> Any:
    """Dates, which a model would refuse, are only compared here."""
    if not holds_times(column):
        return column
    texts = as_array(column, "a column").astype(str)
    return np.where(np.isin(texts, ["NaT", "None"]), "", texts)  # which is missing


def comparable_columns(data: Any) -> Any:
    """A frame or a matrix as columns that the library takes, with any dates as text."""
    if _frame.is_pandas(data) and not any(map(is_time, set(data.dtypes))):
        return data
    if not hasattr(data, "keys") and not hasattr(data, "columns"):
        data = np.asarray(data)
        if not data.dtype.names:
            if data.ndim != 2:
                raise UsageError(f"a matrix has rows and columns, but the shape is {data.shape}")
            return {f"x{j}": column for j, column in enumerate(data.T, 1)}
    return {key: _comparable(data[key]) for key in _frame.column_keys(data)}


def split(
    data: Any,
    outcome: Any,
    *,
    cluster: Any = None,
    prefix: str | os.PathLike[str] | None = None,
    **options: Unpack[SplitOptions],
) -> Split:
    """Splits rows at random, so that each part has its share of each value of the outcome.

    `data` is a matrix, a DataFrame, a dict of columns or the path of a CSV file. `outcome` (None
    not to stratify) and `cluster`, whose rows stay together, are names of columns or arrays.
    The result's `train`, `validation` and `test` hold the positions of each part's rows. With a
    path and a `prefix`, the parts are instead written to PREFIX-train.csv and so on.

    The `options` are those of `logit split`, such as `shares` and `seed`.
    """
    given = {"(outcome)": outcome, "(cluster)": cluster}
    arrays = {name: value for name, value in given.items() if not isinstance(value, str | None)}
    outcome, cluster = (name if name in arrays else value for name, value in given.items())
    name = None if outcome is None else encoded(outcome)
    steps = "split" if prefix is None else "split split_file"
    settings = _frame.options_for(data, steps, {**options, "cluster": cluster})
    if prefix is not None:
        if arrays or not is_path(data):
            raise UsageError("to write the parts, give a file and the names of its columns")
        return Split.made_by(_split_csv, encoded_path(data), name, encoded_path(prefix), settings)

    frame = _frame.make_frame(data if is_path(data) else comparable_columns(data), None, settings)
    _frame.check_beside(data, None, arrays)
    for column, values in arrays.items():
        _frame.add_column(frame, column, _comparable(values))
    parts = np.empty(_frame.n_rows(frame), np.int32)
    result = Split.made_by(_split_frame, frame, name, settings, address(parts))
    positions = {part: np.flatnonzero(parts == code) for code, part in enumerate(_PARTS)}
    return result.adding(positions, main="parts")
