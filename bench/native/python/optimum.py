"""Finds the optimum to float64 precision, sharing no solver with any contestant.

Weights are (cols + 1) × outputs, with the intercepts in the last row.
"""

import numpy as np
from scipy import linalg, optimize, sparse
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit, softmax


def find_optimum(objective):
    X, y = objective.X, objective.y
    # Without an intercept its column is 0, and a penalty holds its weight there.
    ones = np.full((len(y), 1), float(objective.has_intercept))
    design = sparse.hstack([X, ones], format="csr") if sparse.issparse(X) else np.hstack([X, ones])
    targets = y[:, None] if y.max() == 1 else np.eye(y.max() + 1)[y]
    penalised = np.append(np.ones(X.shape[1]), not objective.has_intercept)[:, None]

    def value(weights):
        return objective(weights[:-1].T, weights[-1])

    def derivatives(weights):
        scores = design @ weights
        p = expit(scores) if scores.shape[1] == 1 else softmax(scores, axis=1)
        return p, design.T @ (p - targets) + objective.l2 * penalised * weights

    start = np.zeros((design.shape[1], targets.shape[1]))
    if objective.l1:
        return split_lbfgs(design, value, derivatives, start, objective.l1 * penalised)
    return newton(design, value, derivatives, start, objective.l2 * penalised)


def newton(design, value, derivatives, weights, ridge):
    current = value(weights)
    for _ in range(100):
        p, gradient = derivatives(weights)
        step = newton_step(design, p, gradient, ridge)
        if -np.vdot(gradient, step) < 1e-12 * current:
            return min(current, value(weights + step))
        while (trial := value(weights + step)) > current:
            step /= 2
        weights, current = weights + step, trial
    raise RuntimeError("Newton's method did not reach the optimum")


def newton_step(design, p, gradient, ridge):
    """Conjugate gradients, preconditioned by each class's block of the Hessian (if sparse, its diagonal)."""
    curvature = p * (1 - p)

    def hessian_times(direction):
        change = design @ direction
        mean = p * change if p.shape[1] == 1 else (p * change).sum(axis=1, keepdims=True)
        return design.T @ (p * (change - mean)) + ridge * direction

    if sparse.issparse(design):
        diagonal = design.power(2).T @ curvature + ridge

        def precondition(residual):
            return residual / diagonal
    else:
        weighted = (design * np.sqrt(column)[:, None] for column in curvature.T)
        factors = [linalg.cho_factor(rows.T @ rows + np.diagflat(ridge)) for rows in weighted]

        def precondition(residual):
            return np.column_stack([linalg.cho_solve(*pair) for pair in zip(factors, residual.T)])

    def operator(apply):
        return LinearOperator((gradient.size,) * 2, lambda v: apply(v.reshape(gradient.shape)), dtype=float)

    step, _ = cg(operator(hessian_times), -gradient.ravel(), M=operator(precondition), rtol=1e-3, maxiter=300)
    return step.reshape(gradient.shape)


def split_lbfgs(design, value, derivatives, start, l1):
    """Writes weights as (u − v) · scale with u, v ≥ 0, which makes the L1 term linear."""
    squares = design.power(2) if sparse.issparse(design) else design**2
    scale = 1 / np.sqrt(1 + np.asarray(squares.sum(axis=0)).reshape(-1, 1))

    def evaluate(parts):
        u, v = parts.reshape(2, *start.shape) * scale
        gradient = derivatives(u - v)[1]
        overlap = 2 * (l1 * np.minimum(u, v)).sum()
        return value(u - v) + overlap, (np.stack([l1 + gradient, l1 - gradient]) * scale).ravel()

    parts, options = np.zeros(2 * start.size), {"ftol": 1e-15, "gtol": 0}
    bounds = optimize.Bounds(0, np.inf)
    return optimize.minimize(evaluate, parts, jac=True, method="L-BFGS-B", bounds=bounds, options=options).fun
