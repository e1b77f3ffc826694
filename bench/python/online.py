"""Vowpal Wabbit and River on a file of events: progressive log loss, or microseconds an event."""

import json
import statistics
import sys
import time
from itertools import islice

import vowpalwabbit
from river import linear_model, optim, utils

RIVER_EVENTS = 10_000


# In conda-forge's build of River 0.13, number * VectorDict raises. These are its defaults, with that product reversed.
class Descent(optim.SGD):
    def _step_with_vector(self, w, g):
        w -= g * self.learning_rate
        return w


class River(linear_model.LogisticRegression):
    def _eval_gradient_one(self, x, y, w):
        slope = float(utils.math.clamp(w * self.loss.gradient(y, self._raw_dot_one(x)), -1e12, 1e12))
        return utils.VectorDict(x) * slope, slope


def run_wabbit(file, flags=""):
    """One pass, from the cache file once there is one. Returns the mean loss, and microseconds an event."""
    start = time.perf_counter()
    learner = vowpalwabbit.Workspace(f"-d {file} --cache -b 20 --loss_function logistic --quiet {flags}")
    seconds = time.perf_counter() - start
    loss, events = learner.get_sum_loss(), learner.get_weighted_examples()
    learner.finish()
    return loss / events, 1e6 * seconds / events


def time_river(file):
    with open(file) as lines:
        words = [line.split() for line in islice(lines, RIVER_EVENTS)]
    events = [({key: float(x) for key, x in (entry.split(":") for entry in row[2:])}, row[0] == "1") for row in words]
    learner = River(optimizer=Descent(0.01))
    start = time.perf_counter()
    for x, y in events:
        learner.learn_one(x, y)
    return 1e6 * (time.perf_counter() - start) / len(events)


request = json.load(sys.stdin)
file = request["file"]
loss, _ = run_wabbit(file)
if request["task"] == "loss":
    print(json.dumps({"Vowpal Wabbit": loss, "Its FTRL": run_wabbit(file, "--ftrl")[0]}))
else:
    wabbit = statistics.median(run_wabbit(file)[1] for _ in range(3))
    print(json.dumps({"Vowpal Wabbit": wabbit, "River": time_river(file)}))
