"""One column of Python, numpy, pandas, polars or Arrow, as a column of the library's frames."""

from collections.abc import Iterable, Sequence
from ctypes import c_char_p, c_int, c_int64, c_void_p
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrow import arrow_array, arrow_type, as_numpy, dictionary_parts, is_dictionary
from ._errors import DataError, UsageError
from ._library import (
    EXACT_BELOW,
    Doubles,
    Handle,
    address,
    check,
    declare,
    encoded,
    text_array,
    vector,
)

_add_numbers = declare("frame_add_numbers", c_int, c_void_p, c_char_p, c_void_p)
_add_floats = declare("frame_add_floats", c_int, c_void_p, c_char_p, c_void_p)
_add_texts = declare("frame_add_texts", c_int, c_void_p, c_char_p, c_void_p)
_add_factor, _add_ordered = (
    declare(name, c_int, c_void_p, c_char_p, c_void_p, c_int64, c_void_p)
    for name in ("frame_add_factor", "frame_add_ordered")
)

_PLAIN_NUMBERS = {float, int, np.float64, np.int64, type(None)}
_SINGLE_TYPES = ("float32", "float", "float[pyarrow]")  # Arrow's float has 32 bits
_FEW_ROWS = 1000  # Python codes these before a query of polars has started


class FrameHandle(Handle):
    free = declare("frame_free", None, c_void_p)
    keep: list[object]


def dtype_of(column: Any) -> Any:
    return (
        getattr(column, "dtype", None)
        if hasattr(type(column), "dtype")
        else getattr(column, "type", None)
    )


def is_single(column: Any) -> bool:
    """Whether it holds 32-bit floats."""
    dtype = dtype_of(column)
    if isinstance(dtype, np.dtype):  # whose name is slow to get
        return dtype.type is np.float32
    return str(getattr(dtype, "subtype", dtype)).lower() in _SINGLE_TYPES


def holds_times(column: Any) -> bool:
    return is_time(dtype_of(column))


def is_time(dtype: Any) -> bool:
    """Whether it is a type of dates, times or durations."""
    if name := arrow_type(dtype):
        return name.startswith(("date", "time", "duration"))
    return getattr(dtype, "kind", "") in ("m", "M") or getattr(dtype, "is_temporal", bool)()


def copy_column(column: Any) -> Any:
    """As it was given: an array of numbers or dates, or a list with None where missing."""
    if (arrow := arrow_array(column)) is not None:
        plain = as_numpy(arrow)
        is_plain = plain.dtype.kind != "O" and not np.ma.isMA(plain)
        return plain.copy() if is_plain else arrow.to_pylist()
    array = np.array(column, subok=True)
    # numpy makes floats of whole numbers with gaps, which would round long ids.
    is_rounded = array.dtype.kind == "f" and (
        "Int" in str(dtype_of(column)) or has_long_numbers(array)
    )
    if array.dtype.kind in "biufmM" and not is_rounded:
        return array
    return [None if is_missing(value) else value for value in _as_list(column)]


def _as_list(column: Any) -> list[Any]:
    return list(column.tolist() if hasattr(column, "tolist") else column)


def has_long_numbers(array: NDArray[Any]) -> bool:
    """Whether some are so large that, as doubles, different ids may have become equal."""
    if array.dtype.itemsize < 8 or not array.size:
        return False
    low, high = np.fmin.reduce(array, None), np.fmax.reduce(array, None)
    return bool(high >= EXACT_BELOW or low <= -EXACT_BELOW)


def is_missing(value: Any) -> bool:
    if value is None or value is np.ma.masked:
        return True
    same = value == value  # pandas.NA gives itself, and NaN and NaT give False
    return not (isinstance(same, bool | np.bool_) and same)


def _is_long(value: Any) -> bool:
    return isinstance(value, Integral) and abs(int(value)) >= EXACT_BELOW


def _label(value: Any) -> str:
    """A value as a level, named as the library names numbers."""
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, float | np.floating):
        return repr(float(value)).removesuffix(".0")
    return str(value)


