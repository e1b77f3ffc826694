// Gives an encoding the columns, levels and gaps that a later batch of online learning brings.

import { isComplete } from "../data/complete.ts";
import { copiesOf } from "../data/weights.ts";
import { runToEnd } from "../kernel/steps.ts";
import { isMissingMark, numberOf } from "./cells.ts";
import { MAX_LEVELS, tooManyLevels } from "./column-survey.ts";
import { cellsOf } from "./encode.ts";
import { type ColumnEncoding, Encoding } from "./encoding.ts";
import { type Batch, judgeColumns, type Source } from "./learn.ts";

/** Medians and baselines stay, since the weights so far rest on them. */
export function extendEncoding(batch: Batch, encoding: Encoding): Encoding {
  return addColumns(batch, addLevels(batch, encoding));
}

function addLevels({ argument, table, weights }: Batch, encoding: Encoding): Encoding {
  const columns = cellsOf(argument, table, encoding).map((cells, index): ColumnEncoding => {
    const column = encoding.columns[index];
    if (!column.levels && isComplete(cells.column)) return column;
    const codes = encoding.codesOf(index);
    const added = new Set<string>();
    let gaps = 0;
    for (let row = 0; row < table.rowCount; row++) {
      const cell = cells.at(row);
      const copies = weights ? copiesOf(weights[row]) : 1;
      // Without a penalty, a row of weight 0 would be refused if its level were unknown.
      if (copies === 0 && !encoding.refusesUnseen) continue;
      if (column.levels) {
        const level = encoding.levelOf(index, cells.text(row, cell));
        if (!codes.has(level) && added.add(level).size + codes.size > MAX_LEVELS)
          throw tooManyLevels(cells.place(row));
      } else if (Number.isNaN(numberOf(cell)) && isMissingMark(cells.text(row, cell))) gaps += copies;
    }
    if (column.levels && added.size > 0) return { ...column, levels: [...column.levels, ...added] };
    const filled = Math.min((column.filled ?? 0) + gaps, Number.MAX_SAFE_INTEGER);
    return gaps > 0 ? { ...column, filled } : column;
  });
  const isSame = columns.every((column, index) => column === encoding.columns[index]);
  return isSame ? encoding : new Encoding({ ...encoding, columns });
}

/** Takes up the columns that have had no value so far. As in a stream, only records can bring a new name. */
function addColumns(batch: Batch, encoding: Encoding): Encoding {
  const { table } = batch;
  const { refusesUnseen } = encoding;
  const used = new Set(encoding.columnNames);
  const reasons = new Map(encoding.leftOut.map(({ column, reason }) => [column, reason]));
  const isAwaited = (name: string): boolean =>
    reasons.has(name) ? reasons.get(name) === "empty" : !!table.listedCounts && !used.has(name);
  if (!table.names.some(isAwaited)) return encoding;

  const source: Source = { forEach: (use) => use(batch), mostNumbers: Infinity, pace: undefined };
  const found = runToEnd(
    judgeColumns(source, (name) => (isAwaited(name) ? "open" : undefined), refusesUnseen),
  );
  if (
    found.columns.length === 0 &&
    found.leftOut.every(({ column, reason }) => reasons.get(column) === reason)
  )
    return encoding;
  // The earlier rows had a gap here and no indicator, so without a penalty the gap is the baseline.
  const added = found.columns.map(
    (column): ColumnEncoding => ({
      ...column,
      ...(refusesUnseen && column.levels && { levels: column.levels.filter(Boolean), baseline: "" }),
      optional: true,
    }),
  );
  return new Encoding({
    columns: [...encoding.columns, ...added],
    leftOut: [...encoding.leftOut.filter(({ column }) => !found.names.includes(column)), ...found.leftOut],
    refusesUnseen,
  });
}
