"""Writes test/fixtures/metric-references.json: scikit-learn's answers, each with the call that made it.

Usage: python bench/python/metric_references.py, then `npx biome format --write test/fixtures`.
"""

import json
from importlib.metadata import version
from pathlib import Path

import numpy as np
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, TimeSeriesSplit, cross_val_predict

FIXTURE = Path(__file__).parents[2] / "test/fixtures/metric-references.json"
ROWS = 40

rng = np.random.default_rng(4)
X = np.round(rng.normal(size=(ROWS, 2)), 1)
y = (X[:, 0] + rng.logistic(size=ROWS) > 0).astype(int)
three = np.argmax(np.column_stack([X, np.zeros(ROWS)]) + rng.gumbel(size=(ROWS, 3)), axis=1)
# One digit leaves many ties.
p = np.round(1 / (1 + np.exp(-X[:, 0])), 1)
P = rng.multinomial(4, [1 / 3] * 3, ROWS) / 8 + np.eye(3)[np.argmax(np.column_stack([X, np.zeros(ROWS)]), axis=1)] / 2
w = rng.integers(0, 6, ROWS) / 2
fold = rng.integers(0, 3, ROWS)
data = {"X": X, "y": y, "three": three, "p": p, "P": P, "w": w, "fold": fold}
model = LogisticRegression(solver="newton-cg", tol=1e-12)


def best(merit):
    """The highest of the thresholds with the most merit."""
    return max(np.unique(p), key=lambda t: (round(merit((p >= t).astype(int)), 12), t))


def figures(labels):
    fitted = model.fit(X, labels)
    chances, predicted = fitted.predict_proba(X), fitted.predict(X)
    scores = chances[:, 1] if chances.shape[1] == 2 else chances
    return [
        metrics.log_loss(labels, chances, sample_weight=w),
        metrics.accuracy_score(labels, predicted, sample_weight=w),
        metrics.roc_auc_score(labels, scores, sample_weight=w, multi_class="ovr"),
        metrics.average_precision_score(labels, scores, sample_weight=w),
        metrics.brier_score_loss(labels, scores, sample_weight=w),
        np.transpose(metrics.precision_recall_fscore_support(labels, predicted, sample_weight=w)),
        metrics.confusion_matrix(labels, predicted, sample_weight=w),
    ]


CALLS = {
    "averagePrecision": "metrics.average_precision_score(y, p)",
    "weightedAveragePrecision": "metrics.average_precision_score(y, p, sample_weight=w)",
    "threeAveragePrecision": "metrics.average_precision_score(three, P, sample_weight=w)",
    "curve": "metrics.precision_recall_curve(y, p)",
    "weightedCurve": "metrics.precision_recall_curve(y, p, sample_weight=w)",
    "brier": "metrics.brier_score_loss(y, p, sample_weight=w)",
    "threeBrier": "metrics.brier_score_loss(three, P, sample_weight=w)",
    "f1": "best(lambda c: metrics.f1_score(y, c, sample_weight=w))",
    "youden": "best(lambda c: metrics.balanced_accuracy_score(y, c, sample_weight=w))",
    "costs": "best(lambda c: -np.sum(metrics.confusion_matrix(y, c, sample_weight=w) * [[0, 4], [1, 0]]))",
    "figures": "figures(y)",
    "threeFigures": "figures(three)",
    "outOfFold": "cross_val_predict(model, X, three, cv=PredefinedSplit(fold), method='predict_proba')",
    "orderedLosses": "[metrics.log_loss(y[b], model.fit(X[a], y[a]).predict_proba(X[b])) for a, b in TimeSeriesSplit(2).split(X)]",
}

answers = {name: {"call": call, "value": eval(call)} for name, call in CALLS.items()}
saved = {"scikit-learn": version("scikit-learn"), "data": data, "answers": answers}
FIXTURE.write_text(json.dumps(saved, default=lambda value: value.tolist()))
