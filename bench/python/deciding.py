"""The counterpart of each function in sections/deciding.js. Where scikit-learn has none, it is the usual NumPy."""

import numpy as np
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, GroupShuffleSplit, cross_val_predict
from threadpoolctl import threadpool_limits

import store
from protocol import serve
from timing import best_median_ms


def race(request):
    X, y, _ = store.load(request["folder"])
    model = LogisticRegression().fit(X, y)
    chances, means = model.predict_proba(X)[:, 1], X.mean(axis=0)
    groups = np.arange(len(y)) % request["groupCount"]
    singles = X[: request["singleRows"]]

    def best_threshold():
        precision, recall, thresholds = metrics.precision_recall_curve(y, chances)
        return thresholds[np.argmax((precision * recall / (precision + recall + 1e-300))[:-1])]

    def evaluate():
        own = model.predict_proba(X)[:, 1]
        for metric in metrics.log_loss, metrics.roc_auc_score, metrics.average_precision_score, metrics.brier_score_loss:
            metric(y, own)
        for metric in metrics.precision_recall_fscore_support, metrics.confusion_matrix:
            metric(y, own >= 0.5)

    def explain(row):
        parts = model.coef_[0] * (row - means)
        return [(f"x{column}", parts[column]) for column in np.argsort(-np.abs(parts))]

    paths = {
        "averagePrecision": lambda: metrics.average_precision_score(y, chances),
        "precisionRecallCurve": lambda: metrics.precision_recall_curve(y, chances),
        "brierScore": lambda: metrics.brier_score_loss(y, chances),
        "bestThreshold": best_threshold,
        "evaluate": evaluate,
        "predictTop": lambda: np.argsort(-model.predict_proba(X), axis=1)[:, :1],
        "predictOne": lambda: [model.predict_proba(row[None]) for row in singles],
        "explain": lambda: [explain(row) for row in singles],
        "trainTestSplit, grouped": lambda: [(X[rows], y[rows]) for rows in next(GroupShuffleSplit(1).split(X, y, groups))],
        "crossValidate": lambda: cross_val_predict(model, X, y, method="predict_proba"),
        "crossValidate, grouped": lambda: cross_val_predict(model, X, y, groups=groups, cv=GroupKFold(), method="predict_proba"),
    }
    runs = 3 if len(y) < 100_000 else 1
    return {name: best_median_ms(run, runs, threadpool_limits, request["cores"]) for name, run in paths.items()}


serve(race)
