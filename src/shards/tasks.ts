// What a fit and its workers send each other. It is all data that `structuredClone` keeps.

import { version } from "../../package.json";
import { describe } from "../data/checks.ts";
import { isInputError } from "../data/errors.ts";
import type { EncodingParts } from "../features/encoding.ts";
import type { RowCount } from "../features/survey.ts";
import type { Answer, Question } from "../kernel/shards.ts";
import type { Census } from "../model/fit-stream.ts";
import type { Settings } from "../model/options.ts";
import type { Sample } from "../model/reservoir.ts";
import type { StreamReader } from "../model/stream-reader.ts";
import type { Order, Surveyed } from "./surveys.ts";

/** Beyond these fields, it is only for a worker to read. */
export interface ShardTask<Shard = unknown> {
  /** Of this package. */
  readonly version: string;
  /** The same for all tasks of one fit, and for no others. */
  readonly fit: string;
  readonly shard: Shard;
  /** The shard's place in the list. */
  readonly index: number;
  readonly work: object;
}

/** Only for the fit to read. */
export interface ShardResult {
  readonly value?: unknown;
  readonly error?: { name: string; message: string };
}

type Encoded = { encoding: (EncodingParts & { strict: boolean }) | undefined };

/** In the order in which a fit asks for them. */
export interface Works {
  count: object;
  /** `held` is the most numbers to send of a column. */
  survey: { orders: Order[]; held: number };
  census: Encoded & { rowsInAll: number };
  reduce: Encoded & {
    question: Question;
    /** Of all shards; and of this one, by the classes of all. */
    whole: Census;
    own: Census;
    settings: Pick<Settings, "classWeight" | "positive" | "fitIntercept">;
  };
}

export interface Values {
  /** `names` are empty where the columns have none. */
  count: { rows: Pick<RowCount, "all" | "weighed" | "copies">; names: string[] };
  survey: Surveyed;
  census: { census: Census; sample: Sample; form: StreamReader["form"] };
  reduce: Answer;
}

export type Work = { [Kind in keyof Works]: Works[Kind] & { kind: Kind } }[keyof Works];

/** Set by the build, which shortens names that tasks and results use. */
declare const SHORT_NAMES_HASH: string | undefined;

export const VERSION: string =
  typeof SHORT_NAMES_HASH === "string" ? `${version}+${SHORT_NAMES_HASH}` : version;

/** Runs a task's work. An error is a result too, since to run the task again would not mend it. */
export async function resultOf(
  task: Pick<ShardTask, "version">,
  work: () => Promise<unknown>,
): Promise<ShardResult> {
  try {
    if (task?.version !== VERSION)
      throw new Error(
        `the task is from logit-wasm ${describe(task?.version)}, and the worker has ${describe(VERSION)}`,
      );
    return { value: await work() };
  } catch (thrown) {
    const error = thrown instanceof Error ? thrown : new Error(String(thrown));
    return { error: { ...(isInputError(error) && error), name: error.name, message: error.message } };
  }
}

/** Throws the error that a result holds. */
export function valueIn(result: ShardResult): unknown {
  if (typeof result !== "object" || !result || !("value" in result || result.error))
    throw new TypeError(`expected run to give a worker's result, got ${describe(result)}`);
  if (!result.error) return result.value;
  const { name, message, ...fields } = result.error;
  const Kind = [TypeError, RangeError, SyntaxError].find((kind) => kind.name === name) ?? Error;
  throw Object.assign(new Kind(message), fields);
}
