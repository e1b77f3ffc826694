"""Times scikit-learn's predict_proba on all rows of a case, and on one row."""

from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

import store
from protocol import serve
from timing import best_median_ms, median_ms


def race(request):
    X, y, _ = store.load(request["folder"])
    model = LogisticRegression().fit(X[:1000], y[:1000])
    return {
        "ms": best_median_ms(lambda: model.predict_proba(X), 9, threadpool_limits, request["cores"]),
        "rowMicroseconds": 1000 * median_ms(lambda: model.predict_proba(X[:1]), 1000),
    }


serve(race)
