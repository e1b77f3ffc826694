// A radix sort over the bits of doubles. The built-in sort cannot give an order without a comparator, which makes it
// many times slower. The high word settles most keys, and only those that it leaves tied are sorted by the low one.

const DIGIT_BITS = 11;
const DIGIT_MASK = 2 ** DIGIT_BITS - 1;
/** Fewer keys than this are sorted by insertion. */
const LEAST_FOR_RADIX = 100;

/** The indices of `keys`, from the highest to the lowest. Needs finite keys. */
export function orderDescending(keys: Float64Array): Uint32Array {
  const count = keys.length;
  // Little-endian, like WebAssembly.
  const words = new Int32Array(keys.buffer, keys.byteOffset, 2 * count);
  // Each index follows a word of its key. As an unsigned number, that rises as the key falls.
  const wordOf = (index: number, half: number): number => {
    const high = words[2 * index + 1];
    return high < 0 ? words[2 * index + half] : words[2 * index + half] ^ (half ? 0x7fffffff : -1);
  };
  const [given, sorted] = [new Int32Array(2 * count), new Int32Array(2 * count)];
  for (let index = 0; index < count; index++) {
    given[2 * index] = wordOf(index, 1);
    given[2 * index + 1] = index;
  }
  sortPairs(given, sorted, 0, 2 * count);

  const order = new Uint32Array(count);
  for (let first = 0, end = 2; first < 2 * count; first = end, end += 2) {
    while (end < 2 * count && sorted[end] === sorted[first]) end += 2;
    if (end - first > 2) {
      for (let at = first; at < end; at += 2) {
        given[at] = wordOf(sorted[at + 1], 0);
        given[at + 1] = sorted[at + 1];
      }
      sortPairs(given, sorted, first, end);
    }
    for (let at = first; at < end; at += 2) order[at >> 1] = sorted[at + 1];
  }
  return order;
}

/** Sorts pairs by their first numbers, unsigned, into the same places of `to`. Overwrites `from`. */
function sortPairs(from: Int32Array, to: Int32Array, first: number, end: number): void {
  if (end - first >= 2 * LEAST_FOR_RADIX) {
    moveByDigit(0, from, to, first, end);
    moveByDigit(DIGIT_BITS, to, from, first, end);
    moveByDigit(2 * DIGIT_BITS, from, to, first, end);
    return;
  }
  for (let next = first; next < end; next += 2) {
    let at = next;
    for (; at > first && to[at - 2] >>> 0 > from[next] >>> 0; at -= 2) {
      to[at] = to[at - 2];
      to[at + 1] = to[at - 1];
    }
    to[at] = from[next];
    to[at + 1] = from[next + 1];
  }
}

function moveByDigit(shift: number, from: Int32Array, to: Int32Array, first: number, end: number): void {
  const starts = new Int32Array(DIGIT_MASK + 2);
  starts[0] = first;
  for (let at = first; at < end; at += 2) starts[((from[at] >>> shift) & DIGIT_MASK) + 1] += 2;
  for (let bucket = 0; bucket < DIGIT_MASK; bucket++) starts[bucket + 1] += starts[bucket];
  for (let at = first; at < end; at += 2) {
    const bucket = (from[at] >>> shift) & DIGIT_MASK;
    to[starts[bucket]] = from[at];
    to[starts[bucket] + 1] = from[at + 1];
    starts[bucket] += 2;
  }
}
