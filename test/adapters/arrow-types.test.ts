// Each Arrow type, as each real library gives it, must read as the plain values that were written.

import { createRequire } from "node:module";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { LogisticRegression } from "../../src/index.ts";
import { expectClose, expectRefusal, train } from "../support/assertions.ts";
import { isInstalled, original, titled } from "./support.ts";

const arrow = original("apache-arrow");
const flechette = original("@uwdata/flechette");

/** A model whose score is its one column. */
const identity = LogisticRegression.fromCoefficients({ coef: [1], classes: [0, 1], columnNames: ["x"] });
const labelsFor = (cells) => cells.map((_, row) => row % 2);

/** The table's column `x` holds these cells, as a fit and the predictions that follow see them. */
function expectCells(table, cells) {
  const records = cells.map((x) => ({ x }));
  const [model, twin] = [table, records].map((X) => train(X, labelsFor(cells)));
  expect(model.featureNames).toEqual(twin.featureNames);
  const scores = (own, X) => {
    const result = own.decisionFunction(X);
    return Array.isArray(result) ? result.flat() : [...result.data];
  };
  expectClose([model.report.objective / twin.report.objective], [1], 1e-5);
  expectClose(scores(twin, table), scores(twin, records), 1e-9);
  if (cells.every((cell) => typeof cell === "number")) expectClose(scores(identity, table), cells, 1e-15);
}

const PRICES = [12.34, -5.67, 0, 99999.99, -0.01, 7];
const DAYS = [19000, -400, 0, 20000, 1, 7].map((day) => day * 86_400_000);
const INSTANTS = [1.7e12, -86_401_000, 0, 1.6e12, 1000, 5000];
const WHOLE = [3, 0, 100, 7, 1, 2];

