"""Races every peer of one Python environment on one case."""

import math

import store
from contest import Peer, hold_contest
from ladder import FIRST_EXPONENT, LOOSEST_EXPONENT
from objective import Objective
from protocol import serve
from solvers import SINGLE_THREADED, solvers_for


def race(request):
    X, y, meta = store.load(request["folder"])
    objective = Objective(X, y, meta["options"], **meta["lines"])

    def enter(name, make):
        if "winner" in request:
            return Peer(name, make, [request["winner"]["threads"]], earlier={**request["winner"], "ms": math.inf})
        thread_counts = [1] if name in SINGLE_THREADED else sorted({1, request["cores"]}, reverse=True)
        # Intel's L-BFGS tests the summed gradient, not the mean, so its useful rungs are far looser.
        return Peer(name, make, thread_counts, LOOSEST_EXPONENT if name == "Intel lbfgs" else FIRST_EXPONENT)

    def gap_of(model):
        return objective(model.coef_, model.intercept_) / request["optimum"] - 1

    solvers = solvers_for(meta, request["intel"])
    peers = [enter(name, make) for name, make in solvers.items() if request.get("only", name) == name]
    return hold_contest(peers, X, y, gap_of, request["limitMs"], request.get("bestMs", math.inf))


serve(race)
