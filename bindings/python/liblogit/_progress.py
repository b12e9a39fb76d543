"""Progress reports, and Ctrl-C during the library's calls."""

import math
import sys
import time
from collections.abc import Callable, Generator
from ctypes import CFUNCTYPE, c_char_p, c_double, c_int, c_void_p
from functools import lru_cache
from typing import Any

from ._errors import UsageError, interruption

Show = Callable[[str, float | None], object]

_Callback = CFUNCTYPE(c_int, c_void_p, c_char_p, c_double)  # logit_progress_t
_SECONDS_BEFORE_BAR, _BAR_CELLS = 0.5, 24


class Bar:
    """One line on standard error, once the call has lasted a moment."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._length = 0

    def __call__(self, stage: str, fraction: float | None) -> None:
        seconds = time.monotonic() - self._started
        if seconds < _SECONDS_BEFORE_BAR:
            return
        line = stage
        if fraction is not None:
            line += f" [{'#' * int(fraction * _BAR_CELLS):.<{_BAR_CELLS}}] {int(100 * fraction):3}%"
        line = f"{line} {int(seconds)} s".ljust(self._length)
        self._length = len(line)
        interruption.tidy = self.erase
        print("\r" + line, end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self._length:
            print(f"\r{' ' * self._length}\r", end="", file=sys.stderr, flush=True)
        self._length = 0


def _answer_reports(show: Show | None) -> Generator[int, Any, None]:
    """Is sent each report, and answers 1 once there is an exception for the call to raise."""
    answer = 0
    while True:
        try:
            report = yield answer
            while True:
                if show is not None:
                    _, stage, fraction = report.args
                    show(stage.decode(), None if math.isnan(fraction) else fraction)
                report = yield 0
        except GeneratorExit:
            return
        except BaseException as error:
            interruption.error, answer = error, 1


class Watcher:
    """A callback for the library that runs signal handlers, and `show` if there is one.

    Python runs a pending handler at the first bytecode that it reaches. In a function that is
    before any `try`, and ctypes would discard the KeyboardInterrupt; but a generator resumes inside
    its `try`. So the way to the generator holds no bytecode: ctypes packs the arguments by making a
    Report, and its conversion of that to an int sends it. `lru_cache(0)` only binds `self`, in C.
    """

    def __init__(self, show: Show | None) -> None:
        self._show = show
        self.answers: Any = _answer_reports(show)
        next(self.answers)

        class Report(BaseException):
            __index__ = lru_cache(0)(self.answers.send)

        self.callback = _Callback(Report)

    def __del__(self) -> None:
        if isinstance(self._show, Bar):
            self._show.erase()


def watcher_for(progress: object) -> Watcher:
    """For the keyword `progress`."""
    if progress is True:
        return Watcher(Bar())
    if not callable(progress):
        raise UsageError(f"progress must be True, False or a function, not {progress!r}")
    return Watcher(progress)
