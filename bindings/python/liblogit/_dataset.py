"""Arrays, and formulas on frames or files, as the library's datasets."""

from collections.abc import Iterable, Mapping
from ctypes import byref, c_char_p, c_int, c_int64, c_void_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _frame
from ._column import FrameHandle
from ._copies import Stack, are_copies, joined
from ._errors import UsageError
from ._frame import add_column, check_beside, column_names, is_path, length_of, make_frame
from ._labels import POLYTOMOUS, cluster_codes, outcome_frame, outcomes
from ._library import Handle, address, check, declare, encoded, encoded_path, text_array, vector
from ._matrix import as_matrix, borrow, own_names
from ._options import OptionsHandle, make_options
from ._pairing import check_paired

_set_names = declare("dataset_set_names", c_int, c_void_p, c_void_p)
_setters = {
    name: declare("dataset_set_" + name, c_int, c_void_p, c_void_p)
    for name in ("weights", "offset", "trials")
}
_setters["time"] = declare("dataset_set_times", c_int, c_void_p, c_void_p)
_set_clusters = declare("dataset_set_clusters", c_int, c_void_p, c_void_p)
_set_outcome = declare("dataset_set_outcome", c_int, c_void_p, c_void_p, c_void_p)
_recall_options = declare("model_recall_options", c_int, c_void_p, c_char_p, c_void_p)
_check_codes = declare("dataset_check_codes", c_int, c_void_p, c_void_p)
_from_frame = declare("dataset_from_frame", c_int, c_void_p, c_char_p, c_void_p, c_void_p)
_from_csv = declare("dataset_from_csv", c_int, c_char_p, c_char_p, c_void_p, c_void_p)
_formula_needs = declare("formula_needs", c_int, c_char_p, c_int64, c_void_p, c_void_p, c_void_p)
_n_columns = declare("dataset_n_columns", c_int64, c_void_p)

PER_ROW = (*_setters, "cluster")
_NEED_NAME, _NEED_VALUES = 1, 2  # logit_need_t


class DatasetHandle(Handle):
    free = declare("dataset_free", None, c_void_p)
    n_rows: int  # if it is from arrays


def from_arrays(
    X: ArrayLike,
    y: ArrayLike | None,
    names: Iterable[str] | None = None,
    cluster: ArrayLike | None = None,
    event: Any = None,
    **per_row: ArrayLike | None,
) -> DatasetHandle:
    """Borrows X, and y and any `weights`, `offset`, `trials` or `time`."""
    check_paired({"X": X, "y": y, "cluster": cluster, **per_row})
    if event is not None and per_row.get("trials") is not None:
        raise UsageError("with trials, y counts the events, so event does not apply")
    matrix, handle = as_matrix(X), DatasetHandle()
    handle.n_rows = n = matrix.shape[0]
    outcome = None if y is None else outcomes(y, event, n)
    handle.keep = borrowed = [outcome, borrow(matrix, outcome, handle)]
    for name, values in per_row.items():
        if values is not None:
            borrowed.append(vector(values, name, n))
            check(_setters[name](handle, address(borrowed[-1])))
    if cluster is not None:
        labels = cluster_codes(cluster, n)
        check(_set_clusters(handle, address(labels)))
    if names is not None:
        set_names(handle, names)
    return handle


def set_outcome(handle: DatasetHandle, y: ArrayLike, coding: Mapping[str, Any]) -> None:
    """Labels with several levels, which are coded as a formula's outcome is."""
    reference = coding.get("reference")
    if not (reference is None or isinstance(reference, Mapping)):
        coding = {**coding, "reference": {"y": str(reference).removeprefix("y=")}}
    check(_set_outcome(handle, outcome_frame(y, handle.n_rows), make_options("design", coding)))


def set_names(handle: DatasetHandle, names: Iterable[str]) -> None:
    texts, p = text_array(names), _n_columns(handle)
    if len(texts) != p:
        raise UsageError(f"there are {len(texts)} names for {p} columns")
    check(_set_names(handle, texts))


