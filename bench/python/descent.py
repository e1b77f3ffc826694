"""The contract's plain gradient descent as a PyTorch loop, with the gradient written by hand."""

import torch

import store
from protocol import serve
from timing import best_median_ms


def descend(X, y, learning_rate, epochs, batch_size):
    rows = len(y)
    weights, intercept = torch.zeros(X.shape[1]), torch.zeros(1)
    for _ in range(epochs):
        batches = [(X, y)]
        if batch_size < rows:
            # One gather an epoch is faster than one a batch.
            order = torch.randperm(rows)
            batches = zip(X.index_select(0, order).split(batch_size), y[order].split(batch_size))
        for batch, labels in batches:
            residuals = torch.addmv(intercept, batch, weights).sigmoid_().sub_(labels)
            rate = learning_rate / len(labels)
            weights.addmv_(batch.T, residuals, beta=1 - learning_rate / rows, alpha=-rate)
            intercept.sub_(residuals.sum(), alpha=rate)
    return {"coef": [weights.tolist()], "intercept": intercept.tolist()}


@torch.inference_mode()
def race(request):
    X, y, _ = store.load(request["folder"])
    X, y, model = torch.from_numpy(X), torch.from_numpy(y).float(), {}

    def fit():
        model.update(descend(X, y, request["learningRate"], request["epochs"], request["batchSize"]))

    return {"ms": best_median_ms(fit, 3, torch.set_num_threads, request["cores"]), "model": model}


serve(race)
