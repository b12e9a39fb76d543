"""Keywords as the library's options. Its own table knows their names, types and ranges."""

from collections.abc import Iterable, Mapping
from ctypes import byref, c_char_p, c_double, c_int, c_int64, c_void_p
from functools import cache
from threading import get_ident, main_thread
from typing import Any

from ._errors import LogitError, UsageError
from ._library import Handle, address, check, declare, encoded, text_array, vector
from ._progress import Watcher, watcher_for
from ._table import Table

_new = declare("options_new", c_int, c_void_p)
_set = declare("options_set", c_int, c_void_p, c_char_p, c_char_p)
_set_number = declare("options_set_number", c_int, c_void_p, c_char_p, c_double)
_set_numbers = declare("options_set_numbers", c_int, c_void_p, c_char_p, c_int64, c_void_p)
_set_names = declare("options_set_names", c_int, c_void_p, c_char_p, c_int64, c_void_p)
_share = declare("options_share", c_int, c_void_p, c_char_p)
_set_progress = declare("options_set_progress", c_int, c_void_p, c_void_p, c_void_p)
_set_progress_delay = declare("options_set_progress_delay", c_int, c_void_p, c_double)
_describe = declare("options_describe", c_int, c_char_p, c_void_p)

# A call that ends sooner never goes back into Python to look for Ctrl-C.
_SECONDS_UNWATCHED = 0.05


class OptionsHandle(Handle):
    free = declare("options_free", None, c_void_p)


def options(steps: str | None = None) -> Table:
    """The keywords that the library knows, with each one's `type`, `default` and `help`.

    `steps`, such as "read design fit", keeps only the options that those read.
    """
    return Table.made_by(_describe, None if steps is None else encoded(steps))


@cache
def _types() -> dict[str, str]:
    table = options()
    return dict(zip(table["name"], table["type"], strict=True))


def as_names(value: Any) -> Iterable[Any]:
    """A dict gives each name a value or several: {"lwt": [998, 999]} is lwt=998 and lwt=999."""
    if isinstance(value, Mapping):
        return [f"{name}={each}" for name, values in value.items() for each in as_names(values)]
    return value if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _assign(handle: OptionsHandle, name: str, value: Any) -> None:
    kind = _types().get(name, "text")
    if name == "subset" and not isinstance(value, str):
        raise UsageError("subset is a test as text, such as 'age > 50'; or select the rows first")
    if kind in ("number", "flag") and isinstance(value, float | bool):
        check(_set_number(handle, name.encode(), value))
    elif kind in ("text", "choice") or (isinstance(value, str) and kind != "names"):
        check(_set(handle, encoded(name), encoded(value)))
    elif kind == "names":
        names = text_array(as_names(value))
        check(_set_names(handle, encoded(name), len(names), names))
    else:
        try:
            numbers = vector(value, name)
        except LogitError as error:
            raise UsageError(f"option '{name}' takes numbers, not {value!r:.80}") from error
        check(_set_numbers(handle, encoded(name), len(numbers), address(numbers)))


def _watched_by(watcher: Watcher | None, delay: float = _SECONDS_UNWATCHED) -> OptionsHandle:
    handle = OptionsHandle()
    check(_new(byref(handle)))
    if watcher is not None:
        handle.keep = watcher
        _set_progress(handle, watcher.callback, None)
        _set_progress_delay(handle, delay)
    return handle


@cache
def _interruptible() -> tuple[Watcher, OptionsHandle]:
    watcher = Watcher(None)
    return watcher, _watched_by(watcher)


def _defaults() -> tuple[Watcher, OptionsHandle] | tuple[None, None]:
    """Only the main thread runs signal handlers."""
    if get_ident() != main_thread().ident:
        return None, None
    defaults = _interruptible()
    answers = defaults[0].answers
    if not answers.gi_running and answers.gi_frame:
        return defaults
    # A handler is calling us from inside the watcher, or a burst of signals has ended it.
    _interruptible.cache_clear()
    return _interruptible()


def _is_unset(value: Any) -> bool:
    return value is None or (isinstance(value, Mapping) and not value)


def make_options(steps: str, keywords: Mapping[str, Any]) -> OptionsHandle | None:
    """Options that serve all of `steps`, and that let Ctrl-C stop a call. Do not change them.

    A value of None is the default, and `lambda_` is `lambda`. `progress` is True for a bar, or a
    function of the stage and the fraction done.
    """
    given = {name: value for name, value in keywords.items() if not _is_unset(value)}
    progress = given.pop("progress", False)
    if progress is not False:
        handle = _watched_by(watcher_for(progress), delay=0)
    elif given:
        handle = _watched_by(_defaults()[0])
    else:
        return _defaults()[1]
    for name, value in given.items():
        _assign(handle, name.removesuffix("_"), value)
    check(_share(handle, steps.encode()))
    return handle
