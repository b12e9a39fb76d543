"""Records and tables, and the one converter from the library's tables."""

import html
from collections.abc import Callable, Iterable, Iterator
from ctypes import c_char_p, c_double, c_int64, c_void_p
from difflib import get_close_matches
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from ._library import Doubles, Handle, copy_array, copy_texts, declare

_n_rows = declare("table_n_rows", c_int64, c_void_p)
_n_columns = declare("table_n_columns", c_int64, c_void_p)
_column_name = declare("table_name", c_char_p, c_void_p, c_int64)
_doubles = declare("table_doubles", c_void_p, c_void_p, c_char_p)
_integers = declare("table_integers", c_void_p, c_void_p, c_char_p)
_texts = declare("table_texts", c_void_p, c_void_p, c_char_p)

_MOST_ROWS_SHOWN, _ROWS_AT_EACH_END = 40, 5


class TableHandle(Handle):
    free = declare("table_free", None, c_void_p)


def data_frame(*arguments: Any, **keywords: Any) -> Any:
    """pandas is optional, so it is imported late."""
    return import_module("pandas").DataFrame(*arguments, **keywords)


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about a name that is not known."""
    return "".join(f"; did you mean {near!r}?" for near in get_close_matches(name, [*known], 1))


class Members(dict[str, Any]):
    """A dict whose values also read as attributes. `lambda_` is the key "lambda"."""

    if not TYPE_CHECKING:  # so that a subclass has only the attributes that it declares

        def __getattr__(self, name: str) -> Any:
            for key in (name, name.removesuffix("_")):
                if key in self:
                    return self[key]
            rest = suggestion(name, self) or f"; there are: {', '.join(self)}"
            raise AttributeError(f"no member {name!r}{rest}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __repr__(self) -> str:
        members = ", ".join(f"{name}={value!r}" for name, value in self.items())
        return f"{type(self).__name__}({members})"

    def _scalars(self, prefix: str = "") -> Iterator[tuple[str, Any]]:
        for name, value in self.items():
            if isinstance(value, Members):
                yield from value._scalars(f"{prefix}{name}.")
            elif isinstance(value, str | float | int | None):
                yield prefix + name, value

    def to_pandas(self) -> Any:
        """A DataFrame of one row. A nested record gives columns such as "auc.ci_low"."""
        return data_frame([dict(self._scalars())])


class Record(Members):
    """Named values, such as a row of a table. They read as items and as attributes."""

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


def _show(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() and abs(cell) < 1e15 else f"{cell:.4g}"
    return str(cell) if str(cell).isprintable() else repr(cell)


def _copy_list(pointer: int, count: int, kind: Any) -> Any:
    return ((c_double if kind is np.float64 else c_int64) * count).from_address(pointer)[:]


def _read_columns(handle: object, copy_numbers: Callable[[int, int, Any], Any]) -> dict[str, Any]:
    n_rows, columns = _n_rows(handle), {}
    for place in range(_n_columns(handle)):
        name = _column_name(handle, place)
        if cells := _doubles(handle, name):
            columns[name.decode()] = copy_numbers(cells, n_rows, np.float64)
        elif cells := _integers(handle, name):
            columns[name.decode()] = copy_numbers(cells, n_rows, np.int64)
        else:
            columns[name.decode()] = copy_texts(_texts(handle, name), n_rows)
    return columns


class Table(Record):
    """Named columns: numpy arrays, or lists of text. pandas and polars take it as it is."""

    @classmethod
    def from_handle(cls, handle: object) -> "Table":
        return cls(_read_columns(handle, copy_array))

    @staticmethod
    def records(handle: object) -> list[Record]:
        """Each row of a handle, sooner than by way of arrays."""
        columns = _read_columns(handle, _copy_list)
        return [
            Record(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        ]

    @classmethod
    def made_by(cls, function: Callable[..., Any], *arguments: object) -> "Table":
        return cls.from_handle(TableHandle.made_by(function, *arguments))

    @staticmethod
    def doubles(handle: object, name: str) -> Doubles:
        """One column of a handle, without converting the others."""
        return copy_array(_doubles(handle, name.encode()), _n_rows(handle))

    @staticmethod
    def texts(handle: object, name: str) -> list[str]:
        """The same for a column of text."""
        return copy_texts(_texts(handle, name.encode()), _n_rows(handle))

    @staticmethod
    def has_texts(handle: object, name: str) -> bool:
        """Whether it has such a column, and any text in it."""
        cells = _texts(handle, name.encode())
        return bool(cells and copy_array(cells, _n_rows(handle), np.uintp).any())

    def row(self, key: int | str) -> Record:
        """One row, by its position or by the text in its first column."""
        if isinstance(key, str):
            keys = list(next(iter(self.values())))
            if key not in keys:
                raise KeyError(f"there is no row {key!r}{suggestion(key, map(str, keys))}")
            key = keys.index(key)
        return Record(
            (name, column[key] if isinstance(column, list) else column[key].item())
            for name, column in self.items()
        )

    def to_pandas(self) -> Any:
        """A DataFrame with the same columns."""
        return data_frame(self)

    def _shown(self) -> tuple[dict[str, list[str]], str]:
        """Each column's heading and rounded cells; and a count of the rows, if some are cut."""
        n_rows, ends = len(next(iter(self.values()), ())), _ROWS_AT_EACH_END
        cut = n_rows > _MOST_ROWS_SHOWN
        rows = [*range(ends), None, *range(-ends, 0)] if cut else range(n_rows)
        columns = {
            name: [_show(name), *("..." if row is None else _show(values[row]) for row in rows)]
            for name, values in self.items()
        }
        return columns, f"({n_rows} rows)" if cut or not n_rows else ""

    def __repr__(self) -> str:
        columns, count = self._shown()
        for name, cells in columns.items():
            pad = str.ljust if isinstance(self[name], list) else str.rjust
            columns[name] = [pad(cell, max(map(len, cells))) for cell in cells]
        lines = ["  ".join(cells).rstrip() for cells in zip(*columns.values(), strict=True)]
        return "\n".join([*lines, count] if count else lines)

    def _repr_html_(self) -> str:
        columns, count = self._shown()
        rows = [
            "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells)
            for k, cells in enumerate(zip(*columns.values(), strict=True))
            for tag in ["td" if k else "th"]
        ]
        return f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>{count}"
