"""Vowpal Wabbit and River on a file of events: progressive log loss, or microseconds an event."""

import json
import sys
import time
from itertools import islice

import vowpalwabbit

RIVER_EVENTS = 10_000


def run_wabbit(file, flags=""):
    """One pass, from the cache file once there is one. Returns the mean loss, and the wall and processor time."""
    start, processor_start = time.perf_counter(), time.process_time()
    learner = vowpalwabbit.Workspace(f"-d {file} --cache -b 20 --loss_function logistic --quiet {flags}")
    seconds, processor_seconds = time.perf_counter() - start, time.process_time() - processor_start
    loss, events = learner.get_sum_loss(), learner.get_weighted_examples()
    learner.finish()
    return loss / events, 1e6 * seconds / events, 1e6 * processor_seconds / events


def time_river(file):
    """River's default learner, made to cost only an event's entries. In conda-forge's 0.13, number * VectorDict
    raises, and both the mask on the weights and their subtraction visit them all, which takes milliseconds."""
    from river import linear_model, optim, utils

    class Descent(optim.SGD):
        def _step_with_vector(self, w, g):
            rate = self.learning_rate
            for key, part in g.items():
                w[key] = w.get(key, 0) - rate * part
            return w

    class River(linear_model.LogisticRegression):
        def _eval_gradient_one(self, x, y, w):
            slope = float(utils.math.clamp(w * self.loss.gradient(y, self._raw_dot_one(x)), -1e12, 1e12))
            return utils.VectorDict(x) * slope, slope

        def learn_one(self, x, y):
            self._fit(x, y, 1.0, get_grad=self._eval_gradient_one)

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
if request["task"] == "loss":
    print(json.dumps({"Vowpal Wabbit": run_wabbit(file)[0], "Its FTRL": run_wabbit(file, "--ftrl")[0]}))
elif request["task"] == "wabbit":
    _, wall, processor = run_wabbit(file)
    print(json.dumps({"Vowpal Wabbit": wall, "Its two threads together": processor}))
else:
    print(json.dumps({"River": time_river(file)}))
