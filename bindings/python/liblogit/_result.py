"""The one converter from the library's results to Python objects."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from ctypes import c_char_p, c_int, c_int64, c_void_p
from functools import cached_property
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, TypeVar

from ._errors import UsageError
from ._library import Handle, Packable, declare, encoded, take_text, unpack
from ._options import make_options
from ._plot import Plot
from ._spelling import as_python
from ._table import Members, Record, Table, suggestion

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import PlotOptions

_Result = TypeVar("_Result", bound="Result")

_n_parts = declare("result_n_parts", c_int64, c_void_p)
_part_name = declare("result_name", c_char_p, c_void_p, c_int64)
_shape = declare("result_shape", c_int, c_void_p, c_int64)
_table = declare("result_table", c_void_p, c_void_p, c_char_p)
_child = declare("result_child", c_void_p, c_void_p, c_char_p)
_note = declare("result_note", c_char_p, c_void_p, c_int64)
_format = declare("result_format", c_int, c_void_p, c_int, c_void_p)
_format_table = declare("table_format", c_int, c_void_p, c_int, c_void_p)
_plot = declare("plot", c_int, c_void_p, c_char_p, c_void_p, c_void_p)

_ROWS, _KEYED, _RECORD, _MEMBERS, _FIELDS, _CHILD = range(1, 7)  # logit_shape_t
_TEXT_FORMAT, _JSON_FORMAT, _CSV_FORMAT, _HTML_FORMAT = range(4)  # logit_format_t


class ResultHandle(Packable):
    free = declare("result_free", None, c_void_p)
    packer = declare("result_pack", c_int, *[c_void_p] * 3)
    unpacker = declare("result_unpack", c_int, c_char_p, c_int64, c_void_p)


class _ChildHandle(ResultHandle):
    """Its parent, in `keep`, owns it."""

    def __del__(self) -> None:
        pass

    def __reduce__(self) -> tuple[Any, ...]:
        return unpack, (ResultHandle, self.pack())


# To a type checker, a result has only the members that its kind declares.
if TYPE_CHECKING:
    _ResultBase = Members
else:
    _ResultBase = Record


class Result(_ResultBase):
    """Has the members that the command's JSON has, and prints as the command does.

    Each kind of analysis has a subclass that declares them. Some are there only if an option asks.
    """

    notes: list[str]
    _handle: Handle
    _main: str | None = None  # the table that stands for the whole

    @classmethod
    def from_handle(cls: type[_Result], handle: Handle) -> _Result:
        result = cls()
        result._handle = handle
        for part in range(_n_parts(handle)):
            result._add_part(_part_name(handle, part).decode(), _shape(handle, part))
        notes = takewhile(bool, (_note(handle, k) for k in count()))
        if said := [as_python(note.decode()) for note in notes]:
            result["notes"] = said
        return result

    @classmethod
    def made_by(cls: type[_Result], function: Callable[..., Any], *arguments: object) -> _Result:
        return cls.from_handle(ResultHandle.made_by(function, *arguments))

    def _add_part(self, name: str, shape: int) -> None:
        if shape == _CHILD:
            child = _ChildHandle(_child(self._handle, name.encode()))
            child.keep = self._handle
            self[name] = Part.from_handle(child)
            return
        table = self._find_table(name)
        if shape == _FIELDS:
            self.update(Table.records(table)[0])
        elif shape == _MEMBERS:
            self.update((next(iter(row.values())), row) for row in Table.records(table))
        elif shape == _RECORD:
            self[name] = Table.records(table)[0]
        else:
            self._main = self._main if self else name
            self[name] = Table.from_handle(table)

    def adding(self: _Result, members: Mapping[str, Any], main: str | None = None) -> _Result:
        """Itself, with further members that are not printed, such as a model."""
        self.update(members)
        self._main = main or self._main
        return self

    def _find_table(self, name: str) -> object:
        if handle := _table(self._handle, encoded(name)):
            return handle
        parts = (_part_name(self._handle, k) for k in range(_n_parts(self._handle)))
        names = [part.decode() for part in parts if _table(self._handle, part)]
        raise UsageError(f"there is no table {name!r}; there are: {', '.join(names)}")

    def table(self, name: str) -> Table:
        """A part as a table, as the command's `--table` gives it."""
        return Table.from_handle(self._find_table(name))

    def to_csv(self, name: str | None = None) -> str:
        """The named table as CSV; by default, the main one."""
        return take_text(_format_table, self._find_table(name or self._main or ""), _CSV_FORMAT)

    def to_html(self, name: str | None = None) -> str:
        """All that is printed, or the named table, as a page that pastes into a word processor."""
        if name is None:
            return take_text(_format, self._handle, _HTML_FORMAT)
        return take_text(_format_table, self._find_table(name), _HTML_FORMAT)

    def to_pandas(self, name: str | None = None) -> Any:
        """A DataFrame of the named table.

        By default it is the main one, as of `anova`. A result without one, such as an evaluation,
        gives one row of all its single values.
        """
        name = name or self._main
        return super().to_pandas() if name is None else self.table(name).to_pandas()

    def to_json(self) -> str:
        """What the command's `--json` writes."""
        return take_text(_format, self._handle, _JSON_FORMAT)

    def plot(
        self, kinds: str | Iterable[str] | None = None, **options: Unpack[PlotOptions]
    ) -> Plot:
        """Draws one kind of plot, such as "roc", or several as panels; by default, all that apply.

        An evaluation needs `curves=True` for all but "confusion". The options are `title` and
        `min_count`.
        """
        if not isinstance(kinds, str | None):
            kinds = ",".join(kinds)
        names = None if kinds is None else encoded(kinds)
        return Plot(take_text(_plot, self._handle, names, make_options("plot", options)))

    def __repr__(self) -> str:
        return take_text(_format, self._handle, _TEXT_FORMAT).rstrip("\n") or super().__repr__()

    def _repr_html_(self) -> str:
        return self.to_html().partition("</title>")[2]

    if not TYPE_CHECKING:

        def __call__(self) -> NoReturn:
            raise TypeError("a summary is no method here: write print(model.summary)")


class Part(Result):
    """A result within another, such as that of one subgroup."""

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


class Summarized:
    """Prints as its summary, and has that's members and the columns of its main table."""

    _main: str
    _foreign: ClassVar[Mapping[str, str]] = {}  # what other packages call its attributes

    def _summarize(self) -> Part:
        raise NotImplementedError

    @cached_property
    def summary(self) -> Part:
        """What the command prints."""
        return self._summarize().adding({}, self._main)

    def _member(self, name: str) -> Any:
        said = f"a {type(self).__name__.lower()} has no attribute {name!r}"
        if name.startswith("_") or name == "summary":
            raise AttributeError(said)
        for members in (self.summary[self._main], self.summary):
            for key in (name, name.removesuffix("_")):
                if key in members:
                    return members[key]
        if name in self._foreign:
            raise AttributeError(f"{said}; here that is {self._foreign[name]}")
        raise AttributeError(said + suggestion(name, dir(self)))

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            return self._member(name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.summary[self._main], *self.summary]

    def __repr__(self) -> str:
        return repr(self.summary)

    def _repr_html_(self) -> str:
        return self.summary._repr_html_()
