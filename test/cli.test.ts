import { spawn } from "node:child_process";
import { once } from "node:events";
import { linkSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { beforeAll, describe, expect, it } from "vitest";
import {
  LogisticRegression,
  LogisticRegressionCV,
  logLoss,
  rocAuc,
  summarize,
  trainTestSplit,
} from "../src/index.ts";
import { partsOf } from "../src/model/classifier.ts";
import { withDefaults } from "../src/model/options.ts";
import { commandPath, examplePath, inScratchFolder } from "./support/command.ts";
import { readText, recordsIn } from "./support/table.ts";

const { folder, read, write, succeed, json, train, fail } = inScratchFolder();
const example = readFileSync(examplePath, "utf8");
const lines = example.trimEnd().split("\n");
const { X: features, y } = (await readText(example)).split();
const X = features.records();
const library = new LogisticRegression().fit(X, y);
const probabilitiesIn = (csv) =>
  csv
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => line.split(",").slice(1, 3).map(Number));
const withoutTarget = (text) => text.replace(/,[^,\n]*$/gm, "");
const farthest = (left, right) =>
  Math.max(...left.flat().map((value, at) => Math.abs(value - right.flat()[at])));

beforeAll(() => succeed(["train", examplePath, "--target", "churned", "--out", "example.json"]));

describe("train", () => {
  it("saves the library's fit to all rows", () => {
    const { trainingFile, ...saved } = JSON.parse(read("example.json"));
    expect(saved).toEqual(library.toJSON());
    expect(LogisticRegression.fromJSON(read("example.json")).predict(X)).toEqual(library.predict(X));
  });

  it("gives the same model from a gzipped spreadsheet export on standard input", () => {
    const saved = `\ufeffCustomers;;;;;;;\n\n${example.replaceAll(",", "; ").replaceAll(".", ",")};;;;;;;\n`;
    expect(train(gzipSync(saved.replaceAll("\n", "\r\n")), "--target", "8").coef).toEqual(library.coef);
  });

  it.each([
    [["-C", "0.1", "--l1-ratio", "1", "--no-fit-intercept"], { C: 0.1, l1Ratio: 1, fitIntercept: false }],
    [
      ["--class-weight", "yes=3", "--categorical", "6"],
      { classWeight: { yes: 3 }, categorical: ["support_calls"] },
    ],
    [
      ["--solver", "sgd", "--epochs", "3", "--tol", "0", "--seed", "4"],
      { solver: "sgd", epochs: 3, tol: 0, seed: 4 },
    ],
  ])("passes %j to the library", (flags, options) => {
    expect(train(example, ...flags).coef).toEqual(new LogisticRegression(options).fit(X, y).coef);
  });

  it("chooses C with --cv", () => {
    const { C } = new LogisticRegressionCV({ folds: 3 }).fit(X, y);
    expect(json(["train", examplePath, "--cv", "--folds", "3"]).C).toBe(C);
  });

  it("starts from a saved model", () => {
    expect(train(example, "--warm-start", "example.json").report.iterations).toBeLessThan(2);
  });

  it("gives no count of iterations where a stream's sample was enough", () => {
    expect(succeed(["train", examplePath, "--memory", "0"]).stdout).toMatch(/^Converged( in [1-9].*)?\.$/m);
  });

  it("reports the figures of a fit that lacks the held-out rows", () => {
    const { XTrain, yTrain, XTest, yTest } = trainTestSplit(X, y, { testSize: 0.2, seed: 3 });
    const probabilities = new LogisticRegression().fit(XTrain, yTrain).predictProba(XTest);
    const { heldOut } = json(["train", examplePath, "--seed", "3"]);
    expect(heldOut.rows).toBe(yTest.length);
    expect(heldOut.logLoss).toBeCloseTo(logLoss(yTest, probabilities), 3);
    expect(heldOut.auc).toBeCloseTo(rocAuc(yTest, probabilities), 2);
  });

  it("holds rows out despite a class of one row, and levels of one row without a penalty", () => {
    const rows = Array.from(
      { length: 40 },
      (_, row) => `${row % 7},${row < 9 ? `rare${row}` : "usual"},${row ? row % 2 : 2}`,
    );
    expect(json(["train", "-C", "Infinity"], { input: `x,kind,y\n${rows.join("\n")}` }).heldOut.rows).toBe(8);
  });

  it("ranks coefficients whatever the units of their columns", () => {
    const ranking = (input) =>
      json(["train", "--holdout", "0"], { input })
        .strongest.map(({ name }) => name)
        .slice(0, 5);
    const rescaled = example.replace(/^(C(?:[^,]*,){3}\d+)/gm, "$1000");
    expect(ranking(rescaled)).toEqual(ranking(example));
    expect(ranking(rescaled)).toContain("months");
  });

  it("keeps the spelling of codes, and leaves out rows with no label", () => {
    write("codes.csv", "zip,part,y\n007,01,a\n7,B,b\n8,C,\n007,B,a\n7,D,b\n");
    succeed(["train", "codes.csv", "-t", "y", "--categorical", "zip", "-o", "codes.json"]);
    const { featureNames } = LogisticRegression.fromJSON(read("codes.json"));
    expect(featureNames).toEqual(["zip=007", "zip=7", "part=01", "part=B", "part=D"]);
  });

  it("points out levels that differ only in spelling", () => {
    const { stderr } = succeed(["train", "--holdout", "0"], { input: example.replace("south", "South.") });
    expect(stderr).toContain('"South." and "south" count as different levels of "region"');
  });

  it("points out a last row with a class of its own", () => {
    const input = "name,x,y\na,1,0\nb,2,1\na,3,1\nb,4,1\n";
    const notes = (input) => succeed(["train", "-t", "y", "--holdout", "0"], { input }).stderr;
    expect(notes(`${input}Highest,4,3\n`)).toContain("Only the last row, on line 6, has the class 3");
    expect(notes(`${input}a,10,1.0\n`)).not.toContain("last row");
  });

  it("warns once, and in flags, of a fit that stopped early", () => {
    const { stderr } = succeed(["train", examplePath, "-t", "churned", "--max-iterations", "1"]);
    expect(stderr).toMatch(/^The fit has not reached .* Raise --max-iterations or --tol\.\n$/);
  });

  it("replaces a model file whole, and leaves it alone after an error", () => {
    write("old.json", "old");
    linkSync(join(folder, "old.json"), join(folder, "held-open.json"));
    fail(["train", "--out", "old.json"], { input: "x,y\n1,a\n2,a\n" });
    expect(read("old.json")).toBe("old");
    succeed(["train", examplePath, "--out", "old.json"]);
    expect([JSON.parse(read("old.json")).format, read("held-open.json")]).toEqual(["logit-wasm", "old"]);
    expect(readdirSync(folder).filter((name) => name.endsWith(".tmp"))).toEqual([]);
  });
});

