"""The validation rows of gradient descent."""

from collections.abc import Mapping
from ctypes import byref, c_char_p, c_int, c_void_p
from typing import Any

import numpy as np

from . import _dataset
from ._dataset import DatasetHandle
from ._errors import UsageError
from ._frame import add_column, encoded_path, is_path, n_rows
from ._library import check, declare
from ._options import OptionsHandle
from ._result import Table, TableHandle

_like_frame = declare("dataset_like_frame", c_int, *[c_void_p] * 4)
_like_csv = declare("dataset_like_csv", c_int, c_void_p, c_char_p, c_void_p, c_void_p)
_like_needs = declare("dataset_like_needs", c_int, c_void_p, c_void_p)

_PER_ROW = ("weights", "offset", "trials")


def unpack(validation: Any, n_parts: int, usage: str) -> tuple[list[Any], dict[str, Any]]:
    """The leading parts, and the dict of arrays that may follow them."""
    parts = list(validation) if isinstance(validation, tuple | list) else [validation]
    per_row = parts.pop() if len(parts) == n_parts + 1 else {}
    if len(parts) != n_parts or not isinstance(per_row, Mapping) or set(per_row) - {*_PER_ROW}:
        raise UsageError(f"validation must be {usage}, with a dict of {', '.join(_PER_ROW)}")
    return parts, dict(per_row)


def from_arrays(validation: Any) -> DatasetHandle:
    (X, y), per_row = unpack(validation, 2, "(X, y) or (X, y, arrays)")
    return _dataset.from_any(X, y, None, None, "fit", per_row)[0]


def from_named(
    validation: Any, training: DatasetHandle, options: OptionsHandle | None
) -> DatasetHandle:
    """Codes a frame or a file as the training rows were coded."""
    (data,), per_row = unpack(validation, 1, "a frame, a path or (either, arrays)")
    needs, handle = TableHandle(), DatasetHandle()
    check(_like_needs(training, byref(needs)))
    names = Table.from_handle(needs)["name"]
    apart = [option for option in _PER_ROW if f"({option})" in names]
    if stray := per_row.keys() - apart:
        raise UsageError(f"validation takes an array of {stray.pop()} only if the fit does")
    if lacking := {*apart} - {*per_row, "weights"}:
        raise UsageError(f"give the validation rows as (data, {{{lacking.pop()!r}: array}})")
    if is_path(data) and not apart:
        check(_like_csv(training, encoded_path(data), options, byref(handle)))
        return handle
    columns = [name for name in names if name not in [f"({option})" for option in apart]]
    handle.keep = frame = _dataset.frame_with(data, columns, {}, options)
    for option in apart:
        add_column(frame, f"({option})", per_row.get(option, np.ones(n_rows(frame))))
    check(_like_frame(training, frame, options, byref(handle)))
    return handle
