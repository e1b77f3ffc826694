"""The counterpart of each function in sections/inference.js. A summary starts from the estimates, as ours does."""

import warnings

import numpy as np
import statsmodels.api as sm
from threadpoolctl import threadpool_limits

import store
from protocol import serve
from timing import best_median_ms


def race(request):
    warnings.simplefilter("ignore")
    X, y, _ = store.load(request["folder"])
    padded = sm.add_constant(X)
    clusters = np.arange(len(y)) % request["clusterCount"]
    result = sm.Logit(y, padded).fit(disp=0)

    def refit(**options):
        return sm.Logit(y, padded, check_rank=False).fit(result.params, maxiter=1, disp=0, **options).cov_params()

    paths = {
        "summarize": refit,
        "summarize, robust": lambda: refit(cov_type="HC0"),
        "summarize, clustered": lambda: refit(cov_type="cluster", cov_kwds={"groups": clusters}),
        "marginalEffects": lambda: result.get_margeff().margeff_se,
        "predictInterval": lambda: result.get_prediction(padded).conf_int(),
    }
    runs = 3 if len(y) < 100_000 else 1
    return {name: best_median_ms(run, runs, threadpool_limits, request["cores"]) for name, run in paths.items()}


serve(race)