describe("a file of many blocks", async () => {
  // The later rows have quoted line breaks, so some straddle the blocks.
  const remark = `"${'a, ""b""\n'.repeat(8)}"`;
  const rows = Array.from(
    { length: 30_000 },
    (_, row) => `${row < 15_000 ? "none" : remark},${lines[1 + (row % 600)].slice(7)}`,
  );
  const large = `remark,${lines[0].replace("customer,", "")}\n${rows.join("\n")}\n`;
  const all = (await readText(large)).split();
  const expected = new LogisticRegression({ tol: 1e-12 }).fit(all.X, all.y);

  it("gives the library's model in memory", () => {
    expect(train(large, "--tol", "1e-12").coef).toEqual(expected.coef);
  });

  it("reaches that optimum as a gzipped stream, and leaves no temporary file", () => {
    const TMPDIR = join(folder, "temporary");
    mkdirSync(TMPDIR);
    const flags = ["--memory", "0.5", "--tol", "1e-12", "--out", "streamed.json"];
    const result = json(["train", ...flags], { input: gzipSync(large), env: { TMPDIR } });
    expect(result).toMatchObject({ streamed: true, rows: rows.length });
    expect(result.heldOut.rows / rows.length).toBeCloseTo(0.2, 3);
    expect(farthest(JSON.parse(read("streamed.json")).coef, expected.coef)).toBeLessThan(1e-3);
    expect(readdirSync(TMPDIR)).toEqual([]);
  });

  it("takes held-out figures from a sample of a long stream", () => {
    const input = `${lines[0]}\n${`${lines.slice(1).join("\n")}\n`.repeat(200)}`;
    const { rows, heldOut } = json(["train", "--ignore", "customer", "--memory", "1"], { input });
    expect(heldOut.rows + heldOut.trainingRows).toBeLessThan(0.7 * rows);
    expect(heldOut.logLoss).toBeCloseTo(logLoss(y, library.predictProba(X)), 1);
  });

  it("says so where there is no temporary folder", () => {
    const env = { TMPDIR: join(folder, "absent") };
    expect(fail(["train", "--memory", "0"], { input: example, env })).toContain("TMPDIR");
  });

  it("names the line of a stray word far down", () => {
    const input = `${large}none,monthly,east,soon,20,1,no,no\n`;
    const line = large.split("\n").length;
    expect(fail(["train", "--memory", "0"], { input })).toContain(`line ${line}, column "months"`);
  });

  it("ends quietly when the reader closes the pipe", async () => {
    write("large.csv", large);
    const child = spawn(process.execPath, [commandPath, "predict", "example.json", "large.csv"], {
      cwd: folder,
    });
    child.stdout.once("data", () => child.stdout.destroy());
    expect(await Promise.all([readAll(child.stderr), once(child, "exit")])).toEqual(["", [0, null]]);
  });
});

