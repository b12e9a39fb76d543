"""The one converter from the library's tables and results to Python objects."""

from collections.abc import Iterable, Iterator, Mapping
from ctypes import c_char_p, c_int, c_int64, c_void_p
from itertools import count, takewhile
from typing import Any

import numpy as np

from ._errors import UsageError
from ._library import Doubles, Handle, copy_array, copy_texts, declare, encoded, take_text
from ._plot import Plot

_n_rows = declare("table_n_rows", c_int64, c_void_p)
_n_columns = declare("table_n_columns", c_int64, c_void_p)
_column_name = declare("table_name", c_char_p, c_void_p, c_int64)
_doubles = declare("table_doubles", c_void_p, c_void_p, c_char_p)
_integers = declare("table_integers", c_void_p, c_void_p, c_char_p)
_texts = declare("table_texts", c_void_p, c_void_p, c_char_p)
_n_parts = declare("result_n_parts", c_int64, c_void_p)
_part_name = declare("result_name", c_char_p, c_void_p, c_int64)
_shape = declare("result_shape", c_int, c_void_p, c_int64)
_table = declare("result_table", c_void_p, c_void_p, c_char_p)
_child = declare("result_child", c_void_p, c_void_p, c_char_p)
_note = declare("result_note", c_char_p, c_void_p, c_int64)
_format = declare("result_format", c_int, c_void_p, c_int, c_void_p)
_plot = declare("plot", c_int, c_void_p, c_char_p, c_void_p, c_void_p)

_ROWS, _KEYED, _RECORD, _MEMBERS, _FIELDS, _CHILD = range(1, 7)  # logit_shape_t
_TEXT_FORMAT = 0


class TableHandle(Handle):
    free = declare("table_free", None, c_void_p)


class ResultHandle(Handle):
    free = declare("result_free", None, c_void_p)


class Record(Mapping[str, Any]):
    """Named values, which read as attributes or as keys."""

    def __init__(self, members: Mapping[str, Any]) -> None:
        self._members = dict(members)

    def __getitem__(self, name: str) -> Any:
        return self._members[name]

    def __getattr__(self, name: str) -> Any:
        members = self.__dict__.get("_members", {})
        for key in (name, name.removesuffix("_")):
            if key in members:
                return members[key]
        raise AttributeError(f"no member {name!r}; there are: {', '.join(members)}")

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._members]

    def __repr__(self) -> str:
        members = ", ".join(f"{name}={value!r}" for name, value in self._members.items())
        return f"{type(self).__name__}({members})"


class Table(Record):
    """Named columns: numpy arrays, or lists of text. `pandas.DataFrame(dict(table))` works."""

    @classmethod
    def from_handle(cls, handle: object) -> "Table":
        n_rows = _n_rows(handle)
        columns: dict[str, Any] = {}
        for name in (_column_name(handle, c) for c in range(_n_columns(handle))):
            if cells := _doubles(handle, name):
                columns[name.decode()] = copy_array(cells, n_rows)
            elif cells := _integers(handle, name):
                columns[name.decode()] = copy_array(cells, n_rows, np.int64)
            else:
                columns[name.decode()] = copy_texts(_texts(handle, name), n_rows)
        return cls(columns)

    @staticmethod
    def doubles(handle: object, name: str) -> Doubles:
        """One column of a handle, without converting the others."""
        return copy_array(_doubles(handle, name.encode()), _n_rows(handle))

    def row(self, key: int | str) -> Record:
        """One row, by its position or by the text in its first column."""
        if isinstance(key, str):
            keys = list(next(iter(self.values())))
            if key not in keys:
                raise KeyError(key)
            key = keys.index(key)
        return Record(
            {
                name: column[key] if isinstance(column, list) else column[key].item()
                for name, column in self.items()
            }
        )


class Result(Record):
    """Has the members that the command's JSON has, and prints as the command does."""

    _text = ""
    _handles: tuple[object, ...] = ()  # its own, which plots are drawn from, and those that own it

    @classmethod
    def from_handle(cls, handle: object, *owners: object) -> "Result":
        members: dict[str, Any] = {}
        for part in range(_n_parts(handle)):
            name, shape = _part_name(handle, part), _shape(handle, part)
            if shape == _CHILD:
                members[name.decode()] = Result.from_handle(_child(handle, name), handle, *owners)
                continue
            table = Table.from_handle(_table(handle, name))
            if shape == _FIELDS:
                members.update(table.row(0))
            elif shape == _MEMBERS:
                keys = next(iter(table.values()))
                members.update((key, table.row(row)) for row, key in enumerate(keys))
            else:
                members[name.decode()] = table.row(0) if shape == _RECORD else table
        if notes := [
            note.decode() for note in takewhile(bool, (_note(handle, k) for k in count()))
        ]:
            members["notes"] = notes
        result = cls(members)
        result._text = take_text(_format, handle, _TEXT_FORMAT)
        result._handles = (handle, *owners)
        return result

    def adding(self, members: Mapping[str, Any]) -> "Result":
        """The same with further members, such as a model, which are not printed."""
        result = type(self)({**self, **members})
        result._text, result._handles = self._text, self._handles
        return result

    def plot(self, kinds: str | Iterable[str] | None = None, **options: Any) -> Plot:
        """Draws one kind of plot, such as "roc", or several as panels; by default, all that apply.

        An evaluation needs `curves=True` for all but "confusion". The options are `title` and
        `min_count`.
        """
        from ._options import make_options  # which itself reads a Table

        if not self._handles:
            raise UsageError("a pickled or copied result cannot be plotted; keep its Plot instead")
        if not isinstance(kinds, str | None):
            kinds = ",".join(kinds)
        names = None if kinds is None else encoded(kinds)
        return Plot(take_text(_plot, self._handles[0], names, make_options("plot", options)))

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_handles": ()}

    def __repr__(self) -> str:
        return self._text.rstrip("\n") or super().__repr__()
