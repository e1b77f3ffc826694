"""Reads and writes the case folders that cache.js describes."""

import json
from pathlib import Path

import numpy as np
from scipy import sparse


def save(folder, X, y):
    """Returns the shape, as meta.json holds it."""
    is_sparse = sparse.issparse(X)
    (X.data if is_sparse else X).tofile(Path(folder, "X.bin"))
    integers = {"y": y, "indices": X.indices, "indptr": X.indptr} if is_sparse else {"y": y}
    for name, array in integers.items():
        array.astype("<i4").tofile(Path(folder, f"{name}.bin"))
    return {"rows": X.shape[0], "cols": X.shape[1], "classes": int(y.max()) + 1, "sparse": is_sparse, "lines": []}


def load(folder):
    """Returns X, y and meta, whose "lines" are the trials and offsets by name."""
    meta = json.loads(Path(folder, "meta.json").read_text())

    def read(name, dtype="<i4"):
        return np.fromfile(Path(folder, f"{name}.bin"), dtype)

    meta["lines"] = {name: read(name, "<f8") for name in meta["lines"]}
    values, shape = read("X", meta["spec"]["dtype"]), (meta["rows"], meta["cols"])
    if meta["sparse"]:
        return sparse.csr_matrix((values, read("indices"), read("indptr")), shape), read("y"), meta
    return values.reshape(shape), read("y"), meta
