"""Arrays as the library's datasets."""

from collections.abc import Iterable
from ctypes import byref, c_int, c_int64, c_void_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import UsageError
from ._library import Handle, address, check, declare, text_array, vector

_from_strided = declare(
    "dataset_from_strided",
    c_int,
    *(c_int64, c_int64, c_void_p, c_int, c_int64, c_int64, c_void_p, c_void_p),
)
_set_names = declare("dataset_set_names", c_int, c_void_p, c_void_p)
_setters = {
    name: declare("dataset_set_" + name, c_int, c_void_p, c_void_p)
    for name in ("weights", "offset", "trials")
}
n_rows = declare("dataset_n_rows", c_int64, c_void_p)

_FLOAT64, _FLOAT32 = np.dtype(np.float64), np.dtype(np.float32)


class DatasetHandle(Handle):
    free = declare("dataset_free", None, c_void_p)


def _matrix(X: ArrayLike) -> NDArray[Any]:
    """X itself if it holds doubles or floats, in any order and with any strides."""
    if np.ma.is_masked(X):
        X = np.ma.asarray(X, np.float64).filled(np.nan)
    array = np.asarray(X)
    if array.dtype not in (_FLOAT64, _FLOAT32) or not array.flags.aligned:
        if array.dtype.kind in "cmM":
            raise UsageError(f"X must hold real numbers, not {array.dtype}")
        array = array.astype(np.float64)
    if array.ndim != 2:
        raise UsageError(f"X must have rows and columns, but its shape is {array.shape}")
    return array


def from_arrays(
    X: ArrayLike,
    y: ArrayLike | None,
    names: Iterable[str] | None = None,
    **per_row: ArrayLike | None,
) -> DatasetHandle:
    """Borrows X, and y and any `weights`, `offset` or `trials`."""
    matrix = _matrix(X)
    (n, p), (row_step, column_step), size = matrix.shape, matrix.strides, matrix.itemsize
    outcome = None if y is None else vector(y, "y", n)
    handle = DatasetHandle()
    handle.keep = borrowed = [matrix, outcome]
    check(
        _from_strided(
            *(n, p, address(matrix), size == 4, row_step // size, column_step // size),
            address(outcome),
            byref(handle),
        )
    )
    for name, values in per_row.items():
        if values is not None:
            borrowed.append(vector(values, name, n))
            check(_setters[name](handle, address(borrowed[-1])))
    if names is not None:
        texts = text_array(names)
        if len(texts) != p:
            raise UsageError(f"there are {len(texts)} names for {p} columns")
        check(_set_names(handle, texts))
    return handle
