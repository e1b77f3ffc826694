import { existsSync, readFileSync } from "node:fs";

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

export function timeMs(run) {
  const start = performance.now();
  run();
  return performance.now() - start;
}

/** The median of about a second of runs, within the peers' cap of 25, after a second for the JIT to warm up. */
export function warmMedianMs(run) {
  for (const end = performance.now() + 1000; performance.now() < end; ) run();
  const runs = Math.min(25, Math.max(5, Math.ceil(1000 / timeMs(run))));
  return median(Array.from({ length: runs }, () => timeMs(run)));
}

export const residentMB = () => process.memoryUsage.rss() / 1e6;

export function peakResidentMB() {
  // On Linux, maxRSS starts at the parent's peak; VmHWM is this process's own.
  const status = "/proc/self/status";
  const own = existsSync(status) && readFileSync(status, "utf8").match(/VmHWM:\s*(\d+)/)?.[1];
  return (Number(own || process.resourceUsage().maxRSS) * 1024) / 1e6;
}

/** The median of each figure, over three runs, for each contestant. They take turns, so that a busy spell hits all alike. */
export function raceProcesses(contestants) {
  const rounds = Array.from({ length: 3 }, () =>
    contestants.map((run) => {
      const start = performance.now();
      return { ...run(), seconds: (performance.now() - start) / 1000 };
    }),
  );
  return contestants.map((_, index) =>
    Object.fromEntries(
      Object.keys(rounds[0][index]).map((key) => [key, median(rounds.map((round) => round[index][key]))]),
    ),
  );
}

/** The median of the later half of the runs that fit in a second, and of six at least. */
export async function laterMedianMs(run) {
  const spans = [];
  for (const end = performance.now() + 1000; spans.length < 6 || performance.now() < end; ) {
    const start = performance.now();
    await run();
    spans.push(performance.now() - start);
  }
  return median(spans.slice(spans.length >> 1));
}
