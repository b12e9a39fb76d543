"""The library's failures, as exceptions."""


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


def exception_for(code: str, message: str) -> BaseException:
    if code == "out_of_memory":
        return MemoryError(message)
    if code == "write_failed":
        return OSError(message)
    if code == "cancelled":
        return KeyboardInterrupt()
    error = _KINDS.get(code, DataError)(message)
    error.code = code
    return error
