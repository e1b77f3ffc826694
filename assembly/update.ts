// The weight update of gradient descent. Weights are kept in float64, because a small step would vanish in float32.
// The unit of work is a pair of neighbouring weights, addressed by its byte offset.

import { pseudoGradient, stopAtKink } from "./kinks";
import { addTo, mulAdd, zeros } from "./lanes";
import { DescentReal, DescentWord, Optimizer } from "./protocol";

// The defaults of Kingma and Ba, "Adam: A Method for Stochastic Optimization" (2015).
const MOMENTUM = 0.9;
const SQUARE_MOMENTUM = 0.999;
const ADAM_EPSILON = 1e-8;

/** What is known of a step when it is compiled, as the size of a type. */
type PlainStep = u8;
type AnyStep = u16;

export function get(state: usize, field: DescentWord): usize {
  return load<u32>(state + field * 4);
}

export function set(state: usize, field: DescentWord, value: usize): void {
  store<u32>(state + field * 4, value);
}

/**
 * One step along gradient / rows + l2 ∘ weights + anchor gradient, with a rate for each weight.
 * It updates the `count` pairs in `list`, or all where that is 0.
 */
export function step(state: usize, rows: f64, list: usize, count: usize): void {
  // V8 leaves every test inside a loop, and in the commonest case they would be half of its time.
  if (list | get(state, DescentWord.L1) | get(state, DescentWord.Optimizer))
    stepAs<AnyStep>(state, rows, list, count);
  else stepAs<PlainStep>(state, rows, 0, 0);
}

function stepAs<Kind>(state: usize, rows: f64, list: usize, count: usize): void {
  const isPlain = sizeof<Kind>() === sizeof<PlainStep>();
  const optimizer = isPlain ? Optimizer.Plain : <Optimizer>get(state, DescentWord.Optimizer);
  const weights = get(state, DescentWord.Weights);
  const gradient = get(state, DescentWord.Gradient);
  const rates = get(state, DescentWord.Rates);
  const l2 = get(state, DescentWord.L2);
  const l1 = isPlain ? 0 : get(state, DescentWord.L1);
  const anchorGradient = get(state, DescentWord.AnchorGradient);
  const means = get(state, DescentWord.Mean);
  const squares = get(state, DescentWord.Square);
  const pairs = list ? count : (get(state, DescentWord.Length) + 1) / 2;
  const perRow = f64x2.splat(1 / rows);
  const meanScale = f64x2.splat(correctBias(state, DescentReal.MeanDecay, MOMENTUM));
  const squareScale = f64x2.splat(correctBias(state, DescentReal.SquareDecay, SQUARE_MOMENTUM));
  // With the test at the top, V8 would move the divisions above into the loop.
  let index: usize = 0;
  do {
    const at = list ? <usize>load<u32>(list + index * 4) : index * 16;
    const weight = v128.load(weights + at);
    const steady = mulAdd<f64>(v128.load(l2 + at), weight, v128.load(anchorGradient + at));
    let batchGradient = mulAdd<f64>(v128.load(gradient + at), perRow, steady);
    if (l1) batchGradient = inline.always(withKinks(state, at, batchGradient, weight));
    let direction = batchGradient;
    if (optimizer !== Optimizer.Plain) {
      direction = mulAdd<f64>(v128.load(means + at), f64x2.splat(MOMENTUM), batchGradient);
      v128.store(means + at, direction);
    }
    if (optimizer === Optimizer.Adam) {
      const square = mulAdd<f64>(
        v128.load(squares + at),
        f64x2.splat(SQUARE_MOMENTUM),
        f64x2.mul(batchGradient, batchGradient),
      );
      v128.store(squares + at, square);
      const size = f64x2.add(f64x2.sqrt(f64x2.mul(square, squareScale)), f64x2.splat(ADAM_EPSILON));
      direction = f64x2.div(f64x2.mul(direction, meanScale), size);
    }
    v128.store(weights + at, f64x2.sub(weight, f64x2.mul(v128.load(rates + at), direction)));
    if (l1) inline.always(haltAtKink(state, at, weight));
  } while (++index < pairs);
}

