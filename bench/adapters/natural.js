// logit-wasm/natural against natural, with natural's Porter stemmer. Times include tokenising.

import { LogisticRegressionClassifier as Ours } from "../../dist/natural.js";
import { timeMs } from "../native/measure.js";
import { isSmokeTest, medianMilliseconds, readTable, requireOriginal, rounded } from "./common.js";

const { LogisticRegressionClassifier: Original, PorterStemmer } = requireOriginal("natural");
const HELD_OUT = 1000;
/** Doubling the messages takes the original about four times as long, so it stops after a run longer than this. */
const PATIENCE_MILLISECONDS = isSmokeTest ? 500 : 12_000;

function train(Classifier, messages) {
  const classifier = new Classifier(PorterStemmer);
  for (const [label, text] of messages) classifier.addDocument(text, label);
  classifier.train();
  return classifier;
}

function compare(messages, heldOut) {
  const accuracy = (classifier) =>
    heldOut.filter(([label, text]) => classifier.classify(text) === label).length / heldOut.length;
  const ours = medianMilliseconds(() => train(Ours, messages), 5);
  const result = {
    messages: messages.length,
    "our ms": rounded(ours),
    "our accuracy": accuracy(train(Ours, messages)),
  };
  let classifier;
  try {
    const original = timeMs(() => {
      classifier = train(Original, messages);
    });
    return {
      ...result,
      "original ms": rounded(original),
      "original accuracy": accuracy(classifier),
      speedup: rounded(original / ours),
      target: 100,
    };
  } catch (error) {
    return { ...result, "original failed": String(error) };
  }
}

const messages = readTable("SMSSpamCollection", "\t");
if (messages) {
  const cold = timeMs(() => train(Ours, messages));
  console.log(`All ${messages.length} messages, first call: ${rounded(cold)} ms (target: under 1000)`);
  const results = [];
  for (let count = 125; count <= messages.length - HELD_OUT; count *= 2) {
    results.push(compare(messages.slice(0, count), messages.slice(-HELD_OUT)));
    if (!(results.at(-1)["original ms"] < PATIENCE_MILLISECONDS)) break;
  }
  console.table(results);
}
