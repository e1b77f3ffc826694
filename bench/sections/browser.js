// Times the same fits in Node and in a browser, and TensorFlow.js on the same page. Also weighs the bundle.

import { availableParallelism } from "node:os";
import { launch } from "../../test/runtimes/support/launch.js";
import { ISOLATED, visit } from "../../test/runtimes/support/site.js";
import { bundleSize } from "../../test/runtimes/support/size.js";
import { root } from "../../test/runtimes/support/tools.js";
import { makeData, measure } from "../browser/workload.js";
import { importLibrary } from "../library.js";
import { figure, startTable, times } from "../table.js";

async function measureInBrowser(name, cores) {
  const browser = await launch(name);
  try {
    const { error, ...results } = await visit(
      browser,
      root,
      `/bench/browser/index.html?cores=${cores}`,
      ISOLATED,
    );
    if (error) throw new Error(error);
    return { ...results, version: await browser.version() };
  } finally {
    await browser.close();
  }
}

export async function run({ browser }) {
  const cores = availableParallelism();
  const inNode = await measure(await importLibrary(), makeData(), cores);
  const { ours, theirs, version } = await measureInBrowser(browser, cores);
  const printTimes = startTable(`Milliseconds in ${version}: 500,000 × 100 float32 unless stated`, {
    Work: (name) => name,
    Node: (name) => figure(inNode[name]),
    [browser]: (name) => figure(ours[name]),
    Ratio: (name) => times(ours[name] / inNode[name]),
    "TensorFlow.js, wasm": (name) => (theirs[name] ? figure(theirs[name]) : ""),
  });
  Object.keys(inNode).forEach(printTimes);

  const printSize = startTable("Bundles", {
    Import: ({ name }) => name,
    "Minified bytes": ({ minified }) => minified,
    Gzipped: ({ gzipped }) => gzipped,
  });
  for (const name of ["LogisticRegression", "LogisticRegressionCV", "accuracy"]) {
    printSize({ name, ...(await bundleSize(name)) });
  }
  printSize({ name: "logit-wasm/predict", ...(await bundleSize("explain, loadModel", "predict")) });
  return { inNode, ours, theirs };
}
