"""Finds a case's optimum to float64 precision, sharing no solver with any contestant.

Weights are (cols + 1) × outputs, with the intercepts in the last row.
"""

import numpy as np
from scipy import linalg, optimize, sparse
from scipy.sparse.linalg import LinearOperator, cg

import store
from objective import Objective
from protocol import serve

# Multiply-adds beyond which a Hessian block for each class costs more than it saves.
MAX_BLOCK_WORK = 5e10


def find_optimum(objective):
    X, outputs = objective.X, objective.targets.shape[1]
    if objective.l1.any() or np.isfinite([objective.lower, objective.upper]).any():
        return split_lbfgs(objective, with_ones(X, objective))
    rows, cols = X.shape
    is_large = cols > rows or outputs * rows * cols**2 > MAX_BLOCK_WORK
    if sparse.issparse(X) or not (is_large and objective.has_intercept and np.ptp(objective.l2) == 0):
        return newton(objective, with_ones(X, objective), objective.l2, use_blocks=not sparse.issparse(X))
    # An even ridge is the same in any basis, and in the principal one the Hessian is nearly diagonal.
    centre = X.mean(axis=0)
    left, sizes, basis = linalg.svd(X - centre, full_matrices=False)
    weights = newton(objective, with_ones(left * sizes, objective), objective.l2[: len(sizes)], use_blocks=False)
    coef = basis.T @ weights[:-1]
    return np.vstack([coef, weights[-1] - centre @ coef])


def with_ones(X, objective):
    """Without an intercept its column is 0, and its weight stays there."""
    ones = np.full((X.shape[0], 1), float(objective.has_intercept))
    return sparse.hstack([X, ones], format="csr") if sparse.issparse(X) else np.hstack([X, ones])


def squared(design):
    return design.power(2) if sparse.issparse(design) else design**2


def newton(objective, design, l2, use_blocks):
    ridge = np.append(l2, not objective.has_intercept)[:, None]

    def value(weights):
        return objective.loss(design @ weights) + (ridge * weights**2).sum() / 2

    weights = np.zeros((design.shape[1], objective.targets.shape[1]))
    current = value(weights)
    for _ in range(200):
        scores = design @ weights
        gradient = design.T @ objective.residuals(scores) + ridge * weights
        step = newton_step(objective, design, objective.probabilities(scores), gradient, ridge, use_blocks)
        if abs(np.vdot(gradient, step)) < 1e-12 * current:
            return weights + step if value(weights + step) < current else weights
        while (trial := value(weights + step)) > current:
            step /= 2
        weights, current = weights + step, trial
    raise RuntimeError("Newton's method did not reach the optimum")


def newton_step(objective, design, p, gradient, ridge, use_blocks):
    """Conjugate gradients, preconditioned by each class's block of the Hessian or by its diagonal."""
    weighted = objective.weights[:, None] * p
    curvature = weighted * (1 - p)

    def hessian_times(direction):
        change = design @ direction
        mean = p * change if p.shape[1] == 1 else (p * change).sum(axis=1, keepdims=True)
        return design.T @ (weighted * (change - mean)) + ridge * direction

    if use_blocks:
        scaled = (design * np.sqrt(column)[:, None] for column in curvature.T)
        factors = [linalg.cho_factor(rows.T @ rows + np.diagflat(ridge)) for rows in scaled]

        def precondition(residual):
            return np.column_stack([linalg.cho_solve(*pair) for pair in zip(factors, residual.T)])
    else:
        diagonal = squared(design).T @ curvature + ridge

        def precondition(residual):
            return residual / diagonal

    def operator(apply):
        return LinearOperator((gradient.size,) * 2, lambda v: apply(v.reshape(gradient.shape)), dtype=float)

    step, _ = cg(operator(hessian_times), -gradient.ravel(), M=operator(precondition), rtol=0.03, maxiter=300)
    return step.reshape(gradient.shape)


def split_lbfgs(objective, design):
    """L-BFGS-B on a working set, which takes in the weights that want to leave 0 until there are none."""
    shape = design.shape[1], objective.targets.shape[1]
    l1, l2, lower, upper = (
        np.broadcast_to(np.append(line, last)[:, None], shape)
        for line, last in [(objective.l1, 0), (objective.l2, 0), (objective.lower, -np.inf), (objective.upper, np.inf)]
    )
    squares, by_column = squared(design), design.tocsc() if sparse.issparse(design) else design

    def solve_within(working, weights, scale, iterations):
        """Writes weights as (u − v) · scale with u, v ≥ 0, which makes the L1 term linear."""
        used = working.any(axis=1)
        columns, inside, part = by_column[:, used], working[used], weights[used]
        own_l1, own_l2, low, high, scale = (array[working] for array in (l1, l2, lower, upper, scale))

        def evaluate(halves):
            u, v = halves.reshape(2, -1) * scale
            part[inside] = u - v
            scores = columns @ part
            gradient = (columns.T @ objective.residuals(scores))[inside] + own_l2 * (u - v)
            value = objective.loss(scores) + own_l1 @ (u + v) + own_l2 @ (u - v) ** 2 / 2
            return value, (np.stack([own_l1 + gradient, own_l1 - gradient]) * scale).ravel()

        def halve(positive, negative):
            return (np.maximum([positive, -negative], 0) / scale).ravel()

        bounds = optimize.Bounds(halve(low, high), halve(high, low))
        options = {"ftol": 1e-15, "gtol": 0, "maxiter": iterations}
        start = halve(weights[working], weights[working])
        result = optimize.minimize(evaluate, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        u, v = result.x.reshape(2, -1) * scale
        weights[working] = np.clip(u - v, low, high)
        return result.fun

    weights, last = np.clip(np.zeros(shape), lower, upper), np.inf
    for sweep in range(200):
        scores = design @ weights
        p = objective.probabilities(scores)
        excess = np.abs(design.T @ objective.residuals(scores)) - l1
        working = (weights != 0) | (l1 == 0)
        excess[working] = 0
        # The set at most doubles, by the worst offenders.
        room = min(max(1000, working.sum()), excess.size)
        working |= (excess > 0) & (excess >= np.partition(excess.ravel(), -room)[-room])
        scale = 1 / np.sqrt(squares.T @ (objective.weights[:, None] * p * (1 - p)) + l2 + 1e-3)
        value = solve_within(working, weights, scale, min(30 * (sweep + 1), 300))
        if last - value < 1e-11 * value:
            return weights
        last = value
    raise RuntimeError("L-BFGS-B did not reach the optimum")


def answer(request):
    X, y, meta = store.load(request["folder"])
    objective = Objective(X, y, request["options"], **meta["lines"])
    weights = find_optimum(objective)
    coef, intercept = weights[:-1].T, weights[-1]
    return {"value": objective(coef, intercept), "coef": coef.tolist(), "intercept": intercept.tolist()}


if __name__ == "__main__":
    serve(answer)
