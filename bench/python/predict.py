"""Times scikit-learn's predict_proba on all rows of a case, and on one row."""

import warnings

from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

import store
from protocol import serve
from timing import best_median_ms, median_ms


def race(request):
    X, y, _ = store.load(request["folder"])
    # A few steps give coefficients of the right shape, which is all that the time depends on.
    warnings.simplefilter("ignore")
    model = LogisticRegression(max_iter=3).fit(X, y)
    return {
        "ms": best_median_ms(lambda: model.predict_proba(X), 9, threadpool_limits, request["cores"]),
        "rowMicroseconds": 1000 * median_ms(lambda: model.predict_proba(X[:1]), 1000),
    }


serve(race)
