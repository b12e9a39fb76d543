"""As differential.py, on problems large enough for the solvers to use lower precision.

Usage: python bench/differential_large.py [COUNT [FIRST_SEED]].

A Newton step in doubles must leave an estimate where it is, and each standard error must be right
to 1e-6. A penalised fit, and each point of a path, must meet the KKT conditions.
"""

import sys
from typing import Any

import numpy as np
from differential import Array, Problem, distort, draw_column, separates, tally_verdicts
from links import LINKS, Terms, risks, unit_terms
from scipy.linalg import solve_triangular

import liblogit

# Rows and columns. They reach the float Hessian, the subsampled starts, and the rough passes.
SHAPES = [(40_000, 360), (60_000, 40), (6_000, 70), (3_000, 450)]
WIDE_SHAPES = [(2_500, 900), (400, 3_000)]


def draw_problem(rng: np.random.Generator, n: int, p: int, link: str) -> Problem:
    tame = rng.normal(size=(n, p))
    tame[:, 1:] += rng.choice([0, 0, 0.7]) * tame[:, :-1]
    for j in rng.choice(p, rng.choice([0, 3, 20])):
        tame[:, j] = draw_column(rng, n)
    effects = rng.normal(size=p) * rng.choice([0.3, 1]) / p**0.5
    offset = rng.normal(size=n) * (rng.random() < 0.2)
    y = rng.binomial(1, risks(link, tame.clip(-30, 30) @ effects + offset - rng.choice([1, 2])))
    spread = np.exp(rng.normal(size=n)) * 10.0 ** rng.integers(-60 * (link != "poisson"), 60)
    weights = [np.ones(n), 1.0 * rng.poisson(1, n), spread][rng.choice(3, p=[0.6, 0.2, 0.2])]
    # An outlier on its own side, whose square overflows a float. In an indicator it would leave
    # the classes overlapping by less than 1e-12 of the spread, which counts as separation.
    if rng.random() < 0.1:
        j = (abs(effects) * tame.all(0)).argmax()
        tame[y.argmin(), j] = -1e25 * np.sign(effects[j])
    tame[weights.argmax(), ~tame[weights > 0].any(0)] = 1  # so that no column is empty
    intercept = bool(rng.random() < 0.85)
    how = str(rng.choice(["none", "none", "scaled", "collinear"] + ["shifted"] * intercept))
    X = distort(rng, tame, how)
    if how == "none" and rng.random() < 0.3:
        X = X.astype(np.float32)
    X = np.asarray(X, order="F" if rng.random() < 0.5 else "C")
    return Problem(X, tame, 1.0 * y, weights, offset, np.ones(n), intercept, how, link)


def call(function: Any, problem: Problem, **options: Any) -> Any:
    return function(
        problem.X,
        problem.y,
        weights=problem.weights,
        offset=problem.offset if problem.offset.any() else None,
        intercept=problem.intercept,
        weight_kind="frequency",
        **{"family" if problem.link == "poisson" else "link": problem.link},
        **options,
    )


def centred(problem: Problem) -> tuple[Array, Array]:
    """The design about each column's median, and the matrix that takes coefficients there."""
    X = problem.X.astype(float)
    centre = np.median(X, 0) * problem.intercept
    change = np.eye(X.shape[1] + problem.intercept)
    change[0, problem.intercept :] += centre
    return problem.design(X - centre), change


def terms_at(problem: Problem, eta: Array) -> Terms:
    pairs = zip(*unit_terms(problem.link, eta + problem.offset), strict=True)
    # An outlier's terms vanish, but as 0 times infinity.
    return Terms(
        *(problem.weights * np.nan_to_num(np.where(problem.y > 0, a, b)) for a, b in pairs)
    )


