import { readFileSync } from "node:fs";
import Papa from "papaparse";
import { beforeAll, describe, expect, it } from "vitest";
import { Random } from "../../src/data/random.ts";
import { bins, category, hashed, interaction, rest, spline, text } from "../../src/features/index.ts";
import { LogisticRegression } from "../../src/index.ts";
import { toSQL } from "../../src/sql/index.ts";
import { lacks } from "../runtimes/support/tools.js";
import { expectClose, expectRefusal } from "../support/assertions.ts";
import { examplePath, inScratchFolder } from "../support/command.ts";
import { useDatabase } from "./databases.ts";

const random = new Random(5);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const pick = (list) => list[Math.floor(random.uniform() * list.length)];
const noise = () => 2 * random.uniform() - 1;
const orGap = (value) => (random.uniform() < 0.15 ? null : value);
const cellsOf = (name, cells) => cells.map((cell) => ({ [name]: cell }));

const people = times(150, () => ({
  age: orGap(Math.round(45 + 25 * noise())),
  year: 2020 + Math.round(4 * noise()),
  income: orGap(Math.exp(10 + noise())),
  port: orGap(pick(["S", "C", "Q"])),
  arm: pick(["control", "low", "high"]),
  member: noise() > 0,
  place: orGap(times(3, noise)),
}));
const strangers = [
  { ...people[0], port: "unseen", year: null, age: -400, income: 1e7, member: null },
  { ...people[1], port: " s ", arm: "LOW", age: 1e4, income: 0 },
  { ...people[2], port: "NA", age: 5e-324 },
];

/** A model with these terms, and a different weight for each feature, so that no mix-up can hide. */
function weighted(X, options = {}, classes = [0, 1]) {
  const y = X.map((_, row) => classes[row % classes.length]);
  const model = new LogisticRegression({ tol: 0.1, ...options }).fit(X, y);
  const rows = model.transform(X);
  // Sparse rows hold only indicators here.
  const sizeOf = (column) =>
    Math.max(1, ...(Array.isArray(rows) ? rows.map((row) => Math.abs(row[column])) : []));
  const coef = model.coef.map((row) => row.map((_, column) => noise() / sizeOf(column)));
  return LogisticRegression.fromJSON({ ...model.toJSON(), coef });
}

const { succeed, write } = inScratchFolder();
const parse = (table) => Papa.parse(table.trim(), { header: true }).data;
const lines = readFileSync(examplePath, "utf8").split("\n", 120);
const marked = lines.join("\n").replaceAll(",,", ",-999,").replaceAll(",south,", ",unknown,");
let expected;

beforeAll(() => {
  write("marked.csv", marked);
  succeed(["train", "marked.csv", "--missing", "-999,unknown", "--holdout", "0", "-o", "model.json"]);
  expected = parse(succeed(["predict", "model.json", "marked.csv", "--keep", "customer"]).stdout);
}, 60_000);

