// Every case. Its data is read from `file` (see python/datasets.py) or drawn by `law` (see generate.js).
// `options` are the model's, and `form` is how X is passed. Defaults: law "normal", two classes, C = 1, flat.
const f32 = "float32";
const f64 = "float64";
const lasso = (C) => ({ C, l1Ratio: 1 });
// LIBLINEAR penalises an intercept, so only without one does it minimise the same objective.
const lassoThroughOrigin = { ...lasso(0.1), fitIntercept: false };

const probe = { file: "banking77-embeddings.i8.gz", dtype: f32 };
const shots = (count, C) => ({ ...probe, rowsOfEachClass: [0, count], options: { C } });
const intents = { file: "banking77.csv", dtype: f64, terms: "tf-idf" };
const wideIndependent = { rows: 10_000, cols: 2_000, dtype: f32 };
const spectra = { rows: 300, cols: 2_000, dtype: f64, rho: 0.999 };
const clusters = (classes, rowsEach, cols, C) => ({
  ...{ rows: classes * rowsEach, cols, dtype: f32, classes },
  ...{ law: "embeddings", separation: 0.7, options: { C } },
});

/** What the race fits, by group. */
export const caseGroups = {
  dense: {
    small: { rows: 1_000, cols: 20, dtype: f64, rho: 0.9 },
    tall: { rows: 500_000, cols: 100, dtype: f32 },
    "tall-correlated": { rows: 500_000, cols: 100, dtype: f32, rho: 0.9 },
    "narrow-raw": { rows: 1_000_000, cols: 28, dtype: f64, rho: 0.5, rawScales: true },
    wide: { rows: 20_000, cols: 1_000, dtype: f32, rho: 0.9 },
    "ten-class": { rows: 50_000, cols: 100, dtype: f32, rho: 0.5, classes: 10 },
    spambase: { file: "spambase.data", dtype: f64 },
    credit: { file: "UCI_Credit_Card.csv", dtype: f64 },
    letter: { file: "letterdata.csv", dtype: f64 },
    "mnist-5k": { file: "mnist_5k.csv.gz", dtype: f64, divisor: 255 },
  },
  other: {
    "odd-sizes": { rows: 77_773, cols: 53, dtype: f64, rho: 0.7, classes: 3 },
    embeddings: { rows: 20_000, cols: 384, dtype: f32, law: "embeddings", classes: 5 },
    "heavy-tails": { rows: 200_000, cols: 60, dtype: f64, law: "heavyTails" },
    sorted: { rows: 300_000, cols: 50, dtype: f32, rho: 0.7, sortByLabel: true },
    "wide-independent": wideIndependent,
    "rare-positives": { rows: 400_000, cols: 40, dtype: f32, rho: 0.5, intercept: -8 },
  },
  "sparse-and-lasso": {
    sparse: { rows: 200_000, cols: 50_000, dtype: f32, law: "zipf" },
    a9a: { file: "a9a", dtype: f64 },
    lasso: { rows: 50_000, cols: 300, dtype: f32, rho: 0.5, options: lasso(0.01) },
    "sparse-lasso": { rows: 200_000, cols: 50_000, dtype: f32, law: "zipf", options: lassoThroughOrigin },
  },
  "many-unknowns": {
    probe,
    "probe-weak": { ...probe, options: { C: 100 } },
    "few-shot": shots(8, 10),
    genes: { rows: 200, cols: 20_000, dtype: f64 },
    "five-class": { rows: 30_000, cols: 384, dtype: f32, rho: 0.3, classes: 5, options: { C: 0.1 } },
    "wide-independent": wideIndependent,
    "intents-text": { ...intents, options: { C: 10 } },
  },
  hard: {
    "mnist-raw": { file: "mnist_5k.csv.gz", dtype: f64 },
    "intents-lasso": { ...intents, options: lasso(10) },
    spectra,
    "spectra-lasso": { ...spectra, options: { ...lassoThroughOrigin, C: 1 } },
    "spectra-classes": { ...spectra, classes: 5, options: lasso(100) },
    "columns-3072": { rows: 5_000, cols: 3_072, dtype: f32, law: "embeddings", options: { C: 100 } },
  },
  // Neighbours of "many-unknowns", which show whether its gains carry over. Do not tune to them.
  shapes: {
    "classes-150": clusters(150, 16, 768, 10),
    "classes-1000": clusters(1_000, 4, 256, 10),
    "columns-1536": clusters(20, 200, 1_536, 1),
    "two-shot": shots(2, 100),
    "sixteen-shot": shots(16, 1),
    "probe-two-class": { ...probe, positiveWord: "card", options: { C: 10 } },
    "probe-strong": { ...probe, options: { C: 0.1 } },
    "few-shot-weakest": shots(8, 10_000),
    "shots-nested": { ...shots(12, 30), dtype: f64, form: "number[][]" },
    "shots-typed-rows": { ...shots(32, 3), form: "Float32Array[]" },
    "intents-counts": { ...intents, terms: "counts" },
  },
};

