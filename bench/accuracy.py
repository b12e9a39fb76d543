"""How far an answer is from the right one. Nothing here uses liblogit."""

import numpy as np
from data import Array, Data
from scipy.special import expit


def from_optimum(answer: Array, data: Data, weighted: bool = False, single: bool = False) -> float:
    """The largest error of a slope, times its column's standard deviation."""

    def solve() -> Array:
        X, y = data.matrix(), data.read("y")
        X = X.astype(np.float32).astype(float) if single else X
        w = data.read("w") if weighted else 1
        sd = X.std(0)
        Z = np.c_[np.ones(len(y)), (X - X.mean(0)) / sd]
        beta = np.zeros(Z.shape[1])
        for _ in range(50):
            risk = expit(Z @ beta)
            root = Z * np.sqrt(w * risk * (1 - risk))[:, None]
            step = np.linalg.solve(root.T @ root, (w * (y - risk)) @ Z)
            beta += step
            if np.abs(step).max() < 1e-9:  # Newton's next step would be about its square
                return np.array([beta[1:], sd])
        raise ArithmeticError("the reference fit did not converge")

    path = data.file(f"optimum,{weighted=},{single=}", lambda path: solve().tofile(path))
    slopes, sd = np.fromfile(path).reshape(2, -1)
    return float(np.abs(answer[1:] * sd - slopes).max())


def breach(answer: Array, data: Data, lambdas: Array | float, alpha: float = 1) -> float:
    """The largest breach of the elastic net's optimality conditions, as a share of lambda."""
    X, y = data.matrix(), data.read("y")
    coef = answer.reshape(-1, data.columns + 1).T
    slopes, strengths = coef[1:], np.atleast_1d(lambdas)[: coef.shape[1]]
    residuals = expit(X @ slopes + coef[0]) - y[:, None]
    pull = X.T @ residuals / data.rows / strengths + (1 - alpha) * slopes
    excess = np.where(slopes, np.abs(pull + alpha * np.sign(slopes)), np.abs(pull) - alpha)
    return float(excess.max())


def gap(answer: Array, reference: Array) -> float:
    """The largest difference, relative to the largest value."""
    return float(np.abs(answer - reference).max() / np.abs(reference).max())
