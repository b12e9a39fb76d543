"""The library's failures, as exceptions."""

import threading
from collections.abc import Callable


class LogitError(Exception):
    """Any failure of the library. `code` is its fixed name, such as "separation"."""

    code: str = ""


class UsageError(LogitError, ValueError):
    """An argument, option or formula is wrong."""


class DataError(LogitError, ValueError):
    """The data cannot be used as it is."""


class SeparationError(DataError):
    """Some terms predict the outcome perfectly, so no maximum-likelihood estimate exists."""


class NotConvergedError(LogitError, ArithmeticError):
    """The optimum could not be reached."""


_KINDS: dict[str, type[LogitError]] = {
    "bad_argument": UsageError,
    "bad_option": UsageError,
    "bad_formula": UsageError,
    "separation": SeparationError,
    "not_converged": NotConvergedError,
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
    if code == "write_failed":
        return OSError(message)
    if code == "cancelled":
        return KeyboardInterrupt()
    error = _KINDS.get(code, DataError)(message)
    error.code = code
    return error
