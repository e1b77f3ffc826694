// The command on each format, and on files that need a flag. Scoring takes every file that training took.

import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { describe, expect, it } from "vitest";
import { LogisticRegression } from "../src/index.ts";
import { inScratchFolder } from "./support/command.ts";

const { succeed, json, fail, train, write, read } = inScratchFolder();
const lines = (count, line) => Array.from({ length: count }, (_, row) => `${line(row)}\n`).join("");
const predict = (input, ...flags) => succeed(["predict", "model.json", ...flags], { input }).stdout;
const featureNames = () => LogisticRegression.fromJSON(read("model.json")).featureNames;
const body = lines(12, (row) => `${row % 5},${row / 2},${row % 3 ? "a" : "b"}`);
const clean = `x,v,y\n${body}`;

it("gives one model from CSV and JSON Lines, and scores either with it", () => {
  const objects = lines(12, (row) => JSON.stringify({ x: row % 5, v: row / 2, y: row % 3 ? "a" : "b" }));
  expect(train(clean).coef).toEqual(train(objects).coef);
  expect(predict(clean.replace("x,v", "X,V"))).toBe(predict(objects));
});

it("trains on Parquet, from a path or a pipe, and will not write over it", () => {
  const path = resolve("test/fixtures/kinds-zstd.parquet");
  const flags = ["--ignore", "tags,id,day,time"];
  expect(fail(["train", path])).toContain('column "tags", entry 0: expected a number, got "a"');
  expect(json(["train", path, ...flags])).toMatchObject({ rows: 19, classes: ["false", "true"] });
  const input = readFileSync(path);
  train(input, ...flags, "--memory", "0");
  expect(predict(input, "--keep", "id").trim().split("\n")[20]).toMatch(/,1152921504606846977$/);
  expect(json(["evaluate", "model.json", path]).rows).toBe(19);
  write("data.parquet", input);
  expect(fail(["train", ...flags, "--out", "data.parquet"], { input })).toContain("it holds data");
});

it("remembers --missing and --skip, and loses no row of a file that has nothing to skip", () => {
  const input = `made by,a "tool\n1,2,3\n${clean}-999,1,a\n`;
  expect(train(input, "--skip", "2", "--missing", "-999").coef).toEqual(train(`${clean},1,a\n`).coef);
  const expected = predict(`${clean},1,a\n`);
  train(input, "--skip", "2", "--missing", "-999");
  for (const start of ['made by,a "tool\n1,2,3\n', "", "one\ntwo\nthree,4\n"])
    expect(predict(`${start}${clean}-999,1,a\n`)).toBe(expected);
  train(`p,q,r\n${body}`, "--skip", "1", "--no-header");
  expect(predict(body)).toBe(predict(`p,q,r\n${body}`));
  expect(predict(body).trim().split("\n")).toHaveLength(13);
});

it("names --encoding, which then reads the file", () => {
  const path = resolve("test/fixtures/files/latin1.csv");
  expect(fail(["train", path])).toContain("--encoding");
  expect(json(["train", path, "--encoding", "windows-1252"]).strongest[0].name).toBe("temp °C");
});

it("scores percentages as it trained on them, and takes no other unit for them", () => {
  const input = clean.replace(/^(\d),/gm, "$1%,");
  const { coef } = train(clean);
  const expected = predict(clean);
  expect(fail(["predict", "model.json"], { input })).toContain('"0%"');
  expect(train(input).coef).toEqual(coef);
  expect(predict(input)).toBe(expected);
  expect(fail(["predict", "model.json"], { input: clean })).toContain("Write it with its % sign");
});

describe("rows that are no data", () => {
  it.each([
    ["units", `x,v,y\nkg,cm,\n${body}`, (output) => output.replace("\n", "\n\n")],
    ["a footnote", `${clean}Source: a survey,,\n`, (output) => `${output}\n`],
    ["a footer after a blank line", `${clean}\nSource: a survey\nPage 1\n`, (output) => output],
  ])("leave the model and the predictions of the clean file: %s", (_, input, lineUp) => {
    expect(train(input).coef).toEqual(train(clean).coef);
    expect(predict(input)).toBe(lineUp(predict(clean)));
  });

  it("are still errors where they have a label, or no row has one", () => {
    train(clean);
    for (const input of [`${clean}oops,1,a\n`, "x,v,y\n1,2,\noops,1,\n"])
      expect(fail(["predict", "model.json"], { input })).toContain('"oops"');
  });
});

it("keeps line ends and labels as they were written", () => {
  const input = 'x,note,y\r\n1,"a\r\nb\nc",01\r\n2,"d\r\ne",02\r\n';
  expect(train(input, "--ignore", "note").classes).toEqual(["01", "02"]);
  expect(predict(input, "--keep", "note")).toMatch(/^01,.*,"a\r\nb\nc"\n02,.*,"d\r\ne"\n$/m);
  expect(json(["evaluate", "model.json"], { input }).accuracy).toBe(1);
});

it.each([
  ["ages", (row) => 18 + (row % 67)],
  ["ages from 0, with few of the old", (row) => (row < 134 ? row % 67 : row % 45)],
  ["even ages from 1", (row) => 1 + (row % 67), "patient_age"],
  ["percentages", (row) => `${(row % 67) / 10}%`],
])("takes a target of %s for continuous, unless it is called categorical", (_, label, name = "y") => {
  const input = `x,${name}\n${lines(670, (row) => `${row % 9},${label(row)}`)}`;
  expect(fail(["train"], { input })).toMatch(/it looks continuous.*--categorical/);
  expect(train(input, "--categorical", name).classes).toHaveLength(67);
});

it("trains on lists in JSON Lines, in memory or not, and scores them", () => {
  const input = lines(300, (row) =>
    JSON.stringify({ e: [row % 7, Math.sin(row)], y: row % 11 ? +(row % 7 > 3) : null }),
  );
  for (const flags of [[], ["--memory", "0.001"]]) {
    expect(json(["train", "--out", "model.json", ...flags], { input })).toMatchObject({
      features: 2,
      rows: 272,
      streamed: flags.length > 0,
      heldOut: { accuracy: 1 },
    });
    expect(predict('{"e":[6,0.5]}\n', "--keep", "e")).toMatch(/^1,.*,"\[6,0.5\]"$/m);
  }
  expect(fail(["train", "-t", "e"], { input })).toMatch(/line 1, column "e": expected a label.*--target/);
});

it("takes many classes that are numbered from 0", () => {
  expect(train(`x,y\n${lines(300, (row) => `${row % 9},${row % 30}`)}`).classes).toHaveLength(30);
});

it("keeps the spelling of numerals in a column whose words come late", () => {
  const input = `code,y\n${lines(9000, (row) => `${row < 3000 ? "1.50" : ["A", "B"][row % 2]}${" ".repeat(500)},${row % 3}`)}`;
  write("late.csv", input);
  train("", "late.csv", "--memory", "0");
  expect(featureNames()).toEqual(["code=1.50", "code=A", "code=B"]);
  expect(fail(["train"], { input })).toMatch(/line 3002, column "code".*--categorical/);
  train(input, "--categorical", "code");
  expect(featureNames()).toEqual(["code=1.50", "code=A", "code=B"]);
});
