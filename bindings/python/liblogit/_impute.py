"""Missing values, and completed copies of the data."""

from __future__ import annotations

import operator
import os
from collections.abc import Sequence
from ctypes import byref, c_char_p, c_int, c_void_p
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _dataset
from ._copies import completed, detached
from ._errors import UsageError
from ._frame import column_keys, is_path, make_frame, options_for
from ._library import check, declare, encoded, encoded_path
from ._members import Imputation
from ._result import ResultHandle
from ._split import comparable_columns
from ._table import Table, TableHandle

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import ImputeOptions, MissingOptions

_describe = declare("describe_missing", c_int, c_void_p, c_char_p, c_void_p, c_void_p)
_impute = declare("impute", c_int, *[c_void_p] * 4)
_impute_csv = declare("impute_csv", c_int, *[c_char_p] * 3, c_void_p, c_void_p)


class Copies(Sequence[Any]):
    """Completed copies of the data, of its own type. Each is made when it is asked for."""

    def __init__(self, data: Any, donors: Table, count: int) -> None:
        self._data, self._count = detached(data), count
        self._donors = {**donors, "column": np.array(donors["column"], str)}

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return [self[k] for k in range(len(self))[place]]
        chosen = self._donors["copy"] == range(len(self))[operator.index(place)] + 1
        columns, rows, donors = (self._donors[name][chosen] for name in ("column", "row", "donor"))
        sources = {}
        for key in column_keys(self._data):
            if (own := columns == str(key)).any():
                sources[key] = np.arange(len(self._data[key]))
                sources[key][rows[own]] = donors[own]
        return completed(self._data, sources)

    def __repr__(self) -> str:
        return f"<{len(self)} completed copies>"


def describe_missing(
    data: Any, formula: str | None = None, **options: Unpack[MissingOptions]
) -> Imputation:
    """Counts the missing values of each of the `columns`, and their `patterns`, which it can plot.

    `data` is a DataFrame, a dict of columns or the path of a CSV file. A formula chooses columns.
    """
    settings = options_for(data, "design", options)
    text = None if formula is None else encoded(formula)
    if text is None:
        frame = make_frame(data if is_path(data) else comparable_columns(data), None, settings)
    else:
        frame = _dataset.needed_frame(text, data, {}, settings)
    return Imputation.made_by(_describe, frame, text, settings).adding({}, "columns")


def impute(
    formula: str,
    data: Any,
    impute: int = 20,
    *,
    output: str | os.PathLike[str] | None = None,
    **options: Unpack[ImputeOptions],
) -> Imputation:
    """Imputes the missing predictors of a formula, as `fit` does with the same options.

    The result has tables and plots of the missing and the imputed values. Its `copies` are the
    completed frames, with the data's own type, dtypes, index and rows; `fit` takes them as its
    data. A file's copies are instead written to `output`, as by `logit impute`.
    """
    keywords: dict[str, Any] = dict(options)
    if not impute:
        raise UsageError("impute is the number of copies, such as 20")
    keywords["impute"] = impute
    if is_path(data):
        settings = options_for(data, "design impute_file", keywords)
        target = None if output is None else encoded_path(output)
        result = Imputation.made_by(
            _impute_csv, encoded_path(data), encoded(formula), target, settings
        )
        return result.adding({}, "imputed")
    if output is not None:
        raise UsageError("to write the copies to an output, give the path of a file as the data")
    rows, settings = _dataset.from_formula(formula, data, "design", keywords)
    made, donors = ResultHandle(), TableHandle()
    check(_impute(rows, settings, byref(made), byref(donors)))
    result = Imputation.from_handle(made)
    copies = Copies(data, Table.from_handle(donors), int(result["n_copies"]))
    return result.adding({"copies": copies}, "imputed")
