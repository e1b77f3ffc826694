// From raw texts to a fitted model against scikit-learn, and the rate at which hashed records are encoded.
import { readFileSync } from "node:fs";

import Papa from "papaparse";
import { realFile } from "../cache.js";
import { importLibrary } from "../library.js";
import { runPython } from "../processes.js";
import { figure, printCells, startTable, times } from "../table.js";
import { medianMs } from "../timer.js";

const TEXT_CASES = [
  { copies: 1, ngrams: 1, C: 1 },
  { copies: 1, ngrams: 2, C: 10 },
  { copies: 10, ngrams: 1, C: 1 },
];
const CLICKS = 500_000;

/** Each further copy joins the first half of a text to the second half of a later one with the same label. */
function readIntents(copies) {
  const file = readFileSync(realFile("banking77.csv"), "utf8");
  const { data } = Papa.parse(file, { header: true, skipEmptyLines: true });
  const halves = data.map(({ text }) => {
    const words = text.split(" ");
    return [words.slice(0, words.length >> 1), words.slice(words.length >> 1)];
  });
  const [texts, labels] = [[], []];
  for (let copy = 0; copy < copies; copy++) {
    for (const [row, { category }] of data.entries()) {
      const other = data[row + copy]?.category === category ? row + copy : row - copy;
      texts.push([...halves[row][0], ...halves[other][1]].join(" "));
      labels.push(category);
    }
  }
  return { texts, labels };
}

export async function run({ oursOnly }) {
  const { LogisticRegression } = await importLibrary();
  const { hashed, text } = await importLibrary("features");

  const fields = ["user", "item", "site", "device", "hour"];
  const clicks = Array.from({ length: CLICKS }, (_, row) =>
    Object.fromEntries(fields.map((name, at) => [name, `${name}${(row * 7919) % (100_003 >> (3 * at))}`])),
  );
  const features = fields.map((name) => hashed(name));
  const model = new LogisticRegression({ features }).fit(clicks.slice(0, 2), [0, 1]);
  const hashedMs = await medianMs(() => model.transform(clicks));
  printCells("Hashed records of five fields", { "Records a second": figure((1000 * CLICKS) / hashedMs) });

  const printRow = startTable("Banking77, from texts to a model at a gap of 1e-6", {
    Texts: ({ count }) => figure(count),
    Options: ({ ngrams, C }) => `ngrams ${ngrams}, C ${C}`,
    "Our ms": ({ ms }) => figure(ms),
    "Of which the fit": ({ fitMs }) => figure(fitMs),
    ...(!oursOnly && {
      "scikit-learn ms": ({ peer }) => `${figure(peer.ms)} (${peer.solver})`,
      "Of which the fit ": ({ peer }) => figure(peer.fitMs),
      Ratio: ({ peer, ms }) => times(peer.ms / ms),
    }),
  });
  const results = [];
  for (const { copies, ngrams, C } of TEXT_CASES) {
    const { texts, labels } = readIntents(copies);
    const X = texts.map((message) => ({ message }));
    const fitted = new LogisticRegression({ features: [text("message", { ngrams })], C });
    const plan = { warmUpMs: 0, leastRounds: 3 };
    const ms = await medianMs(() => fitted.fit(X, labels), plan);
    const rows = fitted.transform(X);
    const fitMs = await medianMs(() => new LogisticRegression({ C }).fit(rows, labels), plan);
    const { objective } = fitted.report;
    const peer = oursOnly ? undefined : runPython("text.py", { texts, labels, ngrams, C, objective });
    results.push(printRow({ count: texts.length, ngrams, C, ms, fitMs, peer }));
  }
  return { hashedMs, texts: results };
}
