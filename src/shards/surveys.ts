// Features are learned by the surveys that a stream has. Each shard runs them over its own rows, and what they
// counted is added up in shard order before they settle.

import { at } from "../data/errors.ts";
import { ColumnSurvey, type Reading } from "../features/column-survey.ts";
import { medianLimits, type Source, type Subject, survey, type Verdict } from "../features/infer.ts";
import type { NumberSample } from "../features/median.ts";
import type { ColumnSpec } from "../features/spec.ts";
import { category } from "../features/specs/category.ts";
import { hashed } from "../features/specs/hashed.ts";
import { bins, QuantileSurvey, spline } from "../features/specs/quantiles.ts";
import { text } from "../features/specs/text.ts";
import type { MedianLimits, RowCount, Survey } from "../features/survey.ts";
import { MAX_TOKENS, TokenTally, tooManyTokens } from "../features/token-tally.ts";
import { MOST_VALUES, type ValueTally } from "../features/value-tally.ts";
import { unitsOf } from "../features/vocabulary.ts";
import type { Steps } from "../kernel/steps.ts";

/** A survey as plain data: that of an inferred column, or of a term. */
export type Order = { column: string } & ({ reading: Reading } | { kind: string; options?: object });

/** For each order whose column the shard has. */
export type Surveyed = ({ counts: object; optional?: boolean } | undefined)[];

const SPECS = new Map<string, (column: string, options?: object) => ColumnSpec>(
  Object.entries({ category, hashed, bins, spline, text }),
);

function begin(order: Order, limits: MedianLimits): Survey<Verdict> {
  if ("reading" in order) return new ColumnSurvey(order.column, order.reading, limits);
  const make = SPECS.get(order.kind) as typeof category;
  return make(order.column, order.options).survey(limits);
}

/** In a worker. */
export function* surveyShard(source: Source, orders: Order[], held: number): Steps<Surveyed> {
  // In place of a term, each survey settles on its own counts.
  const specs = orders.map((order) => ({
    column: order.column,
    survey(limits: MedianLimits) {
      const own = begin(order, { ...limits, held });
      return { add: own.add.bind(own), settle: () => ({ kind: "counts", counts: save(own.counts ?? own) }) };
    },
  })) as unknown as ColumnSpec[];
  const { verdicts } = yield* survey(source, () => undefined, false, specs);
  return specs.map((spec) => verdicts.get(spec) as Surveyed[number]);
}

/** `ask` has every shard carry out the orders, and gives `use` their results in order. */
export function shardSource(
  { names, rows, mostNumbers }: { names: Set<string>; rows: RowCount; mostNumbers: number },
  ask: (orders: Order[], held: number, use: (surveyed: Surveyed) => void) => Steps<void>,
): Source {
  const surveyAll: typeof survey = function* (_, readingOf, refusesUnseen, specs) {
    const subjects: Subject[] = [...specs, ...[...names].filter(readingOf)];
    const orders = subjects.map((subject): Order => {
      if (typeof subject === "string") return { column: subject, reading: readingOf(subject) as Reading };
      return { column: subject.column, kind: subject.kind, options: subject.options };
    });
    const limits = medianLimits(mostNumbers, new Set(orders.map(({ column }) => column)).size);
    const wholes = subjects.map((subject, index) =>
      typeof subject === "string" ? begin(orders[index], limits) : subject.survey(limits),
    );
    const optional = new Set<number>();
    yield* ask(orders, limits.held, (surveyed) => {
      for (const [index, whole] of wholes.entries()) {
        const part = surveyed[index];
        if (!part || part.optional) optional.add(index);
        if (part) merge(whole.counts ?? whole, part.counts, orders[index].column);
      }
    });
    const verdicts = new Map<Subject, Verdict>();
    for (const [index, subject] of subjects.entries()) {
      if (!names.has(orders[index].column)) continue;
      const verdict = wholes[index].settle(rows, refusesUnseen);
      if (optional.has(index) && verdict !== "text" && "kind" in verdict) verdict.optional = true;
      verdicts.set(subject, verdict);
    }
    return { verdicts, names };
  };
  return { survey: surveyAll } as Source;
}