const plain = { rows: 200_000, cols: 50, dtype: f64, rho: 0.5 };
const byColumn = (make) => Array.from({ length: plain.cols }, (_, column) => make(column));
const penaltyFactor = byColumn((column) => column % 5);
// About half of these hold a coefficient at 0.
const bounds = byColumn((column) => (column % 2 ? [-100, 100] : [0, 100]));

/** The same X under each extension of the objective. The first has none. */
export const optionCases = {
  "with-none": plain,
  "with-trials": { ...plain, mostTrials: 10 },
  "with-offset": { ...plain, offsets: true },
  "with-standardize": { ...plain, options: { standardize: true } },
  "with-factors": { ...plain, options: { penaltyFactor } },
  "with-bounds": { ...plain, options: { bounds } },
  "with-all": {
    ...plain,
    mostTrials: 10,
    offsets: true,
    options: { standardize: true, penaltyFactor, bounds },
  },
};

// Data for the other sections.
const sectionCases = {
  folds: { rows: 100_000, cols: 100, dtype: f32, rho: 0.5 },
  "few-shot-rest": { ...probe, rowsOfEachClass: [8, null] },
  "descent-small": { rows: 20_000, cols: 100, dtype: f32 },
  "predict-float32": { rows: 1_000_000, cols: 30, dtype: f32 },
  "predict-float64": { rows: 1_000_000, cols: 30, dtype: f64 },
};

export const widthRows = [3_001, 30_011, 300_007];
for (const rows of widthRows) {
  sectionCases[`width-${rows}`] = { rows, cols: 43, dtype: f64, rho: 0.6 };
  sectionCases[`width-classes-${rows}`] = { rows, cols: 43, dtype: f64, rho: 0.6, classes: 7 };
}

export const firthRows = [1_000, 10_000, 100_000];
for (const rows of firthRows) sectionCases[`firth-${rows}`] = { rows, cols: 20, dtype: f64, rho: 0.6 };

export const cases = Object.assign({}, ...Object.values(caseGroups), optionCases, sectionCases);

/** A shape that is drawn where it is needed, and so takes no cache and no Python. */
export const uniformCase = (rows, cols, dtype = f32) => ({ rows, cols, dtype, law: "uniform" });

/** CSV files, by size. Without `digits`, numbers have all 17, as pandas writes them. */
export const csvCases = {
  short: { bytes: 500e6, numbers: 50, digits: 6, about: "50 numbers to 6 decimals" },
  full: { bytes: 500e6, numbers: 50, about: "50 numbers to 17 digits" },
  text: { bytes: 100e6, numbers: 4, digits: 3, categories: 12, about: "4 numbers and 12 categories" },
  wide: { bytes: 60e6, numbers: 20_000, digits: 4, about: "20,000 numbers" },
  small: { bytes: 100e3, numbers: 10, digits: 6, about: "10 numbers" },
};
export const commandCases = [0.7e6, 7e6, 70e6].map((bytes) => ({
  bytes,
  numbers: 17,
  digits: 4,
  categories: 3,
}));
