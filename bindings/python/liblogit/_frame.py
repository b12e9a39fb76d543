"""Files, dicts of columns, and pandas and polars frames, as the library's frames."""

import os
from collections.abc import Iterable, Mapping, Sequence
from ctypes import byref, c_char_p, c_int, c_int64, c_void_p
from numbers import Real
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from ._errors import DataError, UsageError
from ._library import Handle, address, check, declare, encoded, text_array, vector
from ._options import OptionsHandle, make_options

_new = declare("frame_new", c_int, c_int64, c_void_p)
_add_numbers = declare("frame_add_numbers", c_int, c_void_p, c_char_p, c_void_p)
_add_texts = declare("frame_add_texts", c_int, c_void_p, c_char_p, c_void_p)
_add_factor = declare("frame_add_factor", c_int, c_void_p, c_char_p, c_void_p, c_int64, c_void_p)
_from_csv = declare("frame_from_csv", c_int, c_char_p, c_int64, c_void_p, c_void_p, c_void_p)
_find_name = declare("find_column", c_int, c_int64, c_void_p, c_char_p, c_void_p)
n_rows = declare("frame_n_rows", c_int64, c_void_p)


class FrameHandle(Handle):
    free = declare("frame_free", None, c_void_p)
    keep: list[object]


def is_path(data: object) -> TypeGuard[str | bytes | os.PathLike[str]]:
    return isinstance(data, str | bytes | os.PathLike)


def options_for(data: object, steps: str, keywords: Mapping[str, Any]) -> OptionsHandle | None:
    """As `make_options`; but if the data is a file, they may also say how to read it."""
    return make_options(f"read {steps}" if is_path(data) else steps, keywords)


def encoded_path(path: str | bytes | os.PathLike[str]) -> bytes:
    name = os.fsencode(path)
    if b"\0" in name:
        raise UsageError(f"the path {path!r} holds a NUL character")
    return name


def column_keys(data: Any) -> list[Any]:
    if isinstance(data, np.ndarray) and data.dtype.names:
        return list(data.dtype.names)
    if hasattr(data, "keys"):
        return list(data.keys())
    if hasattr(data, "get_column"):
        return list(data.columns)
    if hasattr(data, "map_partitions"):
        raise UsageError(
            "a Dask data frame goes to liblogit.dask.fit, path or predict; "
            "for anything else, bring its rows into memory with compute()"
        )
    raise UsageError(
        "data must be a path, a dict of columns, or a pandas or polars DataFrame, "
        f"not {type(data).__name__}"
    )


def column_names(data: Any) -> list[str]:
    """The names of the columns of anything but a path."""
    return [str(key) for key in column_keys(data)]


def _choose(keys: list[Any], wanted: Iterable[str] | None) -> list[Any]:
    """The keys that the wanted names find, each once and in the order of the data."""
    if wanted is None:
        return keys
    names = [str(key) for key in keys]
    wanted = dict.fromkeys(wanted)
    index = c_int64()
    exact = set(names)
    for name in [name for name in wanted if name not in exact]:
        check(_find_name(len(names), text_array(names), encoded(name), byref(index)))
        wanted[names[index.value]] = None
    return [key for key, name in zip(keys, names, strict=True) if name in wanted]


def holds_times(column: Any) -> bool:
    """Whether it holds dates, times or durations."""
    dtype: Any = getattr(column, "dtype", None)
    return getattr(dtype, "kind", "") in ("m", "M") or getattr(dtype, "is_temporal", bool)()


def timeless_names(data: Any) -> list[str]:
    return [str(key) for key in column_keys(data) if not holds_times(data[key])]


def copy_columns(data: Any, names: Iterable[str]) -> dict[str, Any]:
    """Columns as they are given: arrays of numbers or dates, or lists with None where missing."""
    copies: dict[str, Any] = {}
    for name in names:
        key, *_ = _choose(column_keys(data), [name])
        _length(key, column := data[key])
        array = np.array(column, subok=True)
        # numpy makes floats of whole numbers with gaps, which would round long ids.
        is_rounded = array.dtype.kind == "f" and "Int" in str(getattr(column, "dtype", ""))
        if array.dtype.kind in "biufmM" and not is_rounded:
            copies[name] = array
        else:
            values = column.tolist() if hasattr(column, "tolist") else column
            copies[name] = [None if _is_missing(value) else value for value in values]
    return copies


def _is_missing(value: Any) -> bool:
    if value is None or value is np.ma.masked:
        return True
    same = value == value  # pandas.NA gives itself, and NaN and NaT give False
    return not (isinstance(same, bool | np.bool_) and same)


def _label(value: Any) -> str:
    """A value as a level, named as the library names numbers."""
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, float | np.floating):
        return repr(float(value)).removesuffix(".0")
    return str(value)


