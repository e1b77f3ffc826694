// Online learning: progressive log loss, against Vowpal Wabbit.
import { clickLog, readEvents, toBatches, withPeers } from "../events.js";
import { importLibrary } from "../library.js";
import { startTable } from "../table.js";

function libsvm(line) {
  const entries = Array.from(line.matchAll(/(\d+):(\S+)/g));
  const [indices, values] = [1, 2].map((part) => entries.map((entry) => Number(entry[part])));
  return { label: Number.parseFloat(line) > 0, indices, values };
}

/** The label is last. */
const csv = (positive) => (line) => {
  const cells = line.split(",");
  const label = cells.pop() === positive;
  const numbers = cells.map(Number);
  return { label, indices: [...numbers.keys()].filter((at) => numbers[at]), values: numbers.filter(Boolean) };
};

/** Whether a query is about a card, from the words that it has. */
function cardQueries(seed) {
  const places = new Map();
  const placeOf = (word) => places.get(word) ?? places.set(word, places.size).size - 1;
  const parse = (line) => {
    const comma = line.lastIndexOf(",");
    const indices = [...new Set(line.slice(0, comma).toLowerCase().match(/\w+/g))].map(placeOf);
    return { label: line.includes("card", comma), indices, values: indices.map(() => 1) };
  };
  return readEvents("banking77.csv", parse, { skip: 1, seed });
}

const clicks = (fields, size, turn) => (seed) => clickLog({ events: 100_000, fields, size, turn }, seed);

const streams = {
  a9a: () => readEvents("a9a", libsvm),
  "rcv1, 1,000 rows": () => readEvents("rcv1_small.dat", libsvm),
  "Spambase, shuffled": (seed) => readEvents("spambase.data", csv("1"), { seed }),
  "Clicks, drifting": clicks(15, 0.3, 1),
  "Clicks, effects reversing": clicks(8, 0.6, 2),
  // No constant was chosen with a look at these.
  "Clicks, 25 weak fields": clicks(25, 0.15, 3),
  "Banking77 words": cardQueries,
  "Phoneme, shuffled": (seed) => readEvents("phoneme.csv", csv("1"), { seed }),
  "Pima, shuffled": (seed) => readEvents("pima-indians-diabetes.csv", csv("1"), { seed }),
  "Ionosphere, shuffled": (seed) => readEvents("ionosphere.csv", csv("g"), { seed }),
};

export async function run({ seed, oursOnly }) {
  if (!process.env.LOGIT_DATA) throw new Error("LOGIT_DATA must name the folder of real data");
  const { LogisticRegression } = await importLibrary();
  const columns = ["logit-wasm", ...(oursOnly ? [] : ["Vowpal Wabbit", "Its FTRL"])];
  const printRow = startTable("Progressive log loss, with default options", {
    Stream: ({ name }) => name,
    ...Object.fromEntries(columns.map((column) => [column, (row) => row[column].toFixed(4)])),
  });
  const losses = [];
  for (const [name, read] of Object.entries(streams)) {
    const stream = read(seed);
    const model = new LogisticRegression();
    let loss = 0;
    for (const [event, { X, y }] of toBatches(stream, 1).entries()) {
      loss += event === 0 ? Math.LN2 : -model.predictLogProba(X).data[y[0]];
      model.partialFit(X, y, { classes: [0, 1] });
    }
    const peers = oursOnly ? {} : await withPeers(stream, (ask) => ask("loss"));
    losses.push(printRow({ name, "logit-wasm": loss / stream.y.length, ...peers }));
  }
  return losses;
}
