"""Fitting one model."""

from __future__ import annotations

from collections.abc import Iterable
from ctypes import c_int, c_void_p
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from . import _dataset, _validation
from ._coefficients import ModelHandle
from ._library import Matrix, declare
from ._model import Model

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import FitOptions

fit_monitored = declare("fit_monitored", c_int, *[c_void_p] * 4)


def fit(
    X: Matrix | str,
    y: Any = None,
    weights: ArrayLike | str | None = None,
    offset: ArrayLike | str | None = None,
    *,
    data: Any = None,
    trials: ArrayLike | str | None = None,
    names: Iterable[str] | None = None,
    validation: Any = None,
    **options: Unpack[FitOptions],
) -> Model:
    """Fits a logistic regression; by default, by maximum likelihood with no penalty.

    `fit(X, y)`: X has a row for each outcome in y (0 or 1, or a count of events among `trials`) and
    no column for the intercept. Doubles and floats are used where they lie, without a copy.

    `fit("dead ~ sex + age", data)`: data is a DataFrame, a dict of columns or the path of a CSV
    file. `weights`, `offset` and `trials` may then be names of columns. `stream=True` reads a
    file that is larger than memory.

    `link="probit"` or `"cloglog"` fits that link, and `family="poisson"` gives risk ratios.
    `family="multinomial"` or `"ordinal"` takes an outcome with several levels, as numbers, text or
    categories. `levels` puts them in order, and for a matrix `reference` may be one of them.

    `strata(set)` in a formula fits conditional logistic regression, which gives no risks.
    `(1 | centre)` adds a random intercept. `coef` then holds the fixed effects, `random` its
    standard deviation, and `group_effects` each centre's.
    With `cluster`, `correlation="exchangeable"` fits GEE; so does `"ar1"`, with a `time`.

    With a formula, `impute=20` imputes missing predictors, helped by any `auxiliary` columns, and
    pools the fits. Copies that were imputed elsewhere are a list of frames, or one frame in which
    the column `imputation` tells them apart.

    The `options` are those of `logit fit`, such as `event`, `level` and `threads`, and `progress`:
    True for a bar, or a function of the stage and the fraction done.

    With `solver="gd"` or `"sgd"` the model has a `history`, which also scores any `validation`
    rows: `(X, y)`, or for a formula a frame or a path.
    """
    keywords: dict[str, Any] = dict(options, weights=weights, offset=offset, trials=trials)
    rows, settings = _dataset.from_any(X, y, data, names, "fit", keywords)
    held_out = None
    if validation is not None and isinstance(X, str):
        held_out = _validation.from_named(validation, rows, settings)
    elif validation is not None:
        held_out = _validation.from_arrays(validation, keywords.get("event"))
    return Model(ModelHandle.made_by(fit_monitored, rows, held_out, settings), keywords)
