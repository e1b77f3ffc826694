// Every path through the library at three sizes, each beside its counterpart in python/width.py.
import { availableParallelism } from "node:os";
import { loadCase, prepareCase, remember } from "../cache.js";
import { widthRows } from "../cases.js";
import { forms, sliceRows } from "../generate.js";
import { importLibrary } from "../library.js";
import { inChild, requireModules, runPython } from "../processes.js";
import { figure, startTable, times } from "../table.js";
import { medianMs } from "../timer.js";

const BATCH_ROWS = 256;
const CHUNK_ROWS = 10_000;

function* pieces(X, y, size) {
  for (let first = 0; first < X.rows; first += size) yield sliceRows({ X, y }, first, first + size);
}

function keepLarge({ data, rows, cols }) {
  const [values, indices, indptr] = [[], [], [0]];
  for (const [at, value] of data.entries()) {
    if (value > 1) [values[values.length], indices[indices.length]] = [value, at % cols];
    if (at % cols === cols - 1) indptr.push(values.length);
  }
  return {
    values: Float64Array.from(values),
    indices: Int32Array.from(indices),
    indptr: Int32Array.from(indptr),
    rows,
    cols,
  };
}

const toRecord = ([a, b, c, d, e, f, g, h]) => ({
  ...{ a, b, c, d, e: e > 1 ? null : e },
  ...{ f: f > 0, g: `g${Math.floor(2 * g)}`, h: `h${Math.floor(40 * h)}` },
});

/** Each entry prepares its input, and returns what is timed. */
function pathsFor(logit, { X, y }, many) {
  const { data, rows } = X;
  const model = (options) => new logit.LogisticRegression(options);
  const nested = () => forms["number[][]"](X);
  const records = () => JSON.parse(JSON.stringify(nested().map(toRecord)));
  const fitTo =
    (input, options, labels = y) =>
    () =>
      model(options).fit(input, labels);
  const predict = (method, input, labels = y) => {
    const fitted = model().fit(input, labels);
    return () => fitted[method](input);
  };
  const metric = (name, method) => {
    const given = predict(method, X)();
    return () => logit[name](y, given);
  };
  return {
    "fit, float64": () => fitTo(X),
    "fit, float32": () => fitTo({ ...X, data: Float32Array.from(data) }),
    "fit, bytes": () => fitTo({ ...X, data: Int8Array.from(data, (value) => 16 * value) }),
    "fit, `number[][]`": () => fitTo(nested()),
    "fit, sparse": () => fitTo(keepLarge(X)),
    "fit, records": () => fitTo(records()),
    "fit, text labels": () =>
      fitTo(
        X,
        {},
        Array.from(y, (label) => (label ? "yes" : "no")),
      ),
    "fit, 7 classes": () => fitTo(many.X, {}, many.y),
    "fit, weights": () => {
      const sampleWeight = Float64Array.from(y, (_, row) => 1 + (row % 5));
      return () => model({ classWeight: "balanced" }).fit(X, y, { sampleWeight });
    },
    "fit, no penalty": () => fitTo(X, { C: Infinity }),
    "fit, lasso": () => fitTo(X, { C: 30 / rows, l1Ratio: 1 }),
    "fit, 10 epochs of descent": () => fitTo(X, { solver: "sgd", learningRate: 0.01, epochs: 10, tol: 0 }),
    fitAsync: () => () => model().fitAsync(X, y),
    fitStream: () => () => model().fitStream(() => pieces(X, y, CHUNK_ROWS)),
    partialFit: () => () => {
      const online = model();
      for (const batch of pieces(X, y, BATCH_ROWS)) online.partialFit(batch.X, batch.y, { classes: [0, 1] });
    },
    "cross-validation": () => () => new logit.LogisticRegressionCV().fit(X, y),
    predict: () => predict("predict", X),
    predictProba: () => predict("predictProba", X),
    "predictProba, 7 classes": () => predict("predictProba", many.X, many.y),
    "predictProba, `number[][]`": () => predict("predictProba", nested()),
    "predictProba, sparse": () => predict("predictProba", keepLarge(X)),
    "predictProba, records": () => predict("predictProba", records()),
    confusionMatrix: () => metric("confusionMatrix", "predict"),
    logLoss: () => metric("logLoss", "predictProba"),
    rocAuc: () => metric("rocAuc", "predictProba"),
    calibrationCurve: () => metric("calibrationCurve", "predictProba"),
    trainTestSplit: () => () => logit.trainTestSplit(X, y),
    summarize: () => {
      const fitted = model({ C: Infinity }).fit(X, y);
      return () => String(logit.summarize(fitted, X, y));
    },
    "save and load, as many coefficients": () => {
      const wide = logit.LogisticRegression.fromCoefficients({
        coef: data.subarray(0, rows),
        classes: [0, 1],
      });
      return () => logit.LogisticRegression.fromJSON(JSON.stringify(wide));
    },
  };
}

export async function measure({ rows, seed }) {
  const cases = [`width-${rows}`, `width-classes-${rows}`].map((name) => loadCase(name, seed));
  const results = {};
  for (const [name, prepare] of Object.entries(pathsFor(await importLibrary(), ...cases)))
    results[name] = await medianMs(prepare(), { warmUpMs: 500, budgetMs: 500, leastRounds: 3 });
  return results;
}

export async function run({ seed, reusePeers }) {
  requireModules("LOGIT_PYTHON", ["pandas", "statsmodels"]);
  const sizes = [];
  for (const rows of widthRows) {
    const [folder, classesFolder] = ["width", "width-classes"].map(
      (name) => prepareCase(`${name}-${rows}`, seed).folder,
    );
    const request = { folder, classesFolder, cores: availableParallelism(), batchRows: BATCH_ROWS };
    const peer = remember(folder, "width", reusePeers, () => runPython("width.py", request));
    sizes.push({ rows, peer, ours: await inChild(import.meta.url, "measure", { rows, seed }) });
  }
  const printRow = startTable(
    `Our ms, and how many times as fast as Python${sizes[0].peer.reused ? " (reused)" : ""}`,
    {
      Path: (name) => name,
      ...Object.fromEntries(
        sizes.map(({ rows, peer, ours }) => [
          `${figure(rows)} rows`,
          (name) => `${figure(ours[name])} (${times(peer[name] / ours[name])})`,
        ]),
      ),
    },
  );
  Object.keys(sizes[0].ours).forEach(printRow);
  return sizes;
}
