"""Writes test/fixtures/inference-references.json: R's and statsmodels' answers, each with the call that made it.

Usage: python bench/python/inference_references.py, then `npx biome format --write test/fixtures`.
Needs statsmodels, and on the PATH an Rscript with sandwich, car, logistf and jsonlite.
"""

import json
import subprocess
from importlib.metadata import version
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from scipy.special import expit

FIXTURE = Path(__file__).parents[2] / "test/fixtures/inference-references.json"
ROWS = 90


def make_data():
    rng = np.random.default_rng(2)
    clinic = rng.integers(0, 14, ROWS)
    age = np.round(rng.normal(50, 12, ROWS), 1)
    dose = np.round(0.04 * age + rng.normal(0, 0.7, ROWS), 2)
    smoker, arm = rng.binomial(1, 0.4, ROWS), rng.integers(0, 3, ROWS)
    scores = 0.05 * (age - 50) - 0.6 * (dose - 2) + 0.7 * smoker + 0.4 * (arm - 1) + rng.normal(0, 0.6, 14)[clinic]
    y, trials = rng.binomial(1, expit(scores)), rng.integers(1, 9, ROWS)
    three = np.column_stack([0 * scores, scores, 0.5 * (dose - 2) - 0.5 * smoker]) + rng.gumbel(size=(ROWS, 3))
    return {
        "age": age,
        "dose": dose,
        "smoker": smoker,
        "arm": np.array(["a", "b", "c"])[arm],
        "rare": y * (np.arange(ROWS) % 9 == 0),
        "clinic": clinic,
        "y": y,
        "old": (age > 55).astype(int),
        "three": three.argmax(axis=1),
        "trials": trials,
        "successes": rng.binomial(trials, expit(scores)),
        "offset": np.round(rng.normal(0.3, 0.8, ROWS), 2),
        "copies": rng.integers(1, 4, ROWS),
        "survey": np.round(rng.uniform(0.2, 3, ROWS), 2),
    }


DATA = make_data()

R_HELPERS = """
suppressMessages({library(sandwich); library(logistf); library(splines)})
d <- as.data.frame(jsonlite::fromJSON(file("stdin")), stringsAsFactors = TRUE)
# glm's errors use the weights of the step before its last, so it starts again from its own answer.
settle <- function(m) update(m, start = coef(m), control = glm.control(epsilon = 1e-14))
settled <- function(m) settle(settle(m))
firth <- function(call) {
  call$control <- logistf.control(maxit = 1000, xconv = 1e-12, gconv = 1e-12, lconv = 1e-12)
  call$plcontrol <- logistpl.control(maxit = 5000, xconv = 1e-10, lconv = 1e-10)
  m <- eval(call)
  lapply(list(coef = coef(m), stdError = sqrt(diag(vcov(m))), ciLow = m$ci.lower, ciHigh = m$ci.upper, p = m$prob,
    penalised = m$loglik["full"], statistic = 2 * (m$loglik["full"] - m$loglik["null"])), unname)
}
# Where logistf's search for an interval does not converge: the definition, for an intercept and one column.
by_definition <- function(x, y) {
  X <- cbind(1, x)
  penalised <- function(b) {
    score <- drop(X %*% b)
    root <- qr.R(qr(X * sqrt(dlogis(score)), tol = 0))
    sum(plogis((2 * y - 1) * score, log.p = TRUE)) + sum(log(abs(diag(root))))
  }
  best <- coef(logistf(y ~ x, pl = FALSE, control = logistf.control(maxit = 1000, xconv = 1e-12, gconv = 1e-12)))
  profile <- function(slope) {
    at <- function(cut) penalised(c(-slope * cut, slope))
    cuts <- seq(min(x), max(x), length.out = 5000)
    optimize(at, cuts[which.max(sapply(cuts, at)) + c(-1, 1)], maximum = TRUE, tol = 1e-12)$objective
  }
  end <- function(range) uniroot(function(slope) 2 * (penalised(best) - profile(slope)) - qchisq(0.95, 1),
    best[2] * range, tol = 1e-12)$root
  unname(c(best[2], end(c(0.1, 1)), end(c(1, 20))))
}
interval <- function(m, level = 0.95) with(predict(m, d[1:5, ], se.fit = TRUE), {
  reach <- qnorm((1 + level) / 2) * se.fit
  unname(plogis(cbind(fit, fit - reach, fit + reach)))
})
test <- function(smaller, larger) with(anova(settled(smaller), settled(larger), test = "LRT")[2, ],
  list(statistic = Deviance, df = Df, p = `Pr(>Chi)`))
# The mean difference between two predictions, and its error by the delta method.
contrast <- function(m, column, from, to, span = 1, V = vcov(m)) {
  at <- function(value) {
    d[[column]][] <- value
    p <- predict(m, d, type = "response")
    X <- model.matrix(delete.response(terms(m)), d)
    apply(cbind(p, X * p * (1 - p)), 2, weighted.mean, weights(m))
  }
  change <- (at(to) - at(from)) / span
  c(change[1], sqrt(change[-1] %*% V %*% change[-1]))
}
slope <- function(m, column, ...) contrast(m, column, d[[column]] - 1e-5, d[[column]] + 1e-5, 2e-5, ...)
margins <- function(m, ...) unname(rbind(slope(m, "age", ...), slope(m, "dose", ...), contrast(m, "smoker", 0, 1, ...),
  contrast(m, "arm", "a", "b", ...), contrast(m, "arm", "a", "c", ...)))
"""

