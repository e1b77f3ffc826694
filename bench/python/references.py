"""Writes test/fixtures/objective-references.json: other libraries' answers for each extension of the objective.

Usage: python bench/python/references.py, then `npx biome format --write test/fixtures`.
Needs statsmodels and glum, and Rscript with glmnet 5 and jsonlite. An answer is kept only if it meets the
optimality conditions of our objective. Its `call` is the text that was run, on the names that `fit` lays out.
"""

import json
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor
from scipy.special import expit

from objective import Objective
from optimum import find_optimum

FIXTURE = Path(__file__).parents[2] / "test/fixtures/objective-references.json"
ROWS, INF = 60, np.inf
# The most that a condition may miss by, for each unit of weight and of a column's size.
TOLERANCE = 1e-8


def make_data():
    rng = np.random.default_rng(1)
    unit = rng.standard_normal((ROWS, 5))
    unit[:, 1] += 0.6 * unit[:, 0]
    unit[:, 4] = unit[:, 4] > 0.4
    X = np.round(unit * [1, 8, 0.2, 2, 1] + [0, 15, 0.1, -1, 0], 2)
    scores = unit @ [1.2, -0.9, 0.6, 0.05, 0.8] - 0.3
    offset, trials = np.round(rng.normal(0.3, 0.8, ROWS), 2), rng.integers(1, 13, ROWS)
    three = np.column_stack([scores, unit @ [-0.5, 0.7, 0.9, 0, -1], np.zeros(ROWS)])
    return {
        "X": X,
        "XWithConstant": np.insert(X, 2, 3, axis=1),
        "labels": rng.binomial(1, expit(scores + offset)),
        "threeLabels": (three + rng.gumbel(size=three.shape)).argmax(axis=1),
        "successes": rng.binomial(trials, expit(scores + offset)),
        "successesOfTen": rng.binomial(10, expit(scores)),
        "softLabels": np.round(expit(scores + rng.normal(0, 1.5, ROWS)), 2),
        "trials": trials,
        "offset": offset,
        "weights": np.round(rng.uniform(0.2, 3, ROWS), 2),
        "counts": rng.integers(1, 5, ROWS),
    }


DATA = make_data()


def to_json(value):
    """JSON has no infinity, so it is written as JavaScript's Number() reads it."""
    if isinstance(value, dict):
        return {key: to_json(own) for key, own in value.items()}
    if isinstance(value, (list, tuple, np.ndarray)):
        return [to_json(own) for own in value]
    value = value.item() if isinstance(value, np.generic) else value
    return {INF: "Infinity", -INF: "-Infinity"}.get(value, value)


def run_r(program, names):
    """Runs `program` with `names` in scope, and returns its last value."""
    source = f"""suppressMessages(library(glmnet))
      given <- lapply(jsonlite::fromJSON(file("stdin")), function(x) if (is.character(x)) as.numeric(x) else x)
      cat(jsonlite::toJSON(with(given, {{ {program} }}), digits = I(17), auto_unbox = TRUE))"""
    rscript = Path(sys.executable).with_name("Rscript")
    command = [rscript if rscript.exists() else "Rscript", "-e", source]
    return json.loads(subprocess.check_output(command, input=json.dumps(to_json(names)), text=True))


def statsmodels(names):
    call = "sm.GLM(Y[:, -1], sm.add_constant(X), sm.families.Binomial(), offset=offset, var_weights=w).fit(tol=1e-14)"
    params = eval(call, {"sm": sm, **names}).params
    return call, [params[1:]], params[:1]


def glum(names):
    """Its loss is a mean, and P1 and P2 multiply |w| and w². `scales` are 1 without `standardize`.

    Its start breaks bounds that exclude 0 unless each column's deviation `sd` is 1, so it gets them that way.
    """
    call = (
        "GeneralizedLinearRegressor(family='binomial', alpha=1 / (C * w.sum()), l1_ratio=ratio, P1=v * scales / sd,"
        " P2=v * (scales / sd)**2, lower_bounds=lower * sd, upper_bounds=upper * sd, fit_intercept=intercept,"
        " solver='irls-cd', gradient_tol=1e-12).fit(X / sd, Y[:, -1], sample_weight=w, offset=offset)"
    )
    sd = np.sqrt(np.diag(np.cov(names["X"].T, aweights=names["w"], ddof=0)))
    sd[sd < 1e-12] = 1
    model = eval(call, {"GeneralizedLinearRegressor": GeneralizedLinearRegressor, "sd": sd, **names})
    return call, [model.coef_ / sd], [model.intercept_]


def glmnet(names):
    """Its loss is a mean, and it rescales the penalty factors to a mean of 1. It standardises by itself."""
    is_binary = names["Y"].shape[1] == 2
    family = "family = 'binomial', offset = offset" if is_binary else "family = 'multinomial'"
    call = (
        f"glmnet(X, Y, {family}, weights = w, alpha = ratio, lambda = mean(v) / (C * sum(w)), penalty.factor = v,"
        " lower.limits = lower, upper.limits = upper, standardize = standardize, intercept = intercept,"
        " control = list(thresh = 1e-24, maxit = 1e7))"
    )
    rows = np.array(run_r(f"unname(t(sapply(c(coef({call})), as.vector)))", names))
    return call, rows[:, 1:], rows[:, 0]


