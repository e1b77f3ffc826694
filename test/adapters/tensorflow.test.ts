// Runs the recipe exactly as the documentation prints it.

import { readFileSync } from "node:fs";
import { describe, it } from "vitest";
import { LogisticRegression } from "../../src/index.ts";
import { expectClose } from "../support/assertions.ts";
import { makeData } from "../support/generate.ts";
import { isInstalled, original, titled } from "./support.ts";

const tf = original("@tensorflow/tfjs");
tf.enableProdMode?.();

describe.skipIf(!isInstalled)(titled("the TensorFlow.js recipe"), () => {
  it.each([2, 5])("makes a dense layer with our probabilities for %i classes", (classes) => {
    const page = readFileSync(new URL("../../docs/switching.md", import.meta.url), "utf8");
    const [, recipe] = page.match(/## A TensorFlow\.js head.*?```js\r?\n(.*?)```/s);
    const run = new Function(
      "tf",
      "LogisticRegression",
      "embeddings",
      "labels",
      `${recipe}; return { model, head };`,
    );
    const { X, y } = makeData({ rows: 200, cols: 16, classes });
    const embeddings = tf.tensor2d(X);
    const { model, head } = run(tf, LogisticRegression, embeddings, tf.tensor1d(y, "int32"));
    const expected = model
      .predictProba(embeddings.arraySync())
      .map((row) => (classes === 2 ? row.slice(1) : row));
    expectClose(head.predict(embeddings).arraySync(), expected, 1e-6);
  });
});