describe("a last row of totals", () => {
  const tableOf = (rowCount) => {
    const rows = Array.from({ length: rowCount }, (_, row) => [
      row + 1,
      (row % 7) / 4,
      row % 5,
      +(row % 3 > 0),
    ]);
    const sums = [1, 2, 3].map((column) => rows.reduce((sum, cells) => sum + cells[column], 0));
    return { clean: `id,a,b,y\n${rows.join("\n")}\n`, sums };
  };
  const { clean, sums } = tableOf(40);

  it.each([
    ["a name among numbers", `Total,${sums}`, []],
    ["a name in an ignored column", `Total,${sums}`, ["--ignore", "id"]],
    ["no name", `,${sums}`, []],
    ["no label", `Total,${sums[0]},${sums[1]},`, []],
    ["a class for a label", `Total,${sums[0]},${sums[1]},1`, []],
  ])("leaves the model of the clean file, with %s", (_, last, flags) => {
    expect(train(`${clean}${last}\n`, ...flags)).toEqual(train(clean, ...flags));
  });

  it("counts the rows that have no label", () => {
    const input = `${clean}41,100,200,\n,${sums[0] + 100},${sums[1] + 200},${sums[2]}\n`;
    expect(train(input)).toEqual(train(clean));
  });

  it("is found after many blocks, and before blocks of blank rows", () => {
    const large = tableOf(150_000);
    const input = `${large.clean},${large.sums}\n${`${" ".repeat(99)},,,\n`.repeat(25_000)}`;
    const { stdout, stderr } = succeed(["train", "--holdout", "0", "--memory", "1", "--json"], { input });
    expect(JSON.parse(stdout)).toMatchObject({ rows: 150_000, classes: [0, 1] });
    expect(stderr).toContain("Left out the row of totals on line 150002.");
  });

  it.each(["predict", "evaluate"])("is left out by %s", (command) => {
    train(clean);
    const output = (input) => succeed([command, "model.json"], { input }).stdout;
    expect(output(`${clean}Total,${sums}\n`)).toBe(output(clean));
  });

  it("is predicted where it has no name", () => {
    train(clean);
    const { stdout, stderr } = succeed(["predict", "model.json"], { input: `${clean},${sums}\n` });
    expect(probabilitiesIn(stdout)).toHaveLength(41);
    expect(stderr).toContain("on line 42, may hold totals");
  });

  it("is data where small counts add up by chance", () => {
    const input = `a,b,y\n${"1,1,yes\n0,0,no\n".repeat(5)}5,5,yes\n`;
    expect(json(["train", "--holdout", "0", "--out", "model.json"], { input }).rows).toBe(11);
    const { stdout } = succeed(["predict", "model.json"], { input: `a,b\n${"1,1\n".repeat(5)}5,5\n` });
    expect(probabilitiesIn(stdout)).toHaveLength(6);
  });

  it("stops a fit where it may be data, but not a prediction", () => {
    const input = `${clean}Total,1,2,1\n`;
    expect(fail(["train"], { input })).toContain("line 42: this last row may hold totals or data");
    train(clean, "--ignore", "id");
    expect(probabilitiesIn(succeed(["predict", "model.json"], { input }).stdout)).toHaveLength(41);
  });
});

