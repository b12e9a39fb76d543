"""Keywords as the library's options. Its own table knows their names, types and ranges."""

from collections.abc import Mapping
from ctypes import byref, c_char_p, c_int, c_int64, c_void_p
from functools import cache
from typing import Any

from ._errors import UsageError
from ._library import Handle, address, check, declare, encoded, text_array, vector
from ._result import Table, TableHandle

_new = declare("options_new", c_int, c_void_p)
_set = declare("options_set", c_int, c_void_p, c_char_p, c_char_p)
_set_numbers = declare("options_set_numbers", c_int, c_void_p, c_char_p, c_int64, c_void_p)
_set_names = declare("options_set_names", c_int, c_void_p, c_char_p, c_int64, c_void_p)
_share = declare("options_share", c_int, c_void_p, c_char_p)
_describe = declare("options_describe", c_int, c_char_p, c_void_p)


class OptionsHandle(Handle):
    free = declare("options_free", None, c_void_p)


@cache
def _types() -> dict[str, str]:
    handle = TableHandle()
    check(_describe(None, byref(handle)))
    table = Table.from_handle(handle)
    return dict(zip(table["name"], table["type"], strict=True))


def assign(handle: OptionsHandle, name: str, value: Any) -> None:
    kind = _types().get(name, "text")
    if kind in ("text", "choice") or (isinstance(value, str) and kind != "names"):
        check(_set(handle, encoded(name), encoded(value)))
    elif kind == "names":
        names = text_array([value] if isinstance(value, str) else value)
        check(_set_names(handle, encoded(name), len(names), names))
    else:
        try:
            numbers = vector(value, name)
        except TypeError as error:
            raise UsageError(f"option '{name}' takes numbers, not {value!r}") from error
        check(_set_numbers(handle, encoded(name), len(numbers), address(numbers)))


def make_options(steps: str, keywords: Mapping[str, Any]) -> OptionsHandle | None:
    """Options that serve all of `steps`. None is the default, and `lambda_` is `lambda`."""
    if not keywords:
        return None
    handle = OptionsHandle()
    check(_new(byref(handle)))
    for name, value in keywords.items():
        if value is not None:
            assign(handle, name.removesuffix("_"), value)
    check(_share(handle, steps.encode()))
    return handle
