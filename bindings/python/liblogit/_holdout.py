"""A model on new rows: what Model.evaluate and Model.recalibrate call."""

from ctypes import c_char_p, c_int, c_void_p
from typing import Any

from . import _dataset
from ._eval import named_columns
from ._frame import encoded_path, is_path, options_for
from ._library import Handle, declare, encoded
from ._table import Table

_needs = declare("holdout_needs", c_int, c_void_p, c_char_p, c_void_p, c_void_p)
_on_frame, _on_csv = (
    {
        verb: declare(f"model_{verb}_{source}", c_int, c_void_p, data, c_char_p, c_void_p, c_void_p)
        for verb in ("evaluate", "recalibrate")
    }
    for source, data in (("frame", c_void_p), ("csv", c_char_p))
)
_STEPS = {"evaluate": "holdout eval", "recalibrate": "holdout recalibrate"}


def on_named_columns(
    verb: str, model: Handle, data: Any, y: Any, keywords: dict[str, Any]
) -> tuple[Any, ...]:
    """The function and its arguments. y is None, a column's name, or the outcomes."""
    arrays = _dataset.name_arrays(keywords)
    if not isinstance(y, str | None):
        arrays["(y)"], y = y, "(y)"
    named_columns(keywords)
    outcome = None if y is None else encoded(y)
    options = options_for(data, _STEPS[verb], keywords)
    if is_path(data) and not arrays:
        return _on_csv[verb], model, encoded_path(data), outcome, options
    needs = Table.made_by(_needs, model, outcome, options)
    frame = _dataset.frame_with(data, needs["name"], arrays, options)
    return _on_frame[verb], model, frame, outcome, options
