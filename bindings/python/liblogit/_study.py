"""A study's data as the tables and the report take it: every column, and the data's own labels."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from . import _dataset
from ._column import FrameHandle
from ._errors import LogitError, UsageError
from ._frame import add_column, check_beside, column_names, is_path, make_frame, n_rows
from ._library import encoded
from ._options import OptionsHandle, as_names

_COLUMN_OPTIONS = "weights offset trials time cluster strata fpc by fold_column centres outcome"

# The keys of a DataFrame's attrs for each option. pandas.read_spss() sets the longer ones.
_OWN_LABELS = {
    "label": ("labels", "column_names_to_labels"),
    "level_label": ("level_labels", "variable_value_labels"),
    "unit": ("units",),
}


def _entries(value: Any) -> list[str]:
    """{"sex": {1: "Male"}} is sex=1=Male."""
    if not isinstance(value, Mapping):
        return [] if value is None else [str(each) for each in as_names(value)]
    return [f"{name}={rest}" for name, own in value.items() for rest in _entries(own)]


def table_keywords(data: Any, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Adds the data's own labels after the caller's, unless a file gives them."""
    for name in _COLUMN_OPTIONS.split():
        if not isinstance(keywords.get(name), str | None):
            raise UsageError(f"in a table or report, {name} must name a column of the data")
    attrs = getattr(data, "attrs", None) if keywords.get("labels") is None else None
    merged = dict(keywords)
    for option, keys in _OWN_LABELS.items():
        own = [attrs.get(key) for key in keys] if isinstance(attrs, Mapping) else []
        sources = [keywords.get(option), *(each for each in own if isinstance(each, Mapping))]
        merged[option] = [entry for source in sources for entry in _entries(source)] or None
    return merged


def whole_frame(
    data: Any, formula: str | None, keywords: Mapping[str, Any], options: OptionsHandle | None
) -> FrameHandle:
    """A column that cannot be read is an error if the formula needs it, and otherwise missing."""
    if is_path(data):
        return make_frame(data, None, options)
    check_beside(data, None, {})
    with suppress(LogitError, KeyError, TypeError, ValueError):
        return make_frame(data)  # sooner than column by column
    frame = make_frame(data, [])
    unreadable = {}
    for name in column_names(data):
        try:
            add_column(frame, name, data[name])
        except (LogitError, KeyError, TypeError, ValueError):
            if name == keywords.get("by"):
                raise
            unreadable[name] = np.full(n_rows(frame), np.nan)
    if unreadable and formula:  # This fails if the model needs one. Test rows need no auxiliary.
        absent = {*as_names(keywords.get("auxiliary"))} - {None, *column_names(data)}
        stand_ins = dict.fromkeys(absent, np.zeros(n_rows(frame)))
        _dataset.needed_frame(encoded(formula), data, stand_ins, options)
    for name, missing in unreadable.items():
        if name:
            add_column(frame, name, missing)
    return frame
