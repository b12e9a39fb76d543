"""The tables of a paper: Table 1, crude and adjusted effects, screening, and the nomogram."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from ctypes import c_char_p, c_int, c_void_p
from typing import TYPE_CHECKING, Any

import numpy as np

from ._column import add_matrix
from ._errors import UsageError
from ._frame import add_column, is_path, make_frame, options_for
from ._library import declare, encoded, encoded_path
from ._matrix import as_matrix, is_sparse, own_names
from ._members import Tabulation
from ._model import Model
from ._options import as_names, make_options
from ._pairing import check_paired
from ._study import table_keywords, whole_frame

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import TableOptions

_TABLES = {
    name: (
        declare(f"{name}_frame", c_int, c_void_p, c_char_p, c_void_p, c_void_p),
        declare(f"{name}_csv", c_int, c_char_p, c_char_p, c_void_p, c_void_p),
        steps,
    )
    for name, steps in [
        ("describe", "describe label"),
        ("effects", "design fit effects label"),
        ("screen", "design fit screen"),
    ]
}
_nomogram = declare("nomogram", c_int, *[c_void_p] * 3)


def _tabulate(name: str, formula: str | None, data: Any, keywords: dict[str, Any]) -> Tabulation:
    of_frame, of_csv, steps = _TABLES[name]
    options = options_for(data, steps, keywords)
    text = None if formula is None else encoded(formula)
    if is_path(data):
        return Tabulation.made_by(of_csv, encoded_path(data), text, options)
    needed = None if name == "describe" else formula
    return Tabulation.made_by(of_frame, whole_frame(data, needed, keywords, options), text, options)


def describe(formula: Any, data: Any = None, **options: Unpack[TableOptions]) -> Tabulation:
    """Table 1, as `describe("arm ~ age + sex", data)`, or of every column as `describe(data)`.

    The `options` are those of `logit describe`, such as `by`, `median`, `label` and `unit`.
    """
    if data is None:
        formula, data = None, formula
    result = _tabulate("describe", formula, data, table_keywords(data, options))
    return result.adding({}, main="table1")


def effects(formula: str, data: Any, **options: Unpack[TableOptions]) -> Tabulation:
    """Crude and adjusted odds ratios, and with `exposure` and `modifiers`, those in subgroups.

    The `options` are those of `logit effects`. `table2` is for readers, and `effects` has numbers.
    """
    return _tabulate("effects", formula, data, table_keywords(data, options)).adding({}, "table2")


def _columns(X: Any, prefix: str, names: Iterable[str] | None) -> tuple[Any, list[str]]:
    names = own_names(X) if names is None else list(names)
    matrix = as_matrix(np.reshape(X, (-1, 1)) if np.ndim(X) == 1 else X)
    if is_sparse(matrix):
        raise UsageError("a screen takes dense columns; convert the matrix with toarray()")
    names = names or [f"{prefix}{j + 1}" for j in range(matrix.shape[1])]
    if len(names) != matrix.shape[1]:
        raise UsageError(f"there are {len(names)} names for {matrix.shape[1]} columns")
    return np.asarray(matrix, np.float64), names


def _screen_matrix(
    X: Any, y: Any, covariates: Any, names: Iterable[str] | None, keywords: dict[str, Any]
) -> Tabulation:
    per_row = ("weights", "offset", "trials", "cluster")
    arrays = {name: keywords[name] for name in per_row if keywords.get(name) is not None}
    check_paired({"X": X, "y": y, "covariates": covariates, **arrays})
    frame = make_frame({"(y)": y})
    for name, values in arrays.items():
        keywords[name] = f"({name})"
        add_column(frame, keywords[name], values)
    terms, is_unnamed = ["1"], names is None and not own_names(X)
    for given, prefix in ((covariates, "z"), (X, "x")):
        if given is None:
            continue
        matrix, own = _columns(given, prefix, names if prefix == "x" else None)
        if len(matrix) != len(y):
            raise UsageError(f"there are {len(matrix)} rows for {len(y)} outcomes")
        add_matrix(frame, matrix, own, range(len(own)))
        if prefix == "z":
            terms += ["`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`" for name in own]
    of_frame, _, steps = _TABLES["screen"]
    # Left to itself, the library would pass over a column that is named like row numbers.
    options = make_options(steps, {**keywords, "each": None if is_unnamed else own})
    return Tabulation.made_by(of_frame, frame, encoded("`(y)` ~ " + " + ".join(terms)), options)


def screen(
    X: Any,
    y: Any = None,
    covariates: Any = None,
    *,
    data: Any = None,
    names: Iterable[str] | None = None,
    **options: Unpack[TableOptions],
) -> Tabulation:
    """One model for each candidate, with false-discovery rates.

    Either `screen(X, y, covariates=Z)`, whose candidates are the columns of X, with NaN where a
    value is missing; or `screen("y ~ age", data, each=["a", "log(b)"])`. The `options` are those of
    `logit screen`. The columns of the table `coefficients` are also members, and `coef` is its
    estimates: NaN for a candidate that the table `candidates` marks.
    """
    keywords: dict[str, Any] = dict(options)
    if isinstance(X, str):
        if covariates is not None or names is not None:
            raise UsageError("covariates and names go with a matrix; a formula has its own")
        result = _tabulate("screen", X, y if data is None else data, keywords)
    elif y is None or data is not None or "each" in keywords:
        raise UsageError("a matrix needs the outcomes y, and takes neither data nor each")
    else:
        result = _screen_matrix(X, y, covariates, names, keywords)
    table = result.coefficients
    return result.adding({**table, "coef": table["estimate"]}, main="coefficients")


def nomogram(model: Model, **options: Unpack[TableOptions]) -> Tabulation:
    """A model as points, which `.plot()` draws. `range={"age": (40, 90)}` sets a scale's ends."""
    keywords: dict[str, Any] = dict(options)
    if isinstance(ranges := keywords.get("range"), Mapping):
        keywords["range"] = {
            name: ":".join(map(str, as_names(ends))) for name, ends in ranges.items()
        }
    settings = make_options("nomogram label", table_keywords(None, keywords))
    return Tabulation.made_by(_nomogram, model._handle, settings).adding({}, main="points")
