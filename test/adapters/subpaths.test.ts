// The built entries, reached through the package's exports as a program reaches them.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";

const root = fileURLToPath(new URL("../..", import.meta.url));
// Node 20 before 20.19 cannot require an ES module, so the entries must not need to.
const OLD_REQUIRE = ["--no-experimental-require-module"].filter((flag) =>
  process.allowedNodeEnvironmentFlags.has(flag),
);

it.each([
  ["ml-matrix", "ml"],
  ["eventemitter3", "natural"],
])("imports %s only in the %s entry", (dependency, entry) => {
  const importers = readdirSync(join(root, "dist"), { recursive: true }).filter(
    (file) =>
      /\.c?js$/.test(file) &&
      new RegExp(`(from |require\\()"${dependency}"`).test(readFileSync(join(root, "dist", file), "utf8")),
  );
  expect(importers.sort()).toEqual([`${entry}.cjs`, `${entry}.js`, join("workerd", `${entry}.js`)]);
});

describe.each([
  ["import", ["--input-type=module"], (names, path) => `import ${names} from "${path}";`],
  [
    "require",
    ["--input-type=commonjs", ...OLD_REQUIRE],
    (names, path) => `const ${names} = require("${path}");`,
  ],
])("by %s", (_, flags, take) => {
  const run = (input) => execFileSync(process.execPath, flags, { input, cwd: root, encoding: "utf8" }).trim();

  it("logit-wasm/ml is the class itself", () => {
    const program = `${take("LogisticRegression", "logit-wasm/ml")}
      const model = new LogisticRegression({ numSteps: 10 });
      model.train([[-1], [1]], [0, 1]);
      console.log(LogisticRegression.load(model.toJSON()).predict([[2], [-2]]).join());`;
    expect(run(program)).toBe("1,0");
  });

  it("logit-wasm/natural classifies", () => {
    const program = `${take("{ LogisticRegressionClassifier }", "logit-wasm/natural")}
      const classifier = new LogisticRegressionClassifier();
      classifier.addDocument("long gold", "buy");
      classifier.addDocument("short gold", "sell");
      classifier.train();
      console.log(classifier.classify("short silver"));`;
    expect(run(program)).toBe("sell");
  });

  it("logit-wasm/features gives terms to the main entry", () => {
    const program = `${take("{ LogisticRegression }", "logit-wasm")}${take("{ text }", "logit-wasm/features")}
      const model = new LogisticRegression({ features: [text("m")] }).fit([{ m: "buy gold" }, { m: "sell" }], [0, 1]);
      console.log(model.predict([{ m: "Sell now" }]).join());`;
    expect(run(program)).toBe("1");
  });

  it("logit-wasm/sql exports the main entry's model", () => {
    const program = `${take("{ LogisticRegression }", "logit-wasm")}${take("{ toSQL }", "logit-wasm/sql")}
      console.log(toSQL(new LogisticRegression().fit([[0], [1]], [0, 1]), { dialect: "duckdb", table: "t" }));`;
    expect(run(program)).toContain('AS "probability_1"');
  });

  it("logit-wasm/predict opens the main entry's model", () => {
    const program = `${take("{ LogisticRegression }", "logit-wasm")}${take("{ loadModel }", "logit-wasm/predict")}
      console.log(loadModel(JSON.stringify(new LogisticRegression().fit([[0], [1]], [0, 1]))).predict([[2]]).join());`;
    expect(run(program)).toBe("1");
  });

  it("logit-wasm/onnx exports the main entry's model", () => {
    const program = `${take("{ LogisticRegression }", "logit-wasm")}${take("{ toONNX }", "logit-wasm/onnx")}
      console.log(Buffer.from(toONNX(new LogisticRegression().fit([[0], [1]], [0, 1]))).toString("latin1"));`;
    expect(run(program)).toContain("Softmax");
  });
});
