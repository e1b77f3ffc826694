import Papa from "papaparse";
import { looksNumeric } from "../csv/cells.ts";
import { readModel } from "./model-file.ts";
import { printNotes, write } from "./output.ts";
import type { ReadingFlags } from "./reading.ts";
import { openScoringData } from "./scoring-data.ts";

export async function predict(modelPath: string, path: string, flags: ReadingFlags): Promise<void> {
  const file = readModel(modelPath);
  const { classes } = file.model;
  const data = await openScoringData(path, file, flags, false);
  const fieldOf = new Map(classes.map((label) => [label, asField(`${label}`)]));
  const names = ["prediction", ...classes.map((label) => `probability_${label}`), ...data.keptNames];
  // The header waits for the first rows, so that an error in them leaves no output.
  let text = `${names.map(asField).join(",")}\n`;
  for await (const batch of data.batches) {
    const X = data.matrixOf(batch);
    const { offset } = data.rowOptionsOf(batch);
    const labels = file.model.predict(X, { offset });
    const { data: probabilities } = file.model.predictProba(X, { offset }) as { data: Float64Array };
    const kept = batch.kept.map(({ words, codes }) => ({ fields: words.map(asField), codes }));
    // Empty lines are copied, so that the output lines up with the file, however a program reads the two.
    const { lines, emptyLines = [] } = batch;
    let copied = 0;
    for (const [row, label] of labels.entries()) {
      for (; copied < emptyLines.length && emptyLines[copied] < lines[row]; copied++) text += "\n";
      text += fieldOf.get(label);
      for (let code = 0; code < classes.length; code++)
        text += `,${probabilities[row * classes.length + code]}`;
      for (const { fields, codes } of kept) text += `,${fields[codes[row]]}`;
      text += "\n";
    }
    await write(text + "\n".repeat(emptyLines.length - copied));
    text = "";
  }
  await write(text);
  printNotes();
}

/** An apostrophe keeps a spreadsheet from running text as a formula. A number with a sign is no formula. */
function asField(text: string): string {
  if (/^[\w.]*$/.test(text)) return text;
  const escapeFormulae = looksNumeric(text) ? false : /^\s*[=+\-@]/;
  // Where the spreadsheet splits at semicolons or tabs, an unquoted one would start a new cell.
  return Papa.unparse([[text]], { escapeFormulae, quotes: /[;\t]/.test(text) });
}
