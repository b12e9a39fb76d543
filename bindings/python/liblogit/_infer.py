"""Questions about a fitted model: tests, contrasts, adjusted risks and diagnostics."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from ctypes import c_int, c_void_p
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from . import _dataset
from ._coefficients import Coefficients
from ._errors import UsageError
from ._library import Handle, declare
from ._matrix import in_order
from ._members import Answers
from ._options import OptionsHandle, make_options
from ._pairing import check_paired
from ._table import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import ContrastOptions, InferOptions

_infer = declare("infer", c_int, *[c_void_p] * 4)
_nested_test = declare("nested_test", c_int, *[c_void_p] * 5)
_diagnostics = declare("diagnostics", c_int, *[c_void_p] * 4)

Contrast = str | Mapping[str, Any]


def _spell(contrast: Contrast) -> str:
    """{"age": (75, 55)} is "age=75:55", and {"age": 10} is "age=+10"."""
    if isinstance(contrast, str):
        return contrast
    try:
        return "&".join(
            f"{name}={value[0]}:{value[1]}"
            if isinstance(value, tuple | list) and len(value) == 2
            else f"{name}={value:+}"
            for name, value in contrast.items()
        )
    except (AttributeError, TypeError, ValueError) as error:
        raise UsageError(f"{contrast!r} is not like 'age=75:55' or {{'age': (75, 55)}}") from error


def _spell_all(options: dict[str, Any]) -> None:
    for name in ("contrast", "risk_difference"):
        if (asked := options.get(name)) is not None:
            many = [asked] if isinstance(asked, str | Mapping) else asked
            options[name] = [_spell(contrast) for contrast in many]


class Inference(Coefficients):
    """The methods of a model that `logit fit` has as flags.

    A model holds no rows. So give it the ones it was fitted to, as `fit` had them: `(X, y)`, or
    the data of its formula, and again any array of `weights`, `offset` or `trials`. Other rows
    are refused.
    """

    def _rows(
        self, X: Any, y: Any, steps: str, options: Mapping[str, Any], smaller: Any = None
    ) -> tuple[Handle | None, OptionsHandle | None]:
        keywords = dict(options)
        data = keywords.pop("data", None)
        if X is None and data is None:
            return None, make_options(steps, keywords)
        if (own := self.formula) is None:
            if smaller is None and self._is_named:
                X = in_order(X, self._predictors)
            X = X if smaller is None else smaller
            keywords = self._with_outcome(keywords)
            return _dataset.from_any(X, y, data, None, steps, keywords, checks_codes=False)
        if y is not None or (X is not None and data is not None):
            raise UsageError("a model with a formula takes its data, once, and no y")
        data, keywords = X if data is None else data, {**self._design_options, **keywords}
        return _dataset.from_formula(smaller or own, data, steps, keywords, self._handle)

    def _own_rows(
        self, X: Any, y: Any, steps: str, options: Mapping[str, Any]
    ) -> tuple[Handle, OptionsHandle | None]:
        rows, settings = self._rows(X, y, steps, options)
        if rows is None:
            raise UsageError("give the data that the model was fitted to")
        return rows, settings

    def _ask(self, X: Any, y: Any, keywords: dict[str, Any]) -> Answers:
        _spell_all(keywords)
        rows, settings = self._rows(X, y, "infer", keywords)
        return Answers.made_by(_infer, self._handle, rows, settings)

    def infer(
        self, X: Any = None, y: ArrayLike | None = None, **options: Unpack[InferOptions]
    ) -> Answers:
        """Answers several questions at once, such as `anova=True, contrast="age=75:55"`."""
        return self._ask(X, y, dict(options))

    def anova(
        self, X: Any = None, y: ArrayLike | None = None, **options: Unpack[InferOptions]
    ) -> Answers:
        """Likelihood-ratio tests: `anova` for terms (type II), and `nonlinearity` for splines."""
        return self._ask(X, y, dict(options, anova=True))

    def nested_test(
        self,
        smaller: Any,
        X: Any = None,
        y: ArrayLike | None = None,
        **options: Unpack[InferOptions],
    ) -> Answers:
        """The likelihood-ratio test against a smaller formula, or matrix, on the same rows."""
        if isinstance(smaller, str) != (self.formula is not None):
            raise UsageError("give the smaller model as this one was given: a formula or a matrix")
        rows, settings = self._own_rows(X, y, "diagnose", options)
        check_paired({"X": X, "the smaller matrix": smaller})
        fewer, _ = self._rows(X, y, "diagnose", options, smaller)
        return Answers.made_by(_nested_test, self._handle, rows, fewer, settings)

    def wald_test(self, terms: str | Iterable[str] | None = None) -> Answers:
        """Wald tests of each term (`wald`), or one of the named ones together (`joint`)."""
        return self.infer(wald=True) if terms is None else self.infer(joint=terms)

    def proportional_odds(
        self, X: Any = None, y: ArrayLike | None = None, **options: Unpack[InferOptions]
    ) -> Answers:
        """An ordinal model's effects at each cut (`cut_effects`), and Brant's tests of them."""
        return self._ask(X, y, dict(options, proportional_odds=True))

    def contrast(
        self,
        contrast: Contrast | Iterable[Contrast],
        X: Any = None,
        y: ArrayLike | None = None,
        **options: Unpack[ContrastOptions],
    ) -> Answers:
        """Odds ratios (`contrasts`) for "age=75:55" or "age=+10", with others fixed by `at`."""
        return self._ask(X, y, dict(options, contrast=contrast))

    def risk_difference(
        self,
        contrast: Contrast | Iterable[Contrast],
        X: Any = None,
        y: ArrayLike | None = None,
        **options: Unpack[ContrastOptions],
    ) -> Answers:
        """Adjusted risks with their difference and ratio (`risk_differences`)."""
        return self._ask(X, y, dict(options, risk_difference=contrast))

    def risk_curve(
        self,
        variable: str,
        X: Any = None,
        y: ArrayLike | None = None,
        **options: Unpack[InferOptions],
    ) -> Answers:
        """The adjusted risk (`risk_curve`) at each level of a variable, or along a `grid`."""
        return self._ask(X, y, dict(options, risk_curve=variable))

    def margins(
        self, X: Any = None, y: ArrayLike | None = None, **options: Unpack[InferOptions]
    ) -> Answers:
        """Average marginal effects (`margins`), and the `risk_ratios` of factor levels."""
        return self._ask(X, y, dict(options, margins=True))

    def vif(
        self, X: Any = None, y: ArrayLike | None = None, **options: Unpack[InferOptions]
    ) -> Answers:
        """Generalised variance inflation factors (`vif`), and the `condition_number`."""
        return self._ask(X, y, dict(options, vif=True))

    def importance(
        self, X: Any = None, y: ArrayLike | None = None, **options: Unpack[InferOptions]
    ) -> Answers:
        """Permutation `importance`, from `permutations` shuffles of each variable, by `seed`."""
        return self._ask(X, y, dict(options, importance=True))

    def diagnostics(
        self, X: Any = None, y: ArrayLike | None = None, **options: Unpack[InferOptions]
    ) -> Table:
        """Each row's residuals, leverage, Cook's distance and, unless `dfbetas=False`, dfbetas."""
        rows, settings = self._own_rows(X, y, "influence", options)
        return Table.made_by(_diagnostics, self._handle, rows, settings)