def name_arrays(keywords: dict[str, Any]) -> dict[str, Any]:
    """Swaps each array among the options that name columns for a name, and returns the arrays."""
    arrays = {}
    for option in (*PER_ROW, "strata", "fpc", "imputation"):
        if not isinstance(keywords.get(option), str | None):
            arrays[f"({option})"] = keywords[option]
            keywords[option] = f"({option})"
    return arrays


def stack_copies(data: Any, keywords: dict[str, Any]) -> Any:
    """A list of imputed copies as one stack, with the keywords made to suit. Other data stays."""
    if not are_copies(data):
        return data
    for option in ("impute", "imputation"):
        if keywords.get(option) is not None:
            raise UsageError(
                f"the data is a list of copies that are already imputed; drop {option}"
            )
    stack = Stack(data)
    for option in PER_ROW:
        if not isinstance(values := keywords.get(option), str | None):
            if (given := length_of(option, values)) != stack.n_rows:
                raise UsageError(f"{option} has {given} values, but a copy has {stack.n_rows} rows")
            for copy in stack.copies:
                check_beside(copy, None, {option: values})
            keywords[option] = joined([values] * len(stack.copies))
    keywords["imputation"] = np.arange(1, len(stack.copies) + 1).repeat(stack.n_rows)
    return stack


def frame_with(
    data: Any, columns: list[str] | None, arrays: Mapping[str, Any], options: OptionsHandle | None
) -> FrameHandle:
    """The chosen columns of `data`, and further ones that were given as arrays."""
    own = None if columns is None else [name for name in columns if name not in arrays]
    frame = make_frame(data, own, options)
    if arrays:
        check_beside(data, own, arrays)
    for name, values in arrays.items():
        add_column(frame, name, values)
    return frame


def _add_placeholders(frame: FrameHandle, names: Iterable[str]) -> None:
    """Columns of which the library needs only the names."""
    placeholder = np.empty(_frame.n_rows(frame))
    for name in names:
        add_column(frame, name, placeholder)


def frame_of_present(
    data: Any, columns: list[str], arrays: Mapping[str, Any], options: OptionsHandle | None
) -> FrameHandle:
    """As `frame_with`, but the library decides whether a column may be absent."""
    if is_path(data):
        return frame_with(data, None, arrays, options)
    own = column_names(data)
    present = [name for name in columns if name in arrays or _frame.finds(own, name)]
    frame = frame_with(data, present, arrays, options)
    if len(present) < len(columns):  # so that an error can suggest the nearest name
        read = _frame.find_columns(data, [name for name in present if name not in arrays])
        _add_placeholders(frame, (name for name in dict.fromkeys(own) if name and name not in read))
    return frame


def formula_needs(formula: bytes, names: list[str], options: OptionsHandle | None) -> list[int]:
    """What the formula needs of each column; 0 is nothing."""
    needs = (c_int * len(names))()
    check(_formula_needs(formula, len(needs), text_array(names), options, needs))
    return list(needs)


def domain_columns(keywords: Mapping[str, Any], data: Any) -> list[str]:
    """The data's columns that a subset, or a survey's domain, reads."""
    domain = keywords.get("domain") or keywords.get("subset")
    if not domain:
        return []
    own = column_names(data)
    needs = formula_needs(b"`(y)` ~ 1", [*own, "(y)"], make_options("design", {"domain": domain}))
    return [name for name, need in zip(own, needs, strict=False) if need == _NEED_VALUES]


def needed_frame(
    formula: bytes, data: Any, arrays: Mapping[str, Any], options: OptionsHandle | None
) -> FrameHandle:
    """Converts only the columns that the formula reads, so the others cannot make it fail."""
    if is_path(data):
        return frame_with(data, None, arrays, options)
    own = column_names(data)
    needs = formula_needs(formula, [*own, *arrays], options)
    read = [name for name, need in zip(own, needs, strict=False) if need == _NEED_VALUES]
    frame = frame_with(data, read, arrays, options)
    unread = {name for name, need in zip(own, needs, strict=False) if need == _NEED_NAME}
    _add_placeholders(frame, unread)
    return frame


