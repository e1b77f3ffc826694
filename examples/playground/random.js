/**
 * Seeded, so that every visit shows the same points.
 * @param {number} seed a whole number other than 0
 * @returns {() => number} uniform on [0, 1)
 */
export function uniformSource(seed) {
  let state = Math.imul(seed, 0x9e3779b9);
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}
