const SLICE_CELLS = 250_000;

/**
 * Calls `work` on one range of rows after another, and lets the page draw in between.
 * @param {{ rows: number, cols: number }} X
 * @param {AbortSignal} signal
 * @param {(start: number, end: number) => void} work
 */
export async function inSlices({ rows, cols }, signal, work) {
  const sliceRows = Math.ceil(SLICE_CELLS / cols);
  const { port1, port2 } = new MessageChannel();
  for (let start = 0; start < rows; start += sliceRows) {
    signal.throwIfAborted();
    work(start, Math.min(rows, start + sliceRows));
    await new Promise((resolve) => {
      port1.onmessage = resolve;
      port2.postMessage(0);
    });
  }
}