/** What turns a running sum into an unbiased mean after one more step. */
function correctBias(state: usize, field: DescentReal, momentum: f64): f64 {
  // Stop short of the subnormal range, where arithmetic is slow.
  const decay = max(load<f64>(state + field * 8) * momentum, 1e-20);
  store<f64>(state + field * 8, decay);
  return (1 - momentum) / (1 - decay);
}

function withKinks(state: usize, at: usize, gradient: v128, weight: v128): v128 {
  const lower = get(state, DescentWord.Lower);
  return inline.always(
    pseudoGradient(gradient, weight, at, get(state, DescentWord.L1), lower, get(state, DescentWord.Upper)),
  );
}

/** A weight that is stopped loses its momentum too. */
function haltAtKink(state: usize, at: usize, before: v128): void {
  const weight = get(state, DescentWord.Weights) + at;
  const mean = get(state, DescentWord.Mean) + at;
  const moved = v128.load(weight);
  const lower = get(state, DescentWord.Lower);
  const stopped = inline.always(
    stopAtKink(before, moved, at, get(state, DescentWord.L1), lower, get(state, DescentWord.Upper)),
  );
  v128.store(weight, stopped);
  v128.store(mean, v128.and(v128.load(mean), f64x2.eq(stopped, moved)));
}

/** Makes up for `idleSteps` steps in which a pair had no entry in the batch. */
export function catchUp(state: usize, at: usize, idleSteps: usize): void {
  const optimizer = <Optimizer>get(state, DescentWord.Optimizer);
  const l1 = get(state, DescentWord.L1);
  const before = v128.load(get(state, DescentWord.Weights) + at);
  const penalty = v128.load(get(state, DescentWord.L2) + at);
  let drift = v128.load(get(state, DescentWord.AnchorGradient) + at);
  if (l1) drift = withKinks(state, at, drift, before);

  // Adam's idle steps have no closed form. Their slope joins the next real step instead.
  if (optimizer === Optimizer.Adam) {
    const rows = f64x2.splat(<f64>idleSteps * <f64>get(state, DescentWord.BatchSize));
    addTo<f64>(get(state, DescentWord.Gradient) + at, f64x2.mul(mulAdd<f64>(penalty, before, drift), rows));
    return;
  }

  // An idle step is the affine map m ← mw·w + mm·m + m0, w ← ww·w + wm·m + w0. Square it for each bit of the count.
  const minusRate = f64x2.neg(v128.load(get(state, DescentWord.Rates) + at));
  let mw = penalty;
  let mm = optimizer === Optimizer.Momentum ? f64x2.splat(MOMENTUM) : zeros();
  let m0 = drift;
  let ww = mulAdd<f64>(minusRate, mw, f64x2.splat(1));
  let wm = f64x2.mul(minusRate, mm);
  let w0 = f64x2.mul(minusRate, m0);
  let weight = before;
  let mean = v128.load(get(state, DescentWord.Mean) + at);
  for (; idleSteps; idleSteps >>= 1) {
    if (idleSteps & 1) {
      const next = affine(ww, weight, wm, mean, w0);
      mean = affine(mw, weight, mm, mean, m0);
      weight = next;
    }
    const nextW0 = affine(ww, w0, wm, m0, w0);
    m0 = affine(mw, w0, mm, m0, m0);
    w0 = nextW0;
    const cross = f64x2.mul(wm, mw);
    const trace = f64x2.add(ww, mm);
    ww = mulAdd<f64>(ww, ww, cross);
    mm = mulAdd<f64>(mm, mm, cross);
    wm = f64x2.mul(wm, trace);
    mw = f64x2.mul(mw, trace);
  }
  v128.store(get(state, DescentWord.Weights) + at, weight);
  v128.store(get(state, DescentWord.Mean) + at, mean);
  if (l1) haltAtKink(state, at, before);
}

function affine(a: v128, x: v128, b: v128, y: v128, constant: v128): v128 {
  return mulAdd<f64>(a, x, mulAdd<f64>(b, y, constant));
}