PLAIN = "settled(glm(y ~ age + dose + smoker, binomial, d))"
COUNTS = "settled(glm(cbind(successes, trials - successes) ~ age + dose + smoker + offset(offset), binomial, d))"
SURVEY = "settled(glm(y ~ age + dose + smoker, quasibinomial, d, weights = survey))"
COPIES = "settled(glm(y ~ age + dose + smoker, binomial, d[rep(seq_len(nrow(d)), d$copies), ]))"
R_CALLS = {
    "covariance": f"vcov({PLAIN})",
    "robust": f"sandwich({PLAIN})",
    "robust counts": f"sandwich({COUNTS})",
    "clustered": f"vcovCL({PLAIN}, d$clinic, type = 'HC0')",
    "clustered counts": f"vcovCL({COUNTS}, d$clinic, type = 'HC0')",
    "clustered survey": f"vcovCL({SURVEY}, d$clinic, type = 'HC0')",
    "clustered copies": f"vcovCL({COPIES}, rep(d$clinic, d$copies), type = 'HC0')",
    "vif": f"car::vif({PLAIN})",
    "vif, no intercept": "car::vif(settled(glm(y ~ age + dose + smoker - 1, binomial, d)))",
    "interval": f"interval({PLAIN})",
    "interval, counts at 0.8": f"interval({COUNTS}, 0.8)",
    "compare": f"test(glm(y ~ smoker, binomial, d), {PLAIN})",
    "compare counts": "test(glm(cbind(successes, trials - successes) ~ dose + offset(offset), binomial, d), "
    f"{COUNTS})",
    "compare with an offset": f"test(glm(y ~ age + offset(smoker), binomial, d), {PLAIN})",
    "firth": "firth(quote(logistf(y ~ age + dose + smoker, d)))",
    "firth, a separating indicator": "firth(quote(logistf(y ~ age + dose + rare, d)))",
    "firth, complete separation": "by_definition(d$age, d$old)",
    "firth, 20 rows at 0.9": "firth(quote(logistf(y ~ age + dose + smoker, d[1:20, ], alpha = 0.1)))",
    "firth, copies and offset": "firth(quote(logistf(y ~ age + dose + offset(offset), d, weights = copies)))",
    "margins": "margins(settled(glm(y ~ age + dose + smoker + arm, binomial, d)))",
    "margins, copies and offset": "margins(settled(glm(y ~ age + dose + smoker + arm + offset(offset), binomial, d,"
    " weights = copies)))",
    "margins, clustered": "{m <- settled(glm(y ~ age + dose + smoker + arm, binomial, d));"
    " margins(m, V = vcovCL(m, d$clinic, type = 'HC0'))}",
    "margins, spline and interactions": "margins(settled(glm(y ~ ns(age, df = 3) + dose + smoker + arm + dose:arm"
    " + dose:smoker, binomial, d)))",
}

PYTHON_CALLS = {
    "three classes": "three.cov_params()",
    "three classes, clustered": "fit_three(cov_type='cluster', cov_kwds={'groups': clinic, 'use_correction': False})"
    ".cov_params() * 14 / 13",
    "three classes, vif": "[1 / (1 - sm.WLS(X[:, j], np.delete(X, j, 1), 1 - (three.predict() ** 2).sum(1)).fit().rsquared)"
    " for j in (1, 2, 3)]",
    "three classes, margins": "(lambda m: [m.margeff, m.margeff_se])(fit_three(X[:, :3]).get_margeff())",
    "margins of a matrix": "(lambda m: [m.margeff, m.margeff_se])(sm.Logit(y, X).fit(disp=0).get_margeff(dummy=True))",
}


def from_r():
    calls = ", ".join(f"`{name}` = unname_matrix({call})" for name, call in R_CALLS.items())
    program = f"""{R_HELPERS}
      unname_matrix <- function(value) if (is.list(value)) value else unname(value)
      versions <- lapply(c(sandwich = "sandwich", car = "car", logistf = "logistf", R = "base"), function(name) format(packageVersion(name)))
      cat(jsonlite::toJSON(list(versions = versions, {calls}), digits = I(14), auto_unbox = TRUE))"""
    script = FIXTURE.with_suffix(".R")
    script.write_text(program)
    try:
        table = json.dumps({name: column.tolist() for name, column in DATA.items()})
        return json.loads(subprocess.check_output(["Rscript", script], input=table, text=True))
    finally:
        script.unlink()


def from_statsmodels():
    X = sm.add_constant(np.column_stack([DATA[name] for name in ["age", "dose", "smoker"]]))

    def fit_three(rows=X, **options):
        return sm.MNLogit(DATA["three"], rows).fit(disp=0, **options)

    names = {**DATA, "np": np, "sm": sm, "X": X, "fit_three": fit_three, "three": fit_three()}
    return {name: np.asarray(eval(call, names)).tolist() for name, call in PYTHON_CALLS.items()}


values = from_r() | from_statsmodels()
result = {
    "versions": {**values["versions"], "statsmodels": version("statsmodels")},
    "data": {name: column.tolist() for name, column in DATA.items()},
    "answers": {name: {"call": call, "value": values[name]} for name, call in (R_CALLS | PYTHON_CALLS).items()},
}
FIXTURE.write_text(json.dumps(result, allow_nan=False))
