"""Writes test/fixtures/feature-references.json: what R and scikit-learn make of a made-up table.

Run it from the project's root, with Rscript on the path.
"""

import json
import subprocess

import numpy as np
import sklearn
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import KBinsDiscretizer

ROWS = 120
FORMULAS = [
    "relevel(arm, 'control') + x",
    "arm * device",
    "relevel(arm, 'control') * x",
    "arm + arm:x",
    "arm + arm:device",
    "arm:x + device - 1",
    "arm * device * x",
    "x * income",
    "ns(income, df = 1)",
    "ns(income, df = 4)",
    "ns(income, df = 7) + x",
    "device * ns(income, df = 3)",
    "cut(income, c(-Inf, 20, 40, Inf), right = FALSE) * x",
]
TEXTS = [
    "Win a FREE prize now!!! Free entry, call 0800-123",
    "see you at lunch; don't be late",
    "Café crème ou thé? ÇA dépend, naïve_user",
    "Привет, как дела? Как ДЕЛА",
    "a b c",
    "free lunch\tfor  you 😀ok x² 𝒜𝒷 𝒸",
    "call me at 5 or at 10",
]
LATER_TEXTS = ["FREE free free lunch tomorrow", "nothing known", "как café"]
VECTORIZERS = [
    ({}, {}),
    ({"ngrams": 3}, {"ngram_range": (1, 3)}),
    ({"ngrams": 2, "minCount": 2}, {"ngram_range": (1, 2), "min_df": 2}),
    ({"characters": [2, 4]}, {"analyzer": "char_wb", "ngram_range": (2, 4)}),
    ({"characters": [4, 5], "minCount": 2}, {"analyzer": "char_wb", "ngram_range": (4, 5), "min_df": 2}),
]
IDS = ["u", "u1", "u17", "user", "user_", "17", "-2.5", "true", "é", "用户😀", "long" * 100]

random = np.random.default_rng(5)
table = {
    "arm": random.choice(["a", "control", "b"], ROWS).tolist(),
    "device": random.choice(["phone", "desk"], ROWS).tolist(),
    "x": random.normal(size=ROWS).round(2).tolist(),
    "income": np.exp(random.normal(3.4, 0.6, ROWS)).round(1).tolist(),
}
score = np.array(table["x"]) * 0.5 + np.sin(np.array(table["income"]) / 15)
y = (random.random(ROWS) < 1 / (1 + np.exp(-score))).astype(int).tolist()
later = {"arm": ["a", "b", "control", "b"], "device": ["desk", "phone", "desk", "desk"],
         "x": [0.3, -1, 2, 0], "income": [-10, 20, 33.3, 180]}


def frame(columns):
    vectors = (f"{name} = c({json.dumps(cells)[1:-1]})" for name, cells in columns.items())
    return f"data.frame({', '.join(vectors)}, stringsAsFactors = TRUE)"


def run_r(lines):
    done = subprocess.run(["Rscript", "-"], input="\n".join(lines), text=True, capture_output=True, check=True)
    return done.stdout.splitlines()


def fit_in_r():
    lines = ["library(splines)", f"d <- {frame({**table, 'y': y})}", f"later <- {frame(later)}",
             "show <- function(v) cat(sprintf('%.12g', v), '\\n')"]
    for formula in FORMULAS:
        lines += [f"m <- glm(y ~ {formula}, binomial, d, control = list(epsilon = 1e-14))",
                  "show(coef(m)); show(deviance(m)); show(predict(m, later))"]
    rows = iter([float(word) for word in line.split()] for line in run_r(lines))
    return {formula: {"coef": next(rows), "deviance": next(rows)[0], "later": next(rows)} for formula in FORMULAS}


def vectorize(options, arguments):
    vectorizer = TfidfVectorizer(**arguments).fit(TEXTS)
    tokens = vectorizer.get_feature_names_out()
    rows = vectorizer.transform(TEXTS + LATER_TEXTS)
    return {"options": options, "call": repr(vectorizer), "tokenCount": len(tokens),
            "rows": [{tokens[at]: round(value, 14) for at, value in zip(row.indices, row.data)} for row in rows]}


binner = KBinsDiscretizer(6, encode="ordinal", quantile_method="linear").fit(np.c_[table["income"]])
hasher = FeatureHasher(2**20, input_type="string", alternate_sign=False)
references = {
    "versions": {"R": run_r(["cat(as.character(getRversion()))"])[0], "scikit-learn": sklearn.__version__},
    "table": table, "y": y, "later": later, "glm": fit_in_r(),
    "texts": TEXTS, "laterTexts": LATER_TEXTS, "tfidf": [vectorize(*pair) for pair in VECTORIZERS],
    "bins": {"call": repr(binner), "edges": binner.bin_edges_[0][1:-1].tolist(),
             "codes": binner.transform(np.c_[table["income"]])[:, 0].astype(int).tolist()},
    "hashed": {"call": repr(hasher), "ids": IDS, "columns": hasher.transform([[one] for one in IDS]).indices.tolist()},
}
with open("test/fixtures/feature-references.json", "w", encoding="utf8") as file:
    json.dump(references, file, ensure_ascii=False)
