// The one runner. `npm run bench -- --help` lists what it measures.
import { writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { defaultSeed, optimumOf } from "./cache.js";
import { caseGroups, cases, optionCases } from "./cases.js";
import { ratioChart } from "./chart.js";
import { inChild } from "./processes.js";
import { raceFits } from "./sections/fit.js";

/** Each is a file in sections/ that exports `run`. */
const sections = {
  options: "trials, offset, standardize, penaltyFactor and bounds, against a plain fit and glum",
  cv: "ten values of C over five folds, against scikit-learn",
  "cv-few-shot": "default cross-validation of few-shot, against scikit-learn's",
  descent: "gradient descent, against a PyTorch loop",
  predict: "predictProba, against scikit-learn",
  scoring: "logit-wasm/predict: a first prediction in new processes, and a record after that",
  rows: "what number[][] adds to a fit",
  startup: "import and first fit, in new processes",
  width: "every path at three sizes, against Python",
  inference: "summaries, marginal effects and intervals at three sizes, against statsmodels",
  deciding: "metrics, evaluate, crossValidate and explain at three sizes, against scikit-learn",
  firth: "Firth's method at three sizes, against logistf; needs it in the Rscript on the PATH",
  online: "progressive log loss, against Vowpal Wabbit",
  "online-speed": "microseconds an event, against Vowpal Wabbit and River",
  kernel: "passes and epochs on one thread, against a read-only loop and JavaScript libraries",
  threads: "a pass at each thread count",
  stream: "a fit to a stream of --gigabytes",
  memory: "resident memory over many fits, and after one",
  huge: "first fits of up to 6 GB; needs 14 GB of memory",
  soak: "--minutes of fits, aborts and errors; fails if memory or threads grow",
  cores: "from 500 MB of CSV to a model, on one core and on all; needs taskset",
  parquet: "from Parquet files to a model, against pandas and Spark MLlib",
  csv: "from a CSV file to a model, against pandas and scikit-learn",
  commands: "each command at three sizes, against Python",
  features: "from texts to a model, against scikit-learn, and hashed records",
  browser: "the same fits in Node and in --browser; needs scripts/install-runtimes.sh",
  ml: "logit-wasm/ml, against the original; this and the rest need npm ci --prefix test/adapters",
  natural: "logit-wasm/natural, against the original",
  tables: "fits to Arrow tables and tensors, against flat arrays",
  "adapter-width": "every adapter at three sizes",
};
const groups = Object.fromEntries(Object.entries(caseGroups).map(([name, own]) => [name, Object.keys(own)]));
const list = (entries) => entries.map(([name, text]) => `  ${name.padEnd(18)}${text}`).join("\n");

const usage = `Usage: npm run bench -- [names…] [flags]

A name is a group, a case or a section. The default is every group.

${list(Object.entries(groups).map(([name, own]) => [name, own.join(" ")]))}

${list(Object.entries(sections))}

  --ours            No peers, in cases and in options, cv, cv-few-shot, descent, predict, online, online-speed and kernel
  --against DIR     Time the cases in turns with another build's dist folder; implies --ours
  --build DIR       Measure this dist folder in place of our own
  --options JSON    More model options for the cases, such as '{"threads":1}'
  --rounds N        Turns of warm fits: 5, or 1 for a long fit
  --limit SECONDS   End any one fit of a case after this long (30)
  --prepare         Only cache the cases' data and optima
  --reuse-peers     Take the peers' times, marked †, from an earlier run
  --winners         Time only the peer that won each case in an earlier run, at its tolerance
  --seed N          Of generated cases (${defaultSeed})
  --json FILE, --chart FILE

LOGIT_PYTHON and LOGIT_PYTHON_INTEL name the peers' interpreters, LOGIT_DATA the folder of real data, and
LOGIT_CACHE that of cached cases. Once a case is cached, --ours needs no Python.`;

function readArguments() {
  const text = (value) => ({ type: "string", ...(value !== undefined && { default: String(value) }) });
  const toggle = { type: "boolean" };
  const { values: flags, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      ...{ ours: toggle, prepare: toggle, "reuse-peers": toggle, winners: toggle, help: toggle },
      ...{ against: text(), build: text(), options: text("{}"), rounds: text(), json: text(), chart: text() },
      ...{
        limit: text(30),
        seed: text(defaultSeed),
        gigabytes: text(20),
        minutes: text(10),
        browser: text("Chromium"),
      },
    },
  });
  const unknown = positionals.find(
    (name) => ![groups, cases, sections].some((own) => Object.hasOwn(own, name)),
  );
  if (unknown) throw new RangeError(`Unknown name: ${unknown}\n\n${usage}`);
  function number(flag, pattern = /^\d*\.?\d+$/, kind = "number") {
    if (flags[flag] === undefined) return undefined;
    if (pattern.test(flags[flag]) && flags[flag] > 0) return Number(flags[flag]);
    throw new RangeError(`--${flag}: expected a ${kind} above 0, got ${flags[flag]}`);
  }
  const whole = (flag) => number(flag, /^\d+$/, "whole number");
  const settings = {
    ...{ seed: whole("seed"), rounds: whole("rounds"), limitSeconds: number("limit") },
    ...{
      oursOnly: Boolean(flags.ours || flags.against),
      against: flags.against,
      reusePeers: flags["reuse-peers"],
      winnersOnly: flags.winners,
    },
    ...{ gigabytes: number("gigabytes"), minutes: number("minutes"), browser: flags.browser },
    extraOptions: JSON.parse(flags.options),
  };
  return { flags, settings, names: positionals.length > 0 ? positionals : Object.keys(groups) };
}

async function main() {
  const { flags, settings, names } = readArguments();
  if (flags.help) return console.log(usage);
  if (flags.prepare) {
    const members = { ...groups, options: Object.keys(optionCases) };
    for (const name of names.flatMap((own) => members[own] ?? own))
      console.log(name, optimumOf(name, settings.seed));
    return;
  }
  if (flags.build) process.env.LOGIT_BUILD = resolve(flags.build);
  const machine = `${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.versions.node}`;
  console.log(`${machine}, seed ${settings.seed}.`);

  const results = { machine, ...settings, fits: [] };
  const tables = names.filter((name) => name in groups).map((name) => [`Fits: ${name}`, groups[name]]);
  const singles = names.filter((name) => name in cases);
  if (singles.length > 0) tables.push(["Fits", singles]);
  for (const [title, own] of tables) results.fits.push(...(await raceFits(title, own, settings)));
  for (const name of names.filter((own) => own in sections)) {
    const options = name === "soak" ? { execArgv: ["--expose-gc"] } : {};
    results[name] = await inChild(new URL(`sections/${name}.js`, import.meta.url), "run", settings, options);
  }
  if (flags.json) writeFileSync(flags.json, `${JSON.stringify(results, null, 1)}\n`);
  if (flags.chart) {
    const byName = new Map(results.fits.filter(({ ratio }) => ratio).map((fit) => [fit.name, fit]));
    writeFileSync(flags.chart, ratioChart([...byName.values()]));
  }
}

await main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
