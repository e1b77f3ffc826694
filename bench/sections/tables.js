// A fit from a tensor or an Arrow table, against the fit from the same numbers in a flat array.
import { uniformCase } from "../cases.js";
import { generate } from "../generate.js";
import { importLibrary } from "../library.js";
import { requireOriginal, toColumns } from "../originals.js";
import { figure, startTable, times } from "../table.js";
import { timeInTurns } from "../timer.js";

const specs = [
  uniformCase(500_000, 100),
  uniformCase(1_000_000, 28, "float64"),
  uniformCase(20_000, 100, "float64"),
];

export async function run() {
  const { LogisticRegression } = await importLibrary();
  const [tf, arrow] = ["@tensorflow/tfjs", "apache-arrow"].map(requireOriginal);
  tf.enableProdMode();
  await tf.setBackend("cpu");
  const printRow = startTable("Fits to tables", {
    Data: ({ spec }) => `${figure(spec.rows)} × ${spec.cols} ${spec.dtype}`,
    Input: ({ input }) => input,
    "Flat ms": ({ flatMs }) => figure(flatMs),
    ms: ({ ms }) => figure(ms),
    "÷ flat": ({ ms, flatMs }) => times(ms / flatMs),
  });
  for (const spec of specs) {
    const { X, y } = generate(spec);
    const inputs = { Arrow: [arrow.makeTable(toColumns(X)), arrow.makeVector(y)] };
    if (spec.dtype === "float32") inputs.tensor = [tf.tensor2d(X.data, [X.rows, X.cols]), tf.tensor1d(y)];
    const fits = [[X, y], ...Object.values(inputs)].map(
      (input) => () => new LogisticRegression().fit(...input),
    );
    const [flatMs, ...others] = await timeInTurns(fits, { leastRounds: 15 });
    tf.dispose(inputs.tensor);
    for (const [index, input] of Object.keys(inputs).entries())
      printRow({ spec, input, flatMs, ms: others[index] });
  }
}