for (const dialect of ["postgres", "sqlite", "duckdb"]) {
  const title = lacks(dialect) ? `${dialect} (needs the installs of .ci/run)` : dialect;
  describe.skipIf(lacks(dialect))(title, () => {
    const run = useDatabase(dialect);
    const score = (model, X, { types, before, ...options } = {}) =>
      run(toSQL(model, { dialect, table: "rows", keep: ["id"], ...options }), X, {
        types,
        before,
        table: options.table,
      });

    function expectAnswers(rows, model, X, options = {}) {
      const names = model.classes.map((label) => `probability_${label}`);
      expect(Object.keys(rows[0])).toEqual(["prediction", ...names, "id"]);
      expectClose(
        rows.map((row) => names.map((name) => row[name] ?? Number.NaN)),
        model.predictProba(X, options),
        1e-12,
      );
      const asLabel = { number: Number, boolean: Boolean, string: (label) => label }[typeof model.classes[0]];
      expect(rows.map((row) => asLabel(row.prediction))).toEqual(model.predict(X, options));
    }
    const expectSame = async (model, X, options = {}) =>
      expectAnswers(await score(model, X, options), model, X);

    it.each([
      [[false, true], { threshold: 0.3, positive: false }],
      [[-1, 0.5, 2 ** 40], {}],
      [["a", "b", "c", "d"], { l1Ratio: 1, C: 3 }],
    ])("scores a fit to the classes %j, with gaps and unseen levels", async (classes, options) => {
      const y = people.map(() => pick(classes));
      await expectSame(new LogisticRegression(options).fit(people, y), [...people, ...strangers]);
    });

    it.each([
      ["splines", [spline("income", { df: 5 }), spline("age", { df: 1 }), spline("year", { df: 2 })]],
      ["bins", [bins("income", { count: 70 }), bins("age", { edges: [0, 45] }), bins("year", { count: 3 })]],
      [
        "a reference and rare levels",
        [category("arm", { reference: "low" }), category("age", { minCount: 4 })],
      ],
      [
        "interactions",
        [
          interaction("arm", "port", "member"),
          interaction(spline("income", { df: 3 }), bins("age", { count: 3 })),
          interaction("place", "age", "arm"),
          rest(),
        ],
      ],
    ])("scores %s", async (_, features) => {
      for (const classes of [
        [0, 1],
        [0, 1, 2],
      ])
        await expectSame(weighted(people, { features }, classes), [...people, ...strangers]);
    });

    it("puts a cell that lies on an edge in the upper bin, to the last bit", async () => {
      const edges = times(1500, () => noise() * 10 ** Math.round(80 * noise())).sort((a, b) => a - b);
      const X = cellsOf(
        "x",
        edges.flatMap((edge) => [edge, edge - Math.abs(edge) * 2 ** -50]),
      );
      await expectSame(weighted(X, { features: [bins("x", { edges })] }), X);
    });

    // SQLite has no booleans, and so leaves such words as they are.
    it.skipIf(dialect === "sqlite")("takes a column of yes and no that was loaded as booleans", async () => {
      const words = people.map(({ member, age }) => ({ a: member ? "Yes" : "No", b: age > 45 ? "t" : "f" }));
      const model = weighted(words);
      const loaded = words.map(({ a, b }) => ({ a: a === "Yes", b: b === "t" }));
      expectAnswers(await score(model, loaded, { types: { a: "BOOLEAN", b: "BOOLEAN" } }), model, words);
    });

    it("finds a level in the spellings that the library takes", async () => {
      const levels = [
        "female",
        "Yes",
        "yes",
        "NA",
        "1",
        "0",
        "007",
        "2",
        "02",
        "2.5",
        "-3",
        "É",
        "é",
        "Straße",
      ];
      levels.push("São Paulo", "МОСКВА", "猫", "00123456789012345678901234", null);
      const cells = [
        ...levels,
        "FEMALE",
        "\u00a0female\t\r\n",
        "YES",
        "na",
        "N/A",
        "?",
        "",
        " ",
        "NaN",
        "NULL",
        ".",
      ];
      cells.push(
        "01",
        "1.00",
        "1.",
        "TRUE",
        "false",
        "000",
        "7",
        "7.0",
        "2.0",
        "2.50",
        "-03",
        "+1",
        "1e0",
        "1.01",
        "-",
      );
      cells.push(
        "e\u0301",
        "E\u0301",
        "STRAßE",
        "STRASSE",
        "SÃO PAULO",
        "sa\u0303o paulo",
        "москва",
        "Москва",
        "other",
      );
      const features = [category("x", { minCount: 2 })];
      await expectSame(
        weighted(cellsOf("x", [...levels, ...levels, "rare"]), { features }),
        cellsOf("x", cells),
      );
    });

    it("finds numeric levels in each type of column", async () => {
      const codes = [0, 1, -2, 2.5, 1e-7, 0.1 + 0.2, 0.3, 1234567890123456, null];
      const model = weighted(cellsOf("x", codes), { categorical: ["x"] });
      await expectSame(model, cellsOf("x", [...codes, 9, Number.NaN]));
      await expectSame(model, cellsOf("x", [1, 2.5, 0.3, -2]), { types: { x: "DECIMAL(6, 2)" } });
      await expectSame(model, cellsOf("x", [1, -2, 1234567890123456, null]), { types: { x: "BIGINT" } });
      await expectSame(model, cellsOf("x", [true, false]));
    });

    it("takes NaN and the usual marks for gaps, and numerals for numbers", async () => {
      const model = weighted(cellsOf("x", [1, 2, null, 4]));
      await expectSame(model, cellsOf("x", [Number.NaN, 3]));
      await expectSame(model, cellsOf("x", ["1.5", " -2e0 ", "", "NA", "#n/a", "?", "nan", null]));
      await expectSame(model, cellsOf("x", [7, null]), { types: { x: "INTEGER" } });
    });

    it("keeps names, levels and labels as text", async () => {
      const odd = [
        "it's",
        'a "b"',
        "a\\",
        "\\'",
        "x'); DROP TABLE rows; --",
        "/* $$ $1 ?1 :a %s",
        "a\nb",
        "a\tb",
        "😀",
        "__proto__",
        "c0",
      ];
      const X = odd.map((_, row) =>
        Object.fromEntries(odd.map((name, at) => [name, odd[(row + at) % odd.length]])),
      );
      const model = weighted(X, { categorical: odd }, odd.slice(2, 7));
      await expectSame(model, X, { table: odd[4] });
      if (dialect === "postgres")
        await expectSame(model, X, { before: "SET standard_conforming_strings = off;" });
      const [row] = await score(model, X, { keep: ["id", ...odd], table: "logit_cells" });
      expect(odd.map((name) => row[name])).toEqual(odd.map((name) => X[0][name]));
    });

    it("finds levels with control characters, and searches by the order of UTF-8", async () => {
      const wide = times(40, (count) => [`😀${count}`, `\uff5e${count}`]).flat();
      const X = cellsOf("x", ["a\r\nb", "a\u001b[0m", "a\u202eb", "\\".repeat(1100), ...wide]);
      await expectSame(weighted(X, { categorical: ["x"] }), X);
    });

    it.each([[[0, 1]], [[0, 1, 2]]])("scores extremes and ties among %j", async (classes) => {
      const coef = classes.length === 2 ? [1] : [[0], [1], [-0.3]];
      const sizes = [0, 36, 699, 709.9, 745, 746, 1e4, 1e140];
      const X = cellsOf(
        "x",
        sizes.flatMap((size) => [size, -size]),
      );
      await expectSame(LogisticRegression.fromCoefficients({ coef, classes, columnNames: ["x"] }), X);
    });

    it("scores cells whose products underflow, and tiny ones that count", async () => {
      const X = [5e-324, 1e-200, -1e-120].map((x) => ({ x, z: x }));
      await expectSame(
        weighted(
          times(4, () => ({ x: noise(), z: noise() })),
          { features: [interaction("x", "z"), rest()] },
        ),
        X,
      );
      await expectSame(
        LogisticRegression.fromCoefficients({ coef: [1e120], classes: [0, 1], columnNames: ["x"] }),
        X,
      );
    });

    it("scores more classes than a function has arguments", async () => {
      const X = times(300, (row) => ({ x: noise(), kind: `k${row % 3}` }));
      await expectSame(
        weighted(
          X,
          {},
          times(150, (code) => `class ${code}`),
        ),
        X.slice(0, 20),
      );
    });

    it("scores more columns, entries and levels than an expression may be deep", async () => {
      const matrix = times(3, () => times(1100, () => Math.round(9 * noise())));
      const model = LogisticRegression.fromCoefficients({
        coef: times(1100, () => noise() / 90),
        classes: [0, 1],
      });
      const named = matrix.map((row) => Object.fromEntries(row.map((cell, column) => [`x${column}`, cell])));
      // PostgreSQL stores no row of so many doubles.
      const types = Object.fromEntries(Object.keys(named[0]).map((name) => [name, "INTEGER"]));
      expectAnswers(await score(model, named, { types }), model, matrix);
      const vectors = times(4, () => ({ x: times(2100, () => noise() / 9) }));
      await expectSame(weighted(vectors), [...vectors, { x: null }]);
      const users = cellsOf(
        "x",
        times(2100, (user) => `u${user}`),
      );
      await expectSame(weighted(users, { categorical: ["x"] }), [...users, { x: "u" }, { x: "v" }]);
    });

    it("adds offsets, from a column or as a number", async () => {
      const X = times(20, () => ({ x: noise(), known: 3 * noise() }));
      const offset = X.map(({ known }) => known);
      const model = new LogisticRegression({ features: ["x"] }).fit(
        X,
        times(20, (row) => row % 2),
        { offset },
      );
      expectAnswers(await score(model, X, { offset: "known" }), model, X, { offset });
      expectAnswers(await score(model, X, { offset: -1.5 }), model, X, { offset: -1.5 });
    });

    const [numbers, words, lists] = [[1, 2, 3, 5], ["a", "b", "b", "a"], times(4, () => times(2, noise))];
    it.each([
      ["a gap, if strict", numbers, { strict: true }, null, 'column "x": expected a number, got a gap'],
      [
        "a new level, if strict",
        words,
        { strict: true },
        "new",
        /column "x": expected one of the model'+s levels, got new/,
      ],
      ["a new level, with no penalty", words, { C: Infinity }, "new", "got new"],
      [
        "a gap beside a reference",
        words,
        { features: [category("x", { reference: "a" })] },
        null,
        "got a gap",
      ],
      [
        "a level that was not listed",
        words,
        { features: [category("x", { levels: ["a", "b"] })] },
        "c",
        "got c",
      ],
      ["a word among numbers", numbers, {}, "12 kg", "12 kg"],
      ["an infinite number", numbers, {}, Infinity, "expected finite numbers"],
      ["a list of another length", lists, {}, [1, 2, 3], "expected a list of 2 numbers"],
      ["a gap within a list", lists, {}, [1, null], /expected (finite|a list of 2) numbers/],
    ])("fails, as the library does, at %s", async (_, cells, options, cell, message) => {
      const model = weighted(cellsOf("x", cells), options);
      await expectSame(model, cellsOf("x", cells));
      expect(() => model.predict([{ x: cell }])).toThrow();
      await expect(score(model, [{ x: cell }])).rejects.toThrow(message);
    });

    it("fails at a table that lacks a column", async () => {
      await expect(score(weighted(cellsOf("kind", words)), [{ other: "a" }])).rejects.toThrow("kind");
    });

    it("gives the columns of logit predict, from logit export", async () => {
      const schema = dialect === "postgres" ? "public" : "main";
      const flags = ["--dialect", dialect, "--schema", schema, "--table", "rows", "--keep", "customer,id"];
      const rows = await run(
        succeed(["export", "model.json", "--to", "sql", ...flags]).stdout,
        parse(marked),
      );
      expect(Object.keys(rows[0])).toEqual([...Object.keys(expected[0]), "id"]);
      const texts = (all) => all.map(({ prediction, customer }) => [prediction, customer]);
      expect(texts(rows)).toEqual(texts(expected));
      const shares = (all) => all.map((row) => Number(row.probability_yes));
      expectClose(shares(rows), shares(expected), 1e-12);
    });
  });
}

