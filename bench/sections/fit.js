// The race itself: a default fit against the fastest peer, or with --ours against another build or nothing.
import { prepareCase } from "../cache.js";
import { timeFits } from "../fitter.js";
import { racePeers } from "../peers.js";
import { TARGET_GAP } from "../referee.js";
import { exponential, figure, startTable, timeAndGap, times } from "../table.js";
import { geometricMean } from "../timer.js";

const passesOf = ({ passes }) => Number(passes.toFixed(1));
const reaches = ({ gap }) => gap <= TARGET_GAP;
/** The columns of one side's result. A side that failed says why in its first. */
const sideColumns = (side, cells) =>
  Object.fromEntries(
    Object.entries(cells).map(([title, cell], index) => [
      title,
      ({ [side]: own }) => (own.failure ? (index === 0 ? own.failure : "") : cell(own)),
    ]),
  );
const ratioCell = ({ ratio, ours, isBound }) =>
  ratio ? `${isBound ? "over " : ""}${times(ratio)}` : ours.failure || reaches(ours) ? "" : "missed the gap";

const raceColumns = {
  Data: ({ meta }) =>
    `${meta.rows.toLocaleString("en-US")} × ${meta.cols.toLocaleString("en-US")} ${meta.spec.dtype}`,
  "Fastest peer (threads)": ({ fastest }) => (fastest ? `${fastest.name} (${fastest.threads})` : "none"),
  "Peer ms (gap)": ({ fastest, reused, limitMs, isBound }) =>
    fastest ? timeAndGap({ ...fastest, reused }) : isBound ? `over ${figure(limitMs)}` : "missed the gap",
  ...sideColumns("ours", { "Our ms (gap)": timeAndGap }),
  Ratio: ratioCell,
  ...sideColumns("ours", {
    "First fit ms": ({ firstMs }) => figure(firstMs),
    "Peak MB / data MB": ({ peakMB, dataMB }) => `${figure(peakMB)} / ${figure(dataMB)}`,
    Passes: passesOf,
  }),
};

const ownColumns = sideColumns("ours", {
  ms: ({ ms }) => figure(ms),
  Passes: passesOf,
  Status: ({ status }) => status,
  Gap: ({ gap }) => exponential(gap),
  "First ms": ({ firstMs }) => figure(firstMs),
  "Peak MB": ({ peakMB }) => figure(peakMB),
});

const otherColumns = {
  ...sideColumns("other", {
    "Other ms (gap)": timeAndGap,
    "Other passes": passesOf,
    "Other first ms": ({ firstMs }) => figure(firstMs),
  }),
  "Other ÷ ours": ratioCell,
};

async function measure(name, settings) {
  const { against, oursOnly, seed } = settings;
  const { meta } = prepareCase(name, seed);
  const field = oursOnly ? {} : racePeers(name, settings);
  const [ours, other] = await timeFits([{ name }, ...(against ? [{ name, build: against }] : [])], settings);
  // Where every peer ran out of time, the limit is a floor under the fastest.
  const isBound = !oursOnly && !field.fastest && field.peers.some(({ dropped }) => dropped === "too slow");
  const rivalMs = isBound ? field.limitMs : (field.fastest ?? other)?.ms;
  return {
    name,
    meta,
    ...field,
    ours,
    other,
    isBound,
    ratio: reaches(ours) && rivalMs ? rivalMs / ours.ms : undefined,
  };
}

export async function raceFits(title, names, settings) {
  const columns = settings.oursOnly ? { ...ownColumns, ...(settings.against && otherColumns) } : raceColumns;
  const printRow = startTable(title, { Case: ({ name }) => name, ...columns });
  const results = [];
  for (const name of names) results.push(printRow(await measure(name, settings)));
  if (!results.every(({ ours }) => reaches(ours))) process.exitCode = 1;
  if (settings.oursOnly && !settings.against) return results;
  const ratios = results.map(({ ratio }) => ratio);
  const mean = ratios.every(Boolean) ? times(geometricMean(ratios)) : "none, since a case has no ratio";
  console.log(`\nGeometric mean: ${mean}.`);
  return results;
}