def from_formula(
    formula: str, data: Any, steps: str, keywords: Mapping[str, Any], model: Handle | None = None
) -> tuple[DatasetHandle, OptionsHandle | None]:
    """A formula's dataset, and the options for the `steps` that follow.

    The rows are made as those of the `model` were, unless the keywords say otherwise.
    """
    keywords = dict(keywords)
    data = stack_copies(data, keywords)
    arrays = name_arrays(keywords)
    if keywords.get("stream") and (arrays or not is_path(data)):
        raise UsageError("stream reads a CSV file; give its path, and name any further columns")
    if model is not None and keywords.get("stream") is None:
        keywords["stream"] = False  # Without a keyword, the options would be those that all share.
    options = _frame.options_for(data, f"stream design {steps}", keywords)
    if model is not None:
        check(_recall_options(model, encoded(formula), options))
    handle = DatasetHandle()
    if is_path(data) and not arrays:
        check(_from_csv(encoded_path(data), encoded(formula), options, byref(handle)))
    else:
        handle.keep = frame = needed_frame(encoded(formula), data, arrays, options)
        check(_from_frame(frame, encoded(formula), options, byref(handle)))
    return handle, options


def formula_data(X: Any, y: Any, data: Any, names: Iterable[str] | None) -> Any:
    """A formula's data, which may come in the place of y; None if X is a matrix."""
    if not isinstance(X, str):
        if data is not None:
            raise UsageError("data goes with a formula, such as 'dead ~ age + sex'")
        return None
    if (y is None) == (data is None) or names is not None:
        raise UsageError("a formula takes its data, once, and no y or names")
    return y if data is None else data


def refuse_imputing(keywords: Mapping[str, Any]) -> None:
    """A matrix does not say which columns are one factor's, or are made from others."""
    for option in ("impute", "imputation", "auxiliary", "impute_iterations"):
        if keywords.get(option) is not None:
            raise UsageError(
                f"{option} goes with a formula, which tells the imputation about factors, splines "
                "and interactions; put X and y in one frame, as in fit('y ~ .', data, impute=20)"
            )


def from_any(
    X: Any,
    y: Any,
    data: Any,
    names: Iterable[str] | None,
    steps: str,
    keywords: Mapping[str, Any],
    checks_codes: bool = True,
) -> tuple[DatasetHandle, OptionsHandle | None]:
    """As `from_formula`, for a call that takes either (X, y) or (formula, data)."""
    data = formula_data(X, y, data, names)
    if isinstance(X, str):
        return from_formula(X, data, steps, keywords)
    labels = own_names(X)
    refuse_imputing(keywords)
    rest, coding = dict(keywords), {}
    if rest.get("family") in POLYTOMOUS:
        coding = {name: rest.pop(name, None) for name in ("family", "levels", "reference", "event")}
        if {"fit", "path"} & {*steps.split()}:
            rest["family"] = coding["family"]
    for option in ("missing", "reference", *(() if labels else ("not_missing",))):
        if rest.get(option) is not None:
            raise UsageError(f"{option} goes with a formula and data, as in fit('dead ~ .', data)")
    per_row = {option: rest.pop(option, None) for option in (*PER_ROW, "event")}
    codes = {"not_missing": rest.pop("not_missing", None)}
    rows = from_arrays(X, None if coding else y, labels if names is None else names, **per_row)
    if coding and y is not None:
        check_paired({"X": X, "y": y, **{option: per_row[option] for option in PER_ROW}})
        set_outcome(rows, y, coding)
    if labels and checks_codes:
        check(_check_codes(rows, make_options("design", codes)))
    return rows, make_options(steps, rest)
