// Every adapter at three sizes, beside its original or else beside a plain way to read its input once.

import { uniformCase } from "../cases.js";
import { generate } from "../generate.js";
import { importLibrary } from "../library.js";
import { requireOriginal, toColumns } from "../originals.js";
import { figure, startTable, times } from "../table.js";
import { timeInTurns } from "../timer.js";

const { LogisticRegression } = await importLibrary();
const { default: OurMl } = await importLibrary("ml");
const { LogisticRegressionClassifier: OurNatural } = await importLibrary("natural");
const { toONNX } = await importLibrary("onnx");
const [arrow, danfo, natural, Ml, { Matrix }] = [
  "apache-arrow",
  "danfojs",
  "natural",
  "ml-logistic-regression",
  "ml-matrix",
].map(requireOriginal);
const tf = danfo.tensorflow;
tf.enableProdMode();
await tf.setBackend("cpu");

const SIZES = [1003, 10_007, 100_003];
const COLS = 43;

/** Twelve words each, from a vocabulary that grows with the corpus. */
function makeTexts({ data, rows }) {
  const word = (value) => `w${Math.floor(rows ** ((value + 1.74) / 3.48)).toString(26)}ing`;
  return Array.from({ length: rows }, (_, row) =>
    Array.from(data.subarray(row * COLS, row * COLS + 12), word).join(" "),
  );
}

/** Each entry prepares its input, and returns our work and the peer's. */
function pathsFor({ X, y }) {
  const matrix = () => Matrix.from1DArray(X.rows, COLS, X.data);
  const tables = {
    "Arrow table": () => arrow.makeTable(toColumns(X)),
    tensor: () => tf.tensor2d(Float32Array.from(X.data), [X.rows, COLS]),
    "danfo frame": () => new danfo.DataFrame(matrix().to2DArray()),
    "ml-matrix": matrix,
  };
  const fit = (rows) => new LogisticRegression().fit(rows, y);
  const besideFlat = (name, work) => () => {
    const flat = name === "tensor" ? { ...X, data: Float32Array.from(X.data) } : X;
    return [tables[name](), flat].map(work);
  };
  const ml = (work) => () => {
    const [rows, labels] = [matrix(), Matrix.columnVector(Array.from(y))];
    return [OurMl, Ml].map((Class) => {
      const model = new Class({ numSteps: 10, learningRate: 1 / X.rows });
      model.train(rows, labels);
      return () => work(model, rows, labels);
    });
  };
  // The original cannot finish at these sizes, so its stemmer alone stands in.
  const text = (work) => () => {
    const texts = makeTexts(X);
    const train = () => {
      const classifier = new OurNatural(natural.PorterStemmer);
      for (const [row, own] of texts.entries()) classifier.addDocument(own, `class ${y[row]}`);
      classifier.train();
      return classifier;
    };
    return [work(train, texts), () => texts.map((own) => natural.PorterStemmer.tokenizeAndStem(own))];
  };
  return {
    "`/ml` train, 10 steps | the original": ml((model, rows, labels) => model.train(rows, labels)),
    "`/ml` predict | the original": ml((model, rows) => model.predict(rows)),
    "`/natural` train | stemming alone": text((train) => train),
    "`/natural` classify each | stemming alone": text((train, texts) => {
      const classifier = train();
      return () => texts.map((own) => classifier.classify(own));
    }),
    ...Object.fromEntries(
      Object.keys(tables).flatMap((name) => [
        [`fit, ${name} | a flat array`, besideFlat(name, (rows) => () => fit(rows))],
        [
          `predictProba, ${name} | a flat array`,
          besideFlat(name, (rows) => {
            const model = fit(rows);
            return () => model.predictProba(rows);
          }),
        ],
      ]),
    ),
    "toONNX, as many coefficients | JSON": () => {
      const model = LogisticRegression.fromCoefficients({
        coef: X.data.subarray(0, X.rows),
        classes: [0, 1],
      });
      return [() => toONNX(model), () => JSON.stringify(model)];
    },
  };
}

export async function run() {
  const printRow = startTable("Our ms, and how many times as fast as the peer", {
    Path: ({ name }) => name.split(" | ")[0],
    Peer: ({ name }) => name.split(" | ")[1],
    ...Object.fromEntries(SIZES.map((rows, size) => [`${figure(rows)} rows`, ({ cells }) => cells[size]])),
  });
  const bySize = SIZES.map((rows) => pathsFor(generate(uniformCase(rows, COLS, "float64"))));
  for (const name of Object.keys(bySize[0])) {
    const cells = [];
    for (const paths of bySize) {
      const [ours, peer] = await timeInTurns(paths[name](), { leastRounds: 3 });
      cells.push(`${figure(ours)} (${times(peer / ours)})`);
    }
    printRow({ name, cells });
  }
}
