"""The members of each kind of result, for type checkers. The tests fail on one that is not here."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._library import Doubles
from ._result import Part, Result
from ._table import Record, Table

if TYPE_CHECKING:
    from ._model import Model


class ModelMembers:
    """The columns of a model's table of coefficients, and the other members of its summary."""

    term: list[str]
    notes: list[str]
    estimate: Doubles
    z: Doubles
    p_value: Doubles
    ci_low: Doubles
    ci_high: Doubles
    odds_ratio: Doubles
    or_low: Doubles
    or_high: Doubles
    df: Doubles
    fmi: Doubles
    mc_error: Doubles
    risk_ratio: Doubles
    rr_low: Doubles
    rr_high: Doubles
    outcome: str
    weight_kind: str
    working_correlation: str
    event: str | None
    reference_level: str | None
    n_dropped: float
    n: float
    events: float
    log_likelihood: float
    deviance: float
    null_deviance: float
    df_residual: float
    df_null: float
    aic: float
    bic: float
    r2_mcfadden: float
    r2_nagelkerke: float
    level: float
    objective: float
    n_nonzero: float
    correlation: float
    correlation_lag: float
    dropped: Table
    references: Table
    knots: Table
    coefficients: Table
    group_effects: Table
    random: Table
    history: Table
    splines: Table
    imputed: Table
    selection: Table
    separated: Table
    left_out: Table
    method: Record
    likelihood_ratio: Record
    descent: Record
    penalty: Record
    overall_wald: Record
    imputation: Record
    matched_sets: Record
    recalibration: Record


class PathMembers:
    """The columns of a path's table, and the other members of its summary."""

    point: NDArray[np.int64]
    n_nonzero: NDArray[np.int64]
    lambda_: Doubles
    C: Doubles
    deviance: Doubles
    deviance_explained: Doubles
    objective: Doubles
    formula: str
    outcome: str
    event: str
    family: str
    link: str
    weight_kind: str
    n_dropped: float
    n: float
    events: float
    null_deviance: float
    alpha: float
    standardize: float
    dropped: Table
    references: Table
    knots: Table
    path: Table
    notes: list[str]


class Answers(Result):
    """From `Model.infer`, and the methods that ask one question each."""

    importance: Table
    anova: Table
    nonlinearity: Table
    margins: Table
    risk_ratios: Table
    risk_differences: Table
    contrasts: Table
    collinearity: Table
    wald: Table
    wald_nonlinearity: Table
    risk_curve: Table
    cut_effects: Table
    proportional_odds: Table
    ratio_curve: Table
    reri: Table
    nested: Record
    vif: Record
    joint: Record
    condition_number: float
    level: float


class Evaluation(Result):
    """From `evaluate` and `Model.evaluate`."""

    n: float
    n_dropped: float
    events: float
    level: float
    average_precision: float
    threshold: float
    f1: float
    mcc: float
    youden_index: float
    brier: float
    brier_low: float
    brier_high: float
    scaled_brier: float
    log_loss: float
    n_clusters: float
    event_clusters: float
    non_event_clusters: float
    n_levels: float
    mean_auc: float
    balanced_accuracy: float
    ranked_probability_score: float
    event: str
    score: str
    weight_kind: str
    by: str
    outcome: str
    family: str
    auc: Record
    confusion: Record
    sensitivity: Record
    specificity: Record
    ppv: Record
    npv: Record
    fpr: Record
    fnr: Record
    accuracy: Record
    prevalence: Record
    positive_rate: Record
    lr_positive: Record
    lr_negative: Record
    hosmer_lemeshow: Record
    comparison: Record
    partial_auc: Record
    at_prevalence: Record
    calibration_at_prevalence: Record
    pairwise_auc: Record
    ordinal_c: Record
    calibration: Any
    calibration_table: Table
    useful_thresholds: Table
    comparisons: Table
    roc: Table
    precision_recall: Table
    roc_2: Table
    thresholds: Table
    calibration_curve: Table
    risk_distribution: Table
    net_benefit: Table
    rows: Table
    errors: Table
    group_summary: Table
    gaps: Table
    net_benefit_differences: Table
    pairs: Table
    confusion_matrix: Table
    classes: Table
    level_calibration: Table
    groups: Part
    dichotomies: Part


class CrossValidation(Result):
    """From `cross_validate`."""

    model: Model
    n_folds: float
    repeats: float
    threshold: float
    lambda_best: float
    lambda_1se: float
    lambda_: float
    C: float
    n_separated: float
    n_absent: float
    copies: float
    n_filled: float
    curve: Table
    choices: Table
    out_of_fold: Table
    measure: str
    rule: str
    n_nonzero: Doubles
    deviance: Doubles
    deviance_se: Doubles
    auc: Doubles
    auc_se: Doubles
    brier: Doubles
    brier_se: Doubles
    error: Doubles
    error_se: Doubles
    lambdas: Doubles
    n_lost_outcome: float


class Validation(Result):
    """From `validate`."""

    model: Model
    replicates: float
    n_failed: float
    seed: float
    level: float
    shrinkage: float
    n_separated: float
    n_absent: float
    events_per_parameter: float
    copies: float
    n_filled: float
    mean_risk_shift: float
    auc: Record
    brier: Record
    calibration_intercept: Record
    calibration_slope: Record
    joint_intercept: Record
    lambda_: Record
    failures: Table
    coefficients: Table
    net_benefit: Table
    calibration_curve: Table
    instability: Table
    selection: Table
    centres: Table
    pooled: Table
    sample_size: Part
    shrunk: Part
    cv: Part
    n_lost_outcome: float


class SampleSize(Result):
    """From `sample_size`."""

    n: float
    events: float
    events_per_parameter: float
    parameters: float
    prevalence: float
    r2: float
    r2_nagelkerke: float
    basis: str
    criteria: Table


class Imputation(Result):
    """From `impute` and `describe_missing`."""

    columns: Table
    patterns: Table
    imputed: Table
    distributions: Table
    levels: Table
    traces: Table
    n: int
    n_complete: int
    n_patterns: int
    n_copies: int
    n_rounds: int
    n_left_out: int
    n_unmixed: int
    n_unlisted: float
    copies: Sequence[Any]
    copy_column: str
    row_column: str


class Split(Result):
    """From `split`."""

    n: float
    n_distinct: float
    seed: float
    parts: Table
    outcomes: Table
    files: Table
    train: NDArray[np.int64]
    validation: NDArray[np.int64]
    test: NDArray[np.int64]


class Tabulation(Result):
    """From `describe`, `effects`, `screen` and `nomogram`."""

    statistics: Table
    differences: Table
    table1: Table
    effects: Table
    table2: Table
    subgroups: Table
    subgroup_table: Table
    coefficients: Table
    candidates: Table
    top: Table
    points: Table
    risks: Table
    level: float
    n_candidates: float
    n_tested: float
    intercept: float
    per_point: float
    most_points: float
    measure: str
    formula: str
    link: str
    n: Any
    term: list[str]
    estimate: Doubles
    std_error: Doubles
    ci_low: Doubles
    ci_high: Doubles
    odds_ratio: Doubles
    or_low: Doubles
    or_high: Doubles
    p_value: Doubles
    q_value: Doubles
    coef: Doubles
    risk_ratio: Doubles
    rr_low: Doubles
    rr_high: Doubles
