// A fit to shards goes as a stream's does, but each pass is a task for every shard.

import { checkList, isRecord, outOfRange, wrongKind } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import { encodeLabels, type Label } from "../data/labels.ts";
import { readMatrix } from "../data/rows.ts";
import type { Encoding } from "../features/encoding.ts";
import { learnEncoding } from "../features/learn.ts";
import { RowCount } from "../features/survey.ts";
import type { Pace } from "../kernel/pace.ts";
import { type Ask, ShardReducer } from "../kernel/shards.ts";
import type { Steps } from "../kernel/steps.ts";
import { type Census, CensusSum, trainOnCounted } from "../model/fit-stream.ts";
import type { Fitted } from "../model/fitted.ts";
import { checkNeedsNoNames } from "../model/inputs.ts";
import type { LogisticRegression } from "../model/logistic-regression.ts";
import type { Settings } from "../model/options.ts";
import { Reservoir } from "../model/reservoir.ts";
import { blankLabelError } from "../model/training-set.ts";
import { shardSource } from "./surveys.ts";
import { type ShardResult, type ShardTask, type Values, VERSION, valueIn, type Works } from "./tasks.ts";
import { changedShard } from "./worker.ts";

/** Has some worker run the task. Once `signal` aborts, the result is not needed. */
export type RunTask<Shard> = (
  task: ShardTask<Shard>,
  options: { signal: AbortSignal },
) => ShardResult | PromiseLike<ShardResult>;

/** The numbers that all shards send for the medians of all columns. */
const MEDIAN_SAMPLE = 2 ** 20;
/** Of one column in one shard. */
const FEWEST_HELD = 32;

/** Fits `model` to the rows of all shards, to the optimum that `fit` would reach, and returns it. */
export async function fitShards<L extends Label, Shard>(
  model: LogisticRegression<L>,
  shards: readonly Shard[],
  run: RunTask<Shard>,
  options: { signal?: AbortSignal } = {},
): Promise<LogisticRegression<L>> {
  if (!model?.internalFit) throw wrongKind("model", "a LogisticRegression from logit-wasm", model);
  const list = Array.from(checkList("shards", shards)) as Shard[];
  if (typeof run !== "function") throw wrongKind("run", "a function that has a worker run a task", run);
  const ended = new AbortController();
  try {
    return await model.internalFit("fitShards", options, (settings, pace, before) =>
      train(new Shards(list, (task) => run(task, { signal: ended.signal }), pace), settings, pace, before),
    );
  } finally {
    ended.abort();
  }
}

class Shards<Shard> {
  readonly #fit = crypto.getRandomValues(new Uint32Array(4)).join("-");
  readonly #all: Shard[];
  readonly #run: (task: ShardTask<Shard>) => ReturnType<RunTask<Shard>>;
  readonly #pace: Pace;
  /** The shards that are asked. */
  indices: number[];

  constructor(all: Shard[], run: (task: ShardTask<Shard>) => ReturnType<RunTask<Shard>>, pace: Pace) {
    this.#all = all;
    this.#run = run;
    this.#pace = pace;
    this.indices = [...all.keys()];
  }

