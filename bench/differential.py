"""Fits seeded random problems, and checks each answer or refusal with independent code.

Usage: python bench/differential.py [COUNT [FIRST_SEED [LINK]]]. It needs SciPy and mpmath.
Without a LINK, the seeds take logit, probit, cloglog and poisson in turn.

The problems vary in scale, collinearity, weights, rare events, separation, layout and penalty.
Separation is decided by a linear program (HiGHS). A Newton step in long double, or at 300 digits,
must leave an estimate where it is, which for a convex loss proves it. A penalised one must
also meet the KKT conditions. Faults are printed in capitals.

Two kinds of `not_converged` mark the edge of the arithmetic, and are printed too:

too_flat     a standard error is over a million log odds
too_faint    some column's penalty is far below the rounding of its part of the loss
"""

import re
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import mpmath
import numpy as np
from links import EXACT, LINKS, Terms, risks, unit_terms
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import linprog

import liblogit

Array = NDArray[Any]
LONG = np.longdouble
PENALISED_TOLERANCE = 1e-6
HOPELESS_PENALTY = 1e-18  # as lambda, for a standardised column
HOPELESS_ERROR = 1e6  # in log odds, for a column of unit size and a mean weight of 1


@dataclass
class Problem:
    X: Array
    tame: Array  # columns of ordinary size that span the same space
    y: Array
    weights: Array
    offset: Array
    trials: Array
    intercept: bool
    distortion: str
    link: str

    def used(self) -> "Problem":
        keep = self.weights * self.trials > 0
        names = "X", "tame", "y", "weights", "offset", "trials"
        return replace(self, **{name: getattr(self, name)[keep] for name in names})

    def design(self, columns: Array) -> Array:
        return np.column_stack([np.ones(len(columns)), columns]) if self.intercept else columns

    def terms(self, eta: Array) -> Terms:
        """Each row's weighted loss and derivatives, in the arithmetic of `eta`."""
        weights = (EXACT if eta.dtype == object else LONG)(self.weights)
        events, others = weights * self.y, weights * (self.trials - self.y)
        pairs = zip(*unit_terms(self.link, eta + self.offset), strict=True)
        with np.errstate(invalid="ignore"):  # an outcome that does not occur may have overflowed
            return Terms(*(events * a + np.where(others > 0, others * b, 0) for a, b in pairs))

    def errors(self, X: Array, covariance: Array, terms: Terms) -> tuple[Array, Array]:
        """The model-based standard errors, and those that are reported: HC0 for Poisson."""
        variances = sandwich = covariance.diagonal()
        if self.link == "poisson":
            # Each trial is an observation. An event's residual is 1 - risk, and another's -risk.
            risk, others = terms.fisher / (self.weights * self.trials), self.trials - self.y
            squares = self.weights * (self.y * (1 - risk) ** 2 + others * risk**2)
            sandwich = squares @ (X @ covariance) ** 2
        return np.sqrt(variances.astype(float)), np.sqrt(sandwich.astype(float))


def draw_column(rng: np.random.Generator, n: int) -> Array:
    kinds = (
        lambda: rng.normal(size=n),
        lambda: rng.random(n) < 0.5,
        lambda: rng.random(n) < max(3 / n, 0.002),
        lambda: rng.integers(0, 4, n),
        lambda: np.exp(1.5 * rng.normal(size=n)),
        lambda: rng.normal(size=n).round(1),
        lambda: rng.standard_t(1, n),
    )
    return np.asarray(kinds[rng.integers(len(kinds))](), float)


def distort(rng: np.random.Generator, tame: Array, how: str) -> Array:
    """Returns harder columns, and adjusts `tame` for any rounding in them."""
    X, p = tame.copy(), tame.shape[1]
    if how == "scaled":
        X *= 2.0 ** rng.integers(-60, 60, p)
    elif how == "shifted":
        X += rng.choice([0, 100, 1e6], p)
        tame[:] = X - np.median(X, 0)
    elif how == "collinear":
        gap = 2.0 ** -rng.integers(6, 22)
        X[:, 1] = X[:, 0] + gap * tame[:, 1]
        tame[:, 1] = (X[:, 1] - X[:, 0]) / gap
    elif how == "aliased":
        return np.column_stack([X, 0.1 * X[:, 0] + 0.7 * X[:, 1]])
    return X


