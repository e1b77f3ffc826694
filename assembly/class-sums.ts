// The gradient of a model that has no weights. All rows then have the same probabilities p, so class k's gradient is
// pₖ times the sum of all rows, less the sum of its own. That reads each cell once, however many classes there are.

import { addTo, clear, gatherAs } from "./lanes";
import { LINE_BYTES, Word } from "./protocol";
import { weightsAt } from "./targets";
import { panelAt, word } from "./task";
import { addScaled } from "./vector";

/** out = [X 1]ᵀ·R for a dense chunk. The heaviest row's residuals, among the `lines`, give the probabilities. */
export function multiplyByClass<T>(task: usize, lines: usize, total: usize, out: usize): void {
  const columns = word(task, Word.Columns);
  const classes = word(task, Word.Classes);
  const stride = (columns + 1) * 8;
  const end = out + classes * stride;
  let most: f64 = 0;
  let residuals = lines;
  let heaviest = out;
  clear(out, classes * stride);
  for (let row: usize = 0; row < word(task, Word.Rows); row++) {
    const offset = row * sizeof<T>();
    const inLine = offset % LINE_BYTES;
    const weight = <f64>load<T>(weightsAt<T>(task, offset));
    const own = out + <usize>load<u16>(word(task, Word.Codes) + row * 2) * stride;
    // An odd column's partner spills into the bias.
    const bias = load<f64>(own + columns * 8);
    let x = panelAt(task, offset - inLine) + inLine;
    for (let at = own; at < own + columns * 8; at += 16, x += 2 * LINE_BYTES)
      addTo<f64>(at, f64x2.mul(f64x2.splat(-weight), gatherAs<T, f64>(x, LINE_BYTES)));
    store<f64>(own + columns * 8, bias - weight);
    if (weight <= most) continue;
    most = weight;
    residuals = lines + (offset - inLine) * classes + inLine;
    heaviest = own;
  }
  clear(total, stride);
  for (let at = out; at < end; at += stride) addScaled<f64>(total, total, -1, at, columns + 1);
  for (let at = out; most > 0 && at < end; at += stride, residuals += LINE_BYTES)
    addScaled<f64>(at, at, <f64>load<T>(residuals) / most + <f64>(at === heaviest), total, columns + 1);
}
