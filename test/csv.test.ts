import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readDecimal } from "../src/table/decimal.ts";
import { readText, recordsIn } from "./support/table.ts";

const records = Array.from({ length: 12 }, (_, row) => ({
  size: (row * 7 - 20) / 4,
  count: row === 5 ? null : 3 * row,
  town: ["New York", "Oslo", "Rome"][row % 3],
  label: row % 2 ? "yes" : "no",
}));
const names = Object.keys(records[0]);
const body = records.map((record) => Object.values(record).map((cell) => `${cell ?? ""}`));
const write = (rows, delimiter = ",", cell = (text) => text) =>
  `${rows.map((row) => row.map(cell).join(delimiter)).join("\n")}\n`;
const rows = [names, ...body];
const clean = write(rows);
const withCommas = (text) => text.replace(".", ",");

describe("files as people save them", async () => {
  it.each([
    ["commas", clean],
    ["semicolons and decimal commas", write(rows, ";", withCommas)],
    ["quoted decimal commas", write(rows, ",", (text) => `"${withCommas(text)}"`)],
    ["tabs", write(rows, "\t")],
    ["bars", write(rows, "|")],
    ["runs of spaces", write(rows, "   ", (text) => (text.includes(" ") ? `"${text}"` : text || "NA"))],
    ["a byte-order mark and CRLF", `\ufeff${clean.replaceAll("\n", "\r\n")}`],
    ["CR alone", clean.replaceAll("\n", "\r")],
    ["blank rows", `\n${clean.replaceAll("\n", "\n\n,,,\n  \n")}`],
    ["a title", `Survey, spring 2024\n\n${clean}`],
    ["Excel's line that names the separator", `sep=;\n${write(rows, ";", withCommas)}`],
    ["padded titles", `Survey;;;\nExported;2024-05-01;;\n;;;\n${write(rows, ";", withCommas)}`],
    ["stray spaces", write(rows, ",", (text) => ` ${text} `)],
    ["a space before each quote", write(rows, ", ", (text) => `"${text}"`)],
    ["a delimiter at each line's end", clean.replaceAll("\n", ",\n")],
    ["NA for a gap", write(rows, ",", (text) => text || "NA")],
    ["? for a gap", write(rows, ",", (text) => text || "?")],
    ["a header in single quotes", write([names.map((name) => `'${name}'`), ...body], "\t")],
  ])("reads %s", async (_, text) => {
    expect(await recordsIn(text)).toEqual(records);
  });

  it.each([
    ["1.234,5\t1.234\t2,5", [1234.5, 1234, 2.5]],
    ["1,234.5\t1,234\t2.5", [1234.5, 1234, 2.5]],
    ["1 234\t−3\t1e3", [1234, -3, 1000]],
  ])("reads the numbers %j", async (line, numbers) => {
    expect(Object.values((await recordsIn(`a\tb\tc\n${line}`))[0])).toEqual(numbers);
  });

  it("asks what the comma in 1,234 is, where nothing tells", async () => {
    const text = "a;b\n7;0\n1,234;1\n";
    await expect(readText(text)).rejects.toThrow(/line 3: the comma in 1,234/);
    expect((await recordsIn(text, { decimal: "," }))[1].a).toBe(1.234);
  });

  it("asks what the point in 1.234 is between semicolons, where nothing tells", async () => {
    const text = "a;b\n987;0\n1.234;1\n";
    await expect(readText(text)).rejects.toThrow(/line 3: the point in 1.234/);
    expect((await recordsIn(text, { decimal: "," }))[1].a).toBe(1234);
    expect((await recordsIn(`${text}0.5;0\n`))[1].a).toBe(1.234);
    expect((await recordsIn(text.replaceAll(";", ",")))[1].a).toBe(1.234);
  });

  it("keeps the spelling of numerals among words", async () => {
    expect((await recordsIn("code,n\n007,1\nA1,2\n"))[0].code).toBe("007");
  });

  it("keeps the spelling of numerals in the columns that are called categorical", async () => {
    const records = await recordsIn("code,n\n007,1.0\nNA,2\n", { categorical: ["code"] });
    expect(records).toEqual([
      { code: "007", n: 1 },
      { code: null, n: 2 },
    ]);
  });

  it("counts the lines inside quotes when it names a line", async () => {
    await expect(readText('a,b,c\n1,"x\ny",2\n3,z,4\n5,6\n')).rejects.toThrow(/line 5: expected 3 fields/);
    await expect(readText('a,b,c\n1,x,2\n3,"z,4\n5,y,6\n')).rejects.toThrow(/line 3: a quoted field/);
  });
});

