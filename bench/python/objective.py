"""The referee, in float64: Σ s·crossEntropy + Σ v·(r·|u| + (1 − r)/2·u²) / C, and infinite out of bounds.

u is a coefficient, under `standardize` times its column's deviation. A row of n trials weighs as n rows.
"""

import numpy as np
from scipy.special import expit, logsumexp, softmax


class Objective:
    def __init__(self, X, y, options, trials=None, offset=0, sampleWeight=1):
        self.X, self.offset = X.astype(np.float64, copy=False), np.reshape(offset, (-1, 1))
        counts = np.ones(len(y)) * (1 if trials is None else trials)
        self.weights = counts * sampleWeight
        is_binary = trials is not None or y.max() == 1
        self.targets = (y / counts)[:, None] if is_binary else np.eye(y.max() + 1)[y]
        self.has_intercept = options.get("fitIntercept", True)

        cols, ratio = X.shape[1], options.get("l1Ratio", 0)
        self.scales = np.ones(cols)
        if options.get("standardize"):
            centred = self.X - np.average(self.X, axis=0, weights=self.weights)
            self.scales = np.sqrt(np.average(centred**2, axis=0, weights=self.weights))
        factors = np.asarray(options.get("penaltyFactor", 1)) / options.get("C", 1)
        self.l1, self.l2 = ratio * factors * self.scales, (1 - ratio) * factors * self.scales**2
        self.lower, self.upper = np.transpose(options.get("bounds", np.tile([-np.inf, np.inf], (cols, 1))))

    def loss(self, scores):
        """`scores` are rows × outputs, before the offset."""
        scores, targets = scores + self.offset, self.targets
        if scores.shape[1] == 1:
            losses = (targets * np.logaddexp(0, -scores) + (1 - targets) * np.logaddexp(0, scores))[:, 0]
        else:
            losses = logsumexp(scores - (scores * targets).sum(axis=1, keepdims=True), axis=1)
        return float(self.weights @ losses)

    def probabilities(self, scores):
        return expit(scores + self.offset) if scores.shape[1] == 1 else softmax(scores, axis=1)

    def residuals(self, scores):
        """The loss's gradient by the scores."""
        return self.weights[:, None] * (self.probabilities(scores) - self.targets)

    def __call__(self, coef, intercept):
        coef = np.atleast_2d(np.asarray(coef, np.float64))
        # A peer that scales its columns back may round a little past a bound.
        if np.any((coef < self.lower - 1e-12) | (coef > self.upper + 1e-12)):
            return np.inf
        penalty = (self.l1 * np.abs(coef) + self.l2 / 2 * coef**2).sum()
        return self.loss(self.X @ coef.T + np.asarray(intercept, np.float64)) + float(penalty)
