// The measurements behind memory.js. Each runs in a new process and counts MB beyond the user's arrays.
import { setTimeout as sleep } from "node:timers/promises";
import { estimateGap } from "./decrement.js";
import { importLibrary } from "./library.js";
import { peakResidentMB, residentMB } from "./measure.js";
import { serve } from "./processes.js";
import { syntheticData } from "./synthetic.js";

const probes = {
  /** Never yields to the event loop, so nothing can be released on a timer. */
  repeat({ train, extraMB }, { checkpoints }) {
    const samples = [];
    for (let count = 1; count <= checkpoints.at(-1); count++) {
      train();
      if (checkpoints.includes(count)) samples.push(extraMB());
    }
    return { samples };
  },

  /** Forces no collection: the memory must return by itself. */
  async idle({ train, extraMB }, { checkpoints }) {
    train();
    const start = performance.now();
    const samples = [];
    for (const seconds of checkpoints) {
      if (seconds) await sleep(start + 1000 * seconds - performance.now());
      samples.push(extraMB());
    }
    return { samples };
  },

  once({ train, X, y }) {
    const start = performance.now();
    const model = train();
    const ms = performance.now() - start;
    return {
      ms,
      passes: model.report.passes,
      status: model.report.status,
      gap: estimateGap([{ X, y }], X.rows, model),
    };
  },
};

await serve(import.meta.url, async (request) => {
  const { X, y } = syntheticData(request.rows, request.cols);
  const beforeMB = residentMB();
  const { LogisticRegression } = await importLibrary();
  const train = () => new LogisticRegression().fit(X, y);
  const result = await probes[request.probe](
    { X, y, train, extraMB: () => residentMB() - beforeMB },
    request,
  );
  return { ...result, peakMB: peakResidentMB() - beforeMB };
});
