import { writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { defaultSeed } from "./cache.js";
import { caseGroups } from "./cases.js";
import { ratioChart } from "./chart.js";
import { requireModules } from "./processes.js";
import { raceCrossValidation } from "./sections/cv.js";
import { raceDescent } from "./sections/descent.js";
import { raceFits } from "./sections/fit.js";
import { racePredict } from "./sections/predict.js";
import { raceRows } from "./sections/rows.js";
import { raceStartup } from "./sections/startup.js";
import { raceWidth } from "./sections/width.js";

const sections = {
  cv: raceCrossValidation,
  descent: raceDescent,
  predict: racePredict,
  rows: raceRows,
  startup: raceStartup,
  width: raceWidth,
};
const groups = Object.entries(caseGroups).map(([group, cases]) => [group, Object.keys(cases)]);
const knownNames = [...groups.flat(2), ...Object.keys(sections)];
const defaultNames = ["dense", "other", ...Object.keys(sections)];

const usage = `Usage: node bench/native/race.js [names…] [--seed N] [--reuse-peers] [--json FILE] [--chart FILE]

A name selects a group, a case or a section. Default: ${defaultNames.join(" ")}
${groups.map(([group, names]) => `  ${group}: ${names.join(" ")}`).join("\n")}

LOGIT_PYTHON and LOGIT_PYTHON_INTEL name the peers' interpreters; LOGIT_DATA, the folder of real data.`;

function main() {
  const { values: flags, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      seed: { type: "string", default: String(defaultSeed) },
      "reuse-peers": { type: "boolean" },
      json: { type: "string" },
      chart: { type: "string" },
      help: { type: "boolean" },
    },
  });
  if (flags.help) return console.log(usage);
  const unknown = positionals.find((name) => !knownNames.includes(name));
  if (unknown) throw new RangeError(`Unknown name: ${unknown}\n\n${usage}`);
  if (!/^\d+$/.test(flags.seed)) throw new RangeError(`--seed: expected a whole number, got ${flags.seed}`);
  requireModules("LOGIT_PYTHON", ["sklearn"]);

  const selected = new Set(positionals.length ? positionals : defaultNames);
  const settings = { seed: Number(flags.seed), reusePeers: flags["reuse-peers"] };
  const machine = `${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.versions.node}`;
  console.log(`${machine}, seed ${settings.seed}.`);
  const results = { machine, ...settings, fits: [] };
  for (const [group, allNames] of groups) {
    const names = allNames.filter((name) => selected.has(group) || selected.has(name));
    if (names.length) results.fits.push(...raceFits(`Fits: ${group}`, names, settings));
  }
  for (const [name, race] of Object.entries(sections)) {
    if (selected.has(name)) results[name] = race(settings);
  }
  if (flags.json) writeFileSync(flags.json, `${JSON.stringify(results, null, 1)}\n`);
  if (flags.chart) writeFileSync(flags.chart, ratioChart(results.fits.filter(({ reached }) => reached)));
}

try {
  main();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
