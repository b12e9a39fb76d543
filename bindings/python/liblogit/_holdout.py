"""A model on new rows: what Model.evaluate and Model.recalibrate call."""

from ctypes import byref, c_char_p, c_int, c_void_p
from typing import Any

from . import _dataset
from ._eval import named_columns
from ._frame import encoded_path, is_path
from ._library import Handle, check, declare, encoded
from ._options import make_options
from ._result import Table, TableHandle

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
    verb: str, model: Handle, data: Any, y: Any, keywords: dict[str, Any], out: Handle
) -> None:
    """Evaluates or recalibrates into `out`. y is None, a column's name, or the outcomes."""
    arrays = _dataset.name_arrays(keywords)
    if not isinstance(y, str | None):
        arrays["(y)"], y = y, "(y)"
    named_columns(keywords)
    outcome = None if y is None else encoded(y)
    options = make_options(f"{'read ' if is_path(data) else ''}{_STEPS[verb]}", keywords)
    if is_path(data) and not arrays:
        check(_on_csv[verb](model, encoded_path(data), outcome, options, byref(out)))
        return
    needs = TableHandle()
    check(_needs(model, outcome, options, byref(needs)))
    columns = [name for name in Table.from_handle(needs)["name"] if name not in arrays]
    frame = _dataset.frame_with(data, columns, arrays, options)
    check(_on_frame[verb](model, frame, outcome, options, byref(out)))
