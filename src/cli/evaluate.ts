import { compareLabels, type Label, listLabels } from "../data/labels.ts";
import { confusionMatrix } from "../metrics/index.ts";
import { observationsOf } from "../report/held-out.ts";
import { successesOf } from "../report/roles.ts";
import { count } from "../report/wording.ts";
import { labelsOf } from "../table/batch.ts";
import { numberIn } from "../table/cells.ts";
import { formatFigures, Scorecard } from "./figures.ts";
import { readModel } from "./model-file.ts";
import { printResult, table } from "./output.ts";
import type { ReadingFlags } from "./reading.ts";
import { openScoringData } from "./scoring-data.ts";

/** A wider confusion matrix would not fit a terminal. */
const MOST_CLASSES_SHOWN = 10;

export async function evaluate(
  modelPath: string,
  path: string,
  flags: ReadingFlags & { json?: boolean },
): Promise<void> {
  const file = readModel(modelPath);
  const { classes } = file.model;
  const data = await openScoringData(path, file, flags, true);
  const found = new Set<Label>();
  const labelOf = (word: string): Label => {
    let label: Label = word;
    const number = typeof classes[0] === "number" ? numberIn(word, data.decimal ?? ".") : Number.NaN;
    if (!Number.isNaN(number)) label = number;
    else if (typeof classes[0] === "boolean" && /^(true|false)$/i.test(word)) label = /^t/i.test(word);
    found.add(label);
    return label;
  };

  const scorecard = new Scorecard(file.model);
  for await (const batch of data.batches) {
    const options = data.rowOptionsOf(batch);
    const y = options.trials === undefined ? labelsOf(batch, labelOf) : successesOf(batch, data.decimal);
    const unknown = [...found].filter((label) => !classes.includes(label)).sort(compareLabels);
    if (unknown.length > 0) {
      const all = [...unknown, ...classes.filter((label) => found.has(label))];
      throw new RangeError(
        `${data.source} has labels that training never saw. It has ${listLabels(all)}; the model has ${listLabels(classes)}`,
      );
    }
    scorecard.add(data.matrixOf(batch), observationsOf(y, options), options.offset);
  }
  if (scorecard.truth.length === 0)
    throw new RangeError(
      `${data.source}: there are no rows with a label${found.size > 0 ? " and a weight" : ""}`,
    );

  const figures = scorecard.figures();
  const { counts } = confusionMatrix(scorecard.truth, scorecard.predicted, {
    classes,
    sampleWeight: scorecard.weights,
  });
  await printResult(flags.json, { ...figures, classes, confusion: counts }, () => {
    const text = `On ${count(figures.rows, "row")}:\n${formatFigures(figures)}`;
    if (classes.length > MOST_CLASSES_SHOWN) return text;
    const rows = [
      ["true \\ predicted", ...classes],
      ...counts.map((row, code) => [classes[code], ...row.map((sum) => Number(sum.toFixed(2)))]),
    ];
    return `${text}\n\n${table(rows.map((row) => row.map(String)))}`;
  });
}
