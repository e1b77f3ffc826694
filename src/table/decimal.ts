// Reads a plain decimal in place. It gives the bits that Number() gives, several times faster, or declines.

const POWERS = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const PLUS = 43;
const MINUS = 45;
const ZERO = 48;
const LOWER_E = 101;
/** The digits that a double holds exactly, and those that a 32-bit integer does. */
const EXACT_DIGITS = 15;
const GROUP_DIGITS = 9;
/** Below this, a loop copies quicker than a call to Node does. */
const SHORT_TEXT = 100;

let scratch = new Uint16Array(0);

/** The text as an array, which is much quicker to walk than a string. The next call overwrites it. */
export function codeUnits(text: string): Uint16Array {
  if (text.length > scratch.length) scratch = new Uint16Array(Math.ceil(1.25 * text.length));
  if (globalThis.Buffer && text.length > SHORT_TEXT) Buffer.from(scratch.buffer).write(text, "utf16le");
  else for (let at = 0; at < text.length; at++) scratch[at] = text.charCodeAt(at);
  return scratch.subarray(0, text.length);
}

export function isDigit(code: number): boolean {
  return code >= ZERO && code <= ZERO + 9;
}

/** Stores the number that starts at `start` in `out[index]`, and returns where it ends; or −1, and stores nothing. */
export function readDecimal(
  units: Uint16Array,
  start: number,
  point: number,
  out: Float64Array,
  index: number,
): number {
  let at = start;
  let code = units[at];
  // Signs are random, so arithmetic beats a branch.
  const isNegative = +(code === MINUS);
  at += isNegative | +(code === PLUS);
  // Digits gather in a 32-bit integer, which is quicker than a double. They make high × 10^lowDigits + low.
  let high = 0;
  let low = 0;
  let lowDigits = 0;
  let highDigits = 0;
  let pointAt = -1;
  for (;;) {
    const groupAt = at;
    const groupEnd =
      at + (highDigits < EXACT_DIGITS ? Math.min(GROUP_DIGITS, EXACT_DIGITS - highDigits) : GROUP_DIGITS);
    let group = 0;
    for (code = units[at]; isDigit(code) && at < groupEnd; code = units[++at])
      group = (group * 10 + code - ZERO) | 0;
    if (highDigits < EXACT_DIGITS) {
      high = high * POWERS[at - groupAt] + group;
      highDigits += at - groupAt;
    } else {
      low = low * POWERS[at - groupAt] + group;
      lowDigits += at - groupAt;
    }
    if (code === point && pointAt < 0) pointAt = at++;
    else if (!isDigit(code)) break;
  }
  if (highDigits === 0) return -1;
  let scale = pointAt < 0 ? 0 : at - pointAt - 1;

  if ((code | 32) === LOWER_E) {
    code = units[++at];
    if (code === MINUS || code === PLUS) at++;
    const digitsAt = at;
    let exponent = 0;
    for (; isDigit(units[at]); at++) exponent = exponent * 10 + units[at] - ZERO;
    if (at === digitsAt) return -1;
    scale += code === MINUS ? exponent : -exponent;
  }

  let size: number;
  if (scale >= POWERS.length || -scale >= POWERS.length) return -1;
  if (lowDigits === 0) {
    // Both operands are exact, so the one rounding is the right one (Clinger, 1990).
    size = scale < 0 ? high * POWERS[-scale] : high / POWERS[scale];
  } else {
    if (scale < 0 || lowDigits > EXACT_DIGITS) return -1;
    const shifted = high * POWERS[lowDigits];
    // The digits are exactly whole + tail.
    const whole = shifted + low;
    const tail = productError(high, POWERS[lowDigits], shifted) + (low - (whole - shifted));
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
