import { compareLabels, type Label, listLabels } from "../data/labels.ts";
import { observationsOf } from "../report/held-out.ts";
import { successesOf } from "../report/roles.ts";
import { count } from "../report/wording.ts";
import { labelsOf } from "../table/batch.ts";
import { numberIn } from "../table/cells.ts";
import type { DecimalMark } from "../table/options.ts";
import { Scorecard } from "./figures.ts";
import { readModel } from "./model-file.ts";
import { printResult } from "./output.ts";
import type { ReadingFlags } from "./reading.ts";
import { openScoringData } from "./scoring-data.ts";

export async function evaluate(
  modelPath: string,
  paths: string[],
  flags: ReadingFlags & { json?: boolean },
): Promise<void> {
  const file = readModel(modelPath);
  const { classes } = file.model;
  const found = new Set<Label>();
  const labelOf = (word: string, decimal: DecimalMark = "."): Label => {
    let label: Label = word;
    const number = typeof classes[0] === "number" ? numberIn(word, decimal) : Number.NaN;
    if (!Number.isNaN(number)) label = number;
    else if (typeof classes[0] === "boolean" && /^(true|false)$/i.test(word)) label = /^t/i.test(word);
    found.add(label);
    return label;
  };

  const scorecard = new Scorecard(file.model);
  for await (const data of openScoringData(paths, file, flags, true)) {
    for await (const batch of data.batches) {
      const options = data.rowOptionsOf(batch);
      const y =
        options.trials === undefined
          ? labelsOf(batch, (word) => labelOf(word, data.decimal))
          : successesOf(batch, data.decimal);
      const unknown = [...found].filter((label) => !classes.includes(label)).sort(compareLabels);
      if (unknown.length > 0) {
        const all = [...unknown, ...classes.filter((label) => found.has(label))];
        throw new RangeError(
          `${data.source} has labels that training never saw. It has ${listLabels(all)}; the model has ${listLabels(classes)}`,
        );
      }
      scorecard.add(data.matrixOf(batch), observationsOf(y, options), options.offset);
    }
  }
  if (scorecard.truth.length === 0)
    throw new RangeError(
      `${paths.length > 1 ? "the files" : paths[0] === "-" ? "standard input" : paths[0]}: there are no rows with a label${found.size > 0 ? " and a weight" : ""}`,
    );

  const [{ rows }, evaluation] = [scorecard, scorecard.evaluation()];
  await printResult(
    flags.json,
    { rows, classes, ...evaluation },
    () => `On ${count(rows, "row")}:\n${evaluation}`,
  );
}