describe.skipIf(!isInstalled)(titled("Arrow's types"), () => {
  const f = flechette;
  const TYPES = [
    ...[32, 64, 128, 256].flatMap((bits) => [
      [`decimal${bits}`, () => f.decimal(9, 2, bits), PRICES],
      [`decimal${bits} of whole numbers`, () => f.decimal(9, 2, bits), WHOLE],
      [`dictionary of decimal${bits}`, () => f.dictionary(f.decimal(9, 2, bits)), PRICES],
    ]),
    ["decimal128 past 64 bits", () => f.decimal(38, 2, 128), [2 ** 80, -(2 ** 80), 0, 1, 2 ** 64, -1]],
    ["decimal256 past 128 bits", () => f.decimal(76, 0, 256), [2 ** 200, -(2 ** 200), 0, 1, 2 ** 128, -1]],
    ...["int8", "int16", "int32", "uint8", "uint16", "uint32"].map((name) => [name, () => f[name](), WHOLE]),
    ["int64", () => f.int64(), [2 ** 40, -(2 ** 40), 0, -1, 5, 2 ** 52]],
    ["uint64", () => f.uint64(), [2 ** 40, 1, 0, 2 ** 32, 5, 2 ** 52]],
    ...["float16", "float32", "float64"].map((name) => [name, () => f[name](), [1.5, -0.25, 0, 1024, 3, -8]]),
    ["date in days", () => f.dateDay(), DAYS],
    ["date in milliseconds", () => f.dateMillisecond(), DAYS],
    ...[0, 1, 2, 3].map((unit) => [`timestamp of unit ${unit}`, () => f.timestamp(unit), INSTANTS]),
    ["time", () => f.timeMicrosecond(), WHOLE],
    ["duration", () => f.duration(), WHOLE],
    ["bool", () => f.bool(), [true, false, false, true, true, true]],
    ["utf8", () => f.utf8(), ["a", "é", "a", "b", "b", "a"]],
    ["dictionary of text", () => f.dictionary(f.utf8()), ["z", "a", "z", "b", "b", "a"]],
    ["dictionary of integers", () => f.dictionary(f.int32()), WHOLE],
  ];
  const EVERY_OPTION = { useBigInt: true, useDate: true, useDecimalInt: true, useProxy: true };
  // flechette's builder scales 32-bit decimals wrongly, so they are handed over as digits.
  const asDigits = (cell) => (cell === null ? null : BigInt(Math.round(cell * 100)));
  function toBytes(cells, makeType, maxBatchRows = undefined) {
    const type = makeType();
    const { typeId, bitWidth } = type.dictionary ?? type.children?.[1]?.type ?? type;
    const x = typeId === f.Type.Decimal && bitWidth === 32 ? cells.map(asDigits) : cells;
    return f.tableToIPC(f.tableFromArrays({ x }, { types: { x: type }, maxBatchRows }), {});
  }

  describe.each([
    ["Apache Arrow", (bytes) => arrow.tableFromIPC(bytes)],
    ["flechette", (bytes) => f.tableFromIPC(bytes)],
    ["flechette with its options", (bytes) => f.tableFromIPC(bytes, EVERY_OPTION)],
    ["flechette with useBigIntTimestamp", (bytes) => f.tableFromIPC(bytes, { useBigIntTimestamp: true })],
  ])("from %s", (_, read) => {
    it.each(TYPES)("reads %s, whole, in batches and with nulls", (_, type, cells) => {
      expectCells(read(toBytes(cells, type)), cells);
      expectCells(read(toBytes(cells, type, 4)), cells);
      const gappy = [null, ...cells, null];
      expectCells(read(toBytes(gappy, type, 3)), gappy);
    });

    it.each([
      ["float32 of a fixed size", () => f.fixedSizeList(f.float32(), 2)],
      ["half floats", () => f.fixedSizeList(f.float16(), 2)],
      ["64-bit integers", () => f.list(f.int64())],
      ["decimals", () => f.list(f.decimal(9, 2, 64))],
    ])("reads lists of %s as vectors, and their column as a matrix", (_, type) => {
      const rows = [
        [1, -2],
        [3, 4],
        [0, 6],
        [-7, 8],
        [2, 2],
      ];
      const gappy = [null, ...rows];
      expectCells(read(toBytes(gappy, type, 4)), gappy);
      const column = read(toBytes(rows, type, 3)).getChild("x");
      expectClose(train(column, labelsFor(rows)).coef, train(rows, labelsFor(rows)).coef, 1e-3);
    });

    it("reads decimals as labels", () => {
      const labels = read(toBytes([1, 0, 1, 0], () => f.decimal(9, 2, 64))).getChild("x");
      expect(train([[1], [0], [1], [0]], labels).predict([[1], [0]])).toEqual([1, 0]);
    });

    it.each([
      [
        "lists with a null",
        () => f.list(f.int32()),
        [
          [1, null],
          [2, 3],
        ],
      ],
      ["structs", () => f.struct({ a: f.int32() }), [{ a: 1 }, { a: 2 }]],
      ["bytes", () => f.binary(), [Uint8Array.of(1), Uint8Array.of(2)]],
    ])("refuses %s, naming the cell", (_, type, cells) =>
      expectRefusal(() => train(read(toBytes(cells, type)), [0, 1]), TypeError, /^X, row 0, column "x"/),
    );
  });

  it.each(TYPES)("reads a slice of %s across batches", (_, type, cells) => {
    const table = arrow.tableFromIPC(toBytes([null, cells[0], cells[1], ...cells, null], type, 5));
    expectCells(table.slice(3, -1), cells);
  });

  it.each([{}, EVERY_OPTION])("reads flechette's runs of decimals under %o", (options) => {
    const bytes = toBytes(PRICES, () => f.runEndEncoded(f.int32(), f.decimal(9, 2, 32)));
    expectCells(f.tableFromIPC(bytes, options), PRICES);
  });

  it("reads a negative scale", () => {
    const data = Int32Array.of(15, 0, 0, 0, -25, -1, -1, -1);
    const x = arrow.makeVector(arrow.makeData({ type: new arrow.Decimal(-2, 10, 128), length: 2, data }));
    expectCells(new arrow.Table({ x }), [1500, -2500]);
  });

  it("does not take another array with get and data for a vector", () => {
    const lookAlike = { data: [1, 2], length: 2, get: () => 1 };
    expectRefusal(() => train(lookAlike, [0, 1]), TypeError, /^X/);
  });
});

