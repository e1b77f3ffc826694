// Runs a list of vector operations over segments of a model, each segment through all of them while it is in cache.

import { applyKinks } from "./kinks";
import { clear } from "./lanes";
import {
  SEGMENT,
  TEMPORARY,
  VECTOR_FACTOR_AT,
  VECTOR_OP_BYTES,
  VectorOp,
  VectorWord,
  Word,
} from "./protocol";
import { word } from "./task";
import { addScaled, dot, invert, multiply } from "./vector";

/** `Operand` lists `Rows` operations, for the segments `First` up to `Last`. No segment straddles two outputs. */
export function runVectorProgram(task: usize): void {
  const width = word(task, Word.Columns);
  const perOutput = (width + SEGMENT - 1) / SEGMENT;
  const program = word(task, Word.Operand);
  for (let segment = word(task, Word.First); segment < word(task, Word.Last); segment++) {
    const output = segment / perOutput;
    const column = (segment % perOutput) * SEGMENT;
    const length = min(SEGMENT, width - column);
    for (let op = program; op < program + word(task, Word.Rows) * VECTOR_OP_BYTES; op += VECTOR_OP_BYTES) {
      const start = output * width;
      const a = operand(task, op, VectorWord.A, start, column);
      const b = operand(task, op, VectorWord.B, start, column);
      const out = operand(task, op, VectorWord.Out, start, column);
      const factors = field(op, VectorWord.Factors);
      const factor = load<f64>(factors ? factors + output * 8 : op + VECTOR_FACTOR_AT);
      const kind = <VectorOp>field(op, VectorWord.Op);
      let sum: f64 = 0;
      if (kind === VectorOp.AddScaled) addScaled<f64>(out, a, factor, b, length);
      else if (kind === VectorOp.Multiply) multiply(out, factor, a, b, length);
      else if (kind === VectorOp.Invert) invert(out, a, length);
      else if (kind === VectorOp.Dot) sum = dot(a, b, length);
      else {
        const l1 = operand(task, op, VectorWord.L1, start, column);
        const lower = operand(task, op, VectorWord.Lower, start, column);
        sum = applyKinks(
          kind,
          out,
          a,
          b,
          length,
          l1,
          lower,
          operand(task, op, VectorWord.Upper, start, column),
        );
      }
      if (field(op, VectorWord.Sums)) store<f64>(field(op, VectorWord.Sums) + segment * 8, sum);
    }
  }
}

function field(op: usize, name: VectorWord): usize {
  return load<u32>(op + name * 4);
}

function operand(task: usize, op: usize, name: VectorWord, outputStart: usize, column: usize): usize {
  const first = field(op, name);
  if (first <= TEMPORARY) return first ? word(task, Word.Scratch) : 0;
  return first + ((field(op, VectorWord.Shared) >> name) & 1 ? column : outputStart + column) * 8;
}

/** Subtracts from the columns `First` up to `Last` of the model at `Out` their means over its `Classes` outputs. */
export function centreClasses(task: usize): void {
  const stride = word(task, Word.Columns) * 8;
  const count = word(task, Word.Last) - word(task, Word.First);
  const first = word(task, Word.Out) + word(task, Word.First) * 8;
  const end = first + word(task, Word.Classes) * stride;
  const means = word(task, Word.Scratch);
  clear(means, count * 8);
  for (let at = first; at < end; at += stride)
    addScaled<f64>(means, means, 1 / <f64>word(task, Word.Classes), at, count);
  for (let at = first; at < end; at += stride) addScaled<f64>(at, at, -1, means, count);
}