class _Builder:
    """Adds one column to a frame, by the cheapest route that the column's type allows."""

    def __init__(self, frame: FrameHandle, name: str) -> None:
        self.frame, self.name, self.length = frame, name, n_rows(frame)

    def numbers(self, values: Any) -> None:
        array = vector(values, f"column '{self.name}'", self.length)
        self.frame.keep.append(array)
        check(_add_numbers(self.frame, encoded(self.name), address(array)))

    def factor(self, codes: Any, levels: Iterable[Any]) -> None:
        array, texts = np.ascontiguousarray(codes, np.int32), text_array(map(_label, levels))
        self.frame.keep.append(array)
        check(_add_factor(self.frame, encoded(self.name), address(array), len(texts), texts))

    def logical(self, values: NDArray[Any]) -> None:
        """As in R, from 0, 1 and NaN."""
        self.factor(np.nan_to_num(values, nan=-1), ("FALSE", "TRUE"))

    def coded(self, codes: NDArray[Any], values: Sequence[Any]) -> None:
        """Row i holds values[codes[i]], or is missing if its code is -1."""
        cells = [*(None if _is_missing(value) else value for value in values), None]
        given = [cell for cell in cells if cell is not None]
        if all(isinstance(cell, Real | np.bool_) for cell in given):
            is_logical = given and all(isinstance(cell, bool | np.bool_) for cell in given)
            (self.logical if is_logical else self.numbers)(np.array(cells, np.float64)[codes])
            return
        texts = text_array("" if cell is None else _label(cell) for cell in cells)
        pointers = np.frombuffer(bytes(texts), np.uintp)[codes]
        check(_add_texts(self.frame, encoded(self.name), address(pointers)))

    def objects(self, values: Iterable[Any]) -> None:
        seen: dict[Any, int] = {}
        try:
            codes = [seen.setdefault(value, len(seen)) for value in values]
        except TypeError as error:
            raise UsageError(f"column '{self.name}' must hold numbers or text: {error}") from None
        self.coded(np.array(codes, np.intp), list(seen))

    def refuse(self, dtype: object) -> None:
        raise DataError(
            f"column '{self.name}' holds {dtype}; turn it into numbers, such as days since entry, "
            "or leave it out"
        )

    def pandas(self, column: Any) -> None:
        values = getattr(column, "array", column)
        if hasattr(values, "categories"):
            self.factor(values.codes, values.categories)
        elif column.dtype.kind in "cmM":
            self.refuse(column.dtype)
        elif column.dtype.kind not in "biuf":
            codes, distinct = column.factorize()
            self.coded(codes, distinct.tolist())
        elif column.dtype.kind == "b":
            self.logical(column.to_numpy(np.float64, na_value=np.nan))
        elif isinstance(column.dtype, np.dtype):
            self.numbers(column.to_numpy())
        else:
            self.numbers(column.to_numpy(np.float64, na_value=np.nan))

    def polars(self, column: Any) -> None:
        dtype, kind = column.dtype, type(column.dtype).__name__
        if kind == "Enum":
            self.factor(column.to_physical().cast(int).fill_null(-1).to_numpy(), dtype.categories)
        elif kind in ("String", "Categorical"):
            texts = column.cast(str)
            levels = texts.drop_nulls().unique().sort().to_list()
            codes = texts.replace_strict(levels, range(len(levels)), default=-1, return_dtype=int)
            (self.coded if kind == "String" else self.factor)(codes.to_numpy(), levels)
        elif kind == "Boolean":
            self.logical(column.cast(float).to_numpy())
        elif dtype.is_numeric() or kind == "Null":
            self.numbers(column.cast(float).to_numpy())
        elif dtype.is_temporal():
            self.refuse(dtype)
        else:
            self.objects(column.to_list())

    def add(self, column: Any) -> None:
        if hasattr(column, "to_physical"):
            self.polars(column)
        elif hasattr(column, "factorize"):
            self.pandas(column)
        elif not hasattr(column, "__array__"):
            self.objects(column)
        elif (array := np.asanyarray(column)).dtype.kind == "b":
            self.logical(vector(array, f"column '{self.name}'", self.length))
        elif array.dtype.kind in "iuf":
            self.numbers(array)
        elif array.dtype.kind in "cmM":
            self.refuse(array.dtype)
        else:
            self.objects(array.tolist())


def _length(key: Any, column: Any) -> int:
    if hasattr(column, "columns"):
        raise UsageError(f"two columns are named '{key}'; rename one")
    if isinstance(column, str | bytes | dict | set) or not hasattr(column, "__len__"):
        raise UsageError(f"column '{key}' must be a sequence, not {type(column).__name__}")
    return len(column)


def add_column(frame: FrameHandle, name: str, values: Any) -> None:
    """Adds a column that was given apart from the data."""
    if _length(name, values) != n_rows(frame):
        raise UsageError(f"{name} has {len(values)} values, but the data has {n_rows(frame)} rows")
    _Builder(frame, name).add(values)


def make_frame(
    data: Any, columns: Iterable[str] | None = None, options: OptionsHandle | None = None
) -> FrameHandle:
    """The named columns of `data`, or all of them. `options` say how to read a path."""
    frame = FrameHandle()
    frame.keep = []
    if is_path(data):
        names = None if columns is None else text_array(dict.fromkeys(columns))
        check(_from_csv(encoded_path(data), len(names or ()), names, options, byref(frame)))
        return frame

    keys = column_keys(data)
    chosen = [(key, data[key]) for key in _choose(keys, columns)]
    lengths = [_length(key, column) for key, column in chosen or [(k, data[k]) for k in keys[:1]]]
    check(_new(lengths[0] if lengths else 0, byref(frame)))
    for (key, column), length in zip(chosen, lengths, strict=False):
        if length != lengths[0]:
            raise UsageError(
                f"column '{key}' has {length} values, but '{chosen[0][0]}' has {lengths[0]}"
            )
        _Builder(frame, str(key)).add(column)
    return frame
