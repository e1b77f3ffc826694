"""Times scikit-learn's vectoriser, and the faster of two solvers at the loosest tolerance that matches an objective."""

import time
import warnings

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from threadpoolctl import threadpool_limits

from protocol import serve


def timed(run):
    start = time.perf_counter()
    result = run()
    return 1000 * (time.perf_counter() - start), result


def race(request):
    warnings.simplefilter("ignore")
    C, y = request["C"], np.unique(request["labels"], return_inverse=True)[1]
    vectorizer = TfidfVectorizer(ngram_range=(1, request["ngrams"]))
    vectorize_ms, X = min((timed(lambda: vectorizer.fit_transform(request["texts"])) for _ in range(2)), key=lambda run: run[0])
    best = {"fitMs": np.inf}
    for threads in (1, None):
        for solver in ("newton-cg", "lbfgs"):
            for tol in 10.0 ** -np.arange(5, 10):
                model = LogisticRegression(C=C, solver=solver, tol=tol, max_iter=10_000)
                with threadpool_limits(threads):
                    ms, _ = timed(lambda: model.fit(X, y))
                if ms > best["fitMs"]:
                    break
                objective = log_loss(y, model.predict_proba(X), normalize=False) + (model.coef_**2).sum() / (2 * C)
                if objective <= request["objective"] * (1 + 1e-6):
                    best = {"solver": solver, "fitMs": ms, "ms": vectorize_ms + ms}
                    break
    return best


serve(race)
