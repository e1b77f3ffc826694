"""Times scikit-learn's LogisticRegressionCV with newton-cg, at its default grid, folds and tolerance."""

import warnings

from sklearn.linear_model import LogisticRegressionCV
from threadpoolctl import threadpool_limits

import store
from protocol import serve
from timing import best_median_ms


def race(request):
    warnings.simplefilter("ignore")
    X, y, _ = store.load(request["folder"])
    model = LogisticRegressionCV(solver="newton-cg", scoring=request["scoring"])
    ms = best_median_ms(lambda: model.fit(X, y), 3, threadpool_limits, request["cores"])
    return {"ms": ms, "C": float(model.C_[0]), "coef": model.coef_.tolist(), "intercept": model.intercept_.tolist()}


serve(race)
