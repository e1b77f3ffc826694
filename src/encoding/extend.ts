// Gives an encoding the levels and gaps that a later batch of online learning brings.

import type { NamedTable } from "../data/foreign.ts";
import { isMissingMark, numberOf } from "./cells.ts";
import { MAX_LEVELS, tooManyLevels } from "./column-survey.ts";
import { cellsOf } from "./encode.ts";
import { type ColumnEncoding, Encoding } from "./encoding.ts";

/** Medians and baselines stay, since the weights so far rest on them. */
export function extendEncoding(argument: string, table: NamedTable, encoding: Encoding): Encoding {
  const columns = cellsOf(argument, table, encoding).map((cells, index): ColumnEncoding => {
    const column = encoding.columns[index];
    const codes = encoding.codesOf(index);
    const added = new Set<string>();
    let gaps = 0;
    for (let row = 0; row < table.rowCount; row++) {
      const cell = cells.at(row);
      if (column.levels) {
        const level = encoding.levelOf(index, cells.text(row, cell));
        if (!codes.has(level) && added.add(level).size + codes.size > MAX_LEVELS)
          throw tooManyLevels(cells.place(row));
      } else if (Number.isNaN(numberOf(cell)) && isMissingMark(cells.text(row, cell))) gaps++;
    }
    if (column.levels && added.size > 0) return { ...column, levels: [...column.levels, ...added] };
    return gaps > 0 ? { ...column, filled: (column.filled ?? 0) + gaps } : column;
  });
  const isSame = columns.every((column, index) => column === encoding.columns[index]);
  return isSame ? encoding : new Encoding({ ...encoding, columns });
}