describe("predict and evaluate", () => {
  const reversed = lines.map((line) => line.split(",").reverse().join(",")).join("\n");
  const headerless = lines.slice(1).join("\n");

  it.each([
    ["the training file", example],
    ["columns in another order", reversed],
    ["no target", withoutTarget(example)],
    ["no header and no target", withoutTarget(headerless)],
  ])("scores %s", (_, input) => {
    expect(probabilitiesIn(succeed(["predict", "example.json"], { input }).stdout)).toEqual(
      library.predictProba(X),
    );
  });

  it.each([
    ["a threshold", ["--threshold", "0.2"]],
    ["many classes", ["--target", "region"]],
  ])("gives the library's labels with %s", async (_, flags) => {
    const model = LogisticRegression.fromJSON(train(example, ...flags));
    const records = await recordsIn(succeed(["predict", "model.json", examplePath]).stdout);
    expect(records.map(({ prediction }) => prediction)).toEqual(model.predict(await recordsIn(example)));
  });

  it("finds the columns of a headerless file again, even in one row", () => {
    const targetFirst = reversed.split("\n").slice(1);
    train(targetFirst.join("\n"), "--target", "1");
    const { stdout } = succeed(["predict", "model.json"], { input: targetFirst[0].replace(/^\w+,/, "") });
    expect(farthest(probabilitiesIn(stdout), library.predictProba([X[0]]))).toBeLessThan(1e-4);
    expect(json(["evaluate", "model.json"], { input: targetFirst.join("\n") }).accuracy).toBe(
      library.score(X, y),
    );
  });

  it.each([
    ["empty cells", "x,v\n,\n1,10\n,\n1,90\n,\n\n", "x,v\nNA,NA\n1,10\nNA,NA\n1,90\n"],
    ["one column", "v\n\n10\n\n \n90\n\n", "v\nNA\n10\nNA\nNA\n90\n"],
  ])("predicts the blank rows before the last, with %s", (name, blank, marked) => {
    train("x,v,y\n1,10,a\n2,90,b\n2,20,a\n", ...(name === "one column" ? ["--ignore", "x"] : []));
    const predict = (input) => succeed(["predict", "model.json"], { input }).stdout;
    expect(predict(blank)).toBe(predict(marked));
  });

  it.each(["\r\n", "\r\r\n", "\r"])("takes %j for one line end", (end) => {
    const predict = (input) => succeed(["predict", "example.json"], { input }).stdout;
    const input = lines.toSpliced(3, 0, "").join("\n");
    expect(predict(input.replaceAll("\n", end))).toBe(predict(input));
  });

  it("lines its output up with a file of many blocks", () => {
    train("x,v,y\n1,10,a\n2,90,b\n");
    const rows = Array.from({ length: 30_001 }, (_, row) => [`${row},${"0".repeat(200)}`, "", ","][row % 3]);
    const input = `x,v\n${rows.join("\n")}\n,\n\n`;
    const output = succeed(["predict", "model.json", "--keep", "x"], { input })
      .stdout.split("\n")
      .slice(1, -1);
    expect(output.map((line) => line.split(",")[3])).toEqual(
      rows.map((row) => (row ? row.split(",")[0] : undefined)),
    );
  });

  it("notes a gap in a category only where training had none", () => {
    train("g,h,y\nu,,a\nv,w,b\nu,w,a\n", "--header");
    expect(succeed(["predict", "model.json"], { input: "g,h\n,w\nu,\n" }).stderr).toBe(
      '"g" has gaps, which it never had in training. They add nothing to a score.\n',
    );
  });

  it("does not cut a lone column at its decimal commas", () => {
    train("x;y\n1,5;0\n2,5;1\n3,5;1\n");
    const predict = (input) => succeed(["predict", "model.json"], { input }).stdout;
    expect(predict("1,5\n2,5\n")).toBe(predict("x\n1.5\n2.5\n"));
  });

  it("gives the library's figures", () => {
    expect(json(["evaluate", "example.json", examplePath])).toMatchObject({
      rows: y.length,
      logLoss: logLoss(y, library.predictProba(X)),
      auc: rocAuc(y, library.predictProba(X)),
    });
  });

  it("shows both sets of labels where they differ", () => {
    const input = example.replace(/(yes|no)$/gm, "$1.");
    expect(fail(["evaluate", "example.json"], { input })).toMatch(/"no\.", "yes\.".*"no", "yes"/);
  });

  it("serves a model of a bare matrix", () => {
    const model = new LogisticRegression().fit(
      [
        [0, 1],
        [1, 3],
        [2, 1],
        [3, 0],
      ],
      [false, false, true, true],
    );
    write("bare.json", JSON.stringify(model));
    const input = "y,a,b\nFALSE,0,1\nTRUE,3,0\n";
    expect(json(["evaluate", "bare.json", "--target", "y"], { input }).accuracy).toBe(1);
    expect(fail(["predict", "bare.json"], { input })).toContain("takes 2 columns, got 3");
  });

  it("keeps formulas as text, numbers as numbers, and control characters off the terminal", () => {
    const notes = ["=1+1", "@SUM(A1)", "-2+3", "-2.50", "007", '"a,""b"""', "x;=1", "\u001b[2J"];
    const input = `x,=note,y\n${notes.map((note, row) => `${row},${note},${row < 4 ? "=a" : "\u009bb"}`).join("\n")}`;
    const { stdout: report } = succeed(["train", "--ignore", "=note", "--out", "model.json"], { input });
    expect(report).toContain("\\u009bb");
    const [header, ...rows] = succeed(["predict", "model.json", "--keep", "=note"], { input })
      .stdout.trimEnd()
      .split("\n");
    expect(header).toBe(`prediction,probability_=a,probability_\\u009bb,"'=note"`);
    expect(rows[0]).toMatch(/^"'=a",/);
    expect(rows.map((row) => row.split(",").slice(3).join(","))).toEqual([
      `"'=1+1"`,
      `"'@SUM(A1)"`,
      `"'-2+3"`,
      "-2.50",
      "007",
      '"a,""b"""',
      '"x;=1"',
      "\\u001b[2J",
    ]);
  });
});

