// A progress bar on standard error, where that is a terminal.

import { SingleBar } from "cli-progress";
import type { Options, Progress } from "../model/options.ts";
import { percent } from "../report/wording.ts";

/** Shows the bar while `work` runs. `work` reports the share that is done, and a few words. */
export async function withBar<Result>(
  title: string,
  work: (show: (share: number, status: string) => void) => Result | Promise<Result>,
): Promise<Result> {
  const format = `${title.padEnd(12)} {bar} {status}`;
  // With `linewrap` off, an interrupt would leave the terminal unable to wrap lines.
  const bar = new SingleBar({ format, barsize: 20, linewrap: true, clearOnComplete: true, fps: 20 });
  bar.start(1, 0, { status: "" });
  let hasShown = false;
  try {
    return await work((share, status) => {
      bar.update(share, { status });
      // The bar skips updates that come soon after its start, which would be all those of a quick fit.
      if (!hasShown && process.stderr.isTTY) bar.render();
      hasShown = true;
    });
  } finally {
    bar.stop();
  }
}

/** Nobody knows how many iterations a fit will take, so the bar shows how near the steps have shrunk to `tol`. */
export function followFit(
  { tol = 1e-6, epochs }: Options,
  show: (share: number, status: string) => void,
): (progress: Progress) => void {
  let [before, share] = [Infinity, 0];
  return ({ iteration, loss, errorRate }) => {
    const shrunk = Math.log(Math.abs(before / loss - 1)) / Math.log(tol);
    share = Math.min(1, Math.max(share, shrunk || 0, epochs ? iteration / epochs : 0));
    before = loss;
    show(share, `iteration ${iteration}, error rate ${percent(errorRate)}`);
  };
}
