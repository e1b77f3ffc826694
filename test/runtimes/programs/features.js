// Prints a model with text in several scripts, a spline and hashed ids, which every runtime must repeat bit for bit.
import { explain, LogisticRegression } from "logit-wasm";
import { hashed, spline, text } from "logit-wasm/features";
import { score } from "./score.js";

const WORDS = [
  "Free",
  "İstanbul",
  "ΟΔΟΣ",
  "Cafe\u0301",
  "हिन्दी",
  "東京タワー",
  "ดีมาก",
  "مرحبا",
  "𝒜𝒷😀",
  "x²",
];
const X = Array.from({ length: 200 }, (_, row) => ({
  message: WORDS.filter((_, at) => row % (at + 2) === 1).join(" "),
  income: (row * row) % 97,
  user: WORDS[row % 10] + (row % 7),
}));
const features = [
  text("message", { ngrams: 2 }),
  text("message", { characters: [2, 3] }),
  spline("income"),
  hashed("user"),
];
const model = new LogisticRegression({ features }).fit(
  X,
  X.map((_, row) => row % 3 === 1),
);
console.log(JSON.stringify({ model, X, ...score(model, X, explain) }));