describe("LIBSVM", () => {
  const dense = [
    [0.5, 0, 1],
    [0, 0, 0],
    [0, 2e-3, 0],
    [-1, 0, 3],
  ];
  const model = new LogisticRegression().fit(dense, [1, -1, -1, 1]);

  it.each([
    ["from 1", "+1 1:0.5 3:1\n-1\n-1 2:2e-3\n1 1:-1 3:3", "1:0.5 3:1 9:4"],
    [
      "from 0, with comments",
      "# made by hand\n1 qid:1 0:.5\t2:1 # first\n-1 \n\n-1 1:0.002\r\n1 2:3 0:-1\n",
      "1 0:0.5 2:1",
    ],
  ])("reads indices %s", (_, input, fresh) => {
    expect(farthest(train(input).coef, model.coef)).toBeLessThan(1e-4);
    const { stdout } = succeed(["predict", "model.json"], { input: fresh });
    expect(farthest(probabilitiesIn(stdout), model.predictProba([dense[0]]))).toBeLessThan(1e-4);
  });
});

it("summary prints the library's table for a fit with no penalty", () => {
  const model = new LogisticRegression({ C: Infinity }).fit(X, y);
  const expected = summarize(model, X, y, { robust: true, level: 0.9 });
  const args = ["summary", examplePath, "--robust", "--level", "0.9"];
  expect(succeed(args).stdout).toBe(`${expected}\n`);
  expect(json(args)).toEqual(JSON.parse(JSON.stringify(expected)));
});

it.each([
  ["a penalty", ["-C", "1"], example, /fit with -C Infinity\.$/],
  ["a fit cut short", ["--max-iterations", "1"], example, /raise --max-iterations\.$/],
  ["a loose fit", ["--tol", "0.9"], example, /Fit with the default --tol\.$/],
  ["separation", [], "x,y\n1,a\n2,a\n3,b\n4,b\n", /a finite -C\. .* --firth\.$/],
])("summary advises in flags after %s", (_, flags, input, advice) => {
  const [note] = json(["summary", ...flags], { input }).notes;
  expect(note).toMatch(advice);
  expect(succeed(["summary", ...flags], { input }).stdout.replaceAll("\n", " ")).toContain(note);
});