  /** Sends all tasks at once, and uses their results in shard order. So the first shard to fail is the same each time. */
  *ask<Kind extends keyof Works>(
    kind: Kind,
    workFor: (index: number) => Works[Kind],
    use: (value: Values[Kind], index: number) => void,
  ): Steps<void> {
    const send = async (index: number): Promise<ShardResult> => {
      const work = { kind, ...workFor(index) };
      return this.#run({ version: VERSION, fit: this.#fit, shard: this.#all[index], index, work });
    };
    // Each result is let go once it is used.
    const pending = this.indices.map(send).reverse();
    for (const result of pending) result.catch(() => {});
    for (const index of this.indices) {
      try {
        use(valueIn(yield* this.#pace.waitFor(pending.pop() as Promise<ShardResult>)) as Values[Kind], index);
      } catch (error) {
        this.#pace.check();
        throw this.named(error, index);
      }
    }
  }

  /** `run` may have given the one error to several tasks, so it is left as it is. */
  named(cause: unknown, index: number): Error {
    const shard: unknown = this.#all[index];
    const name = isRecord(shard) ? shard.name : shard;
    const error = cause instanceof Error ? cause : new Error(String(cause));
    const Kind = [TypeError, RangeError, SyntaxError].find((kind) => error instanceof kind) ?? Error;
    const message = `shard ${typeof name === "string" ? JSON.stringify(name) : index}: ${error.message}`;
    return Object.assign(new Kind(message, { cause }), error, { shard: index });
  }
}

function* train<Shard>(
  shards: Shards<Shard>,
  settings: Settings,
  pace: Pace,
  before: Fitted | undefined,
): Steps<Fitted> {
  if (settings.solver === "sgd")
    throw inputError(TypeError, "solver", 'expected "auto" for shards, got "sgd"', {
      advice: "Each step of descent needs the one before it, so use fitStream",
    });
  const [rows, names, rowCounts] = [new RowCount(), new Set<string>(), [] as number[]];
  yield* shards.ask(
    "count",
    () => ({}),
    (counted, index) => {
      if (counted.rows.all > 0 && rows.all > 0 && counted.names.length > 0 !== names.size > 0)
        throw inputError(TypeError, "X", `expected ${names.size ? "named" : "unnamed"} columns, as before`);
      rowCounts[index] = counted.rows.all;
      rows.addAll(counted.rows as RowCount);
      for (const name of counted.rows.all > 0 ? counted.names : []) names.add(name);
    },
  );
  if (rows.all === 0) throw outOfRange("shards", "at least one row", 0);
  shards.indices = shards.indices.filter((index) => rowCounts[index] > 0);

  let passes = 2;
  let encoding: Encoding | undefined;
  const source = shardSource({ names, rows, mostNumbers: MEDIAN_SAMPLE }, (orders, held, use) => {
    passes++;
    const shareOf = (index: number): number =>
      Math.max(Math.ceil((held * rowCounts[index]) / rows.all), FEWEST_HELD);
    return shards.ask("survey", (index) => ({ orders, held: shareOf(index) }), use);
  });
  if (names.size > 0) encoding = yield* learnEncoding(source, settings);
  else checkNeedsNoNames("X", [], settings);
  const parts = encoding && {
    terms: encoding.terms,
    leftOut: encoding.leftOut,
    refusesUnseen: encoding.refusesUnseen,
    strict: encoding.strict,
  };

  const { whole, own, reservoir, columnCount } = yield* takeCensuses(shards, rowCounts, {
    encoding: parts,
    rowsInAll: rows.all,
  });
  const { classWeight, positive, fitIntercept } = settings;
  const shared = { encoding: parts, whole, settings: { classWeight, positive, fitIntercept } };
  const ask: Ask = (question, use) =>
    shards.ask("reduce", (index) => ({ ...shared, question, own: own[index] }), use);
  return yield* trainOnCounted(
    {
      census: whole,
      reservoir,
      columnCount,
      encoding,
      passes,
      reducer: (workspace, sample, centre) => new ShardReducer(workspace, rows.all, sample, centre, ask),
    },
    settings,
    pace,
    before,
  );
}

function* takeCensuses<Shard>(shards: Shards<Shard>, rowCounts: number[], work: Works["census"]) {
  const [sum, reservoir, found] = [new CensusSum(), new Reservoir(), [] as Census[]];
  let blank: Error | undefined;
  let first: Values["census"]["form"];
  yield* shards.ask(
    "census",
    () => work,
    ({ census, form, sample: { X, labels, ...lines } }, index) => {
      if (census.rowCount !== rowCounts[index])
        throw changedShard(`${census.rowCount} rows, not ${rowCounts[index]}`);
      first ??= form;
      if (describeForm(form) !== describeForm(first))
        throw inputError(
          RangeError,
          "X",
          `expected ${describeForm(first)}, as before, got ${describeForm(form)}`,
        );
      sum.add(census, "y");
      const error = blankLabelError("y", census);
      blank ??= error && shards.named(error, index);
      reservoir.offer({ rows: readMatrix("X", X), ...encodeLabels("y", labels, labels.length), ...lines });
      found[index] = census;
    },
  );
  if (blank && sum.found.size > 2) throw blank;
  const whole = sum.total();
  const own = found.map((census) => byClasses(census, whole.classes));
  return { whole, own, reservoir, columnCount: first?.columnCount ?? 0 };
}

function describeForm(form: Values["census"]["form"]): string {
  return `${form?.columnCount} ${form?.isSparse ? "sparse" : "dense"} columns ${form?.hasOffsets ? "with" : "without"} offsets`;
}

function byClasses(census: Census, classes: Label[]): Census {
  const codeOf = new Map(census.classes.map((label, code) => [label, code]));
  const spread = (list: number[]): number[] => classes.map((label) => list[codeOf.get(label) ?? -1] ?? 0);
  const { totals, counts, checksums } = census;
  return { ...census, classes, totals: spread(totals), counts: spread(counts), checksums: spread(checksums) };
}
