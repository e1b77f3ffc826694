"""Times peers at the target gap, each in a process of its own, and drops those that cannot win."""

import math
import multiprocessing
import signal
import time
import warnings
from typing import Callable, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from ladder import FIRST_EXPONENT, TARGET_GAP, TooSlow, climb

# A fit is killed at this many times the leader's time, plus a grace for jitter. That leaves room for a
# winner whose first sufficient rung is a whole decade tighter than it needs.
PRUNE_FACTOR, GRACE_MS = 1.75, 100
WARM_UP_SECONDS = 60
# Threads slow down only short fits, so in longer ones a peer killed on all cores is not tried on one.
LONG_MS = 1000
# Fits that take this long keep their tolerance from one thread count to the next.
SETTLED_MS = 300
# Forking spares each peer the imports. It is safe because this process never starts a thread pool.
processes = multiprocessing.get_context("fork")


class Peer(NamedTuple):
    name: str
    # From a tolerance to an estimator.
    make: Callable
    # For the native libraries, the most first.
    thread_counts: list
    first_rung: int = FIRST_EXPONENT
    # A result whose tolerance is to be kept.
    earlier: dict = {}


def contend(peer, threads, case, limit_ms, best_ms, earlier, rung, outbox):
    """Keeps in `rung` the tolerance from which the same peer's next thread count should start."""
    X, y, gap_of = case
    threadpool_limits(threads)
    limit_ms = min(limit_ms, PRUNE_FACTOR * best_ms + GRACE_MS)

    def climb_in(dtype, exponent, is_settled=False):
        def fit(exponent):
            model = peer.make(10.0**exponent)
            # The alarm's default action ends the process even inside native code.
            signal.setitimer(signal.ITIMER_REAL, limit_ms / 1000)
            start = time.perf_counter()
            model.fit(X.astype(dtype, copy=False), y)
            ms = 1000 * (time.perf_counter() - start)
            signal.setitimer(signal.ITIMER_REAL, 0)
            gap = gap_of(model)
            if gap > TARGET_GAP:
                rung.value = math.floor(exponent)
            return ms, gap

        result = climb(fit, exponent, best_ms, is_settled)
        return result and {**result, "converted": dtype != X.dtype}

    # Lazy imports and thread pools start here, on a corner of the data, outside the time limit.
    signal.alarm(WARM_UP_SECONDS)
    rows = np.concatenate([np.flatnonzero(y == label)[:50] for label in np.unique(y)[:3]])
    peer.make(1e-1).fit(X[rows][:, :16], y[rows])
    try:
        if earlier.get("ms", 0) > SETTLED_MS:
            result = climb_in(np.float64 if earlier["converted"] else X.dtype, earlier["exponent"], True)
        else:
            result = climb_in(X.dtype, rung.value)
        if result is None and X.dtype == np.float32:
            # Where float32 cannot reach the gap, a user would convert and pay for that.
            result = climb_in(np.float64, peer.first_rung)
        outbox.put(result or {"dropped": "never reached the gap"})
    except TooSlow:
        outbox.put({"dropped": "behind before the gap"})


def hold_contest(peers, X, y, gap_of, limit_ms, best_ms=math.inf):
    """`gap_of` judges a fitted estimator. Returns one result for each peer and thread count."""
    warnings.simplefilter("ignore")
    results = []
    for peer in peers:
        rung, result = processes.Value("i", peer.first_rung, lock=False), peer.earlier
        for threads in peer.thread_counts:
            if result.get("dropped") == "too slow" and best_ms > LONG_MS:
                break
            outbox = processes.SimpleQueue()
            arguments = peer, threads, (X, y, gap_of), limit_ms, best_ms, result, rung, outbox
            process = processes.Process(target=contend, args=arguments)
            process.start()
            process.join()
            reason = "too slow" if process.exitcode == -signal.SIGALRM else "crashed"
            result = outbox.get() if process.exitcode == 0 else {"dropped": reason}
            best_ms = min(best_ms, result.get("ms", math.inf))
            results.append({"name": peer.name, "threads": threads, **result})
    return results