def scipy(names):
    """For what none of the others takes: several classes with bounds that exclude 0."""
    weights = find_optimum(names["objective"])
    return "find_optimum(objective), which runs scipy's L-BFGS-B", weights[:-1].T, weights[-1]


def violation(objective, coef, intercept):
    """How far 0 lies from the subdifferential, bounds included, at the worst coordinate."""
    X, total = objective.X, objective.weights.sum()
    residuals = objective.residuals(X @ coef.T + intercept)
    smooth = residuals.T @ X + objective.l2 * coef
    least = np.where(coef <= objective.lower, -INF, smooth + np.where(coef > 0, 1, -1) * objective.l1)
    most = np.where(coef >= objective.upper, INF, smooth + np.where(coef < 0, -1, 1) * objective.l1)
    misses = np.maximum(np.maximum(least, -most), 0) / np.sqrt((X**2).mean(axis=0))
    free = residuals.sum(axis=0) / total if objective.has_intercept else intercept
    return max(misses.max() / total, np.abs(free).max())


def resolve(fit_options):
    return {key: DATA.get(value, value) for key, value in fit_options.items()}


def fit(name, source, options, X="X", y="labels", **fit_options):
    objective = Objective(DATA[X], DATA[y], options, **resolve(fit_options))
    targets, lower, upper = objective.targets, objective.lower.astype(float), objective.upper.astype(float)
    names = {
        "X": objective.X,
        # Each class's share of a row, and the row's sample weight times its trials.
        "Y": np.hstack([1 - targets, targets]) if targets.shape[1] == 1 else targets,
        "w": objective.weights,
        "offset": np.zeros(ROWS) + objective.offset[:, 0],
        "C": options.get("C", 1),
        "ratio": options.get("l1Ratio", 0),
        "v": np.ones(len(lower)) * options.get("penaltyFactor", 1),
        "lower": lower,
        "upper": upper,
        "intercept": objective.has_intercept,
        "standardize": options.get("standardize", False),
        "scales": objective.scales,
    }
    call, coef, intercept = source({**names, "objective": objective} if source is scipy else names)
    coef, intercept = np.array(coef), np.array(intercept, float)
    # A library that scales its columns back leaves a rounding error beside a bound.
    for edge in lower, upper, 0:
        coef = np.where(np.abs(coef - edge) < 1e-13, edge, coef)
    if len(coef) > 1:
        # Adding one number to every class changes nothing where nothing resists it. Those are centred.
        is_free = (objective.l1 + objective.l2 == 0) & np.isinf(lower) & np.isinf(upper)
        coef, intercept = coef - is_free * coef.mean(axis=0), intercept - intercept.mean()
    missed, on_bound = violation(objective, coef, intercept), int(((coef == lower) | (coef == upper)).sum())
    print(f"{missed:8.1e}  {source.__name__:12}{on_bound} on a bound, {(coef == 0).sum()} at 0  {name}")
    assert missed < TOLERANCE and np.isfinite(objective(coef, intercept)), name
    assert on_bound or "bounds" not in options, f"{name}: no bound is active"
    answer = {"coef": coef, "intercept": intercept, "objective": objective(coef, intercept), "violation": missed}
    problem = {"name": name, "X": X, "y": y, "options": options, "fitOptions": fit_options}
    return {**problem, **answer, "source": source.__name__, "call": call}


