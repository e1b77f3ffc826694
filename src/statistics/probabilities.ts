import { checkTwoClasses } from "../data/labels.ts";
import { type OffsetOptions, readOffsets } from "../data/outcomes.ts";
import type { Rows } from "../data/rows.ts";
import { predictRows } from "../kernel/predict.ts";
import { Prediction } from "../kernel/requests.ts";
import { runToEnd } from "../kernel/steps.ts";
import { inWorkspace } from "../kernel/workspace.ts";
import type { Fitted } from "../model/fitted.ts";
import { checkOffsetGiven } from "../model/linear.ts";
import type { Settings } from "../model/options.ts";

/** For each row and class. Unlike a model's own predictions, it leaves sparse rows as they are, for further use. */
export function logProbabilitiesOf(
  { weights, classes, needsOffset }: Fitted,
  settings: Settings,
  rows: Rows,
  options: OffsetOptions,
): Float64Array {
  const classCount = classes.length;
  checkOffsetGiven(needsOffset, options);
  if (options.offset !== undefined) checkTwoClasses("offset", classCount);
  const offsets = readOffsets(options, rows.rowCount);
  const predictor = { weights, owner: {}, classCount, threshold: 0.5, offsets };
  const logs = new Float64Array(rows.rowCount * classCount);
  runToEnd(
    inWorkspace(settings, (workspace) =>
      predictRows(
        workspace,
        predictor,
        rows,
        Prediction.LogProbabilities,
        (values, start, firstRow, rowCount) =>
          logs.set(values.subarray(start, start + rowCount * classCount), firstRow * classCount),
      ),
    ),
  );
  return logs;
}
