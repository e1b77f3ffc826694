// Data for the benchmarks that need no Python.

const POOL_NUMBERS = 25e6;

/** Uniform features of deviation 1, with labels from a logistic model whose scores have deviation 2. */
function startLaw(cols) {
  let state = 0x9e3779b9;
  // Marsaglia's xorshift32.
  const uniform = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  const centred = () => (uniform() - 0.5) * Math.sqrt(12);
  const weights = Float64Array.from({ length: cols }, () => (2 * centred()) / Math.sqrt(cols));
  function labelAt(data, start) {
    let score = 0;
    for (let j = 0; j < cols; j++) score += data[start + j] * weights[j];
    return uniform() < 1 / (1 + Math.exp(-score)) ? 1 : 0;
  }
  return { centred, labelAt };
}

export function syntheticData(rows, cols, Type = Float32Array) {
  const { centred, labelAt } = startLaw(cols);
  const data = new Type(rows * cols);
  const y = new Int32Array(rows);
  for (let i = 0; i < rows; i++) {
    for (let j = 0; j < cols; j++) data[i * cols + j] = centred();
    y[i] = labelAt(data, i * cols);
  }
  return { X: { data, rows, cols }, y };
}

/**
 * A float32 stream that costs one copy a chunk, as reading a cached file does. Each chunk is a window on a pool
 * of numbers that is larger than the caches. Each lap starts one number later, which gives other rows.
 */
export function syntheticStream(chunkCount, rows, cols) {
  const { centred, labelAt } = startLaw(cols);
  const size = rows * cols;
  const chunksInPool = Math.min(chunkCount, Math.ceil(POOL_NUMBERS / size));
  const pool = new Float32Array(chunksInPool * size + Math.ceil(chunkCount / chunksInPool));
  for (let at = 0; at < pool.length; at++) pool[at] = centred();
  const startOf = (chunk) => (chunk % chunksInPool) * size + Math.floor(chunk / chunksInPool);
  const labels = Array.from({ length: chunkCount }, (_, chunk) =>
    new Uint8Array(rows).map((_, row) => labelAt(pool, startOf(chunk) + row * cols)),
  );
  const X = { data: new Float32Array(size), rows, cols };
  return function* chunks() {
    for (const [chunk, y] of labels.entries()) {
      X.data.set(pool.subarray(startOf(chunk), startOf(chunk) + size));
      yield { X, y };
    }
  };
}
