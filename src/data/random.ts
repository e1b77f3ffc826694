// Seeded random numbers from integer arithmetic alone, so that every runtime draws the same ones.

export const DEFAULT_SEED = 0;

export class Random {
  #counter: number;

  /** `seed` is a whole number below 2⁵³. */
  constructor(seed: number) {
    this.#counter = mix(mix(Math.floor(seed / 2 ** 32)) ^ seed);
  }

  /** Uniform on [0, 1). */
  uniform(): number {
    this.#counter = (this.#counter + 0x9e3779b9) | 0;
    return (mix(this.#counter) >>> 0) / 2 ** 32;
  }

  /** Fisher–Yates, in place. */
  shuffle<List extends { length: number; [index: number]: number }>(list: List): List {
    for (let last = list.length - 1; last > 0; last--) {
      const pick = Math.floor(this.uniform() * (last + 1));
      const held = list[last];
      list[last] = list[pick];
      list[pick] = held;
    }
    return list;
  }
}

/** 0, 1, …, count − 1. */
export function range(count: number): Uint32Array {
  const indices = new Uint32Array(count);
  for (let index = 0; index < count; index++) indices[index] = index;
  return indices;
}

// Multiply and xor-shift, with the constants of MurmurHash3's finaliser.
export function mix(bits: number): number {
  const once = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}
