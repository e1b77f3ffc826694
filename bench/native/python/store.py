"""Reads and writes the case folders that cache.js describes."""

import json
import shutil
from pathlib import Path

import numpy as np
from scipy import sparse


def save(folder, X, y, meta):
    folder = Path(folder)
    # Peer times for an earlier version of the case must go with it.
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (X.data if meta["sparse"] else X).tofile(folder / "X.bin")
    integers = {"y": y, "indices": X.indices, "indptr": X.indptr} if meta["sparse"] else {"y": y}
    for name, array in integers.items():
        array.astype("<i4").tofile(folder / f"{name}.bin")
    # Written last, so that an interrupted run leaves no valid case.
    (folder / "meta.json").write_text(json.dumps(meta, indent=1))


def load(folder):
    meta = json.loads(Path(folder, "meta.json").read_text())

    def read(name, dtype="<i4"):
        return np.fromfile(Path(folder, f"{name}.bin"), dtype)

    values, shape = read("X", meta["spec"]["dtype"]), (meta["rows"], meta["cols"])
    if meta["sparse"]:
        return sparse.csr_matrix((values, read("indices"), read("indptr")), shape), read("y"), meta
    return values.reshape(shape), read("y"), meta
