"""Loading liblogit, and calling it. ctypes releases the GIL around each call."""

import ctypes
import os
from collections.abc import Callable, Iterable
from ctypes import byref, c_char_p, c_int, c_int64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import UsageError, exception_for

Doubles = NDArray[np.float64]

_library = ctypes.CDLL(
    os.environ.get("LIBLOGIT_LIBRARY") or str(Path(__file__).with_name("liblogit.so"))
)


def declare(name: str, returns: Any, *arguments: Any) -> Callable[..., Any]:
    """The function `logit_<name>`. Handles and arrays are passed as c_void_p."""
    function = _library["logit_" + name]
    function.restype = returns
    function.argtypes = arguments
    return function


_status_name = declare("status_name", c_char_p, c_int)
_last_error = declare("last_error", c_char_p)
_free = declare("free", None, c_void_p)

__version__: str = declare("version", c_char_p)().decode()


def check(status: int) -> None:
    if status:
        raise exception_for(_status_name(status).decode(), _last_error().decode())


class Handle(c_void_p):
    """An owned handle, which a subclass's `free` releases. `keep` holds what it borrows."""

    free: Callable[..., Any]
    keep: object

    def __del__(self) -> None:
        self.free(self)


def take_text(function: Callable[..., Any], *arguments: object) -> str:
    """Calls a function whose last argument receives a string that the caller must free."""
    text = c_void_p()
    check(function(*arguments, byref(text)))
    try:
        return ctypes.string_at(text).decode()
    finally:
        _free(text)


def encoded(text: object) -> bytes:
    data = str(text).encode()
    if b"\0" in data:
        raise UsageError(f"{text!r} holds a NUL character")
    return data


def text_array(texts: Iterable[object]) -> "ctypes.Array[c_char_p]":
    items = [encoded(text) for text in texts]
    return (c_char_p * len(items))(*items)


def address(array: NDArray[Any] | None) -> int | None:
    return None if array is None else array.ctypes.data


def vector(values: ArrayLike, name: str, length: int | None = None) -> Doubles:
    """Contiguous doubles; a copy only if the values are not that already."""
    if np.ma.is_masked(values):
        values = np.ma.asarray(values, np.float64).filled(np.nan)
    try:
        array = np.ascontiguousarray(values, np.float64)
    except ValueError as error:
        raise UsageError(f"{name} must hold numbers ({error})") from None
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1 or (length is not None and len(array) != length):
        wanted = "one dimension" if length is None else f"one value for each of {length} rows"
        raise UsageError(f"{name} must have {wanted}, but its shape is {array.shape}")
    return array


def copy_array(pointer: int, count: int, dtype: Any = np.float64) -> NDArray[Any]:
    """A copy of `count` 8-byte values that the library owns."""
    return np.frombuffer(bytearray((c_int64 * count).from_address(pointer)), dtype)


def copy_texts(pointer: int, count: int) -> list[Any]:
    texts = (c_char_p * count).from_address(pointer)
    return [None if text is None else text.decode() for text in texts]
