// A least-significant-digit radix sort over the bits of doubles. The built-in sort cannot carry a
// second array along without a comparator, which makes it many times slower.

const DIGIT_BITS = 11;
const DIGIT_MASK = 2 ** DIGIT_BITS - 1;

/** Sorts `keys` from high to low, moving `payload` with them. Needs finite keys; overwrites both. */
export function sortDescending(keys: Float64Array, payload: Float64Array): void {
  const spareKeys = new Float64Array(keys.length);
  const sparePayload = new Float64Array(keys.length);
  // Three digits cover each 32-bit word, and an even number of passes ends in the caller's arrays.
  for (let digit = 0; digit < 6; digit += 2) {
    moveByDigit(digit, keys, payload, spareKeys, sparePayload);
    moveByDigit(digit + 1, spareKeys, sparePayload, keys, payload);
  }
  // By their bits, keys rise from 0 and then fall from −0.
  let end = keys.length;
  while (end > 0 && 1 / keys[end - 1] < 0) end--;
  keys.subarray(0, end).reverse();
  payload.subarray(0, end).reverse();
}

function moveByDigit(
  digit: number,
  keys: Float64Array,
  payload: Float64Array,
  keysOut: Float64Array,
  payloadOut: Float64Array,
): void {
  const count = keys.length;
  const words = new Int32Array(keys.buffer, keys.byteOffset, 2 * count);
  const word = digit < 3 ? 0 : 1; // Little-endian, like WebAssembly.
  const shift = (digit % 3) * DIGIT_BITS;
  const starts = new Uint32Array(DIGIT_MASK + 2);
  for (let index = 0; index < count; index++)
    starts[((words[2 * index + word] >>> shift) & DIGIT_MASK) + 1]++;
  for (let bucket = 0; bucket < DIGIT_MASK; bucket++) starts[bucket + 1] += starts[bucket];
  for (let index = 0; index < count; index++) {
    const target = starts[(words[2 * index + word] >>> shift) & DIGIT_MASK]++;
    keysOut[target] = keys[index];
    payloadOut[target] = payload[index];
  }
}
