// The race itself: a default fit against the fastest peer.
import { prepareCase } from "../cache.js";
import { geometricMean } from "../measure.js";
import { raceOurs } from "../ours.js";
import { racePeers } from "../peers.js";
import { exponential, figure, startTable, times } from "../table.js";

const targetGap = 1e-6;

const columns = {
  Case: ({ name }) => name,
  Data: ({ meta }) =>
    `${meta.rows.toLocaleString("en-US")} × ${meta.cols.toLocaleString("en-US")} ${meta.spec.dtype}`,
  "Fastest peer (threads)": ({ fastest }) => `${fastest.name} (${fastest.threads})`,
  "Peer ms (gap)": ({ fastest, reused }) =>
    `${figure(fastest.ms)}${reused ? "†" : ""} (${exponential(fastest.gap)})`,
  "Our ms (gap)": ({ ours }) => `${figure(ours.ms)} (${exponential(ours.gap)})`,
  Ratio: ({ ratio, reached }) => (reached ? times(ratio) : "missed the gap"),
  "First fit ms": ({ ours }) => figure(ours.firstMs),
  "Peak MB / data MB": ({ ours }) => `${figure(ours.peakMB)} / ${figure(ours.dataMB)}`,
  Passes: ({ ours }) => Number(ours.passes.toFixed(1)),
};

export function raceFits(title, names, { seed, reusePeers }) {
  const printRow = startTable(title, columns);
  const results = names.map((name) => {
    const { folder, meta } = prepareCase(name, seed);
    const field = racePeers(folder, reusePeers);
    if (!field.fastest) throw new Error(`${name}: no peer reached the gap in time`);
    const ours = raceOurs(name, seed, folder);
    const reached = ours.gap <= targetGap;
    return printRow({ name, meta, ...field, ours, reached, ratio: field.fastest.ms / ours.ms });
  });
  const allReached = results.every(({ reached }) => reached);
  const mean = times(geometricMean(results.map(({ ratio }) => ratio)));
  console.log(`\nGeometric mean: ${allReached ? mean : "none, since a fit missed the gap"}.`);
  if (results.some(({ reused }) => reused)) console.log("\n† Reused from an earlier run (--reuse-peers).");
  if (!allReached) process.exitCode = 1;
  return results;
}
