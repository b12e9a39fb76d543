"""One patient, as a dict of values, a Series or a record."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np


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


def as_one_row(X: Any) -> dict[Any, list[Any]] | None:
    """Columns of one value each; None unless X is one patient."""
    values = None if type(X) is np.ndarray else _values_of(X)
    if not values or any(hasattr(v, "__len__") and not isinstance(v, str) for v in values.values()):
        return None
    return {name: [value] for name, value in values.items()}
