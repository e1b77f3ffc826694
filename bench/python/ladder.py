"""Finds one peer's loosest sufficient tolerance, and times it there."""

import math
import statistics

TARGET_GAP = 1e-6
FIRST_EXPONENT, LOOSEST_EXPONENT, TIGHTEST_EXPONENT = -2, 3, -12
# Three halvings of a decade leave rungs a factor of 1.33 apart.
BISECTIONS = 3
# A peer this far behind the leader, and a little more for jitter, cannot win by noise.
CONTENDER_FACTOR, JITTER_MS = 1.25, 20


class TooSlow(Exception):
    """A fit fell behind the leader and still missed the gap. A tighter one can only take longer."""


def climb(fit, exponent, best_ms, is_settled=False):
    """`fit` maps log10 of a tolerance to (ms, gap). Returns None if no tolerance suffices.

    With `is_settled`, an earlier search found `exponent`, and it stands if it still suffices.
    """
    behind_ms = CONTENDER_FACTOR * best_ms + JITTER_MS
    tried = {}

    def suffices(rung):
        if rung not in tried:
            tried[rung] = fit(rung)
        return tried[rung][1] <= TARGET_GAP

    if not (is_settled and suffices(exponent)):
        while not suffices(exponent):
            if tried[exponent][0] > behind_ms:
                raise TooSlow
            gaps = [gap for _, gap in tried.values()]
            stalled = exponent < FIRST_EXPONENT - 2 and gaps[-4:] == [gaps[-1]] * 4
            if exponent <= TIGHTEST_EXPONENT or stalled:
                return None
            exponent -= 1
        while exponent < LOOSEST_EXPONENT and suffices(exponent + 1):
            exponent += 1
        too_loose = exponent + 1
        for _ in range(BISECTIONS):
            if too_loose in tried and tried[too_loose][0] > behind_ms:
                break
            middle = (exponent + too_loose) / 2
            exponent, too_loose = (middle, too_loose) if suffices(middle) else (exponent, middle)

    runs = [tried[exponent]]
    ms = runs[0][0]
    count = 1 if ms > behind_ms else min(25, max(3, math.ceil(1000 / ms)))
    runs += [fit(exponent) for _ in range(count - 1)]
    times, gaps = zip(*runs)
    return {"ms": statistics.median(times), "gap": max(gaps), "exponent": exponent, "runs": count}
