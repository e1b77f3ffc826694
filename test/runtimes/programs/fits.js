// The fits that every runtime must repeat bit for bit. The data needs only exact arithmetic.

const ROWS = 40_000;
const COLS = 40;

function makeInputs() {
  let state = 1;
  const uniform = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647 - 0.5;
  };
  const data = Float64Array.from({ length: ROWS * COLS }, uniform);
  const scores = Array.from(
    { length: ROWS },
    (_, row) => data[row * COLS] + data[row * COLS + 1] / 2 - data[row * COLS + 2] + uniform(),
  );
  const [values, indices, indptr] = [[], [], [0]];
  for (const [place, value] of data.entries()) {
    if (Math.abs(value) > 0.4) {
      values.push(value);
      indices.push(place % COLS);
    }
    if (place % COLS === COLS - 1) indptr.push(values.length);
  }
  const shape = { rows: ROWS, cols: COLS };
  return {
    doubles: { data, ...shape },
    singles: { data: Float32Array.from(data), ...shape },
    sparse: {
      values: Float64Array.from(values),
      indices: Int32Array.from(indices),
      indptr: Int32Array.from(indptr),
      ...shape,
    },
    twoClasses: scores.map((score) => score > 0),
    threeClasses: scores.map((score) => (score > 0.3 ? "high" : score > -0.3 ? "middle" : "low")),
  };
}

/** Resolves to each case's saved model and first probabilities, as text. `method` is "fit" or "fitAsync". */
export async function fitAll({ LogisticRegression }, method) {
  const { doubles, singles, sparse, twoClasses, threeClasses } = makeInputs();
  const cases = {
    ridge: [{}, doubles, twoClasses],
    multiClass: [{}, singles, threeClasses],
    lasso: [{ l1Ratio: 1, C: 0.01 }, singles, twoClasses],
    sparse: [{}, sparse, twoClasses],
    sgd: [{ solver: "sgd", epochs: 3, tol: 0 }, singles, twoClasses],
  };
  const results = {};
  for (const [name, [options, X, y]] of Object.entries(cases)) {
    const model = await new LogisticRegression({ ...options, threads: 2 })[method](X, y);
    results[name] = JSON.stringify([model, [...model.predictProba(X).data.subarray(0, 60)]]);
  }
  return results;
}
