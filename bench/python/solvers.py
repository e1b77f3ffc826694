"""The peers that minimise a case's objective, the likely winner first so that it prunes the rest."""

from functools import partial

import numpy as np

MAX_ITERATIONS = 100_000
# Beyond this many coefficients a dense Hessian is out of the question.
MAX_HESSIAN_SIZE = 10_000
SINGLE_THREADED = {"liblinear", "saga"}


class Glum:
    """glum on a case's objective. It averages its loss, and takes counts as weighted shares."""

    def __init__(self, create, meta):
        self.create, self.options, self.lines = create, meta["options"], meta["lines"]

    def fit(self, X, y):
        # The warm-up passes a corner of the data.
        (rows, cols), options = X.shape, self.options
        trials, offset = (self.lines[name][:rows] if name in self.lines else None for name in ["trials", "offset"])
        settings = {
            "alpha": 1 / (options.get("C", 1) * (rows if trials is None else trials.sum())),
            "l1_ratio": options.get("l1Ratio", 0),
            "scale_predictors": options.get("standardize", False),
        }
        if "penaltyFactor" in options:
            settings["P1"] = settings["P2"] = np.array(options["penaltyFactor"][:cols], float)
        if "bounds" in options:
            settings["lower_bounds"], settings["upper_bounds"] = np.array(options["bounds"][:cols], float).T
        shares = y if trials is None else np.minimum(y / trials, 1)
        model = self.create(**settings).fit(X, shares, sample_weight=trials, offset=offset)
        self.coef_, self.intercept_ = model.coef_, model.intercept_


def solvers_for(meta, intel):
    """Maps each name to a function from a tolerance to an estimator."""
    C, ratio = meta["options"].get("C", 1), meta["options"].get("l1Ratio", 0)
    shared = {"fit_intercept": meta["options"].get("fitIntercept", True)}
    binary = meta["classes"] == 2
    size = meta["cols"] * (1 if binary else meta["classes"])
    if intel:
        from sklearnex.linear_model import LogisticRegression as Intel

        # The extension takes its thread count from threadpoolctl; n_jobs would start processes.
        def extension(solver, tol):
            return Intel(solver=solver, C=C, tol=tol, max_iter=MAX_ITERATIONS, **shared)

        # On anything else the extension hands over to scikit-learn.
        accelerated = [] if ratio or meta["sparse"] else ["lbfgs", "newton-cg"]
        return {f"Intel {solver}": partial(extension, solver) for solver in accelerated}

    from glum import GeneralizedLinearRegressor
    from sklearn.linear_model import LogisticRegression

    def scikit(solver, tol):
        # LIBLINEAR penalises the intercept; scaling its column makes that negligible.
        settings = {"intercept_scaling": 10, "max_iter": MAX_ITERATIONS, "random_state": 0, **shared}
        return LogisticRegression(solver=solver, C=C, l1_ratio=ratio, tol=tol, **settings)

    def glum(tol):
        return Glum(partial(GeneralizedLinearRegressor, family="binomial", gradient_tol=tol, **shared), meta)

    applies = {
        "newton-cholesky": not ratio and size <= MAX_HESSIAN_SIZE,
        "lbfgs": not ratio,
        "newton-cg": not ratio,
        "glum": binary and size <= MAX_HESSIAN_SIZE,
        "liblinear": binary and ratio in (0, 1),
        "saga": True,
    }
    names = [name for name in applies if applies[name]]
    if size >= 500:
        favourite = "lbfgs" if binary and not meta["sparse"] else "liblinear" if ratio else "newton-cg"
        names.sort(key=lambda name: (name != favourite, name == "newton-cholesky"))
    return {name: glum if name == "glum" else partial(scikit, name) for name in names}
