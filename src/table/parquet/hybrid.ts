// Parquet's hybrid of run lengths and packed bits, in which it writes dictionary indices and marks nulls.
// https://parquet.apache.org/docs/file-format/data-pages/encodings/

/** A value of up to this width lies within four bytes. */
export const MOST_BITS = 25;

/** Fills `out` with values of `width` bits, which are all below `limit`. Returns whether one run gave them all. */
export function unpackHybrid(bytes: Uint8Array, width: number, limit: number, out: Int32Array): boolean {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let at = 0, done = 0; done < out.length; ) {
    let header = 0;
    for (let shift = 0, byte = 128; byte >= 128; shift += 7) {
      byte = view.getUint8(at++);
      header |= (byte & 127) << shift;
    }
    const isPacked = (header & 1) === 1;
    const count = Math.min((header >>> 1) * (isPacked ? 8 : 1), out.length - done);
    const end = at + Math.ceil((width * (isPacked ? count : 1)) / 8);
    if (end > bytes.length) throw new Error("a page ends too early");
    // The last values are read from a copy, which has room for a whole word after each.
    const isNearEnd = end + 4 > bytes.length;
    const words = isNearEnd ? padded(bytes.subarray(at, end)) : view;
    if (!unpackBits(words, isNearEnd ? 0 : at, width, limit, out, done, isPacked ? count : 1))
      throw new Error("a page refers to a value that its dictionary lacks");
    if (!isPacked) out.fill(out[done], done, done + count);
    if (!isPacked && count === out.length) return true;
    at = end;
    done += count;
  }
  return false;
}

/** Returns whether all are below `limit`. */
function unpackBits(
  words: DataView,
  start: number,
  width: number,
  limit: number,
  out: Int32Array,
  first: number,
  count: number,
): boolean {
  const mask = (1 << width) - 1;
  const end = (first + count) | 0;
  let signs = -1;
  for (let index = first, bit = 0; index < end; index++, bit += width) {
    const value = (words.getInt32((start + (bit >>> 3)) | 0, true) >> (bit & 7)) & mask;
    out[index] = value;
    signs &= value - limit;
  }
  return signs < 0;
}

function padded(bytes: Uint8Array): DataView {
  const copy = new Uint8Array(bytes.length + 4);
  copy.set(bytes);
  return new DataView(copy.buffer);
}
