// All generated data, in Node and in a browser. Labels follow a logistic model whose scores have deviation 2.

export const arrayTypes = { float32: Float32Array, float64: Float64Array };
/** Uniform numbers of deviation 1 lie within this of 0. */
export const UNIFORM_REACH = Math.sqrt(3);

const numbers = (length, make) => Float64Array.from({ length }, (_, index) => make(index));
const logSpaced = (first, last, count) =>
  numbers(count, (at) => first * (last / first) ** (at / (count - 1)));

export function createRandom(seed) {
  let [a, b, c, counter] = [0, seed, 0, 1];
  // Doty-Humphrey's sfc32. Never 0 or 1, so that logarithms are finite.
  function uniform() {
    const sum = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + sum) | 0;
    return ((sum >>> 0) + 0.5) / 2 ** 32;
  }
  for (let count = 0; count < 15; count++) uniform();
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  // Bailey's method (1994), in its trigonometric form.
  const student = (df) => Math.sqrt(df * (uniform() ** (-2 / df) - 1)) * Math.cos(2 * Math.PI * uniform());
  const permutation = (length) => {
    const keys = numbers(length, uniform);
    return Int32Array.from(keys.keys()).sort((i, j) => keys[i] - keys[j]);
  };
  return { uniform, normal, student, permutation };
}

/** Rounds of plane rotations on random pairs: a random basis that costs cols · log(cols) a row. */
function randomRotation(random, cols) {
  const rounds = Array.from({ length: 2 * Math.ceil(Math.log2(cols)) }, () => random.permutation(cols));
  return (row) => {
    for (const order of rounds) {
      for (let at = 1; at < cols; at += 2) {
        const [u, v] = [row[order[at - 1]], row[order[at]]];
        row[order[at - 1]] = (u + v) * Math.SQRT1_2;
        row[order[at]] = (v - u) * Math.SQRT1_2;
      }
    }
  };
}

/** Each law returns the function that fills a row. */
const laws = {
  /** `rho` is the correlation of neighbouring columns. */
  normal:
    ({ normal }, { cols, rho = 0 }) =>
    (row) => {
      row[0] = normal();
      for (let j = 1; j < cols; j++) row[j] = rho * row[j - 1] + Math.sqrt(1 - rho * rho) * normal();
    },

  /** Independent, of deviation 1, and the quickest to draw. */
  uniform:
    ({ uniform }, { cols }) =>
    (row) => {
      for (let j = 0; j < cols; j++) row[j] = UNIFORM_REACH * (2 * uniform() - 1);
    },

  /**
   * Unit rows around a common direction, with a power-law spectrum in a random basis.
   * With `separation`, the classes take turns, and each has a centre that far out in units of the noise.
   */
  embeddings(random, { cols, classes = 2, separation = 0 }) {
    const rotate = randomRotation(random, cols);
    const common = numbers(cols, () => (2 * random.normal()) / Math.sqrt(cols));
    const centres = Array.from({ length: classes }, () => numbers(cols, () => separation * random.normal()));
    return (row, index) => {
      for (let j = 0; j < cols; j++)
        row[j] = (centres[index % classes][j] + random.normal()) / Math.sqrt(j + 1);
      rotate(row);
      for (let j = 0; j < cols; j++) row[j] += common[j];
      const length = Math.hypot(...row);
      for (let j = 0; j < cols; j++) row[j] /= length;
    };
  },

  /** Thirds of Student t, log-normal, and indicators set in 1 row of 100 to 1 of 20,000. */
  heavyTails({ uniform, normal, student }, { cols }) {
    const third = Math.floor(cols / 3);
    const rates = logSpaced(1e-2, 5e-5, cols - 2 * third);
    return (row) => {
      for (let j = 0; j < third; j++) [row[j], row[third + j]] = [student(2.5), Math.exp(1.5 * normal())];
      for (let j = 0; j < rates.length; j++) row[2 * third + j] = Number(uniform() < rates[j]);
    };
  },
};

function drawDense(random, spec) {
  const { rows, cols, dtype = "float32", law = "normal" } = spec;
  const fill = laws[law](random, spec);
  const data = new arrayTypes[dtype](rows * cols);
  const row = new Float64Array(cols);
  for (let index = 0; index < rows; index++) {
    fill(row, index);
    data.set(row, index * cols);
  }
  return { data, rows, cols };
}

/** Word counts: each row draws its words with probability 1 / rank. */
function drawZipf({ uniform }, { rows, cols, dtype, draws = 50 }) {
  let total = 0;
  const cumulative = numbers(cols, (rank) => (total += 1 / (rank + 1)));
  function word() {
    const target = total * uniform();
    let [low, high] = [0, cols - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (cumulative[middle] < target) low = middle + 1;
      else high = middle;
    }
    return low;
  }
  const [values, indices] = [new arrayTypes[dtype](rows * draws), new Int32Array(rows * draws)];
  const [indptr, words] = [new Int32Array(rows + 1), new Int32Array(draws)];
  let end = 0;
  for (let row = 0; row < rows; row++) {
    for (const index of words.map(word).sort()) {
      if (end === indptr[row] || indices[end - 1] !== index) indices[end++] = index;
      values[end - 1]++;
    }
    indptr[row + 1] = end;
  }
  return { values: values.slice(0, end), indices: indices.slice(0, end), indptr, rows, cols };
}

