"""SciPy's sparse matrices and arrays as datasets, without importing SciPy."""

from ctypes import byref, c_int, c_int64, c_void_p
from typing import Any

import numpy as np

from ._errors import UsageError
from ._library import Doubles, Handle, address, check, declare

_from_sparse = declare(
    "dataset_from_sparse",
    c_int,
    *(c_int64, c_int64, c_int, c_void_p, c_void_p, c_int, c_void_p, c_int, c_void_p, c_void_p),
)


def is_sparse(X: object) -> bool:
    return hasattr(X, "tocsr")


def compressed(X: Any) -> Any:
    """X itself if it is CSR or CSC."""
    if len(X.shape) != 2:
        raise UsageError(f"X must have rows and columns, but its shape is {X.shape}")
    return X if getattr(X, "format", None) in ("csr", "csc") else X.tocsr()


def borrow(X: Any, outcome: Doubles | None, handle: Handle) -> list[Any]:
    """Makes `handle` a dataset of the compressed X, and returns the arrays that it needs."""
    if X.data.dtype.kind == "c":
        raise UsageError(f"X must hold real numbers, not {X.data.dtype}")
    wide, single = not X.indptr.dtype == X.indices.dtype == np.int32, X.data.dtype == np.float32
    starts, indices = (
        np.require(array, np.int64 if wide else np.int32, ["C", "A"])
        for array in (X.indptr, X.indices)
    )
    values = np.require(X.data, np.float32 if single else np.float64, ["C", "A"])
    by_column = X.format == "csc"
    if starts.shape != (X.shape[by_column] + 1,) or starts[-1] > min(indices.size, values.size):
        raise UsageError("the arrays of the sparse matrix X do not match its shape")
    check(
        _from_sparse(
            *(*X.shape, by_column, address(starts), address(indices), wide),
            *(address(values), single, address(outcome), byref(handle)),
        )
    )
    return [indices, values]
