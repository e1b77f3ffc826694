"""The counterpart of each path in sections/width.js. A fit gets the fastest of three solvers, at their default tolerance."""

import json
import warnings
from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import sparse
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, SGDClassifier
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from threadpoolctl import threadpool_limits

import store
from protocol import serve
from timing import best_median_ms

SOLVERS = ["lbfgs", "newton-cholesky", "newton-cg"]


def to_record(row):
    a, b, c, d, e, f, g, h = row[:8]
    return dict(a=a, b=b, c=c, d=d, e=None if e > 1 else e, f=f > 0, g=f"g{2 * g // 1}", h=f"h{40 * h // 1}")


def table_model():
    numbers = SimpleImputer(strategy="median", add_indicator=True)
    levels = OneHotEncoder(handle_unknown="ignore")
    return make_pipeline(make_column_transformer((numbers, list("abcde")), (levels, list("fgh"))), LogisticRegression())


def race(request):
    warnings.simplefilter("ignore")
    X, y, _ = store.load(request["folder"])
    X7, y7, _ = store.load(request["classesFolder"])
    nested = X.tolist()
    records = [to_record(row) for row in nested]
    thin = sparse.csr_matrix(np.where(X > 1, X, 0))

    def fits(rows, labels=y, weights=None, solvers=SOLVERS, **options):
        return [partial(LogisticRegression(solver=name, **options).fit, rows, labels, weights) for name in solvers]

    def probabilities(rows, labels=y):
        return [partial(LogisticRegression().fit(rows, labels).predict_proba, rows)]

    def online():
        model, size = SGDClassifier(loss="log_loss"), request["batchRows"]
        for first in range(0, len(y), size):
            model.partial_fit(X[first : first + size], y[first : first + size], classes=[0, 1])

    model = LogisticRegression().fit(X, y)
    predicted, positive = model.predict(X), model.predict_proba(X)[:, 1]
    table = table_model().fit(pd.DataFrame(records), y)
    padded = sm.add_constant(X)
    estimates = sm.Logit(y, padded).fit(disp=0).params
    wide = X.ravel()[: len(y)]
    paths = {
        "fit, float64": fits(X),
        "fit, float32": fits(X.astype(np.float32)),
        "fit, bytes": fits((16 * X).astype(np.int8)),
        "fit, `number[][]`": fits(nested),
        "fit, sparse": fits(thin),
        "fit, records": [lambda: table_model().fit(pd.DataFrame(records), y)],
        "fit, text labels": fits(X, np.where(y, "yes", "no")),
        "fit, 7 classes": fits(X7, y7),
        "fit, weights": fits(X, y, 1.0 + np.arange(len(y)) % 5, class_weight="balanced"),
        "fit, no penalty": fits(X, C=np.inf),
        "fit, lasso": fits(X, solvers=["liblinear"], C=30 / len(y), l1_ratio=1),
        "fit, 10 epochs of descent": [partial(SGDClassifier(loss="log_loss", max_iter=10, tol=None).fit, X, y)],
        "partialFit": [online],
        "cross-validation": [partial(LogisticRegressionCV(scoring="neg_log_loss").fit, X, y)],
        "predict": [partial(model.predict, X)],
        "predictProba": probabilities(X),
        "predictProba, 7 classes": probabilities(X7, y7),
        "predictProba, `number[][]`": probabilities(nested),
        "predictProba, sparse": probabilities(thin),
        "predictProba, records": [lambda: table.predict_proba(pd.DataFrame(records))],
        "confusionMatrix": [partial(metrics.confusion_matrix, y, predicted)],
        "logLoss": [partial(metrics.log_loss, y, positive)],
        "rocAuc": [partial(metrics.roc_auc_score, y, positive)],
        "calibrationCurve": [partial(calibration_curve, y, positive, n_bins=10)],
        "trainTestSplit": [partial(train_test_split, X, y, stratify=y)],
        "summarize": [lambda: str(sm.Logit(y, padded, check_rank=False).fit(estimates, maxiter=1, disp=0).summary())],
        "save and load, as many coefficients": [lambda: np.array(json.loads(json.dumps(wide.tolist())))],
    }
    results = {
        name: min(best_median_ms(run, 3, threadpool_limits, request["cores"]) for run in runs)
        for name, runs in paths.items()
    }
    return {**results, "fitAsync": results["fit, float64"], "fitStream": results["fit, float64"]}


serve(race)
