"""The library's options as typed keywords. Written by scripts/python-keywords.py."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, SupportsFloat, SupportsIndex, TypedDict

from numpy.typing import ArrayLike

Names = str | float | Iterable[Any] | Mapping[Any, Any]


class _Any(TypedDict, total=False):
    threads: SupportsIndex | None
    progress: bool | Callable[..., Any] | None


class _Read(_Any, total=False):
    encoding: str | None
    separator: Literal["auto", "comma", "semicolon", "tab", "bar", "space"] | None
    decimal: Literal["auto", "point", "comma"] | None
    missing: Names | None
    not_missing: Names | None
    value_labels: Names | None
    header: bool | None
    header_line: SupportsIndex | None
    first_line: SupportsIndex | None
    last_line: SupportsIndex | None
    ragged: bool | None
    keep_totals: bool | None


class _Stream(_Any, total=False):
    stream: bool | None


class _Design(_Any, total=False):
    family: Literal["binomial", "poisson", "multinomial", "ordinal"] | None
    event: object | None
    levels: Names | None
    reference: Names | None
    subset: str | None
    weight_kind: Literal["frequency", "sampling"] | None
    time: ArrayLike | str | None
    strata: ArrayLike | str | None
    fpc: ArrayLike | str | None
    domain: ArrayLike | str | None
    lonely_psu: Literal["certainty", "adjust", "average"] | None
    auxiliary: Names | None
    impute_iterations: SupportsIndex | None
    imputation: ArrayLike | str | None
    missing: Names | None
    not_missing: Names | None
    seed: SupportsIndex | None


class _Fit(_Any, total=False):
    family: Literal["binomial", "poisson", "multinomial", "ordinal"] | None
    link: Literal["logit", "probit", "cloglog", "log"] | None
    intercept: bool | None
    separation: Literal["refuse", "limit"] | None
    firth: bool | None
    flic: bool | None
    ci: Literal["wald", "profile"] | None
    select: Literal["backward"] | None
    force: Names | None
    weight_kind: Literal["frequency", "sampling"] | None
    cov: Literal["hc0", "hc1", "hc3", "jackknife", "none"] | None
    correlation: Literal["exchangeable", "ar1"] | None
    group_effects: bool | None
    lambda_: SupportsFloat | None
    C: SupportsFloat | None
    alpha: SupportsFloat | None
    standardize: bool | None
    penalty_factors: ArrayLike | None
    unpenalized: Names | None
    tolerance: SupportsFloat | None
    solver: Literal["newton", "gd", "sgd"] | None
    learning_rate: SupportsFloat | None
    epochs: SupportsIndex | None
    batch_size: SupportsIndex | None
    shuffle: bool | None
    rescale: bool | None
    level: SupportsFloat | None
    seed: SupportsIndex | None


class _Path(_Any, total=False):
    family: Literal["binomial", "poisson", "multinomial", "ordinal"] | None
    link: Literal["logit", "probit", "cloglog", "log"] | None
    intercept: bool | None
    weight_kind: Literal["frequency", "sampling"] | None
    alpha: SupportsFloat | None
    standardize: bool | None
    penalty_factors: ArrayLike | None
    unpenalized: Names | None
    tolerance: SupportsFloat | None
    lambdas: ArrayLike | None
    Cs: ArrayLike | None
    n_lambdas: SupportsIndex | None
    lambda_ratio: SupportsFloat | None


class _Folds(_Any, total=False):
    threshold: SupportsFloat | None
    repeats: SupportsIndex | None
    stratify: bool | None
    fold_column: str | None
    fold_ids: ArrayLike | str | None
    validation_rows: SupportsIndex | None


class _Tuning(_Any, total=False):
    measure: Literal["deviance", "auc", "brier", "error"] | None
    rule: Literal["best", "1se"] | None


class _Cv(_Any, total=False):
    whole_rows: bool | None
    out_of_fold: bool | None
    seed: SupportsIndex | None


class _Validate(_Any, total=False):
    calibration_knots: SupportsIndex | None
    smoother: Literal["spline", "lowess"] | None
    curves: bool | None
    net_benefit: ArrayLike | None
    replicates: SupportsIndex | None
    max_failures: SupportsFloat | None
    shrink: bool | None
    centres: str | None
    whole_rows: bool | None
    level: SupportsFloat | None
    seed: SupportsIndex | None


class _Size(_Any, total=False):
    expected_auc: SupportsFloat | None
    expected_r2: SupportsFloat | None
    expected_nagelkerke: SupportsFloat | None
    target_shrinkage: SupportsFloat | None


class _Plan(_Any, total=False):
    net_benefit: ArrayLike | None
    external: bool | None
    oe_width: SupportsFloat | None
    slope_width: SupportsFloat | None
    auc_width: SupportsFloat | None


class _Infer(_Any, total=False):
    anova: bool | None
    against: str | None
    wald: bool | None
    joint: Names | None
    proportional_odds: bool | None
    vif: bool | None
    importance: bool | None
    permutations: SupportsIndex | None
    ratio_curve: str | None
    reri: Names | None
    risk_difference: Names | None
    within: str | None
    risk_curve: str | None
    grid: ArrayLike | None
    risk_levels: Names | None
    at: Names | None
    offset_reads: Names | None
    margins: bool | None
    level: SupportsFloat | None
    seed: SupportsIndex | None


class _Diagnose(_Any, total=False):
    pass


class _Influence(_Any, total=False):
    dfbetas: bool | None


class _Predict(_Any, total=False):
    threshold: SupportsFloat | None


class _Tabulate(_Any, total=False):
    interval: bool | None
    at_least: Names | None
    level: SupportsFloat | None


class _Apply(_Any, total=False):
    fill_missing: bool | None
    keep: Names | None
    missing: Names | None
    not_missing: Names | None


class _Export(_Any, total=False):
    function_name: str | None


class _Eval(_Any, total=False):
    family: Literal["binomial", "poisson", "multinomial", "ordinal"] | None
    event: object | None
    levels: Names | None
    subset: str | None
    weight_kind: Literal["frequency", "sampling"] | None
    strata: ArrayLike | str | None
    fpc: ArrayLike | str | None
    domain: ArrayLike | str | None
    lonely_psu: Literal["certainty", "adjust", "average"] | None
    risks: Names | None
    compare: Names | None
    by: ArrayLike | str | None
    reference_group: str | None
    partial_auc: ArrayLike | None
    partial_focus: Literal["specificity", "sensitivity"] | None
    calibration_bins: SupportsIndex | None
    calibration_knots: SupportsIndex | None
    curves: bool | None
    net_benefit: ArrayLike | None
    bands: SupportsIndex | None
    errors: bool | None
    predictors: Names | None
    threshold: SupportsFloat | None
    target_sensitivity: SupportsFloat | None
    target_specificity: SupportsFloat | None
    youden: bool | None
    cost_ratio: SupportsFloat | None
    apply_thresholds: Names | None
    missing: Names | None
    not_missing: Names | None
    level: SupportsFloat | None
    seed: SupportsIndex | None


class _Holdout(_Any, total=False):
    event: object | None
    subset: str | None
    strata: ArrayLike | str | None
    fpc: ArrayLike | str | None
    domain: ArrayLike | str | None
    lonely_psu: Literal["certainty", "adjust", "average"] | None
    fill_missing: bool | None
    missing: Names | None
    not_missing: Names | None


class _Recalibrate(_Any, total=False):
    weight_kind: Literal["frequency", "sampling"] | None
    slope: bool | None
    training_prevalence: SupportsFloat | None


class _Rank(_Any, total=False):
    pass


class _Delong(_Any, total=False):
    weight_kind: Literal["frequency", "sampling"] | None
    level: SupportsFloat | None


class _ImputeFile(_Any, total=False):
    original: bool | None


class _Split(_Any, total=False):
    strata: ArrayLike | str | None
    shares: ArrayLike | None
    ignore: Names | None
    together: bool | None
    seed: SupportsIndex | None


class _SplitFile(_Any, total=False):
    overwrite: bool | None


class _Describe(_Any, total=False):
    subset: str | None
    weight_kind: Literal["frequency", "sampling"] | None
    by: ArrayLike | str | None
    median: Names | None
    mean: Names | None
    min_count: SupportsIndex | None
    missing: Names | None
    not_missing: Names | None


class _Effects(_Any, total=False):
    exposure: str | None
    modifiers: Names | None
    step: Names | None
    at: Names | None
    min_count: SupportsIndex | None


class _Screen(_Any, total=False):
    each: Names | None
    level: SupportsFloat | None


class _Nomogram(_Any, total=False):
    range: Names | None


class _Label(_Any, total=False):
    labels: str | os.PathLike[str] | None
    label: Names | None
    level_label: Names | None
    unit: Names | None


class _Report(_Any, total=False):
    by: ArrayLike | str | None
    net_benefit: ArrayLike | None
    replicates: SupportsIndex | None
    max_failures: SupportsFloat | None
    shrink: bool | None
    centres: str | None
    whole_rows: bool | None
    title: str | None
    min_count: SupportsIndex | None


class _External(_Any, total=False):
    score: str | None
    outcome: str | None
    compare: Names | None
    level: SupportsFloat | None


class _Plot(_Any, total=False):
    title: str | None
    min_count: SupportsIndex | None


class FitOptions(_Read, _Stream, _Design, _Fit, total=False):
    cluster: ArrayLike | str | None
    impute: SupportsIndex | None


class PathOptions(_Read, _Stream, _Design, _Path, total=False):
    cluster: ArrayLike | str | None
    impute: SupportsIndex | None


class DaskPathOptions(_Read, _Stream, _Design, _Path, total=False):
    trials: ArrayLike | str | None
    offset: ArrayLike | str | None
    weights: ArrayLike | str | None
    cluster: ArrayLike | str | None
    impute: SupportsIndex | None
    data: Any | None
    names: Iterable[str] | None


class CrossValidationOptions(
    _Read,
    _Stream,
    _Design,
    _Fit,
    _Path,
    _Folds,
    _Tuning,
    _Cv,
    total=False,
):
    trials: ArrayLike | str | None
    cluster: ArrayLike | str | None
    impute: SupportsIndex | None


class ValidationOptions(
    _Read,
    _Stream,
    _Design,
    _Fit,
    _Path,
    _Folds,
    _Tuning,
    _Validate,
    _Size,
    total=False,
):
    trials: ArrayLike | str | None
    cluster: ArrayLike | str | None
    impute: SupportsIndex | None
    folds: ArrayLike | str | None


class SampleSizeOptions(_Plan, _Size, total=False):
    pass


class InferOptions(_Read, _Stream, _Design, _Infer, _Diagnose, _Influence, total=False):
    trials: ArrayLike | str | None
    offset: ArrayLike | str | None
    weights: ArrayLike | str | None
    cluster: ArrayLike | str | None
    impute: SupportsIndex | None
    contrast: Names | None
    data: Any | None


class ContrastOptions(_Read, _Stream, _Design, _Infer, total=False):
    trials: ArrayLike | str | None
    offset: ArrayLike | str | None
    weights: ArrayLike | str | None
    cluster: ArrayLike | str | None
    impute: SupportsIndex | None
    data: Any | None


class PredictOptions(_Read, _Predict, _Tabulate, _Apply, total=False):
    pass


class PredictFileOptions(_Read, _Predict, _Tabulate, _Apply, total=False):
    offset: ArrayLike | str | None


class ExportOptions(_Export, total=False):
    offset: ArrayLike | str | None


class EvaluateOptions(_Read, _Eval, _Holdout, total=False):
    cluster: ArrayLike | str | None
    prevalence: SupportsFloat | None
    thresholds: ArrayLike | str | None
    trials: ArrayLike | str | None
    offset: ArrayLike | str | None


class HoldoutOptions(_Read, _Eval, _Holdout, _Recalibrate, total=False):
    cluster: ArrayLike | str | None
    prevalence: SupportsFloat | None
    thresholds: ArrayLike | str | None
    trials: ArrayLike | str | None


class ScoreOptions(_Eval, _Rank, _Delong, total=False):
    cluster: ArrayLike | str | None
    prevalence: SupportsFloat | None


class MissingOptions(_Read, _Design, total=False):
    trials: ArrayLike | str | None
    offset: ArrayLike | str | None
    weights: ArrayLike | str | None
    cluster: ArrayLike | str | None
    impute: SupportsIndex | None


class ImputeOptions(_Read, _Design, _ImputeFile, total=False):
    trials: ArrayLike | str | None
    offset: ArrayLike | str | None
    weights: ArrayLike | str | None
    cluster: ArrayLike | str | None


class SplitOptions(_Read, _Split, _SplitFile, total=False):
    pass


class TableOptions(
    _Read,
    _Design,
    _Fit,
    _Describe,
    _Effects,
    _Screen,
    _Nomogram,
    _Label,
    total=False,
):
    trials: ArrayLike | str | None
    offset: ArrayLike | str | None
    weights: ArrayLike | str | None
    cluster: ArrayLike | str | None
    impute: SupportsIndex | None


class ReportOptions(
    _Read,
    _Design,
    _Fit,
    _Path,
    _Folds,
    _Tuning,
    _Size,
    _Report,
    _Describe,
    _Effects,
    _Label,
    _Holdout,
    _External,
    total=False,
):
    trials: ArrayLike | str | None
    offset: ArrayLike | str | None
    weights: ArrayLike | str | None
    cluster: ArrayLike | str | None
    impute: SupportsIndex | None
    folds: ArrayLike | str | None


class PlotOptions(_Plot, total=False):
    pass
