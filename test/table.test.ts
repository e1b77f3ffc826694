// logit-wasm/table: sources, formats and chunks. csv.test.ts has the layouts of CSV.

import { createReadStream, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { LogisticRegression } from "../src/index.ts";
import { cellAt } from "../src/table/batch.ts";
import { TableBuilder } from "../src/table/builder.ts";
import { readPlainLines } from "../src/table/csv/plain-lines.ts";
import { parseRows } from "../src/table/csv/read.ts";
import { readChunks, readTable } from "../src/table/index.ts";
import { examplePath, inScratchFolder } from "./support/command.ts";
import { readText, recordsIn } from "./support/table.ts";

const { folder } = inScratchFolder();
const fixture = (name) => `test/fixtures/${name}`;
const lines = (count, line) => Array.from({ length: count }, (_, row) => `${line(row)}\n`).join("");
const streamOf = (text) => new Blob([text]).stream();
async function all(chunks) {
  const list = [];
  for await (const chunk of chunks) list.push(chunk);
  return list;
}

describe("sources", () => {
  const text = "x,town\n1.5,Köln\n,Oslo\n";
  const expected = [
    { x: 1.5, town: "Köln" },
    { x: null, town: "Oslo" },
  ];
  const path = join(folder, "towns.csv");
  writeFileSync(path, text);

  it.each([
    ["a path", () => path],
    ["a file URL", () => pathToFileURL(path)],
    ["a web stream", () => streamOf(text)],
    ["Node's stream, a byte at a time", () => createReadStream(path, { highWaterMark: 1 })],
    ["a stream of text", () => Readable.from([text])],
    ["gzip", () => new Blob([gzipSync(text)])],
  ])("reads %s", async (_, open) => {
    expect((await readTable(open())).records()).toEqual(expected);
  });

  it("reads a Blob without Node's modules, and says that a path needs them", async () => {
    const spy = vi.spyOn(process, "getBuiltinModule").mockReturnValue(undefined);
    try {
      expect(await recordsIn(gzipSync(text))).toEqual(expected);
      await expect(readTable(path)).rejects.toThrow("Pass a Blob or a stream");
    } finally {
      spy.mockRestore();
    }
  });

  it("closes a stream that is left early", async () => {
    const stream = Readable.from(
      (function* () {
        yield "x,y\n";
        for (;;) yield "1,2\n".repeat(100_000);
      })(),
    );
    for await (const _ of readChunks(stream)) break;
    expect(stream.destroyed).toBe(true);
  });

  it("reads an encoding that it is told, and guesses none", async () => {
    const latin = fixture("files/latin1.csv");
    await expect(readTable(latin)).rejects.toMatchObject({ code: "unknown-encoding" });
    expect((await readTable(latin, { encoding: "latin1" })).names).toEqual(["temp °C", "rain"]);
    expect(
      (await readText(Buffer.from("\x80,y\n1,2\n", "latin1"), { encoding: "windows-1252" })).names[0],
    ).toBe("€");
    for (const start of ["", "\ufeff"]) {
      const bytes = Buffer.from(`${start}x,y\r\n1,a\r\n`, "utf16le");
      await expect(readText(bytes)).rejects.toMatchObject({ code: "unknown-encoding" });
      expect(await recordsIn(bytes, { encoding: "utf-16le" })).toEqual([{ x: 1, y: "a" }]);
    }
  });

  it.each([
    ["ARFF", readFileSync(fixture("files/tiny.arff"), "latin1")],
    ["xlsx", "PK\x03\x04\x14\0\0\0[Content_Types].xml"],
    ["zip archive", "PK\x03\x04\x14\0\0\0data.csv"],
    ["bz2", "BZh91AY&SY\x93"],
    ["xz", "\xfd7zXZ\0\0"],
    ["not JSON Lines", '[\n  {\n    "x": 1\n  }\n]'],
    ["cannot be read as Parquet", readFileSync(fixture("kinds-snappy.parquet"), "latin1").slice(0, 900)],
  ])("names the format: %s", async (name, bytes) => {
    await expect(readText(Buffer.from(bytes, "latin1"))).rejects.toThrow(name);
  });

  it.each([
    [() => readTable(text), "new Blob([text])"],
    [() => readTable(Buffer.from(text)), "new Blob([bytes])"],
    [() => readTable(path, { seperator: ";" }), "seperator"],
    [() => readTable(path, { encoding: "utf-9" }), "encoding: expected"],
    [() => readTable(path, { skip: 9 }), "skip: expected"],
    [() => readText('{"x":1}', { delimiter: ";" }), "is read as JSON Lines"],
  ])("refuses a mistake %#", async (read, message) => {
    await expect(read()).rejects.toThrow(message);
  });
});

describe("CSV", () => {
  it("reads numbers that share a sign, and gaps", async () => {
    expect((await readTable(fixture("files/percent.csv"))).cells("rate").slice(0, 2)).toEqual([10.5, 18.2]);
    expect((await readTable(fixture("files/dot-feature.csv"))).cells("wage").slice(0, 2)).toEqual([
      3.5,
      null,
    ]);
    expect((await readText('a,y\n"$1,234.50",0\n-$5,1\n$-2,1\n0,0\n')).cells("a")).toEqual([
      1234.5, -5, -2, 0,
    ]);
    expect((await readText("a;y\n1.234,50 €;0\n5 €;1\n")).cells("a")).toEqual([1234.5, 5]);
    expect((await readText("a,y\n$5,0\n€5,1\n$6,1\n")).cells("a")).toEqual(["$5", "€5", "$6"]);
    expect((await readText("a,y\n5%,0\n6%,1\n", { categorical: ["a"] })).cells("a")).toEqual(["5%", "6%"]);
    await expect(readText("a,y\n5%,0\n6%,1\n0.07,1\n")).rejects.toThrow("line 4");
  });

  it.each(["title-in-cells.csv", "group-headings.csv", "source-footer.csv"])(
    "finds the table in %s",
    async (name) => {
      const table = await readTable(fixture(`files/${name}`));
      expect(table.names).toEqual(["Âge", "Dépense €", "Taux", "Région", "État"]);
      expect(table.cells("Âge").filter(Number.isInteger)).toHaveLength(table.rowCount);
      expect(table.cells("Dépense €")[0]).toBe(3759.86);
    },
  );

  it("takes a row of units below a whole header for a row", async () => {
    const { X, y } = (await readText("mass,size,y\nkg,cm,\n1,2,a\n3,4,b\n5,6,a\n")).split();
    expect([X.names, y]).toEqual([
      ["mass", "size"],
      ["a", "b", "a"],
    ]);
  });

  it("skips the lines that it is told, and takes further marks for gaps", async () => {
    const text = 'a "broken,1\n2,3\nx,g,y\n-999.0,none,a\n4,u,-999\n5,u,b\n';
    expect(await recordsIn(text, { skip: 2, missing: [-999, "none"] })).toEqual([
      { x: null, g: null, y: "a" },
      { x: 4, g: "u", y: null },
      { x: 5, g: "u", y: "b" },
    ]);
  });

  it("reads tab-separated text that quotes nothing", async () => {
    const texts = ['"Best" ever', "fine", '"never closed', "good"];
    const rows = `y\ttext\n${lines(4, (row) => `${row % 2}\t${texts[row]}`)}`;
    expect((await readText(rows)).cells("text")).toEqual(texts);
    const commas = rows.replaceAll("\t", ",");
    await expect(readText(commas)).rejects.toThrow("quotes: false");
    expect((await readText(commas, { quotes: false })).cells("text")).toEqual(texts);
  });

  it("reads a first row whose quoted field is longer than a block", async () => {
    const note = "a line, and\n".repeat(300_000).trim();
    expect(await recordsIn(`x,note\n1,"${note}"\n2,b\n`)).toEqual([
      { x: 1, note },
      { x: 2, note: "b" },
    ]);
  });

  it("keeps an empty field between spaces, as R writes it", async () => {
    const records = await recordsIn('"x" "g" "y"\n"1" 0.5 "a "" b" 0\n"2" 0.37 "" 1\n');
    expect(records.map(Object.values)).toEqual([
      [1, 0.5, 'a " b', 0],
      [2, 0.37, null, 1],
    ]);
  });

  it("splits off labels as they were written, and the columns with other roles", async () => {
    const table = await readText("x,w,id,y\n1,2,a,01\n3,9,b,\n5,4,c,02\n");
    const { X, ...rest } = table.split("y", { sampleWeight: "w", ignore: ["id"] });
    expect(rest).toEqual({ y: ["01", "02"], sampleWeight: Float64Array.of(2, 4) });
    expect([X.records(), X.notes]).toEqual([[{ x: 1 }, { x: 5 }], ["Left out 1 row with no label."]]);
    expect(() => table.split("y", { offset: "id" })).toThrow('line 2, column "id": expected a number');
  });

  it("gives the model of the same records, also across require and import", async () => {
    const { readTable: required } = createRequire(import.meta.url)("../dist/table.cjs");
    const { X, y } = (await required(examplePath)).split("churned");
    expect(new LogisticRegression().fit(X, y).coef).toEqual(
      new LogisticRegression().fit(X.records(), y).coef,
    );
    expect((await required(fixture("kinds-zstd.parquet"), { ignore: ["tags"] })).rowCount).toBe(20);
  });

  it("reads the same cells by the shortcut as by the CSV library", () => {
    const odd = [
      "",
      " ",
      "NA",
      ".",
      "-",
      "1.",
      ".5",
      "+1",
      "-0",
      "1e",
      "1e400",
      "0x1",
      "007",
      "1,5",
      "1 234",
      " 2 ",
      "5%",
      "$5",
      "−3",
      "x",
      "é😀",
      "a",
      '""',
      '"7"',
      '" u "',
      '"a,b"',
      '"a""b"',
      '"a\nb"',
      'a"b',
      '"a" ',
      ' "a"',
      '"',
      "\ufeff1",
      "\u00a0",
      "\t",
      "-999",
    ];
    const cell = fc.oneof(fc.constantFrom(...odd), {
      weight: 3,
      arbitrary: fc.stringMatching(/^-?\d{1,18}([.,]\d{1,2})?(e-?\d)?$/),
    });
    const row = fc.oneof(
      { weight: 12, arbitrary: fc.array(cell, { minLength: 3, maxLength: 3 }) },
      fc.array(cell, { maxLength: 4 }),
    );
    const layouts = fc.record({
      delimiter: fc.constantFrom(",", ";", "\t", " "),
      decimal: fc.constantFrom(undefined, ".", ","),
      quotes: fc.boolean(),
      missing: fc.constantFrom([], [-999, 1]),
      signs: fc.constantFrom([], ["$"]),
    });
    const plans = fc.constantFrom(
      { features: [0, 1, 2], categories: new Set(), kept: [] },
      { features: [0, 1], categories: new Set([1]), kept: [], target: 2 },
      { features: [2, 0], categories: new Set([0]), kept: [1], keepsBlanks: true, keepsGapMarks: true },
    );
    const contentOf = ({ lines, labels, kept, features }) =>
      Array.from(lines, (line, at) => [
        line,
        ...[labels, ...kept].map((own) => own?.words[own.codes[at]]),
        ...features.map((own) => cellAt(own, at)),
      ]);
    let taken = 0;
    const ends = fc.constantFrom("\n", "\r\n");
    const agree = (some, given, plan, end) => {
      // A cell that comes again is not read again.
      const rows = [...some, ...some.toReversed()];
      const layout = { ...given, source: "fuzz", names: ["a", "b", "c"], header: ["a", "b", "c"] };
      const bytes = new TextEncoder().encode(rows.map((own) => own.join(layout.delimiter) + end).join(""));
      const builder = new TableBuilder(layout, plan, 2 * rows.length);
      const slow = () => contentOf(parseRows({ bytes, line: 1 }, layout, plan).batch);
      try {
        if (!readPlainLines(bytes, 1, layout, builder)) return;
      } catch {
        return void expect(slow).toThrow();
      }
      taken++;
      expect(contentOf(builder.finish())).toEqual(slow());
    };
    fc.assert(fc.property(fc.array(row, { minLength: 1, maxLength: 3 }), layouts, plans, ends, agree), {
      numRuns: 6000,
      seed: 15,
    });
    expect(taken).toBeGreaterThan(2000);
  });
});

describe("JSON Lines and Parquet", () => {
  it("reads objects, with their text as text", async () => {
    const table = await readText(
      '{"x":1.5,"zip":"007","y":true}\r\n\r\n{"y":false,"constructor":2,"x":null}',
    );
    expect(table.records()).toEqual([
      { x: 1.5, zip: "007", y: "true", constructor: null },
      { x: null, zip: null, y: "false", constructor: 2 },
    ]);
    expect(table.split("y").y).toEqual([true, false]);
    await expect(readText('// export\n{"x":1}\n{"x":2}\n')).rejects.toThrow("line 1: expected a JSON object");
    await expect(readText('{"x":1}\n{"x":}\n')).rejects.toThrow("line 2: expected a JSON object");
    await expect(readText('{"x":1}\n{"x":{"a":1}}\n')).rejects.toThrow('line 2, column "x"');
  });

  it.each(["snappy", "zstd"])("reads what pyarrow wrote with %s", async (codec) => {
    const path = fixture(`kinds-${codec}.parquet`);
    await expect(readTable(path)).rejects.toMatchObject({ code: "nested-cell", column: "tags" });
    const expected = Array.from({ length: 20 }, (_, row) => ({
      size: row === 3 ? null : row / 4,
      id: row < 19 ? row : "1152921504606846977",
      price: (row * 617 - 567) / 100,
      zip: ["007", "1.50", null][row % 3],
      day: row * 86_400_000,
      time: row * 1000,
      y: row === 5 ? null : `${row % 3 === 0}`,
    }));
    for (const source of [path, createReadStream(path)])
      expect((await readTable(source, { ignore: ["tags"] })).records()).toEqual(expected);
  });

  it("keeps the last key last, where the first line lacks another", async () => {
    expect((await readText('{"a":1,"y":0}\n{"a":2,"b":3,"y":1}\n')).split().y).toEqual([0, 1]);
  });

  it("keeps the last key last, where only some lines have one after it", async () => {
    expect((await readText('{"a":1,"y":0}\n{"a":2,"y":1,"promo":7}\n')).split().y).toEqual([0, 1]);
  });

  it("reads Parquet's lists of numbers as vectors", async () => {
    const { X } = (await readTable(fixture("lists.parquet"))).split("y");
    const rows = [...Array(20).keys()].filter((row) => row !== 5);
    expect(X.records()).toEqual(
      rows.map((row) => ({
        fixed: Float64Array.of(row / 4, row % 3),
        counts: row % 7 ? Float64Array.of(row % 2, 1, row) : null,
      })),
    );
  });

  it("fits lists as it does the same records, whole and in chunks of which one has none", async () => {
    const rows = Array.from({ length: 3000 }, (_, row) => ({
      e: row < 2000 && row % 9 ? [Math.sin(row), row % 4, Math.cos(row * row)] : null,
      y: row % 50 === 7 ? null : row % 3 === 0,
    }));
    const text = rows.map((row) => JSON.stringify(row).padEnd(1200)).join("\n");
    const labelled = rows.filter(({ y }) => y !== null);
    const fresh = () => new LogisticRegression({ tol: 1e-13 });
    const { coef } = fresh().fit(
      labelled.map(({ e }) => ({ e })),
      labelled.map(({ y }) => y),
    );
    const { X, y } = (await readText(text)).split("y");
    expect(fresh().fit(X, y).coef).toEqual(coef);
    const streamed = await fresh().fitStream(readChunks(new Blob([text])).split("y"));
    expect(streamed.coef[0]).toEqual(coef[0].map((value) => expect.closeTo(value, 5)));
  });

  it("names the line of a list that does not fit", async () => {
    await expect(readText('{"e":[1,2]}\n{"e":[1,null]}\n')).rejects.toThrow(
      /line 2, column "e", entry 1: expected a number/,
    );
    const { X, y } = (await readText('{"e":[1,2],"y":0}\n{"e":[],"y":0}\n{"e":[1],"y":1}\n')).split();
    expect(() => new LogisticRegression().fit(X, y)).toThrow(
      /line 3, column "e": expected a list of 2 numbers/,
    );
  });
});

it("reads LIBSVM as sparse rows", async () => {
  const text = "+1 1:0.5 3:1\n-1\n-1 2:2\n1 1:-1 3:3\n";
  const { X, y } = (await readText(text)).split();
  const dense = [
    [0.5, 0, 1],
    [0, 0, 0],
    [0, 2, 0],
    [-1, 0, 3],
  ];
  const model = new LogisticRegression().fit(dense, [1, -1, -1, 1]);
  expect([y, [...model.decisionFunction(X).data]]).toEqual([
    [1, -1, -1, 1],
    model
      .decisionFunction(dense)
      .flat()
      .map((score) => expect.closeTo(score, 12)),
  ]);
  expect(model.predict(await readText("1:0.5\n", { columnCount: 3 }))).toEqual(model.predict([[0.5, 0, 0]]));
});

describe("what only the late rows show", () => {
  const pad = " ".repeat(600);
  const late = (row) => row >= 4000;
  const files = {
    words: `code,y\n${lines(12_000, (row) => `${late(row) ? ["A", "B", "C"][row % 3] : "1.50"}${pad},${row % 5 ? 0 : 1}`)}`,
    keys: lines(5000, (row) => `{"x":${row % 7},${late(row) ? `"z":${row % 3},` : ""}"y":${row % 2}}${pad}`),
    indices: lines(5000, (row) => `${row % 2} 1:${row % 7}${late(row) ? " 0:1 5:2" : ""}${pad}`),
  };

  it.each([
    ["words", "y", ["code=1.50", "code=A", "code=B", "code=C"], 'line 4002, column "code"'],
    ["keys", "y", ["x", "z", "z (missing)"], 'line 4001: the key "z"'],
    ["indices", undefined, ["x0", "x1", "x2", "x3", "x4", "x5"], "firstIndex and columnCount"],
  ])("holds for all rows, whole and in chunks: %s", async (name, target, featureNames, refusal) => {
    const { X, y } = (await readTable(streamOf(files[name]))).split(target);
    const whole = new LogisticRegression({ tol: 1e-12 }).fit(X, y);
    expect(whole.featureNames).toEqual(featureNames);
    const chunks = readChunks(new Blob([files[name]]));
    expect((await all(chunks)).length).toBeGreaterThan(2);
    const streamed = await new LogisticRegression({ tol: 1e-12 }).fitStream(chunks.split(target));
    expect(streamed.featureNames).toEqual(featureNames);
    expect(streamed.report.objective / whole.report.objective).toBeCloseTo(1, 9);
    await expect(all(readChunks(streamOf(files[name])))).rejects.toThrow(refusal);
  });

  it("keeps the spelling of numerals that follow blocks of words", async () => {
    const text = `code,y\n${lines(8000, (row) => `${late(row) ? "1.50" : "A"}${pad},${row % 2}`)}`;
    expect(new Set((await readText(text)).cells("code"))).toEqual(new Set(["A", "1.50"]));
  });
});
