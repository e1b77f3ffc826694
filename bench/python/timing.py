"""The median of warm runs, at the better thread count."""

import statistics
import time


def median_ms(run, runs):
    run()
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        run()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def best_median_ms(run, runs, set_threads, cores):
    def with_threads(threads):
        set_threads(threads)
        return median_ms(run, runs)

    return min(map(with_threads, {1, cores}))
