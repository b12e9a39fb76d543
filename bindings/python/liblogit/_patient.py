"""One patient, as a dict of values, a Series or a record."""

import dataclasses
from collections.abc import Mapping
from ctypes import byref, c_char_p, c_double, c_int, c_int64, c_void_p
from math import isnan, nan
from typing import Any

import numpy as np

from ._library import EXACT_BELOW, Handle, copy_texts, declare

_scorer_new = declare("scorer_new", c_int, c_void_p, c_int, c_void_p, c_void_p)
_n_inputs = declare("scorer_n_inputs", c_int64, c_void_p)
_inputs = declare("scorer_inputs", c_void_p, c_void_p)
_score = declare("score", c_int, c_void_p, c_int64, *[c_void_p] * 5)


class Scorer(Handle):
    """The library's quick route, for plain values. Whatever needs a message is left to a frame."""

    free = declare("scorer_free", None, c_void_p)

    def __init__(self, model: Handle, scale: int) -> None:
        self.keep = model
        _scorer_new(model, scale, None, byref(self))  # with no scorer, every score fails
        self.inputs = copy_texts(_inputs(self), _n_inputs(self))

    def score(self, patient: Mapping[Any, Any]) -> float | None:
        count = len(self.inputs)
        numbers, texts = (c_double * count)(), (c_char_p * count)()
        for k, name in enumerate(self.inputs):
            value: Any = patient.get(name)
            if type(value) is str and value.isprintable():
                texts[k] = value.encode()
            elif type(value) in (float, int, np.float64, np.int64) and abs(value) < EXACT_BELOW:
                numbers[k] = value
            else:
                return None
        score, outside = c_double(nan), c_char_p()
        _score(self, count, None, numbers, texts, byref(score), byref(outside))
        return None if outside or isnan(score.value) else np.float64(score.value)


def _values_of(X: Any) -> Mapping[Any, Any] | None:
    if type(X) is dict or (isinstance(X, Mapping) and not hasattr(X, "tocsr")):
        return X
    if isinstance(X, np.void) and X.dtype.names:
        return dict(zip(X.dtype.names, X.item(), strict=True))
    if isinstance(X, tuple) and hasattr(X, "_asdict"):
        return dict(X._asdict())
    if dataclasses.is_dataclass(X):
        return {field.name: getattr(X, field.name) for field in dataclasses.fields(X)}
    if hasattr(type(X), "factorize") and hasattr(X, "index") and X.index.dtype.kind == "O":
        return dict(X.items())
    return None


def as_patient(X: Any) -> Mapping[Any, Any] | None:
    """None unless X is one patient."""
    values = _values_of(X)
    if not values or any(hasattr(v, "__len__") and not isinstance(v, str) for v in values.values()):
        return None
    return values


def as_row(patient: Mapping[Any, Any]) -> dict[Any, list[Any]]:
    return {name: [value] for name, value in patient.items()}
