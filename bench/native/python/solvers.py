"""The peers that minimise a case's objective, the likely winner first so that it prunes the rest."""

from functools import partial

MAX_ITERATIONS = 100_000
# Beyond this many coefficients a dense Hessian is out of the question.
MAX_HESSIAN_SIZE = 10_000
SINGLE_THREADED = {"liblinear", "saga"}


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
        penalty = {"alpha": 1 / (C * meta["rows"]), "l1_ratio": ratio}
        return GeneralizedLinearRegressor(family="binomial", gradient_tol=tol, **penalty, **shared)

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
        favourite = ("liblinear" if ratio else "newton-cg") if meta["sparse"] else "lbfgs"
        names.sort(key=lambda name: (name != favourite, name == "newton-cholesky"))
    return {name: glum if name == "glum" else partial(scikit, name) for name in names}
