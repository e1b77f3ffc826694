import { Entries } from "../../src/features/entries.ts";
import { hashText } from "../../src/features/hash.ts";
import { splineOf } from "../../src/features/spline-basis.ts";
import { tokenize } from "../../src/features/tokens.ts";
import { times } from "./generate.ts";

/** A record's features, as docs/model-format.md lays them out. Hashes, tokens and splines have tests of their own. */
export function featuresOf(record, { encoding, columnNames }) {
  if (Array.isArray(record)) return record;
  const terms = encoding?.terms ?? encoding?.columns ?? columnNames.map((name) => ({ name }));
  return terms.flatMap((term) => applyTerm(term, record));
}

function applyTerm(term, record) {
  const { kind = term.levels ? "category" : "number", column = term.name } = term;
  if (kind === "interaction")
    return term.factors
      .map((factor) => applyTerm(factor, record))
      .reduce((fast, slow) => slow.flatMap((outer) => fast.map((inner) => inner * outer)));
  const cell = Object.hasOwn(record, column) ? (record[column] ?? "") : "";
  const text = `${cell}`.trim();
  const number = cell === "" ? term.median : +cell;
  const oneOf = (count, index) => times(count, (at) => +(at === index));
  const gap = term.filled ? [+(cell === "")] : [];
  if (kind === "number") return [number, ...gap];
  if (kind === "spline") {
    const entries = new Entries();
    splineOf(term)(number, entries);
    return [...entries.values, ...gap];
  }
  if (kind === "vector") return [...(cell || oneOf(term.length)), ...gap];
  if (kind === "hashed") return oneOf(2 ** term.bits, text && Math.abs(hashText(text)) % 2 ** term.bits);
  if (kind === "bins") {
    const bin = term.edges.filter((edge) => edge <= number).length;
    return [...oneOf(term.edges.length + 1, bin).slice(+!!term.hasBaseline), ...gap];
  }
  if (kind === "category") {
    const known = [...term.levels, term.baseline, ""];
    // A boolean also finds the level "1" or "0", as docs/records.md says.
    const own = typeof cell === "boolean" && !known.includes(text) ? `${+cell}` : text;
    const isOther = !known.includes(own);
    return [...term.levels.map((level) => +(level === own)), ...(term.hasOther ? [+isOther] : [])];
  }
  const tokens = [];
  const add = (units, start, end) => tokens.push(String.fromCharCode(...units.subarray(start, end)));
  tokenize(text, term, { add, endText() {} });
  const weights = term.tokens.map((own, at) => tokens.filter((token) => token === own).length * term.idf[at]);
  return weights.map((weight) => weight && weight / Math.hypot(...weights));
}

/** Each row's non-zero features, by name. */
export function entriesOf(model, X) {
  const [rows, names] = [model.transform(X), model.featureNames];
  const named = (pairs) =>
    Object.fromEntries(pairs.filter(([, value]) => value).map(([at, value]) => [names[at], value]));
  if (Array.isArray(rows)) return rows.map((row) => named([...row.entries()]));
  const { values, indices, indptr } = rows;
  return X.map((_, row) =>
    named([...indices].map((at, entry) => [at, values[entry]]).slice(indptr[row], indptr[row + 1])),
  );
}
