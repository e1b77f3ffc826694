"""Parses a real data set, by file name, into its case's folder."""

import csv
import gzip
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

import store
from protocol import serve


def table(path, spec, header=0, features=slice(-1), label=-1):
    cells = np.loadtxt(path, dtype=str, delimiter=",", skiprows=header)
    return cells[:, features].astype(float) / spec.get("divisor", 1), cells[:, label]


def read_intents(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(zip(*list(csv.reader(file))[1:]))


def intent_terms(path, spec):
    """Tf-idf of words and word pairs, or raw counts of words."""
    texts, labels = read_intents(path)
    vectorizer = TfidfVectorizer(ngram_range=(1, 2)) if spec["terms"] == "tf-idf" else CountVectorizer()
    return vectorizer.fit_transform(texts).sorted_indices(), labels


def intent_embeddings(path, spec):
    """The file holds signed bytes, row for row with banking77.csv."""
    _, labels = read_intents(path.with_name("banking77.csv"))
    X = np.frombuffer(gzip.decompress(path.read_bytes()), np.int8).reshape(len(labels), -1).astype(float)
    if "positiveWord" in spec:
        labels = [spec["positiveWord"] in label for label in labels]
    return X / np.linalg.norm(X, axis=1, keepdims=True), labels


READERS = {
    "spambase.data": table,
    "UCI_Credit_Card.csv": lambda *source: table(*source, header=1, features=slice(1, -1)),
    "letterdata.csv": lambda *source: table(*source, header=1, features=slice(1, None), label=0),
    "mnist_5k.csv.gz": table,
    "a9a": lambda path, _: load_svmlight_file(str(path)),
    "banking77.csv": intent_terms,
    "banking77-embeddings.i8.gz": intent_embeddings,
}


def convert(request):
    spec = request["spec"]
    X, labels = READERS[spec["file"]](Path(request["path"]), spec)
    y = np.unique(labels, return_inverse=True)[1]
    if "rowsOfEachClass" in spec:
        part = slice(*spec["rowsOfEachClass"])
        rows = np.sort(np.concatenate([np.flatnonzero(y == label)[part] for label in range(y.max() + 1)]))
        X, y = X[rows], y[rows]
    X = X.astype(spec["dtype"]) if sparse.issparse(X) else X.astype(spec["dtype"], order="C")
    return store.save(request["folder"], X, y)


serve(convert)
