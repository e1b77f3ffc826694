"""The peer of sections/csv.js and sections/commands.js: pandas and scikit-learn as they are usually written, with their defaults."""

import json
import pickle
import re
import time
from pathlib import Path

import pandas as pd
from protocol import serve
from sklearn.linear_model import LogisticRegression


def read(path, engine=None):
    X = pd.read_parquet(path) if Path(path).is_dir() else pd.read_csv(path, engine=engine)
    return X, X.pop("y")


def split(request):
    """Writes a CSV file's rows as eight Parquet files, in a folder beside it."""
    table = pd.read_csv(request["data"], engine="pyarrow")
    draft = Path(request["data"] + ".draft")
    draft.mkdir(exist_ok=True)
    for part in range(8):
        table[part * len(table) // 8 : (part + 1) * len(table) // 8].to_parquet(draft / f"{part}.parquet", index=False)
    draft.rename(request["data"] + ".parts")


def train_by_pyarrow(request):
    return train(request, "pyarrow")


def train(request, engine=None):
    X, y = read(request["data"], engine)
    model = LogisticRegression()
    text = list(X.select_dtypes(exclude="number"))
    if text:
        from sklearn.compose import make_column_transformer
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import OneHotEncoder

        encoder = make_column_transformer((OneHotEncoder(), text), remainder="passthrough", verbose_feature_names_out=False)
        model = make_pipeline(encoder, model)
    Path(request["theirs"]).write_bytes(pickle.dumps(model.fit(X, y)))
    return usage()


def predict(request):
    model = pickle.loads(Path(request["theirs"]).read_bytes())
    X, _ = read(request["data"])
    scored = pd.DataFrame(model.predict_proba(X))
    scored.insert(0, "prediction", model.predict(X))
    scored.to_csv(request["output"], index=False)
    return usage()


def evaluate(request):
    from sklearn import metrics

    model = pickle.loads(Path(request["theirs"]).read_bytes())
    X, y = read(request["data"])
    positive = model.predict_proba(X)[:, 1]
    figures = [metrics.log_loss(y, positive), metrics.roc_auc_score(y, positive), metrics.confusion_matrix(y, positive >= 0.5)]
    Path(request["output"]).write_text(str(figures))
    return usage()


def summary(request):
    import statsmodels.api as sm

    X, y = read(request["data"])
    design = sm.add_constant(pd.get_dummies(X, drop_first=True, dtype=float))
    Path(request["output"]).write_text(str(sm.Logit(y, design).fit(disp=0).summary()))
    return usage()


def gaps(request):
    """Each model's objective against the better of the two."""
    from objective import Objective

    X, y = read(request["data"])
    theirs = pickle.loads(Path(request["theirs"]).read_bytes())
    ours = json.loads(Path(request["ours"]).read_text())
    coef = ours["coef"][0]
    if hasattr(theirs, "steps"):
        encoder, theirs = theirs[0], theirs[1]
        # Our columns are in the file's order, and the encoder puts the numbers last.
        numbers = X.select_dtypes("number").shape[1]
        X, coef = encoder.transform(X), coef[numbers:] + coef[:numbers]
    else:
        X = X.to_numpy()
    objective = Objective(X, y.to_numpy(), {})
    values = {"ours": objective(coef, ours["intercept"]), "theirs": objective(theirs.coef_, theirs.intercept_)}
    if "spark" in request:
        values["spark"] = objective(request["spark"]["coef"], [request["spark"]["intercept"]])
    return {name: value / min(values.values()) - 1 for name, value in values.items()}


def usage():
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    return {"cpuSeconds": time.process_time(), "peakMB": int(peak) * 1024 / 1e6}


tasks = {task.__name__: task for task in [split, train, train_by_pyarrow, predict, evaluate, summary, gaps]}
serve(lambda request: tasks[request["task"]](request))
