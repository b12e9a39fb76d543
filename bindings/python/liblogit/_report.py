"""A whole study as one web page."""

from __future__ import annotations

import html
import os
from ctypes import c_char_p, c_int, c_void_p
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._copies import are_copies
from ._errors import UsageError
from ._frame import is_path, options_for
from ._library import declare, encoded, encoded_path, take_text
from ._model import Model
from ._options import make_options
from ._plot import write_bytes
from ._study import table_keywords, whole_frame

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import ReportOptions

_from_frame = declare("report_frame", c_int, c_void_p, c_char_p, *[c_void_p] * 3)
_from_csv = declare("report_csv", c_int, *[c_char_p] * 3, *[c_void_p] * 2)
_of_model_frame = declare("model_report_frame", c_int, *[c_void_p] * 4)
_of_model_csv = declare("model_report_csv", c_int, c_void_p, c_char_p, c_void_p, c_void_p)

_STEPS = "design fit path folds tuning size report describe effects label"
_MODEL_STEPS = "holdout external report describe label"


@dataclass(frozen=True, repr=False)
class Report:
    """A page. It shows in a notebook, and `html` is its text."""

    html: str

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it to a file that ends in .html."""
        write_bytes(path, self.html.encode(), ".html", ".htm")

    def _repr_html_(self) -> str:
        """In a frame, so that the page's styles and the notebook's stay apart."""
        return (
            '<iframe title="Report" sandbox="" style="width:100%;height:80vh;border:0" '
            f'srcdoc="{html.escape(self.html)}"></iframe>'
        )

    def __repr__(self) -> str:
        return "<liblogit.Report: show it in a notebook, or save it as HTML>"


def _of_model(model: Model | None, data: Any, options: dict[str, Any]) -> str:
    settings = options_for(data, _MODEL_STEPS, options)
    handle = None if model is None else model._handle
    if is_path(data):
        return take_text(_of_model_csv, handle, encoded_path(data), settings)
    return take_text(_of_model_frame, handle, whole_frame(data, None, options, settings), settings)


def _of_formula(formula: str, data: Any, test: Any, options: dict[str, Any]) -> str:
    reads = is_path(data) or is_path(test)
    settings = make_options(f"read {_STEPS}" if reads else _STEPS, options)
    if is_path(data) and (test is None or is_path(test)):
        held_out = None if test is None else encoded_path(test)
        return take_text(_from_csv, encoded_path(data), encoded(formula), held_out, settings)
    frames = [
        None if x is None else whole_frame(x, formula, options, settings) for x in (data, test)
    ]
    return take_text(_from_frame, frames[0], encoded(formula), frames[1], settings)


def report(
    formula: str | Model | None, data: Any, test: Any = None, **options: Unpack[ReportOptions]
) -> Report:
    """Fits and validates a model, and writes up what TRIPOD+AI asks of the analysis.

    `data` and any held-out `test` rows are DataFrames, dicts of columns or paths of CSV files. The
    `options` are those of `logit report`, such as `by`, `cluster`, `replicates` and `seed`. With
    `exposure`, the page is of that variable's effect. A Model in place of the formula is validated
    on the data; and with None there, so is the published `score`.
    """
    keywords: dict[str, Any] = dict(options)
    if are_copies(data):
        raise UsageError("a report imputes inside its validation; give the gaps, and impute=20")
    keywords = table_keywords(data, keywords)
    if isinstance(formula, str):
        return Report(_of_formula(formula, data, test, keywords))
    if test is not None:
        raise UsageError("test rows need a formula; an existing model is tested on the data")
    return Report(_of_model(formula, data, keywords))