it.each(
  [
    [["train", "absent.csv"], "", "absent.csv: no such file"],
    [["train"], "", "the file is empty"],
    [["train", "-t", "y"], "x,y\n", "no rows below the header"],
    [["train"], "x,y\n", "no rows below this one"],
    [["evaluate", "example.json"], lines[0], "no rows below the header"],
    [
      ["train"],
      `g,y\n${"u,a\nv,b\nu,b\n".repeat(4)}`.repeat(2),
      "line 14: expected a row of data, got the header",
    ],
    [
      ["train"],
      example.replace(/^(C(?:[^,]*,){3}\d+)/gm, "$1 months"),
      'months". Correct the cell, or name it in --missing if it marks a gap. If the column holds categories, name it in --categorical; to do without it, pass it to --ignore',
    ],
    [["train"], "x,y,notes\n1,a,\n2,b,\n", 'no rows with a label. The target is "notes"'],
    [
      ["train"],
      "x,y\n1,NA\n2,EU\n",
      'the only class is "EU". The target is "y", where empty cells and marks such as NA',
    ],
    [["predict", "example.json", "--ignore", "months"], example, '--ignore: the model needs "months"'],
    [["train"], Buffer.from("\ufeffx,y\n1,a\n", "utf16le"), "--encoding"],
    [["train", "-t", "churn"], example, 'no column "churn"'],
    [["train", "-t", "monthly_fee"], example, "looks continuous"],
    [["train", "-t", "customer"], example, "a different value in most rows"],
    [["train", "--l1-ratio", "2"], example, "--l1-ratio: expected"],
    [["train", "--epochs", "2"], example, "needs --solver sgd"],
    [["train", "--folds", "2"], example, "needs --cv"],
    [["train", "-C", "big"], example, "Expected a number"],
    [["train", "-o", "absent/model.json"], example, "--out absent/model.json: no such file"],
    [["train", "example.json", "-o", "example.json"], "", "it is the training file"],
    [["train"], `${example}1,2\n`, "line 602: expected 8 fields"],
    [["train"], "0,1,2\n5,3,0\n4,4,1\n", "--header or --no-header"],
    [["train"], "1 1:2\n0 1:2 2:x\n", 'line 2: expected a LIBSVM entry, index:number, got "2:x"'],
    [["train"], gzipSync(example).subarray(0, 500), "gzip data are damaged"],
    [["train"], Buffer.from("x,y\n1,caf\u00e9\n", "latin1"), "not UTF-8"],
    [["predict", examplePath], example, "expected JSON"],
    [["predict", "example.json"], example.replace("months", "age"), 'the model needs "months"'],
    [["evaluate", "example.json"], withoutTarget(example), 'no column "churned"'],
  ].map(([args, input, message]) => ({ args, input, message })),
)("fails in one line: $message", ({ args, input, message }) => {
  expect(fail(args, { input })).toContain(message);
});

it("shows the library's defaults in its help", () => {
  const help = ["train", "summary"].map((command) => succeed(["help", command]).stdout).join("");
  const { C, l1Ratio, tol, maxIterations, threshold, seed, epochs, batchSize, init, optimizer } =
    withDefaults({});
  const few = [X.slice(0, 200).map(({ months }) => ({ months })), y.slice(0, 200)] as const;
  const search = new LogisticRegressionCV({ Cs: [1, 2] }).fit(...few);
  const { scores, scoring } = partsOf(search, "help").fitted.selection;
  const { level } = summarize(new LogisticRegression({ C: Infinity }).fit(...few), ...few);
  const model = { C, "l1-ratio": l1Ratio, tol, "max-iterations": maxIterations, threshold, seed };
  const descent = { epochs, "batch-size": batchSize, init, optimizer };
  for (const [name, value] of Object.entries({ ...model, ...descent, folds: scores.length, scoring, level }))
    expect(help.match(new RegExp(`--${name} <.*?\\(default:\\s+([^,)]+)`, "s"))[1], name).toBe(`${value}`);
});

it("keeps its dependencies out of the library's files", () => {
  const dist = join(commandPath, "..");
  const withImports = (name) => {
    const text = readFileSync(join(dist, name), "utf8");
    return [
      text,
      ...Array.from(text.matchAll(/"\.\/([\w-]+\.c?js)"/g), ([, own]) => withImports(own)),
    ].join();
  };
  const entries = ["cli", "index", "ml", "natural", "onnx", "table"];
  const using = (pattern) => entries.filter((name) => pattern.test(withImports(`${name}.js`)));
  expect(using(/commander|cli-progress/)).toEqual(["cli"]);
  expect(using(/papaparse|hyparquet/)).toEqual(["cli", "table"]);
});

it("notes a level as unseen only where the library does not know it", () => {
  train("rank,y\n1,a\n2,b\n1,a\n2,b\n", "--target", "y", "--categorical", "rank");
  const notesFor = (rank) => succeed(["predict", "model.json"], { input: `rank,y\n${rank},a\n2,b\n` }).stderr;
  expect(notesFor("1.0")).not.toContain("never saw");
  expect(notesFor("3")).toContain('never saw, such as "3"');
});
