import Papa from "papaparse";
import { isInputError } from "../data/errors.ts";
import type { Model } from "../report/origin.ts";
import { count } from "../report/wording.ts";
import type { Batch } from "../table/batch.ts";
import { looksNumeric } from "../table/cells.ts";
import { takeRows } from "../table/take.ts";
import { readModel } from "./model-file.ts";
import { printNotes, write } from "./output.ts";
import { noteOn, type ReadingFlags } from "./reading.ts";
import { probabilityColumns, reasonColumns, type ScoreColumns, topColumns } from "./score-columns.ts";
import { openScoringData, type ScoringData } from "./scoring-data.ts";

export interface PredictFlags extends ReadingFlags {
  threshold?: number;
  top?: number;
  explain?: number;
}

/** A model, and what to write of it. */
interface Scorer {
  model: Model;
  columns: ScoreColumns[];
}

export async function predict(modelPath: string, paths: string[], flags: PredictFlags): Promise<void> {
  const file = readModel(modelPath);
  const model = flags.threshold === undefined ? file.model : file.model.withThreshold(flags.threshold);
  const columns = [
    flags.top === undefined ? probabilityColumns(model) : topColumns(model, flags.top, asField),
  ];
  if (flags.explain !== undefined) columns.push(reasonColumns(model, flags.explain, asField));
  let first: string[] | undefined;
  for await (const data of openScoringData(paths, file, flags, false)) {
    const names = ["prediction", ...columns.flatMap((own) => own.names), ...data.keptNames];
    if (first?.some((name, column) => name !== names[column]))
      throw new RangeError(
        `--keep: ${data.source} has other columns there than the first file. Give their names`,
      );
    const header = first ? "" : `${names.map(asField).join(",")}\n`;
    await writeScores({ model, columns }, data, header, noteOn(data.source, paths));
    first ??= names;
  }
  printNotes();
}

async function writeScores(
  { model, columns }: Scorer,
  data: ScoringData,
  header: string,
  note: (text: string) => void,
): Promise<void> {
  const { classes } = model;
  const fieldOf = new Map(classes.map((label) => [label, asField(`${label}`)]));
  const passedOver: number[] = [];
  let hasLabels = false;
  // The header waits for the first rows, so that an error in them leaves no output.
  let text = header;
  for await (const whole of data.batches) {
    const isLabelled = data.findLabelled(whole);
    hasLabels ||= isLabelled.includes(1);
    const { batch, labels, cells, lost } = scoreOrPassOver(
      { model, columns },
      data,
      whole,
      hasLabels ? isLabelled : undefined,
    );
    for (const line of lost) passedOver.push(line);
    const kept = batch.kept
      .slice(0, data.keptNames.length)
      .map(({ words, codes }) => ({ fields: words.map(asField), codes }));
    // Empty lines are copied, so that the output lines up with the file, however a program reads the two.
    const emptyLines = [...(whole.emptyLines ?? []), ...lost].sort((left, right) => left - right);
    let copied = 0;
    for (const [row, label] of labels.entries()) {
      for (; copied < emptyLines.length && emptyLines[copied] < batch.lines[row]; copied++) text += "\n";
      text += fieldOf.get(label);
      for (const cellsOf of cells) text += cellsOf(row);
      for (const { fields, codes } of kept) text += `,${fields[codes[row]]}`;
      text += "\n";
    }
    await write(text + "\n".repeat(emptyLines.length - copied));
    text = "";
  }
  await write(text);
  if (passedOver.length > 0)
    note(
      `Wrote an empty line for ${count(passedOver.length, "row")} with no label and cells that the model cannot take, first on line ${passedOver[0]}.`,
    );
}

function score({ model, columns }: Scorer, data: ScoringData, batch: Batch) {
  const { offset } = data.rowOptionsOf(batch);
  const X = data.matrixOf(batch);
  const labels = model.predict(X, { offset });
  return { batch, labels, cells: columns.map(({ cellsOf }) => cellsOf(X, { offset }, labels)) };
}

/** Training never looks at a row with no label, such as one of units or a footnote, so that row may hold anything. */
function scoreOrPassOver(
  scorer: Scorer,
  data: ScoringData,
  batch: Batch,
  isLabelled: Uint8Array | undefined,
) {
  function attempt(part: Batch): ReturnType<typeof score> | undefined {
    try {
      return score(scorer, data, part);
    } catch (error) {
      if (isLabelled && isInputError(error)) return undefined;
      throw error;
    }
  }
  const scored = attempt(batch);
  if (scored) return { ...scored, lost: [] };
  const [rows, lost]: number[][] = [[], []];
  for (const [row, line] of batch.lines.entries()) {
    if (isLabelled?.[row] || attempt(takeRows(batch, [row]))) rows.push(row);
    else lost.push(line);
  }
  return { ...score(scorer, data, takeRows(batch, rows)), lost };
}

/** An apostrophe keeps a spreadsheet from running text as a formula. A number with a sign is no formula. */
function asField(text: string): string {
  if (/^[\w.]*$/.test(text)) return text;
  const escapeFormulae = looksNumeric(text) && !/[A-Z]\p{Sc}/u.test(text) ? false : /^\s*[=+\-@]/;
  // Where the spreadsheet splits at semicolons or tabs, an unquoted one would start a new cell.
  return Papa.unparse([[text]], { escapeFormulae, quotes: /[;\t]/.test(text) });
}
