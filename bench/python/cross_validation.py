"""Races scikit-learn's LogisticRegressionCV. Every fold's fit at every C must reach the gap, as ours do."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from joblib import parallel_config
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import StratifiedKFold

import store
from contest import Peer, hold_contest, processes
from objective import Objective
from protocol import serve
from solvers import MAX_ITERATIONS

SOLVERS = ["lbfgs", "newton-cholesky", "newton-cg"]


def estimator(request, solver, jobs, tol):
    settings = {"scoring": "neg_log_loss", "l1_ratios": (0,), "use_legacy_attributes": False}
    search = {"Cs": request["Cs"], "cv": StratifiedKFold(request["folds"]), **settings}
    return LogisticRegressionCV(solver=solver, tol=tol, max_iter=MAX_ITERATIONS, n_jobs=jobs, **search)


def fold_objectives(model, X, y):
    """One row for each fold, one column for each C."""
    table = []
    for (rows, _), [path] in zip(model.cv.split(X, y), model.coefs_paths_):
        part = X[rows].astype(np.float64), y[rows]
        table.append([Objective(*part, {"C": C})(w[:, :-1], w[:, -1]) for C, w in zip(model.Cs_, path)])
    return np.array(table)


def find_optima(request):
    X, y, _ = store.load(request["folder"])
    model = estimator(request, "newton-cholesky", 1, 1e-10).fit(X.astype(np.float64), y)
    return fold_objectives(model, X, y)


def race(request):
    X, y, _ = store.load(request["folder"])
    cores = request["cores"]
    # In a child, so that this process stays safe to fork.
    with ProcessPoolExecutor(1, processes) as pool:
        optima = pool.submit(find_optima, request).result()

    def gap_of(model):
        return float((fold_objectives(model, X, y) / optima).max() - 1)

    peers = []
    for solver in SOLVERS:
        peers.append(Peer(f"{solver}, n_jobs={cores}", partial(estimator, request, solver, cores), [1], -3))
        peers.append(Peer(solver, partial(estimator, request, solver, 1), [cores], -3))
    # Threads share X, where processes would each be sent it, and they end with a peer that is killed.
    with parallel_config(backend="threading"):
        return hold_contest(peers, X, y, gap_of, request["limitMs"])


serve(race)