describe("the first row", async () => {
  it.each([
    ["numbers and levels", write(body)],
    ["decimal commas", write(body, ";", withCommas)],
    ["only text", write(body.map((row) => row.slice(2)))],
    ["a gap in it", write([["NA", "", "Oslo", "no"], ...body.slice(1)])],
  ])("is data in a file of %s", async (_, text) => {
    const { rowCount, names } = await readText(text);
    expect([rowCount, names[0]]).toEqual([body.length, "column1"]);
  });

  const text = write(rows.map((row) => row.slice(2)));
  it.each([
    ["text", text + text],
    ["numbers", clean + clean],
    ["columns in another order", text + write(rows.map((row) => row.slice(2).reverse()))],
    ["quotes and a byte-order mark", `${text}\ufeff${text.replace(/[^,\n]+/g, '"$&"')}`],
  ])("is refused where it comes again, in joined files of %s", async (_, joined) => {
    await expect(readText(joined)).rejects.toThrow("line 14: expected a row of data, got the header again");
  });

  it("is a header above text that never has its words", async () => {
    expect((await readText(write(rows.map((row) => row.slice(2))))).names).toEqual(["town", "label"]);
  });

  it.each([
    ["data with a stray word", ["oops", "3", "Oslo", "no"]],
    ["pandas' numbers for names", ["0", "1", "2", "3"]],
    ["years for names", ["2019", "2021", "town", "label"]],
  ])("is not guessed at, for %s", async (_, first) => {
    const text = write([first, ...body]);
    await expect(readText(text)).rejects.toThrow(expect.objectContaining({ code: "unclear-header" }));
    expect((await readText(text, { header: true })).names).toEqual(first);
    expect(await recordsIn(text, { header: false })).toHaveLength(body.length + 1);
  });

  it.each(["2010,2015,2020\n4,7,0\n9,2,1\n", "firm,2010,2020\nAcme,7,0\nBolt,2,1\n"])(
    "is not guessed at, for the years in %j",
    async (text) =>
      await expect(readText(text)).rejects.toThrow(expect.objectContaining({ code: "unclear-header" })),
  );

  it("is data where years stand above years", async () => {
    expect(await recordsIn("1990,2015,a\n1985,2001,b\n1970,2020,a\n")).toHaveLength(3);
  });

  it("gives every column a name of its own, as a plain key", async () => {
    const records = await recordsIn("x,x,x_2,,__proto__\n1,2,3,4,5\n");
    expect(Object.keys(records[0])).toEqual(["x", "x_3", "x_2", "column4", "__proto__"]);
  });
});

