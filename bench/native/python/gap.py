"""Judges a model that was fitted elsewhere, at the case's own C or at the one given."""

import store
from objective import Objective
from optimum import find_optimum
from protocol import serve


def gap(request):
    X, y, meta = store.load(request["folder"])
    chosen = {"C": request["C"]} if "C" in request else {}
    objective = Objective(X, y, {**meta["options"], **chosen})
    optimum = find_optimum(objective) if chosen else meta["optimum"]
    return objective(request["coef"], request["intercept"]) / optimum - 1


serve(gap)
