// The quadratic form q = [x 1]ᵀ·V·[x 1] of each row, in float64, for the symmetric matrix V at `Operand`.
// Where V is the inverse information of two classes, the row's leverage is h = s·p·(1 − p)·q.

import { clear, mulAdd, splat } from "./lanes";
import { accumulatePanel, finishSums, runningSumBytes, runningSums } from "./matrix";
import { LINE_BYTES, Word } from "./protocol";
import { scoreClasses, softmax } from "./softmax";
import { firstEntry } from "./sparse";
import { addOffsets, weightsAt } from "./targets";
import { isSparse, panelAt, rowBytes, word } from "./task";

/** Writes q for each row. With a model of two classes, each row's score follows, after as many whole lines. */
export function writeVariances(task: usize): void {
  const scores = word(task, Word.Scratch);
  for (let offset: usize = 0; offset < rowBytes<f64>(task); offset += LINE_BYTES) {
    const out = word(task, Word.Out) + offset;
    writeForms(task, offset, out);
    if (!word(task, Word.Model)) continue;
    scoreClasses<f64>(task, offset, word(task, Word.Model), scores);
    addOffsets<f64>(task, offset, scores + LINE_BYTES);
    for (let lane: usize = 0; lane < LINE_BYTES; lane += 16)
      v128.store(out + rowBytes<f64>(task) + lane, v128.load(scores + LINE_BYTES + lane));
  }
}

/** Writes Σ h·(p − ½)·[x 1]. */
export function sumLeverages(task: usize): void {
  const width = word(task, Word.Columns) + 1;
  const line = word(task, Word.Scratch);
  const scores = line + LINE_BYTES;
  const probabilities = scores + 2 * LINE_BYTES;
  const sums = runningSums(task, probabilities + 2 * LINE_BYTES, word(task, Word.Out));
  clear(sums, (width + 3) * runningSumBytes(task));
  for (let offset: usize = 0; offset < rowBytes<f64>(task); offset += LINE_BYTES) {
    scoreClasses<f64>(task, offset, word(task, Word.Model), scores);
    addOffsets<f64>(task, offset, scores + LINE_BYTES);
    softmax<f64>(scores, 2, 0, probabilities, line);
    writeForms(task, offset, line);
    for (let lane: usize = 0; lane < LINE_BYTES; lane += 16) {
      const failure = v128.load(probabilities + lane);
      const success = v128.load(probabilities + LINE_BYTES + lane);
      const curvature = f64x2.mul(
        f64x2.mul(failure, success),
        v128.load(weightsAt<f64>(task, offset) + lane),
      );
      const pull = f64x2.mul(f64x2.sub(success, failure), splat<f64>(0.5));
      v128.store(line + lane, f64x2.mul(f64x2.mul(curvature, pull), v128.load(line + lane)));
    }
    accumulatePanel<f64>(task, offset, line, sums);
  }
  finishSums<f64>(task, sums, width, word(task, Word.Out));
}

function writeForms(task: usize, offset: usize, out: usize): void {
  if (isSparse(task)) {
    for (let lane: usize = 0; lane < LINE_BYTES; lane += 8)
      store<f64>(out + lane, sparseForm(task, offset + lane));
  } else writeDenseForms(panelAt(task, offset), word(task, Word.Columns), word(task, Word.Operand), out);
}

/** q = V(bias, bias) + Σⱼ xⱼ·(Vⱼⱼ·xⱼ + 2·zⱼ), with zⱼ = V(j, bias) + Σ Vⱼₖ·xₖ over k < j. */
function writeDenseForms(panel: usize, columns: usize, matrix: usize, out: usize): void {
  const corner = v128.load64_splat(matrix + columns * (columns + 2) * 8);
  for (let lane: usize = 0; lane < LINE_BYTES; lane += 16) v128.store(out + lane, corner);
  for (let own = panel; own < panel + columns * LINE_BYTES; own += LINE_BYTES, matrix += (columns + 1) * 8) {
    let z0 = v128.load64_splat(matrix + columns * 8);
    let z1 = z0;
    let z2 = z0;
    let z3 = z0;
    let z4 = z0;
    let z5 = z0;
    let z6 = z0;
    let z7 = z0;
    let entry = matrix;
    for (let x = panel; x !== own; x += LINE_BYTES, entry += 8) {
      const factor = v128.load64_splat(entry);
      z0 = mulAdd<f64>(v128.load(x), factor, z0);
      z1 = mulAdd<f64>(v128.load(x, 16), factor, z1);
      z2 = mulAdd<f64>(v128.load(x, 32), factor, z2);
      z3 = mulAdd<f64>(v128.load(x, 48), factor, z3);
      z4 = mulAdd<f64>(v128.load(x, 64), factor, z4);
      z5 = mulAdd<f64>(v128.load(x, 80), factor, z5);
      z6 = mulAdd<f64>(v128.load(x, 96), factor, z6);
      z7 = mulAdd<f64>(v128.load(x, 112), factor, z7);
    }
    const diagonal = v128.load64_splat(entry);
    inline.always(addTerm(out, own, diagonal, z0));
    inline.always(addTerm(out + 16, own + 16, diagonal, z1));
    inline.always(addTerm(out + 32, own + 32, diagonal, z2));
    inline.always(addTerm(out + 48, own + 48, diagonal, z3));
    inline.always(addTerm(out + 64, own + 64, diagonal, z4));
    inline.always(addTerm(out + 80, own + 80, diagonal, z5));
    inline.always(addTerm(out + 96, own + 96, diagonal, z6));
    inline.always(addTerm(out + 112, own + 112, diagonal, z7));
  }
}

function addTerm(out: usize, own: usize, diagonal: v128, z: v128): void {
  const x = v128.load(own);
  v128.store(out, mulAdd<f64>(x, mulAdd<f64>(diagonal, x, f64x2.add(z, z)), v128.load(out)));
}

function sparseForm(task: usize, offset: usize): f64 {
  const columns = word(task, Word.Columns);
  const matrix = word(task, Word.Operand);
  const indices = word(task, Word.Indices);
  const values = word(task, Word.Values);
  const first = firstEntry<f64>(task, offset);
  let form = load<f64>(matrix + columns * (columns + 2) * 8);
  for (let entry = first, end = firstEntry<f64>(task, offset + 8); entry < end; entry++) {
    const column = <usize>load<u32>(indices + entry * 4);
    const row = matrix + column * (columns + 1) * 8;
    let z = load<f64>(row + columns * 8);
    for (let other = first; other < entry; other++)
      z += load<f64>(row + <usize>load<u32>(indices + other * 4) * 8) * load<f64>(values + other * 8);
    const x = load<f64>(values + entry * 8);
    form += x * (load<f64>(row + column * 8) * x + 2 * z);
  }
  return form;
}