def fits():
    none, lasso, net = {"C": INF}, {"C": 0.3, "l1Ratio": 1}, {"C": 0.2, "l1Ratio": 0.5}
    counts, soft = {"y": "successes", "trials": "trials"}, {"y": "softLabels", "trials": 1}
    three, weighted, constant = {"y": "threeLabels"}, {"sampleWeight": "weights"}, {"X": "XWithConstant"}
    scaled, origin = {"standardize": True}, {"fitIntercept": False}
    factors = {"penaltyFactor": [0, 2.5, 0.3, 6, 0]}
    box = {"bounds": [[-INF, 0.4], [0, INF], [-0.3, 0.3], [-INF, INF], [-5, 5]]}
    away = {"bounds": [[-INF, INF], [0.02, 1], [0.1, INF], [-INF, -0.25], [0.5, 0.5]]}
    everything = {**net, **scaled, **factors}
    # With several classes, an unpenalised column that has bounds has no one answer.
    free_unbounded = {"penaltyFactor": [0.5, 2.5, 0.3, 0, 4]}
    lines = {**counts, **weighted, "offset": "offset"}
    return [
        fit("counts, no penalty", statsmodels, none, **counts),
        fit("counts, ridge", glum, {"C": 0.1}, **counts),
        fit("counts, lasso", glmnet, {**lasso, "C": 0.1}, **counts),
        fit("counts, weighted", glmnet, {}, **counts, **weighted),
        fit("counts out of ten", glum, {}, y="successesOfTen", trials=10),
        fit("soft labels, no penalty", statsmodels, none, **soft),
        fit("soft labels, ridge", glum, {}, **soft),
        fit("offset, no penalty", statsmodels, none, offset="offset"),
        fit("offset, ridge", glum, {}, offset="offset"),
        fit("offset, lasso", glmnet, lasso, offset="offset"),
        fit("offset, no intercept", glum, origin, offset="offset"),
        fit("standardize, ridge", glmnet, {"C": 0.2, **scaled}),
        fit("standardize, lasso", glmnet, {**lasso, **scaled}),
        fit("standardize, weighted", glmnet, {**net, **scaled}, **weighted),
        fit("standardize, counts", glmnet, {"C": 0.05, **scaled}, **counts),
        fit("standardize, a constant column", glmnet, scaled, **constant),
        fit("standardize, no intercept", glmnet, {**scaled, **origin}),
        fit("standardize, a constant column and no intercept", glum, {**scaled, **origin}, **constant),
        fit("standardize, three classes", glmnet, scaled, **three),
        fit("standardize, three classes, lasso", glmnet, {**lasso, **scaled}, **three),
        fit("penaltyFactor, ridge", glum, {"C": 0.2, **factors}),
        fit("penaltyFactor, lasso", glmnet, {**lasso, **factors}),
        fit("penaltyFactor, elastic net", glum, {**net, **factors}),
        fit("penaltyFactor, three classes", glmnet, factors, **three),
        fit("penaltyFactor, three classes, lasso", glmnet, {**lasso, **factors}, **three),
        fit("bounds, ridge", glmnet, box),
        fit("bounds, no penalty", glum, {**none, **box}),
        fit("bounds, lasso", glmnet, {**lasso, "C": 0.6, **box}),
        fit("bounds that exclude 0", glum, away),
        fit("bounds that exclude 0, lasso", glum, {**lasso, **away}),
        fit("bounds, three classes", glmnet, box, **three),
        fit("bounds, three classes, lasso", glmnet, {**lasso, "C": 0.6, **box}, **three),
        fit("bounds that exclude 0, three classes", scipy, away, **three),
        fit("all at once", glmnet, {**everything, **box}, **lines),
        fit("all at once, bounds that exclude 0", glum, {**everything, **away}, **lines),
        fit("all at once, three classes", glmnet, {**everything, **box, **free_unbounded}, **three, **weighted),
    ]


def summary(name, y="labels", options=None, as_copies=False, **fit_options):
    """With `as_copies`, R gets each row as often as its weight says, and no weights."""
    options, lines = {"C": INF, **(options or {})}, resolve(fit_options)
    names = {"X": DATA["X"], "y": DATA[y], "n": lines.get("trials", 1), "o": lines.get("offset", 0)}
    names = {key: value * np.ones(ROWS) if np.isscalar(value) else value for key, value in names.items()}
    names["s"] = lines.get("sampleWeight", np.ones(ROWS))
    if as_copies:
        names = {key: np.repeat(value, names["s"], axis=0) for key, value in {**names, "s": np.ones(ROWS)}.items()}
    has_intercept = options.get("fitIntercept", True)
    call = (
        f"glm(cbind(y, n - y) ~ X{'' if has_intercept else ' - 1'}, binomial, weights = s, offset = o,"
        " control = glm.control(epsilon = 1e-14, maxit = 100))"
    )
    # R's errors use the weights of the step before its last, so it starts again from its own answer.
    table = run_r(
        f"""m <- {call}; m <- update(m, start = coef(m)); t <- unname(coef(summary(m)))
        list(estimate = t[, 1], stdError = t[, 2], z = t[, 3], p = t[, 4], deviance = m$deviance,
          nullDeviance = m$null.deviance, dfResidual = m$df.residual, dfNull = m$df.null, aic = m$aic,
          bic = BIC(m), logLik = as.numeric(logLik(m)), observations = nobs(m))""",
        names,
    )
    estimate = np.array(table["estimate"] if has_intercept else [0, *table["estimate"]])
    missed = violation(Objective(DATA["X"], DATA[y], options, **lines), estimate[None, 1:], estimate[:1])
    print(f"{missed:8.1e}  glm         {name}")
    assert missed < TOLERANCE, name
    return {"name": name, "X": "X", "y": y, "options": options, "fitOptions": fit_options, **table, "call": call}


def summaries():
    counts = {"y": "successes", "trials": "trials"}
    both = {**counts, "offset": "offset", "sampleWeight": "counts"}
    return [
        summary("counts", **counts),
        summary("offset", offset="offset"),
        summary("offset, no intercept", options={"fitIntercept": False}, offset="offset"),
        summary("counts and offset", **counts, offset="offset"),
        summary("counts, offset and prior weights", **both),
        summary("counts, offset and weights as copies", as_copies=True, **both),
    ]


versions = {name: version(name) for name in ["statsmodels", "glum", "scipy"]}
versions |= run_r("list(R = format(getRversion()), glmnet = format(packageVersion('glmnet')))", {"unused": 0})
result = {"versions": versions, "data": DATA, "fits": fits(), "summaries": summaries()}
FIXTURE.write_text(json.dumps(to_json(result), allow_nan=False))
