"""A model on new rows with outcomes: evaluating it, and recalibrating it."""

from __future__ import annotations

from ctypes import c_char_p, c_int, c_void_p
from typing import TYPE_CHECKING, Any, TypeVar

from numpy.typing import ArrayLike

from . import _dataset
from ._coefficients import ModelHandle
from ._errors import DataError, UsageError
from ._eval import name_option_arrays, named_columns, per_row_arguments, spell_thresholds
from ._frame import coded_names, is_path, make_frame, options_for
from ._labels import has_missing, outcome_column, outcomes
from ._library import Handle, declare, encoded, encoded_path, vector
from ._matrix import as_matrix, is_sparse
from ._members import Evaluation
from ._options import make_options
from ._pairing import check_paired
from ._predict import Prediction, Scale
from ._result import Part
from ._table import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import HoldoutOptions

_Self = TypeVar("_Self", bound="Holdout")

_recalibrate = declare("model_recalibrate", c_int, *[c_void_p] * 4)
_needs = declare("holdout_needs", c_int, c_void_p, c_char_p, c_void_p, c_void_p)
_on_frame, _on_csv = (
    {
        verb: declare(f"model_{verb}_{source}", c_int, c_void_p, data, c_char_p, c_void_p, c_void_p)
        for verb in ("evaluate", "recalibrate")
    }
    for source, data in (("frame", c_void_p), ("csv", c_char_p))
)
_STEPS = {"evaluate": "holdout eval", "recalibrate": "holdout recalibrate"}


def _on_named_columns(
    verb: str, model: Handle, data: Any, y: Any, keywords: dict[str, Any]
) -> tuple[Any, ...]:
    """The function and its arguments. y is None, a column's name, or the outcomes."""
    arrays = _dataset.name_arrays(keywords)
    if not isinstance(y, str | None):
        arrays["(y)"], y = y, "(y)"
    named_columns(keywords)  # refuses any other array
    outcome = None if y is None else encoded(y)
    options = options_for(data, _STEPS[verb], keywords)
    if is_path(data) and not arrays:
        return _on_csv[verb], model, encoded_path(data), outcome, options
    needs = Table.made_by(_needs, model, outcome, options)["name"]
    frame = _dataset.frame_of_present(data, [*needs, *coded_names(data, keywords)], arrays, options)
    return _on_frame[verb], model, frame, outcome, options


class Holdout(Prediction):
    summary: Part

    def _with_weight_kind(self, weights: Any, options: dict[str, Any]) -> dict[str, Any]:
        """An array has no name to know it by, so after sampling weights it is taken for those."""
        if isinstance(weights, str | None) or options.get("weight_kind") is not None:
            return options
        is_sampled = self.summary.get("weight_kind") == "sampling"
        return {**options, "weight_kind": "sampling"} if is_sampled else options

    def evaluate(
        self,
        X: Any,
        y: ArrayLike | str | None = None,
        weights: ArrayLike | str | None = None,
        *,
        offset: ArrayLike | str | None = None,
        **options: Unpack[HoldoutOptions],
    ) -> Evaluation:
        """`liblogit.evaluate` for the risks of new rows. y is by default the formula's outcome."""
        keywords: dict[str, Any] = dict(options)
        keywords = self._with_weight_kind(weights, keywords)
        spell_thresholds(keywords)
        if not self._reads_by_name(X):
            return self._evaluate_matrix(X, y, weights, offset, self._with_event(keywords))
        keywords.update(weights=weights, offset=offset)
        return Evaluation.made_by(*_on_named_columns("evaluate", self._handle, X, y, keywords))

    def _evaluate_matrix(
        self, X: Any, y: Any, weights: Any, offset: Any, options: dict[str, Any]
    ) -> Evaluation:
        """The library is given a column of predictions, so the matrix is never copied."""
        if y is None:
            raise UsageError("give the outcomes y with a matrix")
        per_row = {"X": X, "y": y, "weights": weights, "offset": offset}
        check_paired({**per_row, **per_row_arguments(options)})
        threads, progress = options.get("threads"), options.get("progress")
        scale: Scale = "risk" if self.family == "multinomial" else "linear_predictor"
        scores = self.predict(X, scale, offset=offset, threads=threads, progress=progress)
        if options.get("errors") and options.get("predictors") is None:
            if is_sparse(X):
                raise UsageError("with a sparse X, errors needs some dense predictors")
            options["predictors"] = dict(zip(self._predictors, as_matrix(X).T, strict=True))
        arrays = name_option_arrays(options)
        if self.levels:
            arrays["(y)"] = outcome_column(y, len(scores))
        else:
            arrays["(y)"], options["event"] = outcomes(y, options.get("event"), len(scores)), "1"
        if weights is not None:
            arrays["(weights)"] = vector(weights, "weights", len(scores))
            options["weights"] = "(weights)"
        for name in ("y", "weights"):
            if has_missing(arrays.get(f"({name})", ())):
                raise DataError(f"{name} has a missing value; leave that row out")
        if scale == "risk":
            options["risks"] = [f"(risk {place})" for place in range(len(self.levels))]
            arrays.update(zip(options["risks"], scores.T, strict=True))
        else:
            arrays["(eta)"] = scores
            options.update(predicted="(eta)", predicted_linear=True)
        frame, settings = make_frame(arrays), make_options("coded holdout eval", options)
        return Evaluation.made_by(_on_frame["evaluate"], self._handle, frame, b"(y)", settings)

    def recalibrate(
        self: _Self,
        X: Any = None,
        y: ArrayLike | str | None = None,
        weights: ArrayLike | str | None = None,
        *,
        offset: ArrayLike | str | None = None,
        **options: Unpack[HoldoutOptions],
    ) -> _Self:
        """A new model whose intercept, and with `slope=True` whose scale, suit new rows.

        Without rows, `prevalence` moves the intercept from the training rows' share of events.
        """
        keywords: dict[str, Any] = dict(options)
        keywords = self._with_weight_kind(weights, keywords)
        if X is not None and self._reads_by_name(X):
            keywords.update(weights=weights, offset=offset)
            call = _on_named_columns("recalibrate", self._handle, X, y, keywords)
            return type(self)(ModelHandle.made_by(*call))
        if X is None and any(value is not None for value in (y, weights, offset)):
            raise UsageError("y, weights and offset go with the rows X")
        data = None
        if X is not None:
            keywords = self._with_event(keywords)
            event = keywords.pop("event", None)
            y = None if self.levels else y  # for the library's refusal, and not one of the labels
            data = _dataset.from_arrays(X, y, event=event, weights=weights, offset=offset)
        settings = make_options("recalibrate", keywords)
        return type(self)(ModelHandle.made_by(_recalibrate, self._handle, data, settings))
