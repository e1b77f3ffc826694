// Turns staged row-major rows of type S into a chunk of centred panels of type T.
// A short last panel is filled with rows of zeros.

import { gatherAs, laneCount, loadAs, zeros } from "./lanes";
import { columnBytes, LINE_BYTES, listBytes, Word } from "./protocol";
import { panelAt, rowBytes, word } from "./task";

/** Turns staged columns into staged rows. Each row's last vector spills into the next row, or into slack. */
export function interleaveColumns<S>(task: usize): void {
  const stride = columnBytes(word(task, Word.Rows) * sizeof<S>());
  const bytes = word(task, Word.Columns) * sizeof<S>();
  const first = word(task, Word.StagedColumns);
  let out = word(task, Word.StagedRows);
  for (let row = first, end = first + word(task, Word.Rows) * sizeof<S>(); row < end; row += sizeof<S>()) {
    for (let at: usize = 0, from = row; at < bytes; at += 16, from += laneCount<S>() * stride)
      v128.store(out + at, inline.always(gatherAs<S, S>(from, stride)));
    out += bytes;
  }
}

export function packPanels<S, T>(task: usize): void {
  const columns = word(task, Word.Columns);
  const stride = columns * sizeof<S>();
  const staged = word(task, Word.StagedRows);
  const bytes = rowBytes<T>(task);
  for (let at = word(task, Word.Rows) * stride; at < (bytes / sizeof<T>()) * stride; at += 16) {
    v128.store(staged + at, zeros());
  }
  for (let offset: usize = 0; offset < bytes; offset += LINE_BYTES) {
    transposePanel<S, T>(
      staged + (offset / sizeof<T>()) * stride,
      columns,
      word(task, Word.Centre),
      panelAt(task, offset),
    );
  }
}

// Writes in address order, which the processor can prefetch for. It works on whole vectors, so up to three
// columns spill into the next panel, which is written later, or into slack.
function transposePanel<S, T>(rows: usize, columns: usize, centre: usize, panel: usize): void {
  const list = panel - listBytes(columns);
  const stride = columns * sizeof<S>();
  let out = panel;
  let count: usize = 0;
  for (let column: usize = 0; column < columns; column += laneCount<T>()) {
    const shift = centre + column * max(sizeof<S>(), sizeof<T>());
    let row = rows + column * sizeof<S>();
    let bits = zeros();
    for (let at = out; at !== out + LINE_BYTES; at += 16) {
      const a = inline.always(centred<S, T>(row, shift));
      const b = inline.always(centred<S, T>(row + stride, shift));
      row += 2 * stride;
      bits = v128.or(bits, v128.or(a, b));
      if (sizeof<T>() === 8) {
        v128.store(at, v128.shuffle<f64>(a, b, 0, 2));
        v128.store(at, v128.shuffle<f64>(a, b, 1, 3), 128);
      } else {
        const c = inline.always(centred<S, T>(row, shift));
        const d = inline.always(centred<S, T>(row + stride, shift));
        row += 2 * stride;
        bits = v128.or(bits, v128.or(c, d));
        const lowAB = v128.shuffle<f32>(a, b, 0, 4, 1, 5);
        const lowCD = v128.shuffle<f32>(c, d, 0, 4, 1, 5);
        const highAB = v128.shuffle<f32>(a, b, 2, 6, 3, 7);
        const highCD = v128.shuffle<f32>(c, d, 2, 6, 3, 7);
        v128.store(at, v128.shuffle<f64>(lowAB, lowCD, 0, 2));
        v128.store(at, v128.shuffle<f64>(lowAB, lowCD, 1, 3), 128);
        v128.store(at, v128.shuffle<f64>(highAB, highCD, 0, 2), 256);
        v128.store(at, v128.shuffle<f64>(highAB, highCD, 1, 3), 384);
      }
    }
    out += laneCount<T>() * LINE_BYTES;
    const isUsed = v128.ne<T>(bits, zeros());
    const used = <usize>(sizeof<T>() === 4 ? i32x4.bitmask(isUsed) : i64x2.bitmask(isUsed));
    for (let lane: usize = 0; lane < laneCount<T>(); lane++) {
      store<u32>(list + count * 4, column + lane, 4);
      count += (used >> lane) & <usize>(column + lane < columns);
    }
  }
  store<u32>(list, count);
}

/** The centre is of the wider type, and is subtracted before anything is rounded. */
function centred<S, T>(at: usize, centre: usize): v128 {
  if (sizeof<S>() <= sizeof<T>()) return v128.sub<T>(loadAs<S, T>(at), v128.load(centre));
  const low = f32x4.demote_f64x2_zero(f64x2.sub(v128.load(at), v128.load(centre)));
  const high = f32x4.demote_f64x2_zero(f64x2.sub(v128.load(at, 16), v128.load(centre, 16)));
  return v128.shuffle<f64>(low, high, 0, 2);
}

function medianOfThree<T>(a: v128, b: v128, c: v128): v128 {
  return v128.pmax<T>(v128.pmin<T>(a, b), v128.pmin<T>(v128.pmax<T>(a, b), c));
}

/** Tukey's remedian of a power of three rows of float64, `stride` bytes apart, left in the first: a centre that outliers cannot move. */
export function remedian(rows: usize, stride: usize, rowCount: usize): void {
  for (let count = rowCount / 3; count > 0; count /= 3) {
    const third = count * stride;
    for (let at = rows; at < rows + third; at += 16) {
      v128.store(at, medianOfThree<f64>(v128.load(at), v128.load(at + third), v128.load(at + 2 * third)));
    }
  }
}
