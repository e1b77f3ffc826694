"""Parses the real data sets, by file name."""

from pathlib import Path

import numpy as np
from sklearn.datasets import load_svmlight_file


def table(path, header=0, features=slice(-1), label=-1, divisor=1):
    cells = np.loadtxt(path, dtype=str, delimiter=",", skiprows=header)
    return cells[:, features].astype(float) / divisor, cells[:, label]


READERS = {
    "spambase.data": table,
    "UCI_Credit_Card.csv": lambda path: table(path, header=1, features=slice(1, -1)),
    "letterdata.csv": lambda path: table(path, header=1, features=slice(1, None), label=0),
    "mnist_5k.csv.gz": lambda path: table(path, divisor=255),
    "a9a": load_svmlight_file,
}


def read(path):
    X, labels = READERS[Path(path).name](path)
    return X, np.unique(labels, return_inverse=True)[1]
