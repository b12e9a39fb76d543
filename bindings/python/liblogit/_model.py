"""Fitting, and fitted models."""

import os
from collections.abc import Iterable, Mapping
from ctypes import c_char_p, c_double, c_int, c_int64, c_void_p
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _dataset, _eval, _holdout, _validation
from ._errors import UsageError
from ._frame import copy_columns, encoded_path, is_path, options_for
from ._infer import Inference
from ._library import (
    Doubles,
    Packable,
    address,
    check,
    copy_array,
    copy_texts,
    declare,
    take_text,
    text_array,
    vector,
)
from ._options import make_options
from ._plot import Plot
from ._result import Result, ResultHandle, Summarized
from ._sparse import is_sparse
from ._table import Table, TableHandle

_fit = declare("fit_monitored", c_int, *[c_void_p] * 4)
_from_coefficients = declare("model_from_coefficients", c_int, c_int64, *[c_void_p] * 3)
_n_coefficients = declare("model_n_coefficients", c_int64, c_void_p)
_names = declare("model_names", c_void_p, c_void_p)
_coefficients = declare("model_coefficients", c_void_p, c_void_p)
_std_errors = declare("model_std_errors", c_void_p, c_void_p)
_covariance = declare("model_covariance", c_void_p, c_void_p)
_summary = declare("model_summary", c_int, c_void_p, c_void_p)
_number = declare("result_number", c_double, c_void_p, c_char_p, c_char_p)
_predict = declare("predict", c_int, c_void_p, c_void_p, c_int, c_void_p, c_void_p)
_predict_table = declare("predict_table", c_int, *[c_void_p] * 4)
_predict_frame = declare("predict_frame", c_int, *[c_void_p] * 4)
_predict_csv = declare("predict_csv", c_int, c_void_p, c_char_p, c_void_p, c_void_p)
_predict_file = declare("predict_file", c_int, c_void_p, c_char_p, c_char_p, c_int, c_void_p)
_predict_needs = declare("predict_needs", c_int, *[c_void_p] * 3)
_recalibrate = declare("model_recalibrate", c_int, *[c_void_p] * 4)
_save = declare("model_save", c_int, c_void_p, c_char_p)
_load = declare("model_load", c_int, c_char_p, c_void_p)
_to_json = declare("model_to_json", c_int, c_void_p, c_void_p)
_from_json = declare("model_from_json", c_int, c_char_p, c_int64, c_void_p)

_SCALES = {"risk": 0, "log_odds": 1, "class": 2}  # logit_scale_t
_CSV = 2  # logit_format_t


class ModelHandle(Packable):
    free = declare("model_free", None, c_void_p)
    unpacker = _from_json

    def pack(self) -> bytes:
        return take_text(_to_json, self).encode()


