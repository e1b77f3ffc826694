"""The referee: Σ crossEntropy + (r·‖W‖₁ + (1 − r)/2·‖W‖²) / C, in float64, for every contestant."""

import numpy as np
from scipy.special import logsumexp


class Objective:
    def __init__(self, X, y, options):
        self.X, self.y = X.astype(np.float64, copy=False), y
        C, ratio = options.get("C", 1), options.get("l1Ratio", 0)
        self.l1, self.l2 = ratio / C, (1 - ratio) / C
        self.has_intercept = options.get("fitIntercept", True)

    def __call__(self, coef, intercept):
        coef = np.atleast_2d(np.asarray(coef, np.float64))
        scores = self.X @ coef.T + np.asarray(intercept, np.float64)
        if len(coef) == 1:
            losses = np.logaddexp(0, (1 - 2 * self.y) * scores[:, 0])
        else:
            losses = logsumexp(scores, axis=1) - scores[np.arange(len(scores)), self.y]
        return float(losses.sum() + self.l1 * np.abs(coef).sum() + self.l2 / 2 * (coef**2).sum())