def check_estimate(problem: Problem, model: liblogit.Model, has_errors: bool) -> str:
    design, change = centred(problem)
    terms = terms_at(problem, design @ (change @ model.coef))
    upper = np.linalg.qr(design * np.sqrt(terms.fisher)[:, None], "r")
    root = solve_triangular(upper, np.eye(len(upper)))
    original = np.linalg.solve(change, root)
    errors = np.linalg.norm(original, axis=1)
    step = original @ (terms.residual @ design @ root)
    size = abs(model.coef) + errors * np.sqrt(problem.weights.sum())
    if not (worst := max(abs(step) / size)) < 1e-8:
        return f"INEXACT by {worst:.1e}"
    if not has_errors or problem.link == "poisson":  # whose errors are a sandwich's
        return "estimated"
    worst = max(abs(model.std_error / errors - 1))
    if not worst < 1e-6:
        return f"WRONG_ERRORS by {worst:.1e}"
    return "fitted" if worst < 3e-9 or problem.distortion == "collinear" else "fitted_in_floats"


def kkt_violation(problem: Problem, coef: Array, lambda_: float, alpha: float) -> float:
    """For each standardised column, as a share of lambda."""
    design, change = centred(problem)
    weights = problem.weights / problem.weights.sum()
    residual = terms_at(problem, design @ (change @ coef)).residual / problem.weights.sum()
    X, beta = design[:, problem.intercept :], coef[problem.intercept :]
    sizes = np.sqrt(weights @ (X - weights @ X) ** 2)
    used = sizes > 0
    slope = (residual @ X)[used] / sizes[used] / lambda_ - (1 - alpha) * (beta * sizes)[used]
    sign = np.sign(beta[used])
    slopes = np.where(sign == 0, abs(slope) - alpha, abs(slope - alpha * sign))
    return float(max(slopes.max(), problem.intercept * abs(residual.sum()) / lambda_))


def check_penalised(rng: np.random.Generator, problem: Problem, on_path: bool) -> str:
    lambda_, alpha = 10 ** rng.uniform(-2.7, -1), rng.choice([0, 0, 0.3, 1])
    lambdas = np.geomspace(10 * lambda_, lambda_, 20)
    if on_path:
        path = call(liblogit.path, problem, lambdas=lambdas, alpha=alpha, standardize=True)
        points, tolerance = list(zip(path.coef, lambdas, strict=True))[4::5], 1e-3
    else:
        model = call(liblogit.fit, problem, lambda_=lambda_, alpha=alpha, standardize=True)
        points, tolerance = [(model.coef, lambda_)], 2e-5
    worst = max(kkt_violation(problem, coef, at, alpha) for coef, at in points)
    return "penalised" if worst < tolerance else f"NOT_OPTIMAL by {worst:.1e}"


def judge(seed: int) -> str:
    rng = np.random.default_rng(seed)
    task = ("errors", "errors", "estimates", "penalty", "path")[seed % 5]
    shapes = SHAPES + WIDE_SHAPES * (task in ("penalty", "path"))
    n, p = shapes[0 if seed % 5 == 0 else rng.integers(len(shapes))]
    problem = draw_problem(rng, n, p, str(rng.choice(["logit", "logit", *LINKS])))
    try:
        if task in ("penalty", "path"):
            return check_penalised(rng, problem, task == "path")
        model = call(liblogit.fit, problem, cov="none" if task == "estimates" else None)
        return check_estimate(problem, model, task == "errors")
    except liblogit.LogitError as error:
        used = problem.used()
        if error.code == "separation" and (
            has_level_with_one_outcome(used) or separates(used, used.tame)
        ):
            return "separation"
        return f"WRONG_REFUSAL {problem.X.shape} {problem.distortion}: {error}"


def has_level_with_one_outcome(problem: Problem) -> bool:
    indicators = (column for column in problem.tame.T if len(np.unique(column)) == 2)
    return any(np.ptp(problem.y[column == column.max()]) == 0 for column in indicators)


def main(count: str = "200", first: str = "0") -> bool:
    seeds = range(int(first), int(first) + int(count))
    with np.errstate(all="ignore"):  # an outcome that does not occur may overflow
        return tally_verdicts((f"seed {seed}", judge(seed)) for seed in seeds)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
