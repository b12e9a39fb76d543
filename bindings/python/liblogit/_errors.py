"""The library's failures, as exceptions."""

import threading
from collections.abc import Callable

from ._spelling import as_python


class LogitError(Exception):
    """Any failure of the library. `code` is its fixed name, such as "separation"."""

    code: str = ""


class UsageError(LogitError, ValueError):
    """An argument, option or formula is wrong."""

    code = "bad_argument"


class DataError(LogitError, ValueError):
    """The data cannot be used as it is."""

    code = "bad_value"


class FileError(DataError):
    """A file is missing, damaged or ambiguous."""


class UnknownColumnError(DataError):
    """A name is not that of a column."""


class OutcomeError(DataError):
    """The outcome has one value, or more than two."""


class SeparationError(DataError):
    """Some terms predict the outcome perfectly, so no maximum-likelihood estimate exists."""


class LimitError(DataError):
    """The input is past a documented limit."""


class NotConvergedError(LogitError, ArithmeticError):
    """The optimum could not be reached."""


class WriteError(LogitError, OSError):
    """Output could not be written. Any earlier file is as it was."""


class RangeWarning(UserWarning):
    """A value lies far outside those that a model was fitted to, so its risk is a guess."""


_KINDS: dict[str, type[LogitError]] = {
    "bad_argument": UsageError,
    "bad_option": UsageError,
    "bad_formula": UsageError,
    "bad_file": FileError,
    "unknown_column": UnknownColumnError,
    "single_class": OutcomeError,
    "not_binary": OutcomeError,
    "separation": SeparationError,
    "limit": LimitError,
    "not_converged": NotConvergedError,
    "write_failed": WriteError,
}


class _Interruption(threading.local):
    """What this thread's progress callback leaves for the call's failure to deal with."""

    error: BaseException | None = None
    tidy: Callable[[], None] | None = None


interruption = _Interruption()


def exception_for(code: str, message: str) -> BaseException:
    left = vars(interruption)
    if tidy := left.pop("tidy", None):
        tidy()
    if "error" in left:
        raised: BaseException = left.pop("error")
        return raised
    if code == "out_of_memory":
        return MemoryError(message)
    if code == "cancelled":
        return KeyboardInterrupt()
    error = _KINDS.get(code, DataError)(as_python(message))
    error.code = code
    return error
