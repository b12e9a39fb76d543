"""The library's partitions and surveys, for any transport. What is here can be pickled."""

import ctypes
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from ctypes import CFUNCTYPE, byref, c_char_p, c_int, c_int64, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._dataset import DatasetHandle, needed_frame
from ._library import address, check, declare, encoded, take_text, text_array
from ._options import OptionsHandle, make_options

_Ask = CFUNCTYPE(c_int, c_void_p, c_void_p, c_int64, c_void_p, c_int64)
_from_partitions = declare("dataset_from_partitions", c_int, c_int64, _Ask, c_void_p, c_void_p)
_like_partitions = declare("dataset_like_partitions", c_int, c_void_p, _Ask, c_void_p, c_void_p)
_size = declare("partial_size", c_int64, c_char_p, c_int64)
_compute = declare("partial_compute", c_int, c_void_p, c_int64, c_char_p, c_int64, *[c_void_p] * 2)
_merge = declare("partial_merge", c_int, c_void_p, c_void_p, c_int64)
_SURVEYED = (c_void_p, c_int64, c_char_p, c_char_p, c_void_p, c_void_p)
_take_survey = declare("survey_take", c_int, *_SURVEYED)
_from_surveyed = declare("dataset_from_surveyed", c_int, *_SURVEYED)
_merge_surveys = declare("survey_merge", c_int, c_int64, c_void_p, c_void_p, c_void_p)

_FAILED = 1  # any status but LOGIT_OK

Answer = NDArray[np.uint8]


def answer(question: bytes, threads: int, rows: DatasetHandle, number: int) -> Answer:
    out = np.empty(_size(question, len(question)), np.uint8)
    options = make_options("partial", {"threads": threads})
    check(_compute(rows, number, question, len(question), options, address(out)))
    return out


def merge_answers(first: Answer, *others: Answer) -> Answer:
    total = first.copy()
    for other in others:
        check(_merge(address(total), address(other), len(other)))
    return total


@dataclass(frozen=True)
class Survey:
    text: str
    is_final: bool = False


def merge_surveys(*surveys: Survey) -> Survey:
    texts, is_final = text_array(survey.text for survey in surveys), c_int()
    text = take_text(lambda out: _merge_surveys(len(texts), texts, out, byref(is_final)))
    return Survey(text, bool(is_final))


@dataclass(frozen=True)
class Design:
    """A formula, the keywords of the whole call, and what the partitions have agreed so far."""

    formula: str
    steps: str
    keywords: Mapping[str, Any]
    agreed: Survey | None = None

    def options(self) -> OptionsHandle | None:
        return make_options(self.steps, self.keywords)

    def _arguments(self, data: Any, number: int) -> tuple[Any, ...]:
        formula, options = encoded(self.formula), self.options()
        agreed = self.agreed and self.agreed.text.encode()
        return needed_frame(formula, data, {}, options), number, formula, agreed, options

    def survey(self, data: Any, number: int) -> Survey:
        return Survey(take_text(_take_survey, *self._arguments(data, number)))

    def dataset(self, data: Any, number: int) -> DatasetHandle:
        handle = DatasetHandle()
        handle.keep = arguments = self._arguments(data, number)
        check(_from_surveyed(*arguments, byref(handle)))
        return handle


@contextmanager
def partitioned(
    like: DatasetHandle | int, ask: Callable[[bytes], Answer]
) -> Iterator[DatasetHandle]:
    """A dataset with a formula's columns, or this many, whose questions go to `ask`."""
    raised: list[BaseException] = []

    def relay(_: int, question: int, question_size: int, total: int, size: int) -> int:
        try:
            merged = ask(ctypes.string_at(question, question_size))
            return int(_merge(total, address(merged), min(size, len(merged))))
        except BaseException as error:  # it cannot pass through C
            raised.append(error)
            return _FAILED

    handle = DatasetHandle()
    handle.keep = callback = _Ask(relay)
    create = _from_partitions if isinstance(like, int) else _like_partitions
    check(create(like, callback, None, byref(handle)))
    try:
        yield handle
    finally:
        if raised:
            raise raised.pop() from None
