// The real data sets, as they are. LOGIT_DATA names their folder.

import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { inScratchFolder } from "./support/command.ts";
import { dataFolder, referenceFits } from "./support/reference.ts";

const { json, fail } = inScratchFolder();
const path = (file) => join(dataFolder ?? "", file);
const train = (file, ...flags) =>
  json(["train", path(file), "--holdout", "0", "--out", "model.json", ...flags]);

describe.skipIf(!dataFolder)("real files", () => {
  it.each([
    ["spector.csv", "GRADE", 32, 2],
    ["anes96.csv", "PID", 944, 7],
    ["ucla-binary.csv", "admit", 400, 2],
    ["SAheart.data", "chd", 462, 2],
    ["Default.csv", "default", 10000, 2],
    ["wdbc.data", "2", 569, 2],
    ["spambase.data", "58", 4601, 2],
    ["pima-indians-diabetes.csv", "9", 768, 2],
    ["ionosphere.csv", "35", 351, 2],
    ["sonar.csv", "61", 208, 2],
    ["phoneme.csv", "6", 5404, 2],
    ["iris.csv", "5", 150, 3],
    ["wine.csv", "14", 178, 3],
    ["UCI_Credit_Card.csv", "25", 30000, 2],
    ["magic04.data", "class", 19020, 2],
    ["optdigits.tra", "65", 3823, 10],
    ["letterdata.csv", "letter", 20000, 26],
    ["mnist_5k.csv.gz", "785", 5000, 10],
    ["titanic.csv", "Survived", 891, 2],
    ["adult-test.csv", "15", 16281, 2],
    ["bank.csv", "y", 4521, 2],
    ["Telco-Customer-Churn.csv", "Churn", 7043, 2],
    ["penguins.csv", "species", 344, 3],
  ])("reads every row of %s", (file, target, rows, classCount) => {
    const result = train(file, "--target", target, "--max-iterations", "2");
    expect([result.rows, result.classes.length]).toEqual([rows, classCount]);
  });

  const plainFits = referenceFits().filter(({ options }) =>
    Object.keys(options).every((name) => name === "C"),
  );
  it.each(plainFits)("reaches the known optimum of $name", (fit) => {
    const columns =
      fit.format === "libsvm"
        ? []
        : [`--target=${fit.labelColumn}`, ...fit.ignoredColumns.map((column) => `--ignore=${column}`)];
    const { objective } = train(fit.file, `--C=${fit.options.C ?? 1}`, ...columns);
    expect(Math.abs(objective / fit.objective - 1)).toBeLessThan(1e-6);
  });

  it.each([
    ["a9a", "a9a.t", 16281, 0.84],
    ["agaricus.txt.train", "agaricus.txt.test", 1611, 0.99],
    ["optdigits.tra", "optdigits.tes", 1797, 0.94],
  ])("carries a model from %s to %s", (from, to, rows, accuracy) => {
    train(from);
    const result = json(["evaluate", "model.json", path(to)]);
    expect(result.rows).toBe(rows);
    expect(result.accuracy).toBeGreaterThan(accuracy);
  });

  // Counted with Python's csv module, and by scikit-learn's TfidfVectorizer, which takes two Chinese characters for no words.
  it.each([
    ["banking77.csv", "category", "text", 10003, 77, 2320],
    ["SMSSpamCollection", "1", "2", 5574, 2, 8713 + 2],
  ])("learns the words of %s", (file, target, text, rows, classCount, features) => {
    const result = train(file, "--target", target, "--text", text, "--max-iterations", "2");
    expect([result.rows, result.classes.length, result.features]).toEqual([rows, classCount, features]);
    expect(json(["evaluate", "model.json", path(file)]).rows).toBe(rows);
  });

  it("shows that the labels of adult-test.csv end in a full stop", () => {
    train("adult-train.csv");
    expect(fail(["evaluate", "model.json", path("adult-test.csv")])).toMatch(
      /"<=50K\.", ">50K\.".*"<=50K", ">50K"/,
    );
  });
});
