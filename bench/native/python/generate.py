"""Draws the synthetic cases. Labels follow a logistic model whose scores have deviation 2."""

import numpy as np
from scipy import sparse


def normal(rng, rows, cols, rho=0, **_):
    columns = rng.standard_normal((cols, rows))
    for j in range(1, cols):
        columns[j] = rho * columns[j - 1] + np.sqrt(1 - rho**2) * columns[j]
    return columns.T


def embeddings(rng, rows, cols, **_):
    """Unit rows around a common direction, with a power-law spectrum in a random basis."""
    basis = np.linalg.qr(rng.standard_normal((cols, cols)))[0]
    X = (rng.standard_normal((rows, cols)) / np.sqrt(np.arange(1, cols + 1))) @ basis
    X += 2 * rng.standard_normal(cols) / np.sqrt(cols)
    return X / np.linalg.norm(X, axis=1, keepdims=True)


def heavy_tails(rng, rows, cols, **_):
    """Thirds of Student t, log-normal, and indicators set in 1 row of 100 to 1 of 20,000."""
    shape = (rows, cols // 3)
    rates = np.geomspace(1e-2, 5e-5, cols - 2 * shape[1])
    indicators = rng.random((rows, len(rates))) < rates
    return np.hstack([rng.standard_t(2.5, shape), rng.lognormal(0, 1.5, shape), indicators])


def zipf(rng, rows, cols, draws=50, **_):
    """Word counts: each row draws its words with probability 1 / rank."""
    frequency = 1 / np.arange(1, cols + 1)
    words = rng.choice(cols, rows * draws, p=frequency / frequency.sum())
    X = sparse.csr_matrix((np.ones(len(words)), words, np.arange(rows + 1) * draws), (rows, cols))
    X.sum_duplicates()
    return X


LAWS = {"normal": normal, "embeddings": embeddings, "heavyTails": heavy_tails, "zipf": zipf}


def draw_labels(rng, X, classes=2, intercept=0, **_):
    weights = rng.standard_normal((X.shape[1], 1 if classes == 2 else classes))
    if not sparse.issparse(X):
        # Rare columns get large effects, so that a fit which overlooks them misses the gap.
        weights /= np.maximum(X.std(axis=0), 0.01)[:, None]
    scores = X @ weights
    scores = 2 * (scores - scores.mean(axis=0)) / scores.std(axis=0)
    if classes == 2:
        return (scores[:, 0] + intercept + rng.logistic(size=len(scores)) > 0).astype(int)
    return (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)


def generate(spec, seed):
    rng = np.random.default_rng([seed, spec["rows"], spec["cols"]])
    X = LAWS[spec.get("law", "normal")](rng, **spec)
    y = draw_labels(rng, X, **spec)
    if spec.get("rawScales"):
        X = (X + rng.uniform(-3, 3, spec["cols"])) * rng.permutation(np.geomspace(0.1, 100, spec["cols"]))
    order = np.argsort(y, kind="stable") if spec.get("sortByLabel") else slice(None)
    return X[order], y[order]
