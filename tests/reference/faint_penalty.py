"""Prints the optima in tests/test_faint_penalty.c, by Newton's method at 100 digits (mpmath)."""

from mpmath import exp, lu_solve, matrix, mp, mpf, norm, nstr, sign

mp.dps = 100
ROWS = [(1, 20, 3), (1, 35, 9), (1, 41, 8), (1, 44, 6), (1, 30, 20), (1, 48, 4), (1, 70, 1)]
EVENTS, TRIALS = [0, 0, 0, 3000, 5000, 700, 40], [50, 900, 800, 7000, 9000, 700, 40]


def optimum(c, alpha):
    """No coefficient is 0 there, so the lasso is a plain slope."""
    beta = matrix(3, 1)
    for _ in range(10_000):
        score, hessian = matrix(3, 1), matrix(3, 3)
        for row, events, trials in zip(map(matrix, ROWS), EVENTS, TRIALS, strict=True):
            risk = 1 / (1 + exp(-(row.T * beta)[0]))
            score += (events - trials * risk) * row
            hessian += trials * risk * (1 - risk) * row * row.T
        for j in (1, 2):
            score[j] -= (alpha * sign(beta[j]) + (1 - alpha) * beta[j]) / c
            hessian[j, j] += (1 - alpha) / c
        step = lu_solve(hessian, score)
        if norm(step) < 1e-30:
            return beta
        beta += step / 2
    raise RuntimeError("no convergence")


for c in ("1e4", "1e10", "1e16"):
    for alpha in (0, 1):
        values = ", ".join(nstr(b, 14) for b in optimum(mpf(c), alpha))
        print(f'{{"{c}", "{alpha}", {{{values}}}}},')