describe("toSQL", () => {
  const plain = (columnNames, classes = [0, 1]) =>
    LogisticRegression.fromCoefficients({ coef: columnNames.map(() => 1), classes, columnNames });
  const sql = (model, options = {}) => toSQL(model, { dialect: "sqlite", table: "rows", ...options });
  const notes = times(4, (row) => ({ note: `word${row}`, x: row }));
  const long = "x".repeat(60);

  it.each([
    [
      () => sql(weighted(notes, { features: [text("note")] })),
      RangeError,
      /cannot express the term "text\(note\)"/,
    ],
    [
      () => sql(weighted(notes, { features: [interaction(hashed("note", { bits: 2 }), "x")] })),
      RangeError,
      /"hashed\(note\):x"/,
    ],
    [() => sql(plain(["age", "Age"])), RangeError, /takes the columns "age" and "Age" for one/],
    [() => sql(plain(["x"], [`${long}a`, `${long}b`]), { dialect: "postgres" }), RangeError, /for one/],
    [() => sql(plain(["x"], ["a", "b\0"])), RangeError, /without NUL/],
    [() => sql(plain([""])), RangeError, /a name for each/],
    [() => sql(plain(times(2001, String))), RangeError, /at most 2000 columns/],
    [() => sql(plain(times(2 ** 16 + 1, String))), RangeError, /at most 65536 coefficients/],
    [
      () => sql(new LogisticRegression().fit([[0], [1]], [0, 1], { offset: 1 })),
      TypeError,
      /^offset: expected each row/,
    ],
    [() => sql(weighted(notes, {}, [0, 1, 2]), { offset: 0 }), RangeError, /^offset.*two classes/],
    [() => sql(plain(["x"]), { offset: Number.NaN }), RangeError, /^offset/],
    [() => sql(plain(["x"]), { keep: ["prediction"] }), RangeError, /^keep/],
    [() => sql(plain(["x"]), { missing: [null] }), TypeError, /^missing/],
    [() => sql(plain(["x"]), { table: undefined }), TypeError, /^table/],
    [() => sql(plain(["x"]), { dialect: "mysql" }), RangeError, /^dialect: expected one of/],
    [() => sql(new LogisticRegression()), TypeError, /not fitted/],
    [() => sql({}), TypeError, /^model: expected a LogisticRegression/],
  ])("refuses misuse %#", expectRefusal);
});