def add_matrix(
    frame: FrameHandle, matrix: Doubles, names: Sequence[str], places: Iterable[int]
) -> None:
    """Adds the columns at some places of a matrix."""
    columns = np.require(matrix.T, None, ["C", "A"])
    frame.keep.append(columns)
    start, size = address(columns) or 0, columns[0].nbytes
    for place in places:
        check(_add_numbers(frame, encoded(names[place]), start + place * size))


def _code_polars(texts: Any) -> tuple[NDArray[Any], list[str]]:
    """Each row's place among the sorted texts, or -1; and those texts."""
    if len(texts) <= _FEW_ROWS:
        values = texts.to_list()
        codes = {level: code for code, level in enumerate(sorted({*values} - {None}))}
        return np.array([codes.get(value, -1) for value in values], np.intp), list(codes)
    levels = texts.drop_nulls().unique().sort().to_list()
    places = texts.replace_strict(levels, range(len(levels)), default=-1, return_dtype=int)
    return places.to_numpy(), levels


class ColumnWriter:
    """Adds one column to a frame, by the cheapest route that the column's type allows."""

    def __init__(self, frame: FrameHandle, name: str, length: int) -> None:
        self.frame, self.name, self.length = frame, name, length

    def numbers(self, values: Any) -> None:
        array = vector(values, f"column '{self.name}'", self.length)
        self.frame.keep.append(array)
        check(_add_numbers(self.frame, encoded(self.name), address(array)))

    def floats(self, values: Any) -> None:
        array = vector(values, f"column '{self.name}'", self.length).astype(np.float32)
        check(_add_floats(self.frame, encoded(self.name), address(array)))

    def integers(self, values: Any, exact: Any) -> None:
        """Long ids go as text, taken from `exact`, and the library keeps their digits."""
        array = vector(values, f"column '{self.name}'", self.length)
        if has_long_numbers(array):
            self.distinct(_as_list(exact))
        else:
            self.numbers(array)

    def factor(self, codes: Any, levels: Iterable[Any], ordered: bool = False) -> None:
        array, texts = np.ascontiguousarray(codes, np.int32), text_array(map(_label, levels))
        self.frame.keep.append(array)
        add = _add_ordered if ordered else _add_factor
        check(add(self.frame, encoded(self.name), address(array), len(texts), texts))

    def logical(self, values: NDArray[Any]) -> None:
        """As in R, from 0, 1 and NaN."""
        self.factor(np.nan_to_num(values, nan=-1), ("FALSE", "TRUE"))

    def coded(self, codes: NDArray[Any], values: Sequence[Any]) -> None:
        """Row i holds values[codes[i]], or is missing if its code is -1."""
        cells = [*(None if is_missing(value) else value for value in values), None]
        given = [cell for cell in cells if cell is not None]
        if all(isinstance(cell, Real | np.bool_) and not _is_long(cell) for cell in given):
            is_logical = given and all(isinstance(cell, bool | np.bool_) for cell in given)
            (self.logical if is_logical else self.numbers)(np.array(cells, np.float64)[codes])
            return
        texts = text_array("" if cell is None else _label(cell) for cell in cells)
        pointers = np.frombuffer(bytes(texts), np.uintp)[codes]
        check(_add_texts(self.frame, encoded(self.name), address(pointers)))

    def objects(self, values: Sequence[Any]) -> None:
        if _PLAIN_NUMBERS.issuperset(map(type, values)):
            self.integers(values, values)
        elif {*map(type, values)} - {type(None)} == {np.float32}:
            self.floats(values)
        else:
            self.distinct(values)

    def distinct(self, values: Sequence[Any]) -> None:
        try:
            codes = {value: code for code, value in enumerate(dict.fromkeys(values))}
        except TypeError as error:
            raise UsageError(f"column '{self.name}' must hold numbers or text: {error}") from None
        self.coded(np.fromiter(map(codes.__getitem__, values), np.intp, self.length), list(codes))

    def refuse(self, dtype: object) -> None:
        raise DataError(
            f"column '{self.name}' holds {dtype}; turn it into numbers, such as days since entry, "
            "or leave it out"
        )

    def dates(self, array: NDArray[Any]) -> None:
        """As text, which is how the library holds them."""
        distinct, codes = np.unique(array.astype("datetime64[s]"), return_inverse=True)
        texts = [str(date).removesuffix("T00:00:00") for date in distinct]
        self.coded(codes, [None if text == "NaT" else text for text in texts])

    def typed(self, kind: str, values: Any, column: Any) -> None:
        """`values` are the column's numbers, with NaN where missing. `kind` is numpy's letter."""
        if kind == "b":
            self.logical(vector(values, f"column '{self.name}'", self.length))
        elif kind != "f":
            self.integers(values, column)
        else:
            (self.floats if is_single(column) else self.numbers)(values)

    def numpy(self, array: NDArray[Any]) -> None:
        if array.dtype.kind in "biuf":
            self.typed(array.dtype.kind, array, array)
        elif array.dtype.kind == "M":
            self.dates(array)
        elif array.dtype.kind in "cm":
            self.refuse(array.dtype)
        else:
            self.objects(array.tolist())

    def pandas(self, column: Any) -> None:
        dtype = column.dtype
        if isinstance(dtype, np.dtype) and dtype.kind != "O":
            self.numpy(column.to_numpy())
        elif dtype.kind in "biuf":
            self.typed(dtype.kind, column.to_numpy(np.float64, na_value=np.nan), column)
        elif hasattr(dtype, "categories"):
            codes = getattr(column, "array", column).codes
            self.factor(codes, dtype.categories.tolist(), bool(dtype.ordered))
        elif dtype.kind == "M":  # with a time zone
            self.dates(column.to_numpy("datetime64[s]"))
        elif dtype.kind in "cm":
            self.refuse(dtype)
        else:
            codes, distinct = column.factorize()
            self.coded(codes, distinct.tolist())

    def polars(self, column: Any) -> None:
        dtype, kind = column.dtype, type(column.dtype).__name__
        if kind == "Enum":
            codes = column.to_physical().cast(int).fill_null(-1).to_numpy()
            self.factor(codes, dtype.categories, ordered=True)
        elif kind in ("String", "Categorical"):
            (self.coded if kind == "String" else self.factor)(*_code_polars(column.cast(str)))
        elif dtype.is_numeric() or kind in ("Boolean", "Null"):
            letter = "b" if kind == "Boolean" else "f" if dtype.is_float() else "i"
            self.typed(letter, column.cast(float).to_numpy(), column)
        elif kind in ("Date", "Datetime"):
            self.dates(column.to_numpy())
        elif dtype.is_temporal():
            self.refuse(dtype)
        else:
            self.objects(column.to_list())

    def arrow(self, array: Any) -> None:
        if is_time(array.type) and not arrow_type(array.type).startswith(("date", "timestamp")):
            self.refuse(array.type)
        elif is_dictionary(array):
            # Unlike categories, a dictionary's values may repeat or be null.
            codes, values = dictionary_parts(array)
            levels = [value for value in dict.fromkeys(values) if not is_missing(value)]
            places = {level: place for place, level in enumerate(levels)}
            codes = np.array([*(places.get(value, -1) for value in values), -1])[codes]
            self.factor(codes, levels, array.type.ordered)
        elif arrow_type(array.type) in ("string", "large_string"):
            self.coded(*dictionary_parts(array.dictionary_encode()))
        else:
            self.numpy(as_numpy(array))

    def add(self, column: Any) -> None:
        if (array := arrow_array(column)) is not None:
            self.arrow(array)
        elif hasattr(column, "factorize"):
            self.pandas(column)
        elif hasattr(column, "to_physical"):
            self.polars(column)
        elif hasattr(column, "__array__"):
            self.numpy(np.asanyarray(column))
        else:
            self.objects(list(column))