describe.skipIf(!isInstalled)(titled("DuckDB's results"), () => {
  const select = (type, cells) =>
    `SELECT x::${type} AS x FROM (VALUES ${cells.map((cell) => (cell === null ? "(NULL)" : `('${cell}')`))}) t(x)`;
  const NUMBERS = [
    ["DECIMAL(4, 2)", [12.34, -5.67, 0, 99.99]],
    ...[9, 18, 38].map((digits) => [`DECIMAL(${digits}, 2)`, PRICES]),
    ["DECIMAL(10, 2)", [12.34, null, -5.67, 1]],
    ["HUGEINT", [2 ** 66, -7, 0, 1].map(BigInt)],
    ["BIGINT", [2 ** 40, -7, 0, null]],
    ...["TINYINT", "UINTEGER", "UBIGINT", "FLOAT", "DOUBLE"].map((type) => [type, WHOLE]),
    ["BOOLEAN", [true, false, null, true]],
    ["VARCHAR", ["a", "b", null, "a"]],
    ["ENUM('z', 'a')", ["a", "z", null, "a"]],
  ];
  const plain = (cells) => cells.map((cell) => (typeof cell === "bigint" ? Number(cell) : cell));
  const OFFLINE = { autoinstall_known_extensions: "false", autoload_known_extensions: "false" };

  describe("in WebAssembly", () => {
    let connection;
    beforeAll(async () => {
      const duckdb = original("@duckdb/duckdb-wasm/blocking");
      const mainModule = createRequire(import.meta.url).resolve("@duckdb/duckdb-wasm/dist/duckdb-eh.wasm");
      const bundles = { mvp: { mainModule }, eh: { mainModule } };
      const database = await duckdb.createDuckDB(bundles, new duckdb.VoidLogger(), duckdb.NODE_RUNTIME);
      await database.instantiate();
      connection = database.connect();
      for (const [name, value] of Object.entries(OFFLINE)) connection.query(`SET ${name} = ${value}`);
    }, 60_000);
    afterAll(() => connection.close());

    it.each(NUMBERS)("hold %s", (type, cells) =>
      expectCells(connection.query(select(type, cells)), plain(cells)),
    );

    it.each(["DATE", "TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"])("hold %s", (type) => {
      const dates = DAYS.map((time) => new Date(time).toISOString().slice(0, 10));
      expectCells(connection.query(select(type, dates)), DAYS);
    });

    it("hold many batches", () => {
      const table = connection.query("SELECT (range % 97 / 4)::DECIMAL(10, 2) AS x FROM range(5000)");
      expect(table.batches.length).toBeGreaterThan(1);
      expectCells(
        table,
        Array.from({ length: 5000 }, (_, row) => (row % 97) / 4),
      );
    });
  });

  describe("in Node", () => {
    let connection;
    beforeAll(async () => {
      connection = await (
        await original("@duckdb/node-api").DuckDBInstance.create(":memory:", OFFLINE)
      ).connect();
    });
    afterAll(() => connection.closeSync());

    it.each(NUMBERS)("hold %s", async (type, cells) =>
      expectCells((await connection.runAndReadAll(select(type, cells))).getRowObjectsJS(), plain(cells)),
    );

    it("are refused where a cell is DuckDB's own object", async () => {
      const rows = (await connection.runAndReadAll(select("DECIMAL(9, 2)", [1.5, 2]))).getRowObjects();
      expectRefusal(() => train(rows, [0, 1]), TypeError, /^X, row 0, column "x"/);
    });
  });
});
