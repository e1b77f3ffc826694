// Times the same fits in Node and in a browser, and TensorFlow.js on the same page. Also weighs the bundle.

import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import * as library from "../../dist/index.js";
import { launch } from "../../test/runtimes/support/launch.js";
import { ISOLATED, visit } from "../../test/runtimes/support/site.js";
import { bundleSize } from "../../test/runtimes/support/size.js";
import { root } from "../../test/runtimes/support/tools.js";
import { makeData, measure } from "./workload.js";

const { values } = parseArgs({
  options: { browser: { type: "string", default: "Chromium" }, repeats: { type: "string", default: "7" } },
});
const plan = { repeats: Number(values.repeats), cores: availableParallelism() };

async function measureInBrowser() {
  const browser = await launch(values.browser);
  try {
    const path = `/bench/browser/index.html?plan=${encodeURIComponent(JSON.stringify(plan))}`;
    const { error, ...times } = await visit(browser, root, path, ISOLATED);
    if (error) throw new Error(error);
    return { ...times, version: await browser.version() };
  } finally {
    await browser.close();
  }
}

const inNode = await measure(library, makeData(), plan);
const { ours, theirs, version } = await measureInBrowser();

console.log(
  `500,000 × 100 float32 unless stated, in milliseconds. ${cpus()[0].model}, Node ${process.version}, ${version}.\n`,
);
console.log(`| | Node | ${values.browser} | Ratio | TensorFlow.js, wasm |\n|---|---|---|---|---|`);
for (const [name, time] of Object.entries(inNode)) {
  const cells = [
    time.toFixed(2),
    ours[name].toFixed(2),
    (ours[name] / time).toFixed(2),
    theirs[name]?.toFixed(0),
  ];
  console.log(`| ${[name, ...cells].join(" | ")} |`);
}

console.log("\n| Import | Minified bytes | Gzipped |\n|---|---|---|");
for (const name of ["LogisticRegression", "LogisticRegressionCV", "accuracy"]) {
  const { minified, gzipped } = await bundleSize(name);
  console.log(`| ${name} | ${minified} | ${gzipped} |`);
}
