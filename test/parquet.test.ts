// The pages of Parquet, as fixtures/pages.py has pyarrow write them.

import { readFileSync } from "node:fs";
import fc from "fast-check";
import { snappyUncompress } from "hyparquet";
import { describe, expect, it } from "vitest";
import { isInputError } from "../src/data/errors.ts";
import { cellAt } from "../src/table/batch.ts";
import { readTable } from "../src/table/index.ts";
import { openInput } from "../src/table/input.ts";
import { MOST_BITS, unpackHybrid } from "../src/table/parquet/hybrid.ts";
import { decompressSnappy } from "../src/table/parquet/snappy.ts";
import { readBatches, readSchema } from "../src/table/read.ts";
import { sourceOf } from "../src/table/source.ts";
import { times } from "./support/generate.ts";

const records = times(700, (row) => ({
  few: row % 11 === 3 || (row >= 100 && row < 250) ? null : (row % 5) / 4,
  many: row % 50 === 49 ? null : row / 8,
  whole: (row * row) % 97,
  same: 7,
  none: null,
  big: row === 650 ? `${2n ** 60n}` : row % 3,
  word: row % 13 === 0 ? null : `w${row < 400 ? row % 4 : row}`,
  flag: row % 7 ? `${row % 3 === 0}` : null,
  step: row % 6 ? 3 * row : null,
  y: row % 9 === 4 ? null : "ab"[row % 2],
}));

describe.each([1, 2])("pages of version %i", (version) => {
  const path = `test/fixtures/pages-${version}.parquet`;

  it("hold the rows that were written", async () =>
    expect((await readTable(path)).records()).toEqual(records));

  it.each([
    [0, 700],
    [0, 1],
    [59, 61],
    [120, 240],
    [333, 655],
    [600, 700],
  ])("give the labelled rows from %i up to %i", async (first, end) => {
    const input = await openInput(sourceOf(path), {}, () => {});
    const part = { rows: [first, end], unlabelled: 0 } as typeof input.part;
    const plan = {
      features: times(9, (column) => column),
      categories: new Set<number>(),
      kept: [],
      target: 9,
    };
    const found = [];
    for await (const { lines, features, labels } of readBatches(
      { ...input, part },
      await readSchema(input),
      plan,
    ))
      for (const [row, line] of lines.entries())
        found.push([
          line,
          ...(features as []).map((cells) => cellAt(cells, row)),
          labels.words[labels.codes[row]],
        ]);
    await input.close();
    const wanted = records.map((record, row) => [row + 1, ...Object.values(record)]).slice(first, end);
    expect(found).toEqual(wanted.filter((row) => row.at(-1) !== null));
    expect(part.unlabelled).toBe(wanted.length - found.length);
  });

  it("give all rows or a refusal, where a byte is damaged", async () => {
    const bytes = readFileSync(path);
    let refusals = 0;
    for (let at = 100; at < 0.7 * bytes.length; at += 53) {
      const read = await readTable(new Blob([bytes.with(at, bytes[at] ^ (1 << (at % 8)))])).catch(
        (error) => error,
      );
      refusals += Number(isInputError(read));
      if (!isInputError(read)) expect(read.rowCount, `${at}: ${read}`).toBe(700);
    }
    expect(refusals).toBeGreaterThan(10);
  });
});

describe("Snappy", () => {
  const long = times(300, (at) => (at * at) % 251);
  // Literals with a length in the tag and in two bytes, and copies with a distance in one, two and four.
  const elements = [
    [2 << 2, 7, 8, 9],
    [61 << 2, 43, 1, ...long],
    [0b00101001, 20],
    [(9 << 2) | 2, 2, 0],
    [(4 << 2) | 3, 40, 1, 0, 0],
  ];
  const size = 3 + 300 + 6 + 10 + 5;
  const page = Uint8Array.of(128 + (size % 128), size >> 7, ...elements.flat());

  it("is decoded as the library does it", () => {
    const expected = new Uint8Array(size);
    snappyUncompress(page, expected);
    expect(decompressSnappy(page, new Uint8Array(size))).toEqual(expected);
  });

  it("is refused where it is cut short, too long, or copies from before its start", () => {
    for (let end = 0; end < page.length; end++)
      expect(() => decompressSnappy(page.subarray(0, end), new Uint8Array(size))).toThrow("damaged");
    expect(() => decompressSnappy(page, new Uint8Array(size - 1))).toThrow("damaged");
    expect(() => decompressSnappy(Uint8Array.of(5, 0, 7, 1, 2), new Uint8Array(5))).toThrow("damaged");
  });
});

describe("the hybrid of runs and packed bits", () => {
  const bytesOf = (number, count) => times(count, (byte) => Number((number >> BigInt(8 * byte)) & 255n));

  it("is read at every width", () => {
    const eights = fc.array(fc.nat(), { minLength: 8, maxLength: 8 });
    const agrees = (width, given, runLength) => {
      const values = given.map((value) => value % 2 ** width);
      const bits = values.reduceRight((all, value) => (all << BigInt(width)) | BigInt(value), 0n);
      const run = [
        (2 * runLength) | 128,
        runLength >> 6,
        ...bytesOf(BigInt(values[0]), Math.ceil(width / 8)),
      ];
      const out = new Int32Array(runLength + 8);
      unpackHybrid(Uint8Array.of(...run, 3, ...bytesOf(bits, width)), width, 2 ** width, out);
      expect([...out]).toEqual([...times(runLength, () => values[0]), ...values]);
    };
    fc.assert(
      fc.property(fc.integer({ min: 1, max: MOST_BITS }), eights, fc.integer({ min: 1, max: 200 }), agrees),
      {
        seed: 1,
        numRuns: 500,
      },
    );
  });

  it("refuses too few values, and one past the dictionary", () => {
    expect(() => unpackHybrid(Uint8Array.of(3, 1), 2, 4, new Int32Array(8))).toThrow("ends too early");
    expect(() => unpackHybrid(Uint8Array.of(4, 3), 2, 3, new Int32Array(2))).toThrow("its dictionary lacks");
  });
});
