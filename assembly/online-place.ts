// Finds the record of each entry's column. Records lie in the order in which their columns were first met, so the
// common ones share pages. `places` has each column's number in that order. It need not be cleared, since a number
// counts only if that record names the column (Briggs and Torczon, 1993).

import { Column, Header, Row } from "./online-layout";
import { get, set } from "./online-row";
import { CELL } from "./protocol";

const NAME: usize = Column.Name * 8;
const TICKET: usize = Column.Ticket * 8;

/**
 * Lists the addresses in `out`, row after row. A new record gets only its name and ticket, and there must be one to
 * spare. A record that is new to the batch is copied to `undo`.
 */
export function placeRows(
  header: usize,
  rows: usize,
  rowCount: usize,
  columns: usize,
  out: usize,
  places: usize,
  records: usize,
  stride: usize,
  undo: usize,
): void {
  const undoBytes = <usize>Column.IsGuessed * 8;
  const firstTicket = get(header, Header.FirstTicket);
  let count = <usize>get(header, Header.RecordCount);
  let copy = undo + <usize>get(header, Header.UndoCount) * undoBytes;
  const rowsEnd = rows + rowCount * <usize>Row.Count * 8;
  store<i32>(records + count * stride, -1, NAME);

  // The cache misses come first, in loops so short that many are under way at once.
  let end = out;
  for (let row = rows; row < rowsEnd; row += Row.Count * 8) {
    let entry = columns + load<usize>(row) * 4;
    for (const last = end + load<usize>(row, 4) * 4; end < last; end += 4, entry += 4)
      store<usize>(end, records + min(load<usize>(places + load<usize>(entry) * 4), count) * stride);
  }
  let unused: usize = 0;
  for (let at = out; at < end; at += 4) unused |= load<usize>(load<usize>(at), NAME);
  store<usize>(CELL, unused);

  for (let row = rows; row < rowsEnd; row += Row.Count * 8) {
    let entry = columns + load<usize>(row) * 4;
    for (const last = out + load<usize>(row, 4) * 4; out < last; out += 4, entry += 4) {
      const column = load<usize>(entry);
      let record = load<usize>(out);
      if (load<usize>(record, NAME) !== column) {
        // An earlier entry may just have made it.
        record = records + min(load<usize>(places + column * 4), count) * stride;
        if (load<usize>(record, NAME) !== column) {
          record = records + count * stride;
          store<usize>(places + column * 4, count++);
          store<usize>(record, column, NAME);
          store<usize>(record, record, NAME + 4);
          store<f64>(record, 0, TICKET);
          store<i32>(record + stride, -1, NAME);
        }
        store<usize>(out, record);
      }
      if (load<f64>(record, TICKET) >= firstTicket) continue;
      store<f64>(record, firstTicket, TICKET);
      v128.store(copy, v128.load(record));
      v128.store(copy, v128.load(record, 16), 16);
      store<u64>(copy, load<u64>(record, NAME), NAME);
      copy += undoBytes;
    }
  }
  set(header, Header.RecordCount, <f64>count);
  set(header, Header.UndoCount, <f64>((copy - undo) / undoBytes));
}