describe("the last row", async () => {
  it.each([
    ["a name and sums", "55.5,183,Total,"],
    ["rounded sums", "55.52,183,Grand total:,yes"],
    ["sums alone", "55.5,183,合計,"],
  ])("is left out where it has %s", async (_, last) => {
    const table = await readText(`${clean}${last}\n`);
    expect([table.records(), table.notes]).toEqual([records, ["Left out the row of totals on line 14."]]);
  });

  it.each([
    ["a name and sums that are out of date", "70,250,Total,yes"],
    ["a name and nothing seen before", "4.6,16,Total,12"],
    ["one sum and nothing seen before", "1.1,183,All,12"],
    ["large sums and a known label", "55.5,183,,yes"],
  ])("is not guessed at, for %s", async (_, last) => {
    const table = await readText(`${clean}${last}\n`);
    expect(() => table.split()).toThrow(/line 14: this last row may hold totals/);
  });

  it("stays where it only repeats the one row above", async () => {
    expect(await recordsIn("firm,x\nShell,1\nTotal,1\n")).toHaveLength(2);
  });

  it.each([
    ["sums by chance", "x,y\n1,0\n2,1\n3,1\n"],
    ["doses that double", `dose,y\n${Array.from({ length: 14 }, (_, row) => `${2 ** row},a`).join("\n")}`],
    ["one sum beside known text", `${clean}1,183,Oslo,yes\n`],
    ["a new level called Total and no sums", `${clean}4.6,16,Total,yes\n`],
    ["a person called Summa", "name,age,y\nAda,30,no\nBo,41,yes\nCy,52,no\nSumma,44,yes\n"],
    ["small sums and a known label", `a,b,y\n${"1,1,yes\n0,0,no\n".repeat(5)}5,5,yes\n`],
    ["small sums and a known class number", `a,b,y\n${"1,1,1\n0,0,0\n".repeat(5)}5,5,1\n`],
    ["one small sum", `age,claims,y\n${"30,1,yes\n50,0,no\n".repeat(5)}44,5,yes\n`],
    ["a level called Total", "knee,x,y\nTotal,5,a\nPartial,4,b\nTotal,7,a\n"],
  ])("is data where it has %s", async (_, text) => {
    expect((await readText(text)).notes).toEqual([]);
  });
});

describe("the target", async () => {
  it.each([",x,z,y", "x,z,y"])(
    "leaves out row names under the header %s, and rows with no label",
    async (header) => {
      const { X, y } = (await readText(`${header}\n1,5,0,+1\n2,6,0,NA\n3,7,0,0.0\n`)).split();
      expect([X.records(), y]).toEqual([
        [
          { x: 5, z: 0 },
          { x: 7, z: 0 },
        ],
        [1, 0],
      ]);
    },
  );

  it("goes by name or number", async () => {
    const table = await readText(clean);
    for (const target of ["town", "3", "Town"])
      expect(table.split(target).y).toEqual(records.map(({ town }) => town));
    const twins = await readText("ab,AB,y\n1,2,3\n");
    expect(twins.split("AB").y).toEqual([2]);
    expect(() => twins.split("Ab")).toThrow('there is no column "Ab"');
  });
});

describe("the quick reader of decimals", () => {
  const read = (text) => {
    const out = new Float64Array(1);
    return readDecimal(
      new DataView(new TextEncoder().encode(`${text},`).buffer),
      text.length + 1,
      0,
      46,
      out,
      0,
    ) === text.length
      ? out[0]
      : undefined;
  };

  it("gives the bits of Number(), or declines", () => {
    const texts = fc.stringMatching(/^[+-]?\d{0,22}(\.\d{0,24})?([eE][+-]?\d{0,2})?$/).filter(Boolean);
    fc.assert(
      fc.property(texts, (text) => [undefined, Number(text)].some((value) => Object.is(read(text), value))),
      { numRuns: 20_000 },
    );
  });

  it("takes numbers of 17 and 19 digits", () => {
    const numbers = Array.from(
      { length: 50_000 },
      (_, index) => (1.5 + Math.sin(index)) * 10 ** ((index % 9) - 3),
    );
    const isMisread = (number) => read(`${number}`) !== number || read(number.toExponential(18)) !== number;
    expect(numbers.filter(isMisread)).toEqual([]);
  });

  it("takes up to 23 digits, wherever the point is", () => {
    const digits = fc.array(fc.integer({ min: 0, max: 9 }), { minLength: 15, maxLength: 22, size: "max" });
    let taken = 0;
    const agrees = (list, at) => {
      const text = [1 + (at % 9), ...list].toSpliced(1 + (at % list.length), 0, ".").join("");
      taken += Number(read(text) !== undefined);
      return [undefined, Number(text)].includes(read(text));
    };
    fc.assert(fc.property(digits, fc.nat(), agrees), { numRuns: 20_000, seed: 1 });
    expect(taken).toBeGreaterThan(19_000);
  });

  it("declines a tie between two doubles", () => {
    expect(read("9007199254740993")).toBeUndefined();
  });
});
