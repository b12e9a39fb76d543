"""Models: their summaries, and their files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from ctypes import c_char_p, c_double, c_int, c_int64, c_void_p
from typing import TYPE_CHECKING, Any, ClassVar, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from ._coefficients import ModelHandle
from ._errors import UsageError
from ._holdout import Holdout
from ._infer import Inference
from ._library import (
    address,
    check,
    declare,
    encoded_path,
    take_bytes,
    text_array,
    unpack,
    vector,
)
from ._members import ModelMembers
from ._options import make_options
from ._plot import Plot, write_bytes
from ._result import Part, ResultHandle, Summarized
from ._table import Record

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import ExportOptions, PlotOptions

_from_coefficients = declare("model_from_coefficients", c_int, c_int64, *[c_void_p] * 3)
_from_level_coefficients = declare(
    "model_from_level_coefficients", c_int, c_int64, c_int64, *[c_void_p] * 4
)
_summary = declare("model_summary", c_int, c_void_p, c_void_p)
_number = declare("result_number", c_double, c_void_p, c_char_p, c_char_p)
_save = declare("model_save", c_int, c_void_p, c_char_p)
_export = declare("model_export", c_int, *[c_void_p] * 4)
_load = declare("model_load", c_int, c_char_p, c_void_p)


class Model(Inference, Holdout, Summarized, ModelMembers):
    """A fitted model. Arrays have the intercept first, and NaN for an aliased term.

    Beside its properties, it has each column of its summary's coefficient table (`z`, `p_value`,
    `ci_low`, `ci_high`, `odds_ratio`, `or_low`, `or_high`) and each of the summary's other members
    (`deviance`, `aic`, ...). It comes from `fit`, `load` or `from_coefficients`.

    Odds ratios are NaN unless the link is the logit. Only the family poisson has `risk_ratio`,
    `rr_low` and `rr_high`. Only a model that is pooled over imputed copies has `df`, `fmi`,
    `mc_error` and the record `imputation`. A multinomial model's arrays are shaped as `coef` is.
    """

    _main = "coefficients"
    _foreign: ClassVar[Mapping[str, str]] = {
        "params": "coef, or model['age'].estimate by name",
        "coef_": "coef, whose first value is the intercept",
        "bse": "std_error",
        "tvalues": "z",
        "pvalues": "p_value",
        "conf_int": "ci_low and ci_high",
        "cov_params": "covariance",
        "llf": "log_likelihood",
        "nobs": "n",
        "prsquared": "r2_mcfadden",
        "get_margeff": "margins(data)",
        "get_influence": "diagnostics(data)",
        "fittedvalues": "predict(data), as a model holds no rows",
        "summary2": "summary, or to_pandas()",
    }
    __iter__ = None  # which Python would otherwise make of __getitem__

    def _member(self, name: str) -> Any:
        value = super()._member(name)
        return self._by_level(value) if isinstance(value, np.ndarray) else value

    def __getitem__(self, term: str) -> Record:
        """A coefficient by its name, with its `estimate`, `odds_ratio`, `p_value` and so on."""
        return self.coefficients.row(term)

    @classmethod
    def from_coefficients(
        cls,
        coef: ArrayLike,
        names: Iterable[str] | None = None,
        *,
        levels: Iterable[Any] | None = None,
    ) -> Model:
        """A published score: the intercept, then a coefficient for each named predictor.

        With `levels` it is multinomial, and `coef` has such a row for each; a reference's is 0.
        """
        labels = None if levels is None else text_array(levels)
        if labels is not None and (np.ndim(coef) != 2 or np.shape(coef)[0] != len(labels)):
            raise UsageError("coef needs a row for each of the levels")
        values = vector(coef if labels is None else np.ravel(coef), "coef")
        if not len(values):
            raise UsageError("coef needs at least the intercept")
        p = len(values) // (1 if labels is None else len(labels)) - 1
        texts = None if names is None else text_array(names)
        if texts is not None and len(texts) != p:
            raise UsageError("give a name for each coefficient but the intercept")
        given = p, address(values), texts
        if labels is None:
            return cls(ModelHandle.made_by(_from_coefficients, *given))
        return cls(ModelHandle.made_by(_from_level_coefficients, len(labels), *given, labels))

    @property
    def iterations(self) -> int:
        """How many the fit took; 0 for given coefficients."""
        count: float = _number(ResultHandle.made_by(_summary, self._handle), b"iterations", None)
        return int(count) if count > 0 else 0

    def _summarize(self) -> Part:
        return Part.made_by(_summary, self._handle)

    def to_pandas(self) -> Any:
        """The coefficient table as a DataFrame, indexed by term."""
        return self.summary.to_pandas().set_index("term")

    def plot(
        self, kinds: str | Iterable[str] | None = None, **options: Unpack[PlotOptions]
    ) -> Plot:
        """The forest plot of the odds ratios, or of another link's effects. See `Result.plot`."""
        return self.summary.plot(kinds, **options)

    def to_bytes(self) -> bytes:
        """What `save` writes."""
        return self._handle.pack()

    @classmethod
    def from_bytes(cls, data: bytes | str) -> Model:
        """Reads what `to_bytes` gave, or a model that was written by hand."""
        json = data.encode() if isinstance(data, str) else memoryview(data).tobytes()
        return cls(unpack(ModelHandle, json))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model as JSON, with every number exact and no training row."""
        check(_save(self._handle, encoded_path(path)))

    @overload
    def export(
        self,
        to: Literal["c", "sql", "js"],
        path: str | os.PathLike[str] | None = None,
        **options: Unpack[ExportOptions],
    ) -> str: ...

    @overload
    def export(
        self,
        to: Literal["excel"],
        path: str | os.PathLike[str] | None = None,
        **options: Unpack[ExportOptions],
    ) -> bytes: ...

    def export(
        self, to: str, path: str | os.PathLike[str] | None = None, **options: Unpack[ExportOptions]
    ) -> str | bytes:
        """The model as code that needs no library, or as the bytes of an Excel workbook.

        It gives the risks of `predict`, and none for a missing value or an unknown level. With a
        `path` it is also written there. `function_name` names the function in C or JavaScript.
        """
        code = take_bytes(_export, self._handle, make_options("export", {**options, "to": to}))
        if path is not None:
            write_bytes(path, code, *([".xlsx"] if to == "excel" else []))
        return code if to == "excel" else code.decode()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._handle, self._design_options)


def load(path: str | os.PathLike[str]) -> Model:
    """Reads a model that `Model.save` or `logit fit --save` wrote."""
    return Model(ModelHandle.made_by(_load, encoded_path(path)))
