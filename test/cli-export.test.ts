// test/adapters runs what it writes.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { LogisticRegression } from "../src/index.ts";
import { toONNX } from "../src/onnx/index.ts";
import { toSQL } from "../src/sql/index.ts";
import { inScratchFolder } from "./support/command.ts";

const { folder, fail, read, succeed, train } = inScratchFolder();
const TO_SQL = ["--to", "sql", "--dialect", "duckdb", "--table", "a.b"];
let model;

beforeAll(() => {
  model = LogisticRegression.fromJSON(
    train("kind,known,y\na,1,0\nb,2,1\na,0,1\nb,1,0\n", "--offset", "known"),
  );
});

it.each([
  [[], "known"],
  [["--offset", "other"], "other"],
  [["--offset", "0"], 0],
])("saves SQL, with the offset of %j or else of training", (flags, offset) => {
  succeed(["export", "model.json", ...TO_SQL, ...flags, "--out", "model.sql"]);
  expect(read("model.sql")).toBe(`${toSQL(model, { dialect: "duckdb", table: "a.b", offset })}\n`);
});

it("saves ONNX, and says that it takes encoded rows", () => {
  const { stderr } = succeed([
    "export",
    "model.json",
    "--to",
    "onnx",
    "--rows",
    "2",
    "--type",
    "float64",
    "-o",
    "model.onnx",
  ]);
  expect(new Uint8Array(readFileSync(join(folder, "model.onnx")))).toEqual(
    toONNX(model, { type: "float64", rows: 2 }),
  );
  expect(stderr).toContain("encoded rows");
});

it.each([
  [[], "--to"],
  [["--to", "sql"], "needs --dialect and --table"],
  [["--to", "onnx"], "needs --out"],
  [["--to", "onnx", "--table", "t"], "--table: needs --to sql"],
  [["--to", "onnx", "--out", "./model.json"], "it is the model file"],
  [[...TO_SQL, "--keep", "a\u001bb"], "a name has a control character"],
])("refuses %j", (flags, message) => {
  expect(fail(["export", "model.json", ...flags])).toContain(message);
});
