// logit-wasm/natural against natural, with natural's Porter stemmer. Times include tokenising.
import { importLibrary } from "../library.js";
import { readTable, requireOriginal } from "../originals.js";
import { figure, printCells, startTable, times } from "../table.js";
import { medianMs, timeOnce } from "../timer.js";

const HELD_OUT = 1000;
/** Doubling the messages takes the original about four times as long, so it stops after a longer run. */
const PATIENCE_MS = 12_000;

export async function run() {
  const { LogisticRegressionClassifier: Ours } = await importLibrary("natural");
  const { LogisticRegressionClassifier: Original, PorterStemmer } = requireOriginal("natural");
  const messages = readTable("SMSSpamCollection", "\t");
  function train(Classifier, count) {
    const classifier = new Classifier(PorterStemmer);
    for (const [label, text] of messages.slice(0, count)) classifier.addDocument(text, label);
    classifier.train();
    return classifier;
  }
  const accuracy = (classifier) =>
    messages.slice(-HELD_OUT).filter(([label, text]) => classifier.classify(text) === label).length /
    HELD_OUT;

  const first = await timeOnce(() => train(Ours, messages.length));
  printCells("logit-wasm/natural, first call", { Messages: figure(messages.length), ms: figure(first.ms) });
  const printRow = startTable("logit-wasm/natural", {
    Messages: ({ count }) => count,
    "Original ms (accuracy)": ({ original: { ms, result, failure } }) =>
      failure ?? `${figure(ms)} (${accuracy(result)})`,
    "Our ms (accuracy)": ({ ms, count }) => `${figure(ms)} (${accuracy(train(Ours, count))})`,
    Ratio: ({ original, ms }) => (original.ms ? times(original.ms / ms) : ""),
  });
  for (let count = 125; count <= messages.length - HELD_OUT; count *= 2) {
    const ms = await medianMs(() => train(Ours, count));
    const original = await timeOnce(() => train(Original, count)).catch((error) => ({
      failure: String(error),
    }));
    printRow({ count, ms, original });
    if (!(original.ms < PATIENCE_MS)) break;
  }
}
