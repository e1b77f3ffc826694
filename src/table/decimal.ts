// Reads a plain decimal in place. It gives the bits that Number() gives, several times faster, or declines.

const POWERS = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const PLUS = 43;
const MINUS = 45;
const ZERO = 48;
const LOWER_E = 101;
/** Up to here, rounding moves a whole number by less than 2³¹ while its digits are gathered. */
const MOST_GATHERED = 1e23;

export function isDigit(code: number): boolean {
  return code >= ZERO && code <= ZERO + 9;
}

/**
 * Stores the number that starts at `start` in `out[index]`, and returns where it ends; or −1, and stores nothing.
 * Some byte must follow it. `byteLength` is that of the view, which is slow to ask.
 * Characters are literals here, since each use of a constant is checked.
 */
export function readDecimal(
  text: DataView,
  byteLength: number,
  start: number,
  point: number,
  out: Float64Array,
  index: number,
): number {
  // Signs are random, so arithmetic beats a branch.
  const sign = text.getUint8(start);
  const isNegative = +(sign === 45);
  const first = start + (isNegative | +(sign === 43));
  let at = first;
  // The digits as one whole number: rounded, and modulo 2³².
  let whole = 0;
  let lowBits = 0;
  let digit = 0;
  let scale = 0;
  for (digit = text.getUint8(at) - 48; digit >= 0 && digit <= 9; digit = text.getUint8(++at) - 48) {
    whole = whole * 10 + digit;
    lowBits = (lowBits * 10 + digit) | 0;
  }
  if (digit === point - 48) {
    const fractionAt = ++at;
    // Four digits at a time, as the bytes of one word. 0x76 takes a byte above 9 to its top bit.
    for (; at + 4 <= byteLength; at += 4) {
      const word = text.getInt32(at, true) ^ 0x30303030;
      if ((((word + 0x76767676) | word) & 0x80808080) !== 0) break;
      const pairs = (Math.imul(word, 0xa01) >>> 8) & 0xff00ff;
      const four = Math.imul(pairs, 0x640001) >>> 16;
      whole = whole * 10000 + four;
      lowBits = (lowBits * 10000 + four) | 0;
    }
    for (digit = text.getUint8(at) - 48; digit >= 0 && digit <= 9; digit = text.getUint8(++at) - 48) {
      whole = whole * 10 + digit;
      lowBits = (lowBits * 10 + digit) | 0;
    }
    scale = at - fractionAt;
    if (at === first + 1) return -1;
  } else if (at === first) return -1;
  if (whole < 2 ** 53 && scale <= 22 && ((digit + 48) | 32) !== 101) {
    // Both operands are exact, so the one rounding is the right one (Clinger, 1990).
    out[index] = (whole / POWERS[scale]) * (1 - 2 * isNegative);
    return at;
  }
  return finishDecimal(text, at, whole, lowBits, scale, isNegative, out, index);
}

/** For an exponent, and for more digits than a double holds. */
function finishDecimal(
  text: DataView,
  start: number,
  whole: number,
  lowBits: number,
  fractionDigits: number,
  isNegative: number,
  out: Float64Array,
  index: number,
): number {
  let at = start;
  let scale = fractionDigits;
  if ((text.getUint8(at) | 32) === LOWER_E) {
    const sign = text.getUint8(++at);
    if (sign === MINUS || sign === PLUS) at++;
    const digitsAt = at;
    let exponent = 0;
    for (; isDigit(text.getUint8(at)); at++) exponent = exponent * 10 + text.getUint8(at) - ZERO;
    if (at === digitsAt) return -1;
    scale += sign === MINUS ? exponent : -exponent;
  }

  let size: number;
  if (scale >= POWERS.length || -scale >= POWERS.length) return -1;
  if (whole < 2 ** 53) {
    size = scale < 0 ? whole * POWERS[-scale] : whole / POWERS[scale];
  } else {
    if (scale < 0 || whole > MOST_GATHERED) return -1;
    // The digits are exactly whole + tail.
    const tail = (lowBits - (whole | 0)) | 0;
    const divisor = POWERS[scale];
    const quotient = whole / divisor;
    const back = quotient * divisor;
    const correction = (whole - back - productError(quotient, divisor, back) + tail) / divisor;
    // The correction is good to 15 digits. Only next to a tie could its own error change the rounding.
    size = quotient + correction * (1 + 1e-12);
    if (size !== quotient + correction * (1 - 1e-12)) return -1;
  }
  out[index] = size * (1 - 2 * isNegative);
  return at;
}

/** a × b − product, exactly, where `product` is a × b rounded (Dekker, 1971). */
function productError(a: number, b: number, product: number): number {
  const aHigh = upperHalf(a);
  const bHigh = upperHalf(b);
  return aHigh * bHigh - product + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

function upperHalf(value: number): number {
  const spread = value * 134217729;
  return spread - (spread - value);
}
