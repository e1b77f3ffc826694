// Reading a task record, and finding the parts of its chunk.

import { roundUp } from "./lanes";
import { LINE_BYTES, listBytes, Real, Word } from "./protocol";

export function word(task: usize, field: Word): usize {
  return load<u32>(task + field * 4);
}

export function real(task: usize, field: Real): f64 {
  return load<f64>(task + field * 8);
}

export function isSparse(task: usize): bool {
  return word(task, Word.Indices) !== 0;
}

export function outputCount(task: usize): usize {
  const classes = word(task, Word.Classes);
  return classes === 2 ? 1 : classes;
}

/** The bytes of one number a row, padded to whole panels. A panel is addressed by its offset within these. */
export function rowBytes<T>(task: usize): usize {
  return roundUp(word(task, Word.Rows) * sizeof<T>(), LINE_BYTES);
}

/** The address of a dense panel's first line. */
export function panelAt(task: usize, offset: usize): usize {
  const columns = word(task, Word.Columns);
  return word(task, Word.Chunk) + offset * columns + (offset / LINE_BYTES + 1) * listBytes(columns);
}
