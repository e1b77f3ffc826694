import { it } from "vitest";
import { measureDeviations } from "../src/report/strongest.ts";
import { expectClose, train } from "./support/assertions.ts";
import { toFlat, toSparse } from "./support/generate.ts";
import * as plain from "./support/plain.ts";
import { makeThinData } from "./support/sparse.ts";

it.each([toFlat, toSparse])(
  "measures weighted deviations over chunks, also of timestamps, by %o",
  (convert) => {
    const { X: thin, y } = makeThinData({ rows: 5000, cols: 4 });
    const X = thin.map((row, i) => [...row, 1.7e9 + (i % 7), 3]);
    const trials = y.map((_, row) => row % 4);
    const chunks = () =>
      [
        [0, 1],
        [1, 700],
        [700, 5000],
      ].map((range) => ({ X: convert(X.slice(...range)), trials: trials.slice(...range) }));
    const deviations = measureDeviations(train(X, y), { rowCount: 5000, chunks });
    expectClose([...deviations], plain.deviations(X, trials), 1e-7);
  },
);
