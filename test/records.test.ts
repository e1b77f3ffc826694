import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { NumberSample } from "../src/features/median.ts";
import {
  LogisticRegression,
  LogisticRegressionCV,
  regularizationPath,
  trainTestSplit,
} from "../src/index.ts";
import { expectClose, expectRefusal, train } from "./support/assertions.ts";
import { Draws, times } from "./support/generate.ts";

const PORTS = ["C", "Q", "S"];

function makePassengers(count = 300, seed = 1) {
  const draws = new Draws(seed);
  const X = times(count, (row) => ({
    name: `Passenger ${row}`,
    age: row % 7 === 3 ? null : Math.round(30 + 10 * draws.normal()),
    port: row % 11 === 5 ? undefined : PORTS[Math.floor(3 * draws.uniform())],
    alone: draws.uniform() < 0.4,
    fare: Math.exp(draws.normal()),
  }));
  const score = ({ age, port, alone }) => ((age ?? 45) - 30) / 10 + (port === "S" ? 1 : -0.5) - +alone;
  return { X, y: X.map((record) => draws.uniform() < 1 / (1 + Math.exp(-score(record)))) };
}

function medianOf(numbers) {
  const sorted = [...numbers].sort((left, right) => left - right);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

const { X, y } = makePassengers();
const medianAge = medianOf(X.flatMap(({ age }) => age ?? []));
const byHand = ({ age, port, alone, fare }) =>
  [
    age ?? medianAge,
    age === null,
    ...[...PORTS, undefined].map((level) => port === level),
    !alone,
    alone,
    fare,
  ].map(Number);
const column = (cells) => cells.map((cell, row) => ({ cell, other: row % 3 }));
const alternate = (count) => times(count, (row) => row % 2);
const fitColumn = (cells, options) => train(column(cells), alternate(cells.length), options);

describe("the encoding", () => {
  it("gives the model of the same table encoded by hand", () => {
    const model = train(X, y);
    const twin = train(X.map(byHand), y);
    expect(model.featureNames).toEqual([
      ...["age", "age (missing)", "port=C", "port=Q", "port=S", "port (missing)"],
      ...["alone=false", "alone=true", "fare"],
    ]);
    expect(model.coef).toEqual(twin.coef);
    expect(model.predictProba(X)).toEqual(twin.predictProba(X.map(byHand)));
    expect(model.predictProba(X.map(byHand))).toEqual(model.predictProba(X));
    expect(model.lossAndGradient(X, y)).toEqual(twin.lossAndGradient(X.map(byHand), y));
    expect(model.columnNames).toEqual(["age", "port", "alone", "fare"]);
    expect(model.report.filled).toEqual([{ column: "age", count: 43, value: medianAge }]);
    expect(model.report.leftOut).toEqual([{ column: "name", reason: "identifier" }]);
    expect(twin.featureNames.slice(0, 2)).toEqual(["x0", "x1"]);
  });

  it("drops each first level without a penalty, but one if there is no intercept", () => {
    const rest = ["port=Q", "port=S", "port (missing)", "alone=true", "fare"];
    expect(train(X, y, { C: Infinity }).featureNames.slice(2)).toEqual(rest);
    expect(train(X, y, { C: Infinity, fitIntercept: false }).featureNames.slice(2)).toEqual([
      "port=C",
      ...rest,
    ]);
  });

  it("reads codes as categories when told to, in the order of their values", () => {
    const model = fitColumn([10, 2, "2", 1, 10, 1n, 2, 1], { categorical: ["cell"] });
    expect(model.featureNames).toEqual(["cell=1", "cell=2", "cell=10", "other"]);
    expectRefusal(
      () => fitColumn([1, 2], { categorical: ["Cell"] }),
      RangeError,
      'such as "cell", "other", got "Cell"',
    );
    expectRefusal(() => train([[1], [2]], [0, 1], { categorical: ["a"] }), TypeError, "named columns");
  });

  it("takes NA among codes for missing", () => {
    const model = fitColumn(["10", "2", "NA", null, "3", "?"], { categorical: ["cell"] });
    expect(model.featureNames).toEqual(["cell=2", "cell=3", "cell=10", "cell (missing)", "other"]);
  });

  it("reads records of text, as a CSV parser gives them", () => {
    const marks = ["", " ", "NA", "?", "n/a", "NaN"];
    const asText = X.map((record, row) => ({
      ...record,
      age: record.age === null ? marks[row % 6] : ` ${record.age}`,
      port: `${record.port ?? ""} `,
      alone: `${record.alone}`,
      fare: `${record.fare}`,
    }));
    expect(train(asText, y).toJSON()).toEqual(train(X, y).toJSON());
  });

  it("keeps NA as a level of text, and else takes it for missing", () => {
    expect(fitColumn(["NA", "EU", null, "NA"]).featureNames).toEqual([
      "cell=EU",
      "cell=NA",
      "cell (missing)",
      "other",
    ]);
    const model = train(X, y, { C: Infinity });
    expect(model.predictProba([{ ...X[0], port: "NA" }])).toEqual(
      model.predictProba([{ ...X[0], port: null }]),
    );
  });

  it("takes many levels through the sparse path, to the dense optimum", () => {
    const draws = new Draws(3);
    const rows = times(1500, () => ({
      shop: `s${1000 + Math.floor(120 * draws.uniform())}`,
      x: 50 + draws.normal(),
    }));
    const labels = rows.map(({ shop, x }) => x - 50 + (shop.at(-1) % 3) - 1 + draws.normal() > 0);
    const model = train(rows, labels, { tol: 1e-13 });
    const dense = rows.map(({ shop, x }) =>
      model.featureNames.map((name) => (name === "x" ? x : +(name === `shop=${shop}`))),
    );
    expect(model.featureNames).toHaveLength(121);
    expectClose(model.predictProba(rows), train(dense, labels, { tol: 1e-13 }).predictProba(dense), 1e-5);

    const wide = times(200_000, (row) => ({ shop: `s${row % 50_000}` }));
    expect(train(wide, alternate(200_000)).score(wide, alternate(200_000))).toBe(1);
  });

  it("leaves out identifiers and empty columns, but no declared category", () => {
    const tickets = times(60, (row) => (row % 4 ? 1000 + row : `PC ${row}`));
    const emails = times(60, (row) => (row % 4 ? null : `${row}@example.org`));
    for (const cells of [tickets, emails])
      expect(fitColumn(cells).report.leftOut).toEqual([{ column: "cell", reason: "identifier" }]);
    expect(fitColumn([null, "NA", undefined, ""]).report.leftOut).toEqual([
      { column: "cell", reason: "empty" },
    ]);
    expect(fitColumn(tickets, { categorical: ["cell"] }).featureNames).toHaveLength(61);
    expect(fitColumn(["red", "blue"]).report.leftOut).toEqual([]);
    expectRefusal(
      () =>
        train(
          X.map(({ name }) => ({ name })),
          y,
        ),
      RangeError,
      'got only "name" (identifier)',
    );
  });

  it("keeps a column of levels from which all others follow, in rows and in a table of counts", () => {
    const city = (code) => ({ city: `c${code}`, population: 1000 + 37 * code });
    const sick = (code) => (code % 2 ? 30 : 10);
    const codes = times(1200, (row) => Math.floor(row / 40));
    const rows = train(
      codes.map(city),
      codes.map((code, row) => Number(row % 40 < sick(code))),
    );
    const counts = new LogisticRegression().fit(
      times(60, (row) => city(row >> 1)),
      alternate(60),
      {
        sampleWeight: times(60, (row) => (row % 2 ? sick(row >> 1) : 40 - sick(row >> 1))),
      },
    );
    for (const model of [rows, counts]) expect(model.predict([city(4), city(5)])).toEqual([0, 1]);
  });

  it.each([
    [10, ["city"]],
    [11, []],
  ])("takes %i rows that are all alike for copies, or for a level", (each, leftOut) => {
    const rows = times(30 * each, (row) => ({ city: `c${row % 30}`, population: 1000 + 37 * (row % 30) }));
    expect(train(rows, alternate(rows.length)).report.leftOut.map(({ column }) => column)).toEqual(leftOut);
    // Any other column that varies within a city shows that they are no copies.
    const people = rows.map((row, age) => ({ ...row, age }));
    expect(train(people, alternate(rows.length)).report.leftOut).toEqual([]);
  });

  it.each([
    ["twice", (rows) => [...rows, ...rows]],
    ["nine times running", (rows) => rows.flatMap((row) => times(9, () => row))],
    ["as a bootstrap draws it", (rows, draws = new Draws(2)) => rows.map(() => ({ ...draws.pick(rows) }))],
  ])("leaves out the same columns when each row comes %s", async (_, repeat) => {
    const plain = X.map((record, row) => ({
      ...record,
      ticket: row % 4 ? 1000 + row : `PC ${row}`,
      shop: `s${row % 100}`,
    }));
    const rows = repeat(plain);
    const chunks = () => [rows.slice(0, 200), rows.slice(200)].map((X) => ({ X, y: alternate(X.length) }));
    for (const model of [
      train(rows, alternate(rows.length)),
      await new LogisticRegression().fitStream(chunks),
    ])
      expect(model.report.leftOut.map(({ column }) => column)).toEqual(["name", "ticket"]);
  });

  it("says once that it leaves a column out, and which term keeps it", () => {
    const warnings = vi.spyOn(console, "warn").mockImplementation(() => {});
    const rows = times(20, (x) => ({ x, remark: `note ${x} of many` }));
    for (const _ of [1, 2]) train(rows, alternate(20));
    expect(warnings.mock.calls).toEqual([[expect.stringMatching(/left out "remark" .* text\("remark"\)/)]]);
    warnings.mockRestore();
  });

  it("takes both forms of é for one level", () => {
    const model = fitColumn(["caf\u00e9", "cafe\u0301", "tea", "tea"]);
    expect(model.featureNames).toEqual(["cell=caf\u00e9", "cell=tea", "other"]);
    expect(model.transform([{ cell: "cafe\u0301", other: 0 }])).toEqual([[1, 0, 0]]);
  });

  it("counts the numbers in a column of words as levels", () => {
    expect(fitColumn(["XL", "S", 0, "S", "M", "XL"]).featureNames).toEqual([
      "cell=0",
      "cell=M",
      "cell=S",
      "cell=XL",
      "other",
    ]);
  });

  it.each([
    [[22, 38, "abc", 35], 2, '"abc"'],
    [["old", "38", "26", "35"], 0, '"old"'],
    [[1.5, 2.5, "none", "none", "none", "none"], 2, '"none"'],
    [[0, 1, true, 0], 2, '"true"'],
    [["950", "1,200", "3,400", "12,000"], 1, '"1,200"'],
    [["$5", "$7", "$5", "$9"], 0, '"$5"'],
    [["−1.5", "−2.5", "−1.5"], 0, '"−1.5"'],
    [["(₹5)", "(₹7)", "(₹5)"], 0, '"(₹5)"'],
    [times(100, (row) => (row < 30 ? row / 7 : `note ${row % 35}`)), 30, '"note 30"'],
    [[1, 2, "0x10", 4], 2, '"0x10"'],
    [times(40, (row) => (row % 4 === 1 ? `${row} kg` : row)), 1, '"1 kg"'],
    [[1, 2, new Date(0), 4], 2, "a Date"],
  ])("names the stray cell in %j", (cells, row, got) => {
    expectRefusal(() => fitColumn(cells), TypeError, `X, row ${row}, column "cell": expected`);
    expect(() => fitColumn(cells)).toThrow(`got ${got}`);
  });

  it.each([
    ...["#.5 kg", "#kg", "#,5 m²", "# sq ft", "-#°C", "# W", "#.5M", "5 ft # in", "# km/h", "# years old"],
    ...["USD #.50", "EUR #", "#.50 CHF", "R$ #.50", "US$#", "Rs. #", "kr #,-", "RM#.50", "$#k"],
  ])("refuses measurements such as %s, unless they are declared", (form) => {
    for (const distinct of [11, 40]) {
      const cells = times(distinct > 11 ? 200 : 11, (row) => form.replace("#", `${1 + (row % distinct)}`));
      const message = `row 1, column "cell": expected a plain number, such as 1234.5, got "${cells[0]}"`;
      expectRefusal(() => fitColumn(["unknown", ...cells]), TypeError, message);
      expect(fitColumn(cells, { categorical: ["cell"] }).featureNames).toHaveLength(distinct + 1);
    }
  });

  it.each([
    ...[
      "A#",
      "C#",
      "user_#",
      "E#.9",
      "v#.1",
      "PC #",
      "INV #",
      "TOP#",
      "#th",
      "# Main St",
      "#.jpg",
      "10.0.0.#",
      ...["iOS #.1", "RM1#", "Rs1#", "1000#X", "$#-$99"],
    ].map((form) => [form, (row) => form.replace("#", `${row + 1}`)]),
    ["terms", (row) => `${1990 + (row >> 1)} ${["Spring", "Fall"][row % 2]}`],
    ["cars", (row) => `${2000 + (row >> 2)} ${["Ford", "Honda", "Kia", "BMW"][row % 4]}`],
    ["sizes", (row) => `${30 + (row >> 1)}${"BR"[row % 2]}`],
    ["check letters", (row) => `${24378239 + row}${"CDEFGHJK"[row % 8]}`],
    ["seats", (row) => `${1 + (row >> 2)}${"ABCD"[row % 4]}`],
  ])("takes %s for codes", (_, code) => {
    expect(fitColumn(times(60, code)).report.leftOut).toEqual([{ column: "cell", reason: "identifier" }]);
    expect(fitColumn(times(120, (row) => code(row % 40))).featureNames).toHaveLength(41);
  });

  it("takes hours for categories", () => {
    const hours = times(130, (row) => (row % 13 ? `${row % 13}pm` : "11am"));
    expect(fitColumn(hours).featureNames).toHaveLength(14);
  });

  it.each([
    ["#.5 kg", "#.2 lb"],
    ["USD #", "EUR #"],
  ])("refuses a mix of %s and %s", (...forms) => {
    const cells = times(40, (row) => forms[row % 2].replace("#", `${row + 1}`));
    expectRefusal(() => fitColumn(cells), TypeError, `got "${cells[0]}"`);
  });

  it("takes a few quantities for categories", () => {
    const terms = times(40, (row) => (row % 3 ? "36 months" : "60 months"));
    expect(fitColumn(terms).featureNames).toEqual(["cell=36 months", "cell=60 months", "other"]);
  });

  it.each([
    ...["2022-02-#", "#/02/2022", "#.2.22", "13:#", "1:#:07 PM", "2022-02-26T13:#:00.000Z", "2/#/2022 9:30"],
    ...["# Feb 2022", "#-Feb", "February #, 2022", "Sat, # Feb 2022 13:45:00 GMT"],
  ])("says that it leaves out %s as a date, also when saved", (form) => {
    const model = fitColumn(times(19, (row) => form.replace("#", `${10 + row}`)));
    const { leftOut } = LogisticRegression.fromJSON(JSON.stringify(model)).report;
    expect(leftOut).toEqual([{ column: "cell", reason: "date" }]);
  });

  it.each(["", "  "])("refuses the blank label %j", async (blank) => {
    const [rows, labels] = [column([1, 2, 3]), ["no", "yes", blank]];
    expectRefusal(() => train(rows, labels), TypeError, "y, row 2: expected a label");
    expectRefusal(() => new LogisticRegression().partialFit(rows, labels), TypeError, "y, row 2");
    const stream = new LogisticRegression().fitStream(() => [{ X: rows, y: labels }]);
    await expect(stream).rejects.toThrow("chunk 0, y, row 2");
  });

  it("takes a blank label that is listed in classes", () => {
    const labels = ["no", "yes", ""];
    const model = new LogisticRegression().partialFit(column([1, 2, 3]), labels, { classes: labels });
    expect(model.partialFit(column([4]), [""]).classes).toEqual(["", "no", "yes"]);
  });

  it("takes no level or gap from rows of weight 0", () => {
    const rows = [..."bcbccb"].map((g, x) => ({ g, x }));
    const all = [{ g: "a", x: null }, { g: null, x: 9 }, ...rows];
    const weights = all.map((_, row) => +(row > 1));
    const [model, twin] = [train(all, alternate(8), {}, weights), train(rows, alternate(6))];
    expect(model.toJSON().encoding).toEqual(twin.toJSON().encoding);
    expectClose(model.coef, twin.coef, 1e-4);
    expect(train(all, alternate(8), { C: Infinity }, weights).toJSON().encoding.terms[0].baseline).toBe("b");
  });

  it("refuses what is not a table", () => {
    expectRefusal(
      () => fitColumn([1, Infinity]),
      RangeError,
      'row 1, column "cell": expected a finite number',
    );
    expectRefusal(() => train([{ a: 1 }, [2]], [0, 1]), TypeError, "X, row 1: expected a record");
    for (const row of [new Map([["a", 2]]), Promise.resolve({ a: 2 })])
      expectRefusal(() => train([{ a: 1 }, row], [0, 1]), TypeError, "X, row 1: expected a plain object");
    expectRefusal(() => train([{}, {}], [0, 1]), RangeError, "at least one column");
    const counts = times(100_000, (row) => ({ [`word${row}`]: 1 }));
    expectRefusal(() => train(counts, alternate(100_000)), RangeError, "pass counts as sparse rows");
    expectRefusal(() => train([[1], [2]], [0, 1]).predict([{ a: 1 }]), TypeError, "have no names");
  });

  it("takes any name for a column or a level", () => {
    const text = times(
      8,
      (row) => `{"__proto__":"${row % 2 ? "constructor" : "__proto__"}","constructor":${row}}`,
    );
    const rows = JSON.parse(`[${text}]`);
    const model = LogisticRegression.fromJSON(JSON.stringify(train(rows, alternate(8))));
    expect(model.featureNames).toEqual(["__proto__=__proto__", "__proto__=constructor", "constructor"]);
    expect(model.score(rows, alternate(8))).toBe(1);
    expectRefusal(() => model.predict([{}]), RangeError, 'the column "__proto__"');
  });

  it("counts a weight of k as k copies, also in the median", () => {
    const weights = X.map(({ age }, row) => (age > 30 ? 3 : row % 2));
    const copies = (list) => list.flatMap((entry, row) => times(weights[row], () => entry));
    const nameless = X.map(({ name, ...rest }) => rest);
    const options = { tol: 1e-13 };
    expectClose(
      train(nameless, y, options, weights).coef,
      train(copies(nameless), copies(y), options).coef,
      1e-5,
    );
  });
});

describe("the median", () => {
  it("is that of the sorted copies", () => {
    const entry = fc.tuple(fc.integer({ min: -9, max: 9 }), fc.nat(3));
    const holds = (entries, isWeighted) => {
      const sample = new NumberSample(Infinity);
      sample.reserve(entries.length);
      for (const [value, weight] of entries) sample.add(value, isWeighted ? weight : 1);
      const copies = entries.flatMap(([value, weight]) => times(isWeighted ? weight : 1, () => value));
      expect(sample.median()).toBe(medianOf(copies.length ? copies : entries.map(([value]) => value)));
    };
    fc.assert(fc.property(fc.array(entry, { minLength: 1, maxLength: 40 }), fc.boolean(), holds), {
      seed: 1,
      numRuns: 1000,
    });
  });

  it("is near it in bounded memory, for sorted and for repeating numbers", () => {
    for (const [make, middle] of [
      [(row) => row / 1e6, 0.5],
      [(row) => (row % 64) / 64, 0.49],
    ]) {
      const sample = new NumberSample(4096);
      sample.reserve(1e6);
      for (let row = 0; row < 1e6; row++) sample.add(make(row), 1);
      expect(sample.values.length).toBeLessThanOrEqual(4096);
      expect(Math.abs(sample.median() - middle)).toBeLessThan(0.04);
    }
  });
});

describe("prediction", () => {
  const model = train(X, y);
  const scoreOf = (record, from = model) => from.decisionFunction([record])[0][0];
  const [first] = X;

  it("goes by name, and ignores other keys", () => {
    const reversed = Object.fromEntries(Object.entries({ ...first, extra: new Date(0) }).reverse());
    expect(scoreOf(reversed)).toBe(scoreOf(first));
    expect(model.predict([])).toEqual([]);
  });

  it("fills a number that was never missing in training", () => {
    expect(scoreOf({ ...first, fare: null })).toBe(
      scoreOf({ ...first, fare: medianOf(X.map(({ fare }) => fare)) }),
    );
  });

  it("gives an unseen level nothing under a penalty, and refuses it without one", () => {
    const weight = model.coef[0][model.featureNames.indexOf("port=S")];
    expect(scoreOf({ ...first, port: "Z" })).toBeCloseTo(scoreOf({ ...first, port: "S" }) - weight, 12);
    const unpenalised = LogisticRegression.fromJSON(JSON.stringify(train(X, y, { C: Infinity })));
    expectRefusal(
      () => scoreOf({ ...first, port: "Z" }, unpenalised),
      RangeError,
      'column "port": expected a level',
    );
    expect(() => scoreOf({ ...first, port: "Z" }, unpenalised)).toThrow('got "Z"');
  });

  it.each([
    [[1, 2], "2.0"],
    [["1.0", "2.0"], 2],
    [["01234", "02345"], 2345],
    [[false, true], "TRUE"],
    [["False", "True"], true],
    [[false, true], 1],
    [["No", "Yes"], true],
    [["yes", "no"], false],
    [["f", "t"], "TRUE"],
    [["male", "female"], "Female"],
    [["a", "\u00c9"], "e\u0301"],
  ])("knows the second of %j when it is written %j", (levels, cell) => {
    const coded = fitColumn([...levels, ...levels], { categorical: ["cell"] });
    expect(scoreOf({ cell, other: 0 }, coded)).toBe(scoreOf({ cell: levels[1], other: 0 }, coded));
  });

  it.each([
    [["01", "1.0"], 1],
    [["1.1", "1.2"], "1.10"],
    [["ab", "AB"], "Ab"],
    [["Yes", "YES"], true],
    [["No", "M"], "F"],
  ])("does not guess among %j for %j", (levels, cell) => {
    const coded = fitColumn([...levels, ...levels], { categorical: ["cell"], C: Infinity });
    expectRefusal(() => scoreOf({ cell, other: 0 }, coded), RangeError, "expected a level");
  });

  it("refuses a word for a number, and a key that only training always had", () => {
    expectRefusal(
      () => scoreOf({ ...first, age: "old" }),
      TypeError,
      'row 0, column "age": expected a number',
    );
    const { port, ...portless } = first;
    expectRefusal(() => scoreOf(portless), RangeError, 'expected the column "port"');
    expectRefusal(() => model.predict([first, portless]), RangeError, 'row 1: expected the column "port"');
    expect(train(X, y).partialFit([first, portless], [true, false]).predict([portless])).toHaveLength(1);
    const lenient = train(JSON.parse(JSON.stringify(X)), y);
    expect(scoreOf(portless, lenient)).toBe(scoreOf({ ...first, port: null }));
  });

  it("is the same from the saved model, whose encoding is checked", () => {
    const restored = LogisticRegression.fromJSON(JSON.stringify(model));
    expect(restored.toJSON()).toEqual(model.toJSON());
    expect(restored.predictProba(X)).toEqual(model.predictProba(X));
    const damaged = model.toJSON();
    damaged.encoding.terms[1].levels.pop();
    expectRefusal(
      () => LogisticRegression.fromJSON(damaged),
      RangeError,
      "damaged: encoding: expected 9 features",
    );
  });

  it.each([4, 40_000])("fills a later gap after a frame of %i plain numbers, as after records", (count) => {
    const frame = (cells) => ({ $isSeries: false, columns: ["a"], values: cells.map((cell) => [cell]) });
    const cells = times(count, (row) => (row * 7919) % count);
    const fitted = train(frame(cells), alternate(count));
    for (const form of [Number, String]) {
      const records = cells.map((cell) => ({ a: form(cell) }));
      expect(train(records, alternate(count)).toJSON()).toEqual(fitted.toJSON());
    }
    const { median } = fitted.toJSON().encoding.terms[0];
    expect(Math.abs(median - medianOf(cells))).toBeLessThan(count / 100);
    for (const later of [frame([null]), frame([Number.NaN]), [{ a: null }]])
      expect(fitted.predictProba(later)).toEqual(
        fitted.predictProba(Array.isArray(later) ? [{ a: median }] : frame([median])),
      );
  });

  it("reads records for coefficients that came with names", () => {
    const served = LogisticRegression.fromCoefficients({
      coef: [1, 10],
      classes: [0, 1],
      columnNames: ["a", "b"],
    });
    expect(scoreOf({ b: 2, a: 3 }, served)).toBe(23);
    expectRefusal(() => scoreOf({ b: null, a: 3 }, served), TypeError, /"b": expected a number.* no medians/);
  });
});

describe("the other ways to fit", () => {
  const tight = { tol: 1e-13 };
  const model = train(X, y, tight);

  it("streams, with levels and gaps that only late chunks have", async () => {
    const order = [...X.keys()].sort((left, right) => +(X[left].port === "Q") - +(X[right].port === "Q"));
    const chunks = times(10, (chunk) => order.slice(30 * chunk, 30 * chunk + 30)).map((rows) => ({
      X: rows.map((row) => X[row]),
      y: rows.map((row) => y[row]),
    }));
    const streamed = await new LogisticRegression(tight).fitStream(() => [{ X: [], y: [] }, ...chunks]);
    expect(streamed.toJSON().encoding).toEqual(model.toJSON().encoding);
    expectClose(streamed.coef, model.coef, 1e-5);
  });

  it("fits without blocking, cross-validates, walks a path and splits", async () => {
    expect((await new LogisticRegression(tight).fitAsync(X, y)).coef).toEqual(model.coef);
    expect(new LogisticRegressionCV({ Cs: 3 }).fit(X, y).scores).toEqual(
      new LogisticRegressionCV({ Cs: 3 }).fit(X.map(byHand), y).scores,
    );
    const [point] = regularizationPath(X, y, { Cs: [1], ...tight });
    expectClose(point.model.predictProba(X), model.predictProba(X), 1e-5);
    const { XTest, testIndices } = trainTestSplit(X, y);
    expect(XTest[0]).toBe(X[testIndices[0]]);
  });

  it("cross-validates alike after it has chosen no penalty", () => {
    const search = new LogisticRegressionCV({ Cs: [1e-6, Infinity] });
    const first = search.fit(X, y).toJSON();
    expect(search.C).toBe(Infinity);
    expect(search.fit(X, y).toJSON()).toEqual(first);
  });

  it("starts warm from a fit that had other levels", () => {
    const rows = [...X.keys()].filter((row) => X[row].port !== "Q");
    const warm = train(
      rows.map((row) => X[row]),
      rows.map((row) => y[row]),
      { ...tight, warmStart: true },
    );
    expectClose(warm.fit(X, y).coef, model.coef, 1e-5);
    expect(warm.fit(X, y).report.iterations).toBeLessThan(model.report.iterations);
  });

  it.each([
    ["leaves empty", { year: null, g: "" }],
    ["lacks", {}],
  ])("takes up the columns that the first record %s", async (_, first) => {
    const later = times(300, (row) => ({ x: row % 3, year: 1960 + ((row * 37) % 60), g: "ab"[row % 2] }));
    const rows = [{ x: 1, ...first }, ...later];
    const labels = rows.map(({ year }) => year > 1990);
    const online = new LogisticRegression();
    for (const [row, record] of rows.entries())
      online.partialFit([record], [labels[row]], { classes: [false, true] });
    expect(online.featureNames).toEqual(["x", "year", "g=a", "g=b"]);
    expect(online.report.leftOut).toEqual([]);
    expect(LogisticRegression.fromJSON(JSON.stringify(online)).toJSON()).toEqual(online.toJSON());
    const chunks = rows.map((record, row) => ({ X: [record], y: [labels[row]] }));
    for (const fitted of [online, await new LogisticRegression().fitStream(() => chunks)])
      expect(fitted.score(later, labels.slice(1))).toBeGreaterThan(0.9);
  });

  it("keeps a declared column that starts empty as categories, and an identifier out", () => {
    const online = new LogisticRegression({ categorical: ["deck"] });
    online.partialFit(
      times(20, (x) => ({ x, deck: null, id: `p${x}` })),
      alternate(20),
    );
    online.partialFit([{ x: 1, deck: 3, id: "p20" }], [1]);
    expect(online.featureNames).toEqual(["x", "deck (missing)", "deck=3"]);
  });

  it.each([{}, { solver: "sgd", learningRate: 0.01, optimizer: "adam" }])(
    "learns online the levels and gaps that later batches bring, with %j",
    (options) => {
      const online = new LogisticRegression(options);
      const batch = (levels) =>
        times(200, (row) => ({
          x: levels.includes("c") && row < 9 ? null : row % 5,
          g: levels[row % levels.length],
        }));
      for (const levels of [["a", "b"], ...times(20, () => ["a", "b", "c"])]) {
        const rows = batch(levels);
        online.partialFit(
          rows,
          rows.map(({ g }) => g !== "a"),
        );
      }
      expect(online.featureNames).toEqual(["x", "x (missing)", "g=a", "g=b", "g=c"]);
      expect(online.coef[0].slice(2).map(Math.sign)).toEqual([-1, 1, 1]);
      expect(LogisticRegression.fromJSON(JSON.stringify(online)).toJSON()).toEqual(online.toJSON());
    },
  );
});
