import type { Option } from "commander";
import { parseNumber } from "../features/cells.ts";
import { type OnnxOptions, toONNX } from "../onnx/index.ts";
import { DIALECTS } from "../sql/dialects.ts";
import { type SqlOptions, toSQL } from "../sql/index.ts";
import { checkStandardOutput, isSameFile, writeWhole } from "./destination.ts";
import { columnsFlag, flag, number } from "./flags.ts";
import { type ModelFile, readModel } from "./model-file.ts";
import { printable, warn, write } from "./output.ts";

interface ExportFlags extends OnnxOptions {
  to: "sql" | "onnx";
  out?: string;
  dialect?: SqlOptions["dialect"];
  table?: string;
  schema?: string;
  keep?: string[];
  offset?: string;
}

const OWN_FLAGS = { sql: ["dialect", "table", "schema", "keep", "offset"], onnx: ["type", "rows"] };

export const exportFlags = (): Option[] => [
  flag("--to <format>", "what to write").choices(["sql", "onnx"]).makeOptionMandatory(),
  flag("-o, --out <file>", "where to save it (default for SQL: standard output)"),
  ...[
    flag("--dialect <name>", "the database").choices(Object.keys(DIALECTS)),
    flag("--table <name>", "the table or view to score"),
    flag("--schema <name>", "the table's schema"),
    columnsFlag("keep", "columns to copy to the result, with commas between"),
    flag("--offset <column>", "known log odds: a column's name, or one number (default: as in training)"),
  ].map((option) => option.helpGroup("With --to sql:")),
  flag("--type <name>", "of the input and the probabilities (default: float32)")
    .choices(["float32", "float64"])
    .helpGroup("With --to onnx:"),
  flag("--rows <count>", "of each input (default: any number)", number).helpGroup("With --to onnx:"),
];

export async function exportModel(modelPath: string, flags: ExportFlags): Promise<void> {
  const { to, out } = flags;
  const other = to === "sql" ? "onnx" : "sql";
  const stray = OWN_FLAGS[other].find((name) => name in flags);
  if (stray) throw new Error(`--${stray}: needs --to ${other}`);
  checkStandardOutput([], modelPath);
  if (out !== undefined && isSameFile(out, modelPath)) throw new Error(`--out ${out}: it is the model file`);
  const file = readModel(modelPath);

  if (to === "onnx") {
    if (out === undefined) throw new Error("--to onnx: needs --out, as the file is binary");
    writeWhole(out, toONNX(file.model, { type: flags.type, rows: flags.rows }));
    const { featureNames, columnNames = featureNames } = file.model;
    if (featureNames.some((name, index) => name !== columnNames[index]))
      warn(
        "The graph takes encoded rows, as model.transform gives them. --to sql takes the columns as they are.",
      );
    return;
  }
  const text = `${queryOf(file, flags)}\n`;
  if (out !== undefined) return writeWhole(out, text);
  // Spelled out, it would be another name.
  if (printable(text) !== text)
    throw new Error("standard output: a name has a control character. Pass --out");
  await write(text);
}

function queryOf(
  { model, origin }: ModelFile,
  { dialect, table, schema, keep, offset }: ExportFlags,
): string {
  if (dialect === undefined || table === undefined) throw new Error("--to sql: needs --dialect and --table");
  const trained = origin?.format === "libsvm" ? undefined : origin;
  const amount = parseNumber(offset ?? "");
  return toSQL(model, {
    dialect,
    table: schema === undefined ? table : [schema, table],
    keep: keep?.flatMap((list) =>
      trained?.columns.includes(list) ? list : list.split(",").map((name) => name.trim()),
    ),
    offset: Number.isNaN(amount) ? (offset ?? origin?.offset) : amount,
    missing: trained?.missing,
  });
}
