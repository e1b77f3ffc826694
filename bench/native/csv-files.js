// Generated CSV files, kept in the temporary folder between runs. Labels come from a logistic model.
import { appendFileSync, existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const files = {
  short: { bytes: 500e6, numbers: 50, digits: 6, about: "50 numbers to 6 decimals" },
  full: { bytes: 500e6, numbers: 50, about: "50 numbers to 17 digits, as pandas writes them" },
  text: { bytes: 100e6, numbers: 4, digits: 3, categories: 12, about: "4 numbers and 12 categories" },
  small: { bytes: 100e3, numbers: 10, digits: 6, about: "10 numbers" },
  ...Object.fromEntries(
    [0.7, 7, 70].map((size) => [
      `mixed-${size}`,
      { bytes: size * 1e6, numbers: 17, digits: 4, categories: 3 },
    ]),
  ),
};

export function prepareFile(name) {
  const { bytes, numbers, digits, categories = 0 } = files[name];
  const folder = join(tmpdir(), "logit-wasm-race");
  const path = join(folder, `${name}-${bytes}-${numbers}-${categories}.csv`);
  if (existsSync(path)) return path;

  // Park and Miller's generator.
  let state = 1;
  const uniform = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  const weight = () => (2 * normal()) / Math.sqrt(numbers + categories);
  const weights = Array.from({ length: numbers }, weight);
  const effects = Array.from({ length: categories }, (_, column) =>
    Array.from({ length: 3 + 4 * column }, weight),
  );
  const line = () => {
    let score = 0;
    const cells = weights.map((own) => {
      const value = normal();
      score += own * value;
      return digits ? value.toFixed(digits) : value;
    });
    for (const levels of effects) {
      const level = Math.floor(uniform() * levels.length);
      score += levels[level];
      cells.push(`some level ${level}`);
    }
    return `${cells},${+(uniform() < 1 / (1 + Math.exp(-score)))}\n`;
  };

  mkdirSync(folder, { recursive: true });
  const draft = `${path}.part`;
  writeFileSync(draft, `${Array.from({ length: numbers + categories }, (_, column) => `x${column}`)},y\n`);
  for (let size = 0; size < bytes; ) {
    const text = Array.from({ length: 200 }, line).join("");
    appendFileSync(draft, text);
    size += text.length;
  }
  renameSync(draft, path);
  return path;
}