class Model(Inference, Summarized):
    """A logistic model. Arrays have the intercept first, and NaN for an aliased term.

    Beside the properties below, it has each column of its summary's coefficient table (`z`,
    `p_value`, `ci_low`, `ci_high`, `odds_ratio`, `or_low`, `or_high`) and each of the summary's
    other members (`deviance`, `aic`, ...). It comes from `fit`, `load` or `from_coefficients`.
    """

    z: Doubles
    p_value: Doubles
    ci_low: Doubles
    ci_high: Doubles
    odds_ratio: Doubles
    or_low: Doubles
    or_high: Doubles
    _handle: ModelHandle
    _main = "coefficients"

    def __init__(self, handle: ModelHandle) -> None:
        self._handle = handle
        self._size: int = _n_coefficients(handle)

    @classmethod
    def from_coefficients(cls, coef: ArrayLike, names: Iterable[str] | None = None) -> "Model":
        """A published score: the intercept, then a coefficient for each named predictor."""
        values = vector(coef, "coef")
        texts = None if names is None else text_array(names)
        if texts is not None and len(texts) != len(values) - 1:
            raise UsageError("give a name for each coefficient but the intercept")
        return cls(ModelHandle.made_by(_from_coefficients, len(values) - 1, address(values), texts))

    @property
    def names(self) -> list[str]:
        """Of the coefficients."""
        return copy_texts(_names(self._handle), self._size)

    @property
    def coef(self) -> Doubles:
        """The estimates, on the log-odds scale."""
        return copy_array(_coefficients(self._handle), self._size)

    @property
    def std_error(self) -> Doubles:
        """NaN where there is none, as after a penalty."""
        return copy_array(_std_errors(self._handle), self._size)

    @property
    def covariance(self) -> Doubles | None:
        """Of the estimates; None if the model has none."""
        values = _covariance(self._handle)
        return copy_array(values, self._size**2).reshape(self._size, self._size) if values else None

    @property
    def iterations(self) -> int:
        """How many the fit took; 0 for given coefficients."""
        count: float = _number(ResultHandle.made_by(_summary, self._handle), b"iterations", None)
        return int(count) if count > 0 else 0

    def _summarize(self) -> Result:
        return Result.made_by(_summary, self._handle)

    def to_pandas(self) -> Any:
        """The coefficient table as a DataFrame, indexed by term."""
        return self.summary.to_pandas().set_index("term")

    def plot(self, kinds: str | Iterable[str] | None = None, **options: Any) -> Plot:
        """The forest plot of the odds ratios. See `Result.plot`."""
        return self.summary.plot(kinds, **options)

    def to_bytes(self) -> bytes:
        """What `save` writes."""
        return self._handle.pack()

    @classmethod
    def from_bytes(cls, data: bytes | str) -> "Model":
        """Reads what `to_bytes` gave, or a model that was written by hand."""
        json = data.encode() if isinstance(data, str) else memoryview(data).tobytes()
        return cls(ModelHandle.made_by(_from_json, json, len(json)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model as JSON, with every number exact and no training row."""
        check(_save(self._handle, encoded_path(path)))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._handle,), {"_design_options": self._design_options}

    @property
    def _predictors(self) -> list[str]:
        return [name for name in self.names if name != "(Intercept)"]

    def _reads_by_name(self, X: Any) -> bool:
        """Only unnamed predictors are taken from a DataFrame by position."""
        if is_path(X) or (isinstance(X, Mapping) and not is_sparse(X)):
            return True
        has_names = hasattr(X, "columns") or (isinstance(X, np.ndarray) and X.dtype.names)
        if self.formula is not None:
            if not has_names:
                raise UsageError("a model with a formula predicts from named columns, or a file")
            return True
        return bool(has_names) and any(
            name != f"x{j}" for j, name in enumerate(self._predictors, 1)
        )

    def _predict_by_name(self, data: Any, keywords: dict[str, Any]) -> TableHandle:
        arrays = _dataset.name_arrays(keywords)
        options = options_for(data, "predict tabulate apply", keywords)
        if is_path(data) and not arrays:
            return TableHandle.made_by(_predict_csv, self._handle, encoded_path(data), options)
        if is_path(data) and keywords.get("keep") is not None:
            raise UsageError("to keep a file's columns as written, name its column of offsets")
        needs = Table.made_by(_predict_needs, self._handle, options)
        frame = _dataset.frame_with(data, needs["name"], arrays, options)
        return TableHandle.made_by(_predict_frame, self._handle, frame, options)

    def predict(
        self,
        X: Any,
        scale: Literal["risk", "log_odds", "class"] = "risk",
        *,
        offset: ArrayLike | str | None = None,
        **options: Any,
    ) -> Doubles:
        """Predicts for each row of X: a matrix, a DataFrame, a dict of columns or a CSV file.

        Named columns go through the model's formula, and a row that misses a predictor gets NaN.
        A class is 1 where the risk is at least `threshold`.
        """
        if scale not in _SCALES:
            raise UsageError(f"scale must be one of {', '.join(_SCALES)}, not {scale!r}")
        if "interval" in options or "keep" in options:
            raise UsageError("predict gives one array; use predict_table for more columns")
        if self._reads_by_name(X):
            table = self._predict_by_name(X, {**options, "offset": offset})
            return Table.doubles(table, scale)
        data = _dataset.from_arrays(X, None, offset=offset)
        out = np.empty(_dataset.n_rows(data))
        settings = make_options("predict", options)
        check(_predict(self._handle, data, _SCALES[scale], settings, address(out)))
        return out

    def predict_table(
        self, X: Any, *, offset: ArrayLike | str | None = None, **options: Any
    ) -> Table:
        """What `logit predict` writes: the columns `risk`, `log_odds` and `class`.

        `interval=True` adds `risk_low` and `risk_high`, at `level`, and `log_odds_se`. `keep` names
        columns of X to carry over.
        """
        if self._reads_by_name(X):
            keep = None if is_path(X) else options.pop("keep", None)
            names = () if keep is None else [keep] if isinstance(keep, str) else keep
            kept = copy_columns(X, names)
            made = Table.from_handle(self._predict_by_name(X, {**options, "offset": offset}))
            for name in kept.keys() & made.keys():
                raise UsageError(f"keeping '{name}' would make two columns of that name")
            return Table({**kept, **made})
        data = _dataset.from_arrays(X, None, offset=offset)
        settings = make_options("predict tabulate", options)
        return Table.made_by(_predict_table, self._handle, data, settings)

    def predict_file(
        self, path: str | os.PathLike[str], output: str | os.PathLike[str], **options: Any
    ) -> None:
        """Writes `predict_table` of a CSV file as CSV, in memory that does not grow with it."""
        if os.path.exists(path) and os.path.exists(output) and os.path.samefile(path, output):
            raise UsageError(f"{output} is the input; give the output another name")
        settings = make_options("read predict tabulate apply", options)
        check(_predict_file(self._handle, encoded_path(path), encoded_path(output), _CSV, settings))

    def evaluate(
        self,
        X: Any,
        y: ArrayLike | str | None = None,
        weights: ArrayLike | str | None = None,
        *,
        offset: ArrayLike | str | None = None,
        **options: Any,
    ) -> Result:
        """`liblogit.evaluate` for the risks of new rows. y is by default the formula's outcome."""
        if not self._reads_by_name(X):
            if y is None:
                raise UsageError("give the outcomes y with a matrix")
            threads, progress = options.get("threads"), options.get("progress")
            risk = self.predict(X, offset=offset, threads=threads, progress=progress)
            if options.get("errors") and options.get("predictors") is None:
                if is_sparse(X):
                    raise UsageError("with a sparse X, errors needs some dense predictors")
                options["predictors"] = dict(zip(self._predictors, np.asarray(X).T, strict=True))
            return _eval.evaluate(y, risk, weights, **options)
        _eval.spell_thresholds(options)
        options.update(weights=weights, offset=offset)
        return Result.made_by(*_holdout.on_named_columns("evaluate", self._handle, X, y, options))

    def recalibrate(
        self,
        X: Any = None,
        y: ArrayLike | str | None = None,
        weights: ArrayLike | str | None = None,
        *,
        offset: ArrayLike | str | None = None,
        **options: Any,
    ) -> "Model":
        """A new model whose intercept, and with `slope=True` whose scale, suit new rows.

        Without rows, `prevalence` moves the intercept from the training rows' share of events.
        """
        if X is not None and self._reads_by_name(X):
            options.update(weights=weights, offset=offset)
            call = _holdout.on_named_columns("recalibrate", self._handle, X, y, options)
            return Model(ModelHandle.made_by(*call))
        if X is None and any(value is not None for value in (y, weights, offset)):
            raise UsageError("y, weights and offset go with the rows X")
        data = None if X is None else _dataset.from_arrays(X, y, weights=weights, offset=offset)
        settings = make_options("recalibrate", options)
        return Model(ModelHandle.made_by(_recalibrate, self._handle, data, settings))


def load(path: str | os.PathLike[str]) -> Model:
    """Reads a model that `Model.save` or `logit fit --save` wrote."""
    return Model(ModelHandle.made_by(_load, encoded_path(path)))


def fit(
    X: ArrayLike | str,
    y: Any = None,
    weights: ArrayLike | str | None = None,
    offset: ArrayLike | str | None = None,
    *,
    data: Any = None,
    trials: ArrayLike | str | None = None,
    names: Iterable[str] | None = None,
    validation: Any = None,
    **options: Any,
) -> Model:
    """Fits a logistic regression; by default, by maximum likelihood with no penalty.

    `fit(X, y)`: X has a row for each outcome in y (0 or 1, or a count of events among `trials`) and
    no column for the intercept. Doubles and floats are used where they lie, without a copy.

    `fit("dead ~ sex + age", data)`: data is a DataFrame, a dict of columns or the path of a CSV
    file. `weights`, `offset` and `trials` may then be names of columns. `stream=True` reads a
    file that is larger than memory.

    The `options` are those of `logit fit`, such as `event`, `level` and `threads`, and `progress`:
    True for a bar, or a function of the stage and the fraction done.

    With `solver="gd"` or `"sgd"` the model has a `history`, which also scores any `validation`
    rows: `(X, y)`, or for a formula a frame or a path.
    """
    if type(X) is np.ndarray and data is None and "cluster" not in options:
        rows = _dataset.from_arrays(X, y, names, weights=weights, offset=offset, trials=trials)
        settings = make_options("fit", options)
    else:
        keywords = {**options, "weights": weights, "offset": offset, "trials": trials}
        rows, settings = _dataset.from_any(X, y, data, names, "fit", keywords)
    held_out = None
    if validation is not None and isinstance(X, str):
        held_out = _validation.from_named(validation, rows, settings)
    elif validation is not None:
        held_out = _validation.from_arrays(validation)
    model = Model(ModelHandle.made_by(_fit, rows, held_out, settings))
    if isinstance(X, str):
        model._remember(keywords)
    return model