def draw_problem(rng: np.random.Generator, may_be_wide: bool, link: str) -> Problem:
    sizes, shares = [8, 15, 30, 60, 200, 1000, 3000, 20000], [10, 15, 20, 20, 23, 8, 3, 1]
    n = int(rng.choice(sizes, p=np.divide(shares, 100)))
    wide = may_be_wide and n <= 60 and rng.random() < 0.3
    p = int(rng.integers(1, (3 * n if wide else min(n // 2, 14)) + 1))
    tame = np.column_stack([draw_column(rng, n) for _ in range(p)])
    effects = rng.normal(size=p) * rng.choice([0.3, 1, 4]) / p**0.5
    baseline = rng.choice([0, -1, -3, -6 if n >= 1000 else 0])
    offset = rng.normal(size=n) * rng.choice([0, 1, 8], p=[0.8, 0.1, 0.1])
    trials = rng.integers(0, rng.choice([3, 50]), n) if rng.random() < 0.15 else np.ones(n, int)
    y = rng.binomial(trials, risks(link, tame.clip(-30, 30) @ effects + baseline + offset))
    spread = np.exp(2 * rng.normal(size=n)) * 10.0 ** rng.integers(-9, 9)
    weights = [np.ones(n), 1.0 * rng.poisson(1, n), spread][rng.choice(3, p=[0.6, 0.2, 0.2])]
    intercept = bool(rng.random() < 0.85)
    how = str(
        rng.choice(
            ["none", "scaled"] + ["shifted"] * intercept + ["collinear", "aliased"] * (p > 1)
        )
    )
    X = distort(rng, tame, how)
    return Problem(X, tame, 1.0 * y, weights, offset, 1.0 * trials, intercept, how, link)


def draw_penalty(rng: np.random.Generator, problem: Problem) -> dict[str, Any]:
    p = problem.X.shape[1]
    factors = rng.choice([0.5, 1, 3], p) if rng.random() < 0.3 else np.ones(p)
    factors[0] *= p == 1 or rng.random() < 0.85
    return {
        "lambda_": 10.0 ** rng.uniform(-6, 0),
        "alpha": rng.choice([0, 0.1, 0.5, 1]),
        # With no intercept, a constant column has no deviation, and so would be free.
        "standardize": bool(problem.intercept and rng.random() < 0.6),
        "penalty_factors": factors,
    }


def in_any_layout(rng: np.random.Generator, X: Array) -> Any:
    return (np.ascontiguousarray, np.asfortranarray, sparse.csr_array)[rng.integers(3)](X)


def fit(rng: np.random.Generator, problem: Problem, options: dict[str, Any]) -> liblogit.Model:
    return liblogit.fit(
        in_any_layout(rng, problem.X),
        problem.y,
        problem.weights if (problem.weights != 1).any() else None,
        problem.offset if problem.offset.any() else None,
        trials=problem.trials if (problem.trials != 1).any() else None,
        intercept=problem.intercept,
        weight_kind="frequency",
        **{"family" if problem.link == "poisson" else "link": problem.link},
        **options,
    )


def of_unit_size(columns: Array) -> Array:
    return np.asarray(columns / np.maximum(np.median(np.abs(columns), 0), 0.3))


def separates(problem: Problem, columns: Array) -> bool:
    design = of_unit_size(problem.design(columns))
    if not design.size:
        return False
    bounded_above = (problem.y < problem.trials) | (problem.link == "poisson")
    return has_separating_direction(np.vstack([design[problem.y > 0], -design[bounded_above]]))


def has_separating_direction(rows: Array) -> bool:
    """Whether some direction raises a signed row and lowers none (Konis 2007)."""
    rows = rows / np.maximum(np.abs(rows).max(1, keepdims=True), 1e-300)
    program = linprog(-rows.sum(0), A_ub=-rows, b_ub=np.zeros(len(rows)), bounds=(-1, 1))
    if program.status:
        raise RuntimeError(program.message)
    return bool(-program.fun > 1e-6)


def check_named_terms(problem: Problem, message: str) -> str:
    if "together" not in message or problem.distortion in ("collinear", "aliased"):
        return "separation"
    named = [int(number) - 1 for number in re.findall(r"x(\d+)", message)]
    if not separates(problem, problem.tame[:, named]):
        return "WRONG_TERMS"
    if "Also" in message:  # levels with one outcome are named too, needed or not
        return "separation"
    fewer = ([j for j in named if j != spared] for spared in named)
    needless = any(separates(problem, problem.tame[:, terms]) for terms in fewer)
    return "NEEDLESS_TERMS" if needless else "separation"


def inverse_root(design: Array, curvature: Array) -> Array:
    """R with R R' the inverse Hessian, by Gram-Schmidt in long double."""
    basis, root = design.copy(), np.eye(design.shape[1], dtype=LONG)
    for j in range(design.shape[1]):
        for _ in range(3):
            shares = (basis[:, j] * curvature) @ basis[:, :j]
            basis[:, j] -= basis[:, :j] @ shares
            root[:, j] -= root[:, :j] @ shares
        length = np.sqrt(curvature @ basis[:, j] ** 2)
        basis[:, j] /= length
        root[:, j] /= length
    return root


def inverse(X: Array, curvature: Array) -> Array:
    if X.dtype == object:
        return np.array((mpmath.matrix(((X.T * curvature) @ X).tolist()) ** -1).tolist())
    root = inverse_root(X, curvature)
    return np.asarray(root @ root.T)


def reference_fit(problem: Problem, X: Array, beta: Array, flat: float) -> tuple[Array, ...]:
    """Estimates and both kinds of error, by damped Newton steps in the arithmetic of X. It stops
    early once a standard error has passed `flat`, since they only grow in a flat direction."""
    rounding = 0 if X.dtype == object else 1e-14
    for _ in range(1000):
        eta = X @ beta
        terms = problem.terms(eta)
        covariance = inverse(X, terms.curvature)
        step = covariance @ (X.T @ terms.residual)
        length = max(abs(X @ step) / (1 + abs(eta + problem.offset)))
        if length < max(1e-12, 1e7 * rounding) or (covariance.max() > flat**2 and length < 1):
            covariance = inverse(X, terms.fisher)
            return (beta + step).astype(float), *problem.errors(X, covariance, terms)
        step *= min(1, 2 / length)
        ceiling = terms.loss.sum() + rounding * abs(terms.loss).sum()
        while problem.terms(eta + X @ step).loss.sum() > ceiling:
            step /= 2
        beta = beta + step
    raise RuntimeError("the reference did not converge")


def largest_true_error(problem: Problem) -> float:
    design = of_unit_size(problem.design(problem.tame))
    ranks = [np.linalg.matrix_rank(design[:, : j + 1]) for j in range(design.shape[1])]
    X, unit = design[:, np.diff(ranks, prepend=0) > 0], np.sqrt(problem.weights.mean())
    flat = 10 * HOPELESS_ERROR / unit
    return float(reference_fit(problem, LONG(X), LONG(0 * X[0]), flat)[1].max() * unit)


def rests_on_events(problem: Problem, design: Array, root: Array, curvature: Array) -> Array:
    """The coefficients that only events, or a single row, determine. A sandwich cannot see how
    they vary, so Poisson regression may leave their errors undefined."""
    orthonormal = (design @ root * np.sqrt(curvature)[:, None]).astype(float)
    seen = orthonormal[(problem.y < problem.trials) & ((orthonormal**2).sum(1) < 1 - 1e-6)]
    shares, directions = np.linalg.eigh(seen.T @ seen)
    unseen = root @ directions[:, shares < 1e-6]
    return np.asarray((unseen**2).sum(1) > 1e-20 * (root**2).sum(1))


def check_estimate(problem: Problem, model: liblogit.Model) -> str:
    """Takes a Newton step in long double, and expects to stay put."""
    kept = ~np.isnan(model.coef)
    if kept.sum() != np.linalg.matrix_rank(of_unit_size(problem.design(problem.tame))):
        return "WRONG_RANK"
    if problem.distortion == "aliased" and kept[-1]:
        return "NOT_ALIASED"
    design, estimate = problem.design(problem.X)[:, kept].astype(LONG), model.coef[kept]
    terms = problem.terms(design @ estimate)
    root = inverse_root(design, terms.curvature)
    undefined = np.isnan(model.std_error[kept]) & (problem.link == "poisson")
    if (
        undefined.any()
        and not rests_on_events(problem, design, root, terms.curvature)[undefined].all()
    ):
        return "NO_STANDARD_ERROR"

    def distance(best: Array, errors: Array, reported: Array) -> float:
        size = np.abs(best) + errors * np.sqrt(problem.weights.mean()) / 100
        misses = np.abs(model.std_error[kept] - reported) / np.maximum(errors, reported)
        return float(np.max([*np.abs(best - estimate) / size, *misses[~undefined]], initial=0))

    tolerance = 1e-5 if problem.distortion == "collinear" else 1e-7
    step = root @ (terms.residual @ (design @ root))
    worst = distance(estimate + step, *problem.errors(design, inverse(design, terms.fisher), terms))
    if not worst < tolerance:  # which may be long double's own rounding
        worst = distance(
            *reference_fit(problem, EXACT(design.astype(float)), EXACT(estimate), 1e100)
        )
    return "fitted" if worst < tolerance else f"INEXACT by {worst:.1e}"


def solve_symmetric(matrix: Array, vector: Array, least_share: float) -> Array | None:
    """Gaussian elimination. None if a pivot is not above this share of its diagonal."""
    rows = np.column_stack([matrix, vector])
    for j in range(len(vector)):
        if not rows[j, j] > least_share * matrix[j, j]:
            return None
        rows[j] /= rows[j, j]
        rows[j + 1 :, j:] -= np.outer(rows[j + 1 :, j], rows[j, j:])
    solution = 0 * vector
    for j in reversed(range(len(vector))):
        solution[j] = rows[j, -1] - rows[j, :-1] @ solution
    return np.asarray(solution)


def penalised_error(problem: Problem, coef: Array, penalty: dict[str, Any], exact: bool) -> float:
    """How far a Newton step on the support moves a coefficient, or by what share of its lasso
    penalty a column then violates its KKT condition. In long double, or else by mpmath."""
    number: Any = EXACT if exact else LONG
    X, beta, weights = number(problem.X), number(np.nan_to_num(coef)), number(problem.weights)
    counts = weights * problem.trials
    _, residual, curvature, _ = problem.terms(problem.design(X) @ beta)
    if problem.intercept:
        X = X - X[0]  # so that a constant column becomes exactly 0
        X -= counts @ X / counts.sum()
    X = problem.design(X)
    sizes = (counts @ X**2 / counts.sum()) ** 0.5
    scales = sizes if penalty["standardize"] else 1
    factors = np.r_[[0] * problem.intercept, penalty["penalty_factors"]]
    strengths = factors * counts.sum() * penalty["lambda_"] * scales
    lasso, ridge = strengths * penalty["alpha"], strengths * (1 - penalty["alpha"]) * scales
    slope = ridge * beta + lasso * np.sign(np.nan_to_num(coef))

    support = ((beta != 0) | (lasso == 0)) & (sizes > 0) & ~np.isnan(coef)
    per_unit = sizes / (1 + abs(beta) * sizes)
    if problem.intercept:  # once centred, it takes a part of every other term
        per_unit[0] = 1 / (1 + abs(beta) @ sizes)
    # Under the lasso, columns that tie share their coefficient arbitrarily, so ties are damped.
    damping = np.where(ridge > 0, ridge, lasso * per_unit / 10)
    Z, step = X[:, support], 0 * beta
    hessian = (Z.T * curvature) @ Z + np.diag(damping[support])
    solution = solve_symmetric(hessian, residual @ Z - slope[support], 0 if exact else 1e-13)
    if solution is None:
        return np.inf
    step[support] = solution
    score, outside = (residual - curvature * (X @ step)) @ X, ~support & (lasso > 0)
    return float(max([0, *abs(step) * per_unit, *abs(score[outside]) / lasso[outside] - 1]))


def check_penalised(problem: Problem, model: liblogit.Model, penalty: dict[str, Any]) -> str:
    worst = penalised_error(problem, model.coef, penalty, exact=False)
    if not worst < PENALISED_TOLERANCE:  # which may be long double's own rounding
        worst = penalised_error(problem, model.coef, penalty, exact=True)
    return "penalised" if worst < PENALISED_TOLERANCE else f"NOT_OPTIMAL by {worst:.1e}"


def free_column_error(problem: Problem, penalty: dict[str, Any]) -> float:
    """The first column's standard error given the rest, once a faint penalty has settled it."""
    factors = np.r_[1e-9, penalty["penalty_factors"][1:]]
    model = fit(np.random.default_rng(0), problem, {**penalty, "penalty_factors": factors})
    curvature = problem.terms(LONG(problem.design(problem.X)) @ model.coef).curvature
    column = of_unit_size(problem.tame)[:, 0]
    return float(np.sqrt(problem.weights.mean() / (curvature @ column**2)))


def check_penalised_refusal(problem: Problem, penalty: dict[str, Any]) -> str:
    counts = problem.weights * problem.trials
    X = problem.X - problem.intercept * np.average(problem.X, 0, counts)
    size = 1 if penalty["standardize"] else np.sqrt(np.average(X**2, 0, counts)).max()
    faintest = penalty["lambda_"] / (size if penalty["alpha"] == 1 else size**2)
    if faintest >= HOPELESS_PENALTY and penalty["penalty_factors"][0] == 0:
        error = free_column_error(problem, penalty)
        if error > HOPELESS_ERROR:
            return f"too_flat with a standard error of {error:.1e}"
    verdict = "too_faint" if faintest < HOPELESS_PENALTY else "WRONG_REFUSAL"
    return f"{verdict} with a penalty of {faintest:.1e}"


def judge(seed: int, link: str) -> str:
    rng = np.random.default_rng(seed)
    penalised = seed % 5 < 2
    problem = draw_problem(rng, penalised, link)
    penalty = draw_penalty(rng, problem) if penalised else {}
    model, code, message = None, "ok", ""
    try:
        model = fit(rng, problem, penalty)
    except liblogit.LogitError as error:
        code, message = error.code, str(error)
    problem = problem.used()
    if not problem.y.any() or (problem.y == problem.trials).all():
        return "one_class" if code in ("single_class", "no_rows") else f"MISSED_ONE_CLASS {code}"
    free = problem.tame
    if penalised:
        free = free[:, : int(penalty["penalty_factors"][0] == 0)]
    if separates(problem, free):
        if code != "separation":
            return f"MISSED_SEPARATION {code}"
        return "separation" if penalised else check_named_terms(problem, message)
    if model is not None:
        return (
            check_penalised(problem, model, penalty)
            if penalised
            else check_estimate(problem, model)
        )
    if link == "poisson" and "needs more observations" in message:
        return (
            "too_few" if problem.weights @ problem.trials <= free.shape[1] + 1 else "WRONG_REFUSAL"
        )
    if code == "not_converged" and penalised:
        return check_penalised_refusal(problem, penalty)
    if code == "not_converged":
        true_error = largest_true_error(problem)
        verdict = "too_flat" if true_error > HOPELESS_ERROR else "WRONG_REFUSAL"
        return f"{verdict} with a standard error of {true_error:.1e}"
    return f"WRONG_REFUSAL {problem.X.shape} {problem.distortion}: {message}"


def tally_verdicts(verdicts: Iterable[tuple[str, str]]) -> bool:
    """Prints each that is unusual, with its label, and says whether any is a fault."""
    tally: Counter[str] = Counter()
    for label, verdict in verdicts:
        tally[verdict.split()[0]] += 1
        if verdict[0].isupper() or " " in verdict:
            print(f"{label}: {verdict}", flush=True)
    print(dict(tally.most_common()))
    return any(verdict.isupper() for verdict in tally)


def main(count: str = "10000", first: str = "0", *links: str) -> bool:
    mpmath.mp.dps = 300
    links = links or LINKS
    seeds = range(int(first), int(first) + int(count))
    cases = ((seed, links[seed % len(links)]) for seed in seeds)
    return tally_verdicts((f"seed {seed}, {link}", judge(seed, link)) for seed, link in cases)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
