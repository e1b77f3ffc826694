// A task's targets as lines beside its panels, one number a row. Rows that pad the last panel have weight 0.

import { addTo, laneCount, laneIndices, loadAs, splat } from "./lanes";
import { ones } from "./math";
import { LINE_BYTES, Word } from "./protocol";
import { rowBytes, word } from "./task";

export function labelsAt(task: usize, offset: usize): usize {
  return word(task, Word.TargetLines) + offset;
}

export function weightsAt<T>(task: usize, offset: usize): usize {
  return labelsAt(task, offset) + rowBytes<T>(task);
}

/** The share of each row that belongs to the other of two classes, or 0 if every row is of one class. */
export function minorityAt<T>(task: usize, offset: usize): usize {
  return word(task, Word.Minority) ? labelsAt(task, offset) + 2 * rowBytes<T>(task) : 0;
}

function offsetsAt<T>(task: usize, offset: usize): usize {
  return labelsAt(task, offset) + 3 * rowBytes<T>(task);
}

export function addOffsets<T>(task: usize, offset: usize, scores: usize): void {
  if (!word(task, Word.Offsets)) return;
  const offsets = offsetsAt<T>(task, offset);
  for (let lane: usize = 0; lane < LINE_BYTES; lane += 16) addTo<T>(scores + lane, v128.load(offsets + lane));
}

/** The staged targets end in zeros up to a whole panel. */
export function writeTargetLines<T>(task: usize): void {
  const bytes = rowBytes<T>(task);
  const codes = word(task, Word.Codes);
  const labels = labelsAt(task, 0);
  for (let offset: usize = 0; offset < bytes; offset += 16) {
    const code = v128.load16x4_u(codes + (offset / sizeof<T>()) * 2);
    v128.store(
      labels + offset,
      sizeof<T>() === 4 ? f32x4.convert_i32x4_s(code) : f64x2.convert_low_i32x4_s(code),
    );
  }
  if (word(task, Word.Weights)) writeLines<T>(word(task, Word.Weights), weightsAt<T>(task, 0), bytes);
  else writeOnes<T>(weightsAt<T>(task, 0), word(task, Word.Rows), bytes);
  if (word(task, Word.Minority)) writeLines<T>(word(task, Word.Minority), minorityAt<T>(task, 0), bytes);
  if (word(task, Word.Offsets)) writeLines<T>(word(task, Word.Offsets), offsetsAt<T>(task, 0), bytes);
}

function writeLines<T>(numbers: usize, out: usize, bytes: usize): void {
  for (let at: usize = 0; at < bytes; at += 16)
    v128.store(out + at, loadAs<f64, T>(numbers + at * (8 / sizeof<T>())));
}

function writeOnes<T>(out: usize, count: usize, bytes: usize): void {
  const one = ones<T>();
  const whole = bytes - LINE_BYTES;
  for (let at: usize = 0; at < whole; at += 16) v128.store(out + at, one);
  let left = v128.sub<T>(splat<T>(<f64>(count - whole / sizeof<T>())), laneIndices<T>());
  for (let at = whole; at < bytes; at += 16) {
    v128.store(out + at, v128.and(one, v128.ge<T>(left, one)));
    left = v128.sub<T>(left, splat<T>(<f64>laneCount<T>()));
  }
}
