// Resident memory beyond the user's arrays, over many fits and after one. Each probe has a new process.
import { uniformCase } from "../cases.js";
import { generate } from "../generate.js";
import { importLibrary } from "../library.js";
import { inChild } from "../processes.js";
import { peakResidentMB, residentMB } from "../resident.js";
import { figure, printCells } from "../table.js";
import { pause, stopwatch } from "../timer.js";

export async function setUp(spec) {
  const { X, y } = generate(spec);
  const beforeMB = residentMB();
  const { LogisticRegression } = await importLibrary();
  const [extraMB, peakMB] = [residentMB, peakResidentMB].map((read) => () => figure(read() - beforeMB));
  return { X, y, train: () => new LogisticRegression().fit(X, y), extraMB, peakMB };
}

/** Never yields to the event loop, so nothing can be released on a timer. */
export async function repeat({ spec, checkpoints }) {
  const { train, extraMB, peakMB } = await setUp(spec);
  const cells = {};
  for (let count = 1; count <= checkpoints.at(-1); count++) {
    train();
    if (checkpoints.includes(count)) cells[`${count} fits`] = extraMB();
  }
  return { ...cells, Peak: peakMB() };
}

/** Forces no collection: the memory must return by itself. */
export async function idle({ spec, checkpoints }) {
  const { train, extraMB, peakMB } = await setUp(spec);
  train();
  const [elapsed, cells] = [stopwatch(), {}];
  for (const seconds of checkpoints) {
    if (seconds) await pause(1000 * seconds - elapsed());
    cells[`${seconds} s`] = extraMB();
  }
  return { ...cells, Peak: peakMB() };
}

export async function run() {
  const [small, large] = [uniformCase(1_000, 20), uniformCase(500_000, 100)];
  for (const [probe, spec, checkpoints] of [
    ["repeat", small, [1, 100, 1_000, 2_500, 5_000, 10_000]],
    ["repeat", large, [1, 5, 10, 25, 50]],
    ["idle", large, [0, 0.5, 1, 2, 5, 10, 20]],
  ]) {
    const title = `Resident MB beyond the data, ${figure(spec.rows)} × ${spec.cols} float32: ${probe}`;
    printCells(title, await inChild(import.meta.url, probe, { spec, checkpoints }));
  }
}