/** One row of a flat or sparse matrix, times `weights`. */
export function dotRow({ data, values, indices, indptr, cols }, row, weights) {
  let sum = 0;
  if (data) for (let j = 0, start = row * cols; j < cols; j++) sum += data[start + j] * weights[j];
  else for (let at = indptr[row]; at < indptr[row + 1]; at++) sum += values[at] * weights[indices[at]];
  return sum;
}

/** The mean and population deviation of each column of a flat matrix. */
export function columnMoments({ data, rows, cols }, rowWeights) {
  const [means, squares] = [new Float64Array(cols), new Float64Array(cols)];
  let total = 0;
  for (let row = 0; row < rows; row++) {
    const weight = rowWeights?.[row] ?? 1;
    total += weight;
    // West's weighted update (1979).
    const share = weight / total;
    for (let j = 0; j < cols; j++) {
      const change = data[row * cols + j] - means[j];
      means[j] += share * change;
      squares[j] += weight * (1 - share) * change * change;
    }
  }
  return { means, deviations: squares.map((sum) => Math.sqrt(sum / total)) };
}

/** The true model: for each output, `weights` and an `intercept` that give scores of mean 0 and deviation 2. */
function drawTruth(random, X, outputs) {
  const deviations = X.data && columnMoments(X).deviations;
  return Array.from({ length: outputs }, () => {
    // Rare columns get large effects, so that a fit which overlooks them misses the gap.
    const weights = numbers(X.cols, (j) => random.normal() / Math.max(deviations?.[j] ?? 1, 0.01));
    const data = numbers(X.rows, (row) => dotRow(X, row, weights));
    const moments = columnMoments({ data, rows: X.rows, cols: 1 });
    const scale = 2 / moments.deviations[0];
    return { weights: weights.map((weight) => scale * weight), intercept: -scale * moments.means[0] };
  });
}

/** Each row's class under `truth`, or with `trials` its count of successes. */
export function drawLabels({ uniform }, X, truth, { intercept = 0, trials, offset } = {}) {
  return new Int32Array(X.rows).map((_, row) => {
    const scores = truth.map((output) => dotRow(X, row, output.weights) + output.intercept);
    if (scores.length > 1) {
      const noisy = scores.map((score) => score - Math.log(-Math.log(uniform())));
      return noisy.indexOf(Math.max(...noisy));
    }
    const probability = 1 / (1 + Math.exp(-scores[0] - intercept - (offset?.[row] ?? 0)));
    let successes = 0;
    for (let left = trials?.[row] ?? 1; left > 0; left--) successes += Number(uniform() < probability);
    return successes;
  });
}

/** Gives the columns centres up to 3 deviations from 0, and scales from 0.1 to 100. */
function rescale(random, { data, cols }) {
  const scales = logSpaced(0.1, 100, cols);
  const [shifts, order] = [numbers(cols, () => 6 * random.uniform() - 3), random.permutation(cols)];
  for (let at = 0; at < data.length; at++)
    data[at] = (data[at] + shifts[at % cols]) * scales[order[at % cols]];
}

function sortByLabel({ data, cols }, y) {
  const original = data.slice();
  for (const [row, from] of [...y.keys()].sort((i, j) => y[i] - y[j]).entries()) {
    data.set(original.subarray(from * cols, (from + 1) * cols), row * cols);
  }
  y.sort();
}

/** Draws a spec of cases.js. Returns `X`, `y`, `fitOptions`, and the `truth` behind the labels. */
export function generate(spec, seed = 1) {
  const { rows, cols, classes = 2 } = spec;
  const random = createRandom((Math.imul(seed, 1_000_003) + Math.imul(rows, 31) + cols) | 0);
  const X = spec.law === "zipf" ? drawZipf(random, spec) : drawDense(random, spec);
  if (spec.separation) return { X, y: new Int32Array(rows).map((_, row) => row % classes), fitOptions: {} };
  const truth = drawTruth(random, X, classes === 2 ? 1 : classes);
  const fitOptions = {};
  if (spec.mostTrials) fitOptions.trials = numbers(rows, () => Math.ceil(spec.mostTrials * random.uniform()));
  if (spec.offsets) fitOptions.offset = numbers(rows, random.normal);
  const y = drawLabels(random, X, truth, { intercept: spec.intercept, ...fitOptions });
  if (spec.rawScales) rescale(random, X);
  if (spec.sortByLabel) sortByLabel(X, y);
  return { X, y, fitOptions, truth };
}

export const rowsOf = ({ data, rows, cols }) =>
  Array.from({ length: rows }, (_, row) => data.subarray(row * cols, (row + 1) * cols));

/** A flat matrix in the other forms that users pass. */
export const forms = {
  "number[][]": (X) => rowsOf(X).map((row) => Array.from(row)),
  "Float32Array[]": (X) => rowsOf(X).map((row) => Float32Array.from(row)),
};

export function sliceRows({ X, y }, first, end) {
  const labels = y.subarray(first, end);
  return {
    X: { data: X.data.subarray(first * X.cols, end * X.cols), rows: labels.length, cols: X.cols },
    y: labels,
  };
}
