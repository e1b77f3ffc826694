// The measurements, the same in Node and on the page.

const [ROWS, COLS] = [500_000, 100];
const [WIDTH_ROWS, WIDTH_COLS] = [[3001, 30_011, 300_007], 43];
const DESCENT_EPOCHS = 10;
const FOREVER = { solver: "sgd", learningRate: 0.01, epochs: 1e9, tol: 0 };

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Independent float32 columns, and labels from a logistic model whose scores have a deviation near 2. */
export function makeData() {
  let state = 1;
  const uniform = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const weights = Array.from({ length: COLS }, () => ((uniform() - 0.5) * 12) / Math.sqrt(COLS));
  const data = new Float32Array(ROWS * COLS);
  const y = new Uint8Array(ROWS).map((_, row) => {
    let score = 0;
    for (let column = 0; column < COLS; column++) {
      data[row * COLS + column] = 2 * uniform() - 1;
      score += data[row * COLS + column] * weights[column];
    }
    return uniform() < 1 / (1 + Math.exp(-score)) ? 1 : 0;
  });
  return { X: { data, rows: ROWS, cols: COLS }, y };
}

/** The median milliseconds of `run`, after one run to warm up. */
export async function medianTime(repeats, run) {
  const times = [];
  for (let count = 0; count <= repeats; count++) {
    const began = performance.now();
    await run();
    times.push(performance.now() - began);
    // A browser's workers load only while their parent is idle.
    await pause(100);
  }
  return times.slice(1).sort((a, b) => a - b)[repeats >> 1];
}

/** The longest time for which `run` kept a timer waiting. */
async function longestStall(run) {
  let last = performance.now();
  let longest = 0;
  const tick = () => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  };
  const timer = setInterval(tick, 1);
  await run();
  tick();
  clearInterval(timer);
  return longest;
}

/** Counted from when the abort was due, so a stall that holds it back counts too. */
async function longestAbort(start) {
  let longest = 0;
  for (const delay of [5, 20, 50, 100, 200, 400]) {
    const due = performance.now() + delay;
    await start(AbortSignal.timeout(delay)).catch((error) => {
      if (error.name !== "TimeoutError") throw error;
    });
    longest = Math.max(longest, performance.now() - due);
  }
  return longest;
}

/** Resolves to milliseconds by name. */
export async function measure({ LogisticRegression }, { X, y }, { repeats, cores }) {
  const make = (options) => new LogisticRegression(options);
  // Lets a page finish loading, which would count as a stall.
  await pause(1000);
  const times = {
    "fitAsync, longest stall, first call": await longestStall(() => make().fitAsync(X, y)),
    "fitAsync, longest stall, second call": await longestStall(() => make().fitAsync(X, y)),
    "fitAsync, slowest abort": await longestAbort((signal) => make(FOREVER).fitAsync(X, y, { signal })),
  };
  for (const threads of new Set([1, cores])) {
    for (const method of ["fit", "fitAsync"]) {
      times[`${method}, threads: ${threads}`] = await medianTime(repeats, () =>
        make({ threads })[method](X, y),
      );
    }
  }
  for (const batchSize of [Infinity, 32]) {
    const model = make({ ...FOREVER, epochs: DESCENT_EPOCHS, batchSize, shuffle: false, threads: 1 });
    const time = await medianTime(repeats, () => model.fit(X, y));
    times[descentName(batchSize)] = (time * 1e6) / (X.rows * DESCENT_EPOCHS);
  }
  for (const rows of WIDTH_ROWS) {
    const part = { data: X.data.subarray(0, rows * WIDTH_COLS), rows, cols: WIDTH_COLS };
    // The columns no longer line up with those that drew the labels, so the labels are drawn anew.
    const labels = y.slice(0, rows).map((label, row) => part.data[row * WIDTH_COLS] + label > 0.5);
    const model = make().fit(part, labels);
    const calls = Math.ceil(100_000 / rows);
    for (const method of ["fit", "predictProba"]) {
      const time = await medianTime(repeats, () => {
        for (let call = 0; call < calls; call++) model[method](part, labels);
      });
      times[`${method}, ${rows} × ${WIDTH_COLS}`] = time / calls;
    }
  }
  return times;
}

export const descentName = (batchSize) =>
  `descent over a million rows, ${batchSize === Infinity ? "full batch" : `batch ${batchSize}`}, threads: 1`;
