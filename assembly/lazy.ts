// Keeps a descent step on sparse rows in proportion to the batch's entries. Each pair of weights has a stamp:
// the number of steps that it has had. A pair is brought up to date, and listed, when a batch first touches it.

import { zeros } from "./lanes";
import { DescentWord, Word } from "./protocol";
import { firstEntry } from "./sparse";
import { outputCount, word } from "./task";
import { catchUp, get, set, step } from "./update";

/** Touches the weights of the rows from `offset` up to `end`, and the biases. */
export function touchRows<T>(task: usize, state: usize, offset: usize, end: usize): void {
  const width = word(task, Word.Columns) + 1;
  const indices = word(task, Word.Indices);
  const last = firstEntry<T>(task, end);
  for (let first: usize = 0; first < outputCount(task) * width; first += width) {
    for (let entry = firstEntry<T>(task, offset); entry < last; entry++) {
      touch<T>(task, state, (first + <usize>load<u32>(indices + entry * 4)) / 2);
    }
    touch<T>(task, state, (first + width - 1) / 2);
  }
}

/** Steps the touched weights, or at an epoch's end all of them. */
export function stepTouched<T>(task: usize, state: usize, rows: usize, isLast: bool): void {
  if (isLast) {
    for (let pair: usize = 0; pair * 2 < get(state, DescentWord.Length); pair++) touch<T>(task, state, pair);
  }
  const list = get(state, DescentWord.Touched);
  const count = get(state, DescentWord.TouchedCount);
  step(state, <f64>rows, list, count);
  for (let index: usize = 0; index < count; index++) {
    const at = <usize>load<u32>(list + index * 4);
    v128.store(get(state, DescentWord.Gradient) + at, zeros());
    copyToModel<T>(task, state, at);
  }
  set(state, DescentWord.TouchedCount, 0);
  set(state, DescentWord.Steps, get(state, DescentWord.Steps) + 1);
}

function touch<T>(task: usize, state: usize, pair: usize): void {
  const steps = get(state, DescentWord.Steps);
  const stampAt = get(state, DescentWord.Stamps) + pair * 4;
  const stamp = <usize>load<u32>(stampAt);
  if (stamp > steps) return;
  if (stamp < steps) {
    catchUp(state, pair * 16, steps - stamp);
    copyToModel<T>(task, state, pair * 16);
  }
  store<u32>(stampAt, steps + 1);
  const count = get(state, DescentWord.TouchedCount);
  store<u32>(get(state, DescentWord.Touched) + count * 4, pair * 16);
  set(state, DescentWord.TouchedCount, count + 1);
}

function copyToModel<T>(task: usize, state: usize, at: usize): void {
  const pair = v128.load(get(state, DescentWord.Weights) + at);
  if (sizeof<T>() === 8) v128.store(word(task, Word.Model) + at, pair);
  else v128.store64_lane(word(task, Word.Model) + at / 2, f32x4.demote_f64x2_zero(pair), 0);
}
