"""Writes one case, with its optimum, into the cache."""

from scipy import sparse

import datasets
import store
from generate import generate
from objective import Objective
from optimum import find_optimum
from protocol import serve


def prepare(request):
    spec = request["spec"]
    X, y = datasets.read(request["file"]) if "file" in spec else generate(spec, request["seed"])
    X = X.astype(spec["dtype"]) if sparse.issparse(X) else X.astype(spec["dtype"], order="C")
    options = spec.get("options", {})
    meta = {
        "spec": spec,
        "rows": X.shape[0],
        "cols": X.shape[1],
        "classes": int(y.max()) + 1,
        "sparse": sparse.issparse(X),
        "options": options,
        "optimum": find_optimum(Objective(X, y, options)),
    }
    store.save(request["folder"], X, y, meta)
    return meta


serve(prepare)
