// Every case of the race. A case is read from `file` or drawn by `law` (see python/generate.py).
// `rho` is the correlation of neighbouring columns. Defaults: law "normal", two classes, C = 1.
const f32 = "float32";
const f64 = "float64";
const lasso = (C) => ({ C, l1Ratio: 1 });
// LIBLINEAR penalises an intercept, so only without one does it minimise the same objective.
const lassoThroughOrigin = { ...lasso(0.1), fitIntercept: false };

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
    "mnist-5k": { file: "mnist_5k.csv.gz", dtype: f64 },
  },
  other: {
    "odd-sizes": { rows: 77_773, cols: 53, dtype: f64, rho: 0.7, classes: 3 },
    embeddings: { rows: 20_000, cols: 384, dtype: f32, law: "embeddings", classes: 5 },
    "heavy-tails": { rows: 200_000, cols: 60, dtype: f64, law: "heavyTails" },
    sorted: { rows: 300_000, cols: 50, dtype: f32, rho: 0.7, sortByLabel: true },
    "wide-independent": { rows: 10_000, cols: 2_000, dtype: f32 },
    "rare-positives": { rows: 400_000, cols: 40, dtype: f32, rho: 0.5, intercept: -8 },
  },
  "sparse-and-lasso": {
    sparse: { rows: 200_000, cols: 50_000, dtype: f32, law: "zipf" },
    a9a: { file: "a9a", dtype: f64 },
    lasso: { rows: 50_000, cols: 300, dtype: f32, rho: 0.5, options: lasso(0.01) },
    "sparse-lasso": { rows: 200_000, cols: 50_000, dtype: f32, law: "zipf", options: lassoThroughOrigin },
  },
};

// Data for the sections other than the race itself.
const sectionCases = {
  cv: { rows: 100_000, cols: 100, dtype: f32, rho: 0.5 },
  "descent-small": { rows: 20_000, cols: 100, dtype: f32 },
  "predict-float32": { rows: 1_000_000, cols: 30, dtype: f32 },
  "predict-float64": { rows: 1_000_000, cols: 30, dtype: f64 },
};

export const widthRows = [3_001, 30_011, 300_007];
for (const rows of widthRows) {
  sectionCases[`width-${rows}`] = { rows, cols: 43, dtype: f64, rho: 0.6 };
  sectionCases[`width-classes-${rows}`] = { rows, cols: 43, dtype: f64, rho: 0.6, classes: 7 };
}

export const cases = Object.assign({}, ...Object.values(caseGroups), sectionCases);