type Numbers = ReturnType<typeof saveNumbers>;
type Saved<Counts> = Counts & { saved: Numbers };

/** The public fields of what holds a survey's counts are those counts. */
function save(counts: object): object {
  if (counts instanceof TokenTally) return { ...counts, vocabulary: { tokens: counts.vocabulary.tokens } };
  if (counts instanceof ColumnSurvey)
    return {
      ...counts,
      numbers: { ...counts.numbers },
      texts: { ...counts.texts },
      saved: saveNumbers(counts.values),
    };
  if (counts instanceof QuantileSurvey)
    return {
      ...counts,
      numbers: { ...counts.numbers },
      sample: undefined,
      saved: saveNumbers(counts.sample),
    };
  return counts;
}

function saveNumbers({ values, weights, stride }: NumberSample) {
  return { values: values.slice(), weights: weights?.slice(), stride };
}

function merge(whole: object, part: object, column: string): void {
  if (whole instanceof TokenTally) mergeTokens(whole, part as TokenTally, column);
  else if (whole instanceof ColumnSurvey) mergeColumn(whole, part as Saved<ColumnSurvey>, column);
  else if (whole instanceof QuantileSurvey) mergeQuantiles(whole, part as Saved<QuantileSurvey>);
  else (whole as { present: number }).present += (part as { present: number }).present;
}

/** A sampled number stands for those that were passed over. */
function mergeNumbers(whole: NumberSample, { values, weights, stride }: Numbers): void {
  const scaled = weights?.map((weight) => weight * stride);
  whole.addAll(values, scaled ?? (stride > 1 ? new Float64Array(values.length).fill(stride) : undefined), 0);
}

function mergeQuantiles(whole: QuantileSurvey, part: Saved<QuantileSurvey>): void {
  whole.least = Math.min(whole.least, part.least);
  whole.most = Math.max(whole.most, part.most);
  whole.numbers.addAll(part.numbers);
  mergeNumbers(whole.sample, part.saved);
}

function mergeTokens(whole: TokenTally, part: TokenTally, column: string): void {
  whole.textCount += part.textCount;
  for (const [index, token] of part.vocabulary.tokens.entries()) {
    const code = whole.vocabulary.codeOf(unitsOf(token), 0, token.length, true);
    whole.frequencies[code] = (whole.frequencies[code] ?? 0) + part.frequencies[index];
  }
  if (whole.frequencies.length > MAX_TOKENS) throw tooManyTokens(at("X", { column }));
}

function mergeColumn(whole: ColumnSurvey, part: Saved<ColumnSurvey>, column: string): void {
  whole.verdict ??= part.verdict;
  whole.vectorLength ??= part.vectorLength;
  whole.firstWord ??= part.firstWord;
  whole.firstQuantity ??= part.firstQuantity;
  whole.numbers.addAll(part.numbers);
  mergeNumbers(whole.values, part.saved);
  for (const [word, from] of part.texts.places) {
    if (whole.verdict) return;
    const to = whole.texts.places.get(word) ?? whole.enter(word, () => at("X", { column }));
    if (to !== undefined) mergeText(whole.texts, to, part.texts, from);
  }
}

function mergeText(whole: ValueTally, to: number, part: ValueTally, from: number): void {
  for (const list of ["all", "weighed", "copies"] as const) whole[list][to] += part[list][from];
  if (to >= MOST_VALUES || part.weighed[from] === 0) return;
  const [known, own] = [whole.rowHashes[to], part.rowHashes[from]];
  if (known === undefined && own !== undefined)
    [whole.rowHashes[to], whole.restHashes[to]] = [own, part.restHashes[from]];
  else if (known !== undefined && known !== own) whole.rowHashes[to] = null;
}
