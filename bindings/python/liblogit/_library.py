"""Loading liblogit, and calling it. ctypes releases the GIL around each call."""

import ctypes
import os
import sys
from collections.abc import Callable, Iterable
from ctypes import addressof, byref, c_char, c_char_p, c_int, c_int64, c_void_p
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrow import arrow_array, as_numpy
from ._errors import UsageError, exception_for

Doubles = NDArray[np.float64]


class Sparse(Protocol):
    """A sparse array or matrix of scipy's."""

    def tocsr(self) -> Any: ...


class Frame(Protocol):
    """A DataFrame of pandas or polars, or an Arrow table."""

    @property
    def columns(self) -> Any: ...


Matrix = ArrayLike | Sparse | Frame
_Handle = TypeVar("_Handle", bound="Handle")
_Packable = TypeVar("_Packable", bound="Packable")

__version__ = "1.0.0"

EXACT_BELOW = 2.0**53  # from here on, different whole numbers may be the same double


def _release(version: str) -> list[int]:
    return [int(number) for number in version.split(".")[:2]]


def _load() -> ctypes.CDLL:
    """The package's own library, which may only link to the system's, or LIBLOGIT_LIBRARY."""
    name = {"win32": "logit.dll", "darwin": "liblogit.dylib"}.get(sys.platform, "liblogit.so")
    path = os.environ.get("LIBLOGIT_LIBRARY") or os.path.join(os.path.dirname(__file__), name)
    try:
        library = ctypes.CDLL(path)
        library.logit_version.restype = c_char_p
    except (OSError, AttributeError) as error:
        raise ImportError(
            f"cannot load liblogit: {error}. Install the library that is missing, or build this "
            f"package again here; in a source tree, set LIBLOGIT_LIBRARY to build/{name}"
        ) from error
    version = library.logit_version().decode()
    found, needed = _release(version), _release(__version__)
    if found[0] != needed[0] or found < needed:
        raise ImportError(
            f"{path} gives liblogit {version}, but this package needs {needed[0]}.{needed[1]} or a "
            f"later {needed[0]}.x; install matching versions of the two"
        )
    return library


_library = _load()


def declare(name: str, returns: Any, *arguments: Any) -> Callable[..., Any]:
    """The function `logit_<name>`. Handles and arrays are passed as c_void_p."""
    function = _library["logit_" + name]
    function.restype = returns
    function.argtypes = arguments
    return function


_status_name = declare("status_name", c_char_p, c_int)
_last_error = declare("last_error", c_char_p)
_free = declare("free", None, c_void_p)


def versions() -> dict[str, str]:
    """The package's version, and the library, kernels and BLAS in use."""
    functions = {"library": "version", "kernels": "kernels", "blas": "blas"}
    found = {key: declare(name, c_char_p)().decode() for key, name in functions.items()}
    return {"package": __version__, **found}


def check(status: int) -> None:
    if status:
        raise exception_for(_status_name(status).decode(), _last_error().decode())


class Handle(c_void_p):
    """An owned handle, which a subclass's `free` releases. `keep` holds what it borrows."""

    free: Callable[..., Any]
    keep: object

    @classmethod
    def made_by(cls: type[_Handle], function: Callable[..., Any], *arguments: object) -> _Handle:
        """Calls a function whose last argument receives the handle."""
        handle = cls()
        check(function(*arguments, byref(handle)))
        return handle

    def __del__(self) -> None:
        self.free(self)


class Packable(Handle):
    """A handle that pickles, as the bytes that a subclass's two functions write and read."""

    packer: Callable[..., Any]
    unpacker: Callable[..., Any]

    def pack(self) -> bytes:
        return take_bytes(self.packer, self)

    def __reduce__(self) -> tuple[Any, ...]:
        return unpack, (type(self), self.pack())


def unpack(kind: type[_Packable], data: bytes) -> _Packable:
    """A plain function, as cloudpickle would copy a class method along with its ctypes globals."""
    return kind.made_by(kind.unpacker, data, len(data))


def take_bytes(function: Callable[..., Any], *arguments: object) -> bytes:
    """Calls a function whose last arguments receive bytes to be freed, and their size."""
    data, size = c_void_p(), c_int64()
    check(function(*arguments, byref(data), byref(size)))
    try:
        return bytes((c_char * size.value).from_address(data.value or 0))
    finally:
        _free(data)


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


def encoded_path(path: str | bytes | os.PathLike[str]) -> bytes:
    name = os.fsencode(path)
    if b"\0" in name:
        raise UsageError(f"the path {path!r} holds a NUL character")
    return name


def text_array(texts: Iterable[object]) -> "ctypes.Array[c_char_p]":
    items = [encoded(text) for text in texts]
    return (c_char_p * len(items))(*items)


def address(array: NDArray[Any] | None) -> int | None:
    if array is None:
        return None
    if array.flags.carray and array.size:  # three times as quick, which shows in a small call
        return addressof(c_char.from_buffer(array.data))
    return array.ctypes.data


def as_array(values: Any, name: str) -> NDArray[Any]:
    """Of whatever type the values have."""
    if type(values) is np.ndarray:
        return values
    if (arrow := arrow_array(values)) is not None:
        return as_numpy(arrow)
    try:
        array: NDArray[Any] = np.asanyarray(values)
    except ValueError as error:
        raise UsageError(f"{name} is not an array ({error})") from None
    return array


def as_reals(values: Any, name: str, remedy: str = "") -> NDArray[Any]:
    """Aligned doubles or floats, in whatever layout they have. A missing value becomes NaN."""
    if isinstance(values, str):
        raise UsageError(f"{name}={values!r} names a column, so it goes with a formula and data")
    array = as_array(values, name)
    try:
        if array.dtype.kind in "cmM":
            raise TypeError(f"real ones, not {array.dtype}")
        if array.dtype.kind == "O" and hasattr(values, "isna"):  # pandas.NA is not a number
            array = np.where(values.isna(), np.nan, array)
        dtype = np.float32 if array.dtype == np.float32 else np.float64
        array = array.astype(dtype, copy=not array.flags.aligned)
    except (TypeError, ValueError, OverflowError) as error:
        raise UsageError(f"{name} must hold numbers ({error}){remedy}") from None
    return np.asarray(array.filled(np.nan) if hasattr(array, "filled") else array)


def vector(values: ArrayLike, name: str, length: int | None = None) -> Doubles:
    """Contiguous doubles; a copy only if the values are not that already."""
    if not (type(values) is np.ndarray and values.dtype.kind in "biuf" and values.flags.aligned):
        values = as_reals(values, name)
    array = np.ascontiguousarray(values, np.float64)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1 or (length is not None and len(array) != length):
        wanted = "one dimension" if length is None else f"one value for each of {length} rows"
        raise UsageError(f"{name} must have {wanted}, but its shape is {array.shape}")
    return array


def copy_array(pointer: int, count: int, dtype: Any = np.float64) -> NDArray[Any]:
    """A copy of `count` 8-byte values that the library owns."""
    return np.frombuffer(memoryview((c_int64 * count).from_address(pointer)), dtype).copy()


def copy_texts(pointer: int, count: int) -> list[Any]:
    if count > 1000 and not copy_array(pointer, count, np.uintp).any():
        return [None] * count
    texts = (c_char_p * count).from_address(pointer)[:]
    return [None if text is None else text.decode() for text in texts]
