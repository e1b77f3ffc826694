// Files that are read in parts give what one file gives that is read from its start.

import { mkdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { openInput } from "../src/table/input.ts";
import { findCuts } from "../src/table/parts.ts";
import { readSchema } from "../src/table/read.ts";
import { sourceOf } from "../src/table/source.ts";
import { expectClose } from "./support/assertions.ts";
import { inScratchFolder } from "./support/command.ts";
import { Draws, times } from "./support/generate.ts";

const { folder, write, read, succeed, fail, json } = inScratchFolder();
const CUT = ["--shard-size", "0.004"];
const SPREAD = ["--memory", "0", "--tol", "1e-12"];

const draws = new Draws(3);
const HEADER = "age,income,city,y";
const rows = times(900, (row) => {
  const income = 9 * draws.uniform();
  const city = row > 890 ? "Oslo" : ["Lima", "Pune", "Kobe"][row % 3];
  const y = row % 100 === 7 ? "" : draws.uniform() * 9 < income ? "yes" : "no";
  return [row % 17 ? 20 + Math.floor(50 * draws.uniform()) : "", income.toFixed(3), city, y];
});
const csv = (own, header = HEADER) => `${[header, ...own].join("\n")}\n`;
write("all.csv", csv(rows));
write("a.csv", csv(rows.slice(0, 300)));
write("b.csv.gz", gzipSync(csv(rows.slice(300, 500))));
write("c.csv", csv(rows.slice(500)).replaceAll(",", "\t").replaceAll("\n", "\r\n"));
write("header.csv", csv([]));
write("empty.csv", "");
const PARTS = ["empty.csv", "a.csv", "header.csv", "b.csv.gz", "c.csv"];

function train(...args) {
  const { stdout, stderr } = succeed(["train", "--json", "--out", "model.json", ...args]);
  return {
    report: JSON.parse(stdout),
    notes: stderr.split("\n").sort(),
    model: JSON.parse(read("model.json")),
  };
}

function expectSameFit(actual, expected) {
  for (const key of ["rows", "features", "classes", "filled", "leftOut"])
    expect(actual.report[key]).toEqual(expected.report[key]);
  expect(actual.model.features).toEqual(expected.model.features);
  expectClose(actual.model.coef.flat(), expected.model.coef.flat(), 1e-5);
  expect(actual.report.heldOut.rows).toBe(expected.report.heldOut.rows);
  expect(actual.report.heldOut.logLoss).toBeCloseTo(expected.report.heldOut.logLoss, 5);
  expect(actual.report.strongest[0].standardized).toBeCloseTo(expected.report.strongest[0].standardized, 4);
  expect(actual.notes).toEqual(expected.notes);
}

describe("many files", { timeout: 60_000 }, () => {
  it.each([[[]], [["--cv", "--group", "income"]]])(
    "that fit in memory give the bits of one, with %j",
    (flags) => expect(train(...PARTS, ...flags)).toEqual(train("all.csv", ...flags)),
  );

  it("beyond memory give its optimum, to the same bits on any number of threads", () => {
    const flags = ["--spline", "income", "--class-weight", "no=2", "--reference", "city=Pune", ...SPREAD];
    const spread = train(...PARTS, ...flags);
    expect(spread.report.streamed).toBe(true);
    expectSameFit(spread, train("all.csv", ...flags, "--memory", "9"));
    expect(train(...PARTS, ...flags, "--threads", "1").model.coef).toEqual(spread.model.coef);
  });

  it("are scored and summarised as one", () => {
    train("all.csv");
    const predict = (...paths) => succeed(["predict", "model.json", ...paths, "--keep", "city"]).stdout;
    expect(predict(...PARTS)).toBe(predict("all.csv"));
    expect(json(["evaluate", "model.json", ...PARTS])).toEqual(json(["evaluate", "model.json", "all.csv"]));
    expect(json(["summary", ...PARTS])).toEqual(json(["summary", "all.csv"]));
  });

  it("may be Parquet", () => {
    const bytes = readFileSync("test/fixtures/groups.parquet");
    for (const name of ["1.parquet", "2.parquet"]) write(name, bytes);
    const whole = train("1.parquet", "--tol", "1e-12");
    expectSameFit(train("1.parquet", "--shard-size", "0", ...SPREAD), whole);
    // Each row twice, under half the penalty.
    const twice = train("1.parquet", "2.parquet", "-C", "0.5", ...SPREAD);
    expectClose(twice.model.coef[0], whole.model.coef[0], 1e-5);
  });

  it("give the same Parquet rows to workers as to the reader of one file", () => {
    const [one, two] = [1, 2].map((version) => resolve(`test/fixtures/pages-${version}.parquet`));
    const flags = ["--ignore", "big", "--tol", "1e-12"];
    for (const path of [one, two])
      expect(train(path, ...flags, "--shard-size", "0")).toEqual(train(path, ...flags));
  });

  it("name the file at fault, and leave the old model", () => {
    write("old.json", "old");
    write("other.csv", csv(rows.slice(0, 50), "age,wage,city,y"));
    write("word.csv", csv(rows.slice(0, 50).with(20, [30, "lots", "Lima", "no"])));
    const failure = (...args) => fail(["train", "-o", "old.json", "a.csv", ...args]);
    expect(failure("none.csv")).toContain("none.csv: no such file");
    expect(failure("./a.csv")).toContain("./a.csv: it is listed already, as a.csv");
    expect(failure("other.csv")).toMatch(/other.csv: expected from column 2 on "income".* got "wage"/);
    for (const flags of [[], SPREAD])
      expect(failure("word.csv", ...flags)).toContain('word.csv, line 22, column "income"');
    expect(failure("old.json")).toContain("it is the training file");
    expect(read("old.json")).toBe("old");
  });
});

describe("a file that cannot be read", { timeout: 60_000 }, () => {
  const parquet = readFileSync("test/fixtures/groups.parquet");
  const zipped = gzipSync(csv(rows));
  mkdirSync(`${folder}/folder.csv`);
  write("good.parquet", parquet);
  write("cut.parquet", parquet.subarray(0, -100));
  write("damaged.parquet", Buffer.from(parquet).fill(255, 100, parquet.length >> 1));
  write("cut.csv.gz", zipped.subarray(0, zipped.length >> 1));
  write("latin.csv", Buffer.from(csv(rows.with(800, [30, 2, "Malmö", "no"])), "latin1"));

  it.each([
    ["a.csv", "folder.csv", /folder\.csv: .*(folder|directory|expected a file)/],
    ["a.csv", "cut.csv.gz", /cut\.csv\.gz: the gzip data are damaged/],
    ["a.csv", "latin.csv", /latin\.csv: it is not UTF-8 text/],
    ["good.parquet", "cut.parquet", /cut\.parquet: it cannot be read as Parquet/],
    ["good.parquet", "damaged.parquet", /damaged\.parquet: it cannot be read as Parquet/],
  ])("beside %s fails the fit as %s, and the old model stays", (good, bad, message) => {
    write("old.json", "old");
    expect(fail(["train", "-o", "old.json", good, bad, ...SPREAD])).toMatch(message);
    expect(fail(["train", "-o", "old.json", bad, good])).toMatch(message);
    expect(read("old.json")).toBe("old");
  });
});

describe("the order of the files", { timeout: 60_000 }, () => {
  const some = (first, cells) => times(150, (row) => [...cells(row + first), row % 3 ? "yes" : "no"]);
  const tsv = (own, header) => `${[header, ...own].map((cells) => cells.join("\t")).join("\n")}\n`;
  function expectEitherOrder(names, plain, ...flags) {
    const expected = train(plain, "--tol", "1e-12", ...flags).model;
    const [one, other] = [names, names.toReversed()].map(
      (own) => train(...own, "--tol", "1e-12", ...flags).model,
    );
    for (const model of [one, other])
      expectClose(model.coef[0].toSorted(), expected.coef[0].toSorted(), 1e-5);
    return [one.trainingFile, other.trainingFile];
  }

  it.each([
    ["a currency sign", (row) => row, (row) => `$${row}`, (row) => row],
    ["a percent sign", () => "", (row) => `${row}%`, (row) => (row < 150 ? "" : row)],
    [
      "a decimal comma",
      (row) => `1,${100 + row}`,
      (row) => `${row},5`,
      (row) => (row < 150 ? `1.${100 + row}` : `${row}.5`),
    ],
  ])("does not hide %s that only one has", (_, first, second, plain) => {
    const header = ["price", "n", "y"];
    write(
      "1.tsv",
      tsv(
        some(0, (row) => [first(row), row % 7]),
        header,
      ),
    );
    write(
      "2.tsv",
      tsv(
        some(150, (row) => [second(row), row % 7]),
        header,
      ),
    );
    write(
      "plain.tsv",
      tsv(
        [0, 150].flatMap((start) => some(start, (row) => [plain(row), row % 7])),
        header,
      ),
    );
    const [one, other] = expectEitherOrder(["1.tsv", "2.tsv"], "plain.tsv");
    expect(one).toEqual(other);
    expect(succeed(["predict", "model.json", "1.tsv", "2.tsv"]).stdout.split("\n")).toHaveLength(302);
  });

  it("does not hide two decimal marks or two signs", () => {
    const files = {
      whole: (row) => row,
      point: (row) => `${row}.5`,
      comma: (row) => `${row},5`,
      dollar: (row) => `$${row}`,
      euro: (row) => `€${row}`,
    };
    for (const [name, cell] of Object.entries(files))
      write(
        name,
        tsv(
          some(0, (row) => [cell(row)]),
          ["price", "y"],
        ),
      );
    expect(fail(["train", "-t", "y", "whole", "point", "comma"])).toContain(
      'comma: expected the decimal mark ".", as in point, got ","',
    );
    for (const names of [
      ["dollar", "euro"],
      ["euro", "dollar"],
    ])
      expect(fail(["train", "-t", "y", ...names])).toContain("expected a plain number");
  });

  it("does not decide whether a column names rows, or whether later files have quotes", () => {
    const header = ["", "kind", "y"];
    write(
      "1.tsv",
      tsv(
        some(0, (row) => [row, row % 2 ? '"Best" ever' : "plain"]),
        header,
      ),
    );
    write(
      "2.tsv",
      tsv(
        some(0, (row) => [row % 5, row % 2 ? '"two\tcells"' : "plain"]),
        header,
      ),
    );
    const [one, other] = [
      ["1.tsv", "2.tsv"],
      ["2.tsv", "1.tsv"],
    ].map((names) => train(...names));
    expect([one.report.features, other.report.features]).toEqual([4, 4]);
    expect(one.model.trainingFile).toEqual(other.model.trainingFile);
  });

  it("does not hide a key that a flag names", () => {
    const lines = (more) =>
      times(90, (row) => `${JSON.stringify({ x: row % 7, ...more(row), y: +(row % 3 === 0) })}\n`).join("");
    write(
      "1.jsonl",
      lines(() => ({})),
    );
    write(
      "2.jsonl",
      lines((row) => ({ zip: row % 4 })),
    );
    write("plain.jsonl", read("2.jsonl") + read("1.jsonl"));
    expectEitherOrder(["1.jsonl", "2.jsonl"], "plain.jsonl", "--categorical", "zip");
  });
});

describe("JSON Lines to score", { timeout: 60_000 }, () => {
  const records = times(120, (row) => ({
    id: row % 2 ? `r${row}` : null,
    x: row % 7,
    bonus: row % 4 ? row % 5 : null,
    promo: ["on", "off", null][row % 3],
    remark: row % 5 ? "quite good" : null,
    y: +(row % 7 > row % 5),
  }));
  const lines = (own, keepsNulls) =>
    own
      .map(
        (record) => `${JSON.stringify(record, (_, value) => (keepsNulls ? value : (value ?? undefined)))}\n`,
      )
      .join("");
  const bare = times(9, (x) => ({ id: null, x, bonus: null, promo: null, remark: null, y: x % 2 }));

  it("may lack every key that training had gaps in, but no other", () => {
    write("records.jsonl", lines(records, false));
    train("records.jsonl", "--target", "y", "--text", "remark");
    const run = (input, ...args) => succeed([...args, "model.json"], { input }).stdout;
    for (const args of [["predict", "--keep", "id,promo"], ["evaluate"]])
      expect(run(lines(bare, false), ...args)).toBe(run(lines(bare, true), ...args));
    expect(run('{"X":3,"Bonus":4}', "predict")).toBe(
      run('{"x":3,"bonus":4,"promo":null,"remark":null}', "predict"),
    );
    const failure = (input) => fail(["predict", "model.json"], { input });
    expect(failure('{"bonus":1,"z":2}')).toContain('the model needs "x", but the columns are "bonus", "z"');
    expect(failure('{"name":"Ann"}')).toMatch(/the model needs "x", .* but the columns are "name"/);
  });

  it("may show their labels, and a key to keep, only far down", () => {
    write(
      "late.jsonl",
      '{"x":1}\n'.repeat(300_000) +
        lines(
          records.map((record) => ({ ...record, tag: "t" })),
          false,
        ),
    );
    write("records.jsonl", lines(records, false));
    train("records.jsonl", "--target", "y");
    expect(json(["evaluate", "model.json", "late.jsonl"])).toEqual(
      json(["evaluate", "model.json", "records.jsonl"]),
    );
    expect(succeed(["predict", "model.json", "late.jsonl", "--keep", "tag"]).stdout).toMatch(/,t\n$/);
  });
});

describe("one file in parts", { timeout: 60_000 }, () => {
  const sums = [0, 1].map((column) => rows.reduce((sum, row) => sum + Number(row[column]), 0).toFixed(3));
  const withNote = (noteOf) =>
    csv(
      rows.map((row, index) => [noteOf(index), ...row]),
      `note,${HEADER}`,
    );
  const lookalike = times(150, () => "x,31,2.5,Lima,yes").join("\n");
  const files = {
    "a title and totals": `Customers\n\n${csv([...rows, [...sums, "Total", ""]])}`,
    "quoted line breaks": withNote((row) => `"one\n${["a, b", "c"][row % 2]}\nthree"`),
    "quoted text that looks like rows": withNote((row) => (row % 100 ? "x" : `"${lookalike}"`)),
    "words that come after numerals": withNote((row) => (row < 300 ? `0${row % 2}` : `w${"abcd"[row % 4]}`)),
    "JSON Lines with a late key": rows
      .map(([, income, city, y], row) =>
        JSON.stringify({ income: +income, city, late: row > 800 ? row % 5 : undefined, y }),
      )
      .join("\n"),
    LIBSVM: rows
      .map(
        ([, income, , y], row) => `${y || "no"} ${row === 500 ? "0:1 " : ""}1:${income} ${2 + (row >> 8)}:1`,
      )
      .join("\n"),
  };

  it.each(Object.entries(files))("reads %s as a whole one does", (_, text) => {
    write("data", text);
    const whole = train("data", "--tol", "1e-12");
    expect(train("data", "--tol", "1e-12", ...CUT)).toEqual(whole);
    expectSameFit(train("data", ...CUT, ...SPREAD), whole);
  });

  it("gives the same bits where it is long enough for other threads to start", () => {
    const text = csv(rows).slice(HEADER.length + 1);
    write("long.csv", `${HEADER}\r\n${text.replaceAll("\n", "\r\n").repeat(1200)}`);
    const flags = ["long.csv", "--shard-size", "5", "--memory", "10", "--tol", "1e-12"];
    const { model, report } = train(...flags);
    expect(train(...flags, "--threads", "1").model.coef).toEqual(model.coef);
    const once = train("all.csv", "-C", "1200", "--tol", "1e-12");
    expect([report.rows, report.streamed]).toEqual([1200 * once.report.rows, true]);
    // The medians come from samples, and only the gaps' own coefficient depends on them.
    expect(report.strongest[0].coef).toBeCloseTo(once.report.strongest[0].coef, 4);
  });

  it("is cut between rows, where lines in quotes do not pass for rows", async () => {
    const cutsOf = async (text) => {
      write("cut.csv", text);
      const input = await openInput(sourceOf(`${folder}/cut.csv`), {}, () => {});
      const cuts = await findCuts(input, await readSchema(input), 4000).finally(input.close);
      expect(cuts.length).toBeGreaterThan(5);
      return cuts.map((cut) => text.slice(0, cut).split('"').length % 2 === 1);
    };
    expect(await cutsOf(files["quoted line breaks"])).not.toContain(false);
    expect(await cutsOf(files["quoted text that looks like rows"])).toContain(false);
  });

  it.each([
    [[1, 2], "line 702: expected 4 fields"],
    [[30, "lots", "Lima", "no"], 'line 702, column "income"'],
  ])("gives the line of the bad row %j", (bad, message) => {
    write("bad.csv", csv(rows.with(700, bad)));
    expect(fail(["train", "bad.csv", ...CUT, ...SPREAD])).toContain(`bad.csv, ${message}`);
  });

  it.each([
    ["JSON Lines with a late key", '{"income":"lots","y":"no"}', 'line 701, column "income"'],
    ["LIBSVM", "no 1:lots", "line 701: expected a LIBSVM entry"],
  ])("gives the line of a bad row in %s", (name, bad, message) => {
    write("bad", files[name].split("\n").with(700, bad).join("\n"));
    expect(fail(["train", "bad", ...CUT, ...SPREAD])).toContain(`bad, ${message}`);
  });

  it("takes weights, trials, offsets and descent", () => {
    write(
      "counts.csv",
      csv(
        rows.map(([, income], row) => [income, 1 + (row % 2), 4, row / 900, row % 5]),
        "income,w,n,o,y",
      ),
    );
    const flags = ["counts.csv", "--weight", "w", "--trials", "n", "--offset", "o", "--tol", "1e-12"];
    expectSameFit(train(...flags, ...CUT, ...SPREAD), train(...flags));
    expect(train("all.csv", "--solver", "sgd", ...CUT).model).toEqual(
      train("all.csv", "--solver", "sgd").model,
    );
  });
});

it("takes the target of the first file, where a later one has a key after it", () => {
  const lines = (more) =>
    times(60, (row) => `${JSON.stringify({ x: row % 7, y: Number(row % 3 === 0), ...more(row) })}\n`).join(
      "",
    );
  write(
    "plain.jsonl",
    lines(() => ({})),
  );
  write(
    "promo.jsonl",
    lines((row) => ({ promo: row % 2 ? "on" : "off" })),
  );
  const { model, report } = train("plain.jsonl", "promo.jsonl");
  expect([report.rows, model.classes]).toEqual([120, [0, 1]]);
  expect(model.coef).toEqual(train("plain.jsonl", "promo.jsonl", "--target", "y").model.coef);
});
