// The saved form of a model. docs/model-format.md describes it. Every version must stay readable.

import {
  checkBoolean,
  checkChoice,
  checkEach,
  checkInteger,
  checkList,
  checkNumber,
  checkRecord,
  isList,
  isRecord,
} from "../data/checks.ts";
import type { Label } from "../data/labels.ts";
import { Encoding, type EncodingParts } from "../features/encoding.ts";
import { readLearningParts, saveEncoding } from "../features/saved.ts";
import { checkNumbers } from "./coefficients.ts";
import { Fitted, type Report, SCORINGS, type Selection } from "./fitted.ts";
import { FORMAT, readSaved, VERSION } from "./linear.ts";
import { checkC, checkOptions, type Options, type Progress } from "./options.ts";
import { checkAmount, readExperience, readOnline, saveOnline } from "./saved-online.ts";
import { type SavedVector, saveVector } from "./saved-vector.ts";

const MAY_BE_INFINITE = ["C", "batchSize", "bounds"];
const STATUSES = ["converged", "iteration-limit", "separable", "stopped"] as const;

export interface SavedModel<L extends Label = Label> {
  format: typeof FORMAT;
  version: number;
  options: Record<string, unknown>;
  classes: L[];
  columnNames?: string[];
  encoding?: EncodingParts;
  coef: SavedVector[];
  intercept: number[];
  means?: SavedVector;
  needsOffset?: true;
  report: Report;
  online?: Record<string, unknown>;
  selection?: Omit<Selection, "Cs"> & { Cs: (number | "Infinity")[] };
}

export function save<L extends Label>(options: Options, fitted: Fitted<L>): SavedModel<L> {
  // These two belong to the program and the machine, not to the model.
  const { onProgress, threads, ...kept } = options;
  const { classes, report, selection, encoding } = fitted;
  const columns = encoding?.isPlain
    ? { columnNames: encoding.columnNames }
    : { encoding: encoding && saveEncoding(encoding) };
  const rest = toPlain({
    // The code that learns terms cannot be saved, so a restored model keeps the ones that it has.
    options: { ...kept, features: kept.features && true },
    ...columns,
    needsOffset: fitted.needsOffset || undefined,
    report,
    means: fitted.means && saveVector(fitted.means()),
    online: saveOnline(fitted.online(), fitted.weights),
    selection,
  }) as SavedModel<L>;
  const head = { format: FORMAT, version: VERSION, options: rest.options, classes: [...classes] } as const;
  return Object.assign(head, saveWeights(fitted), rest);
}

function saveWeights({ weights, columnCount }: Fitted): Pick<SavedModel, "coef" | "intercept"> {
  const saved: ReturnType<typeof saveWeights> = { coef: [], intercept: [] };
  for (let first = 0; first < weights.length; first += columnCount + 1) {
    saved.coef.push(saveVector(weights.subarray(first, first + columnCount)));
    saved.intercept.push(weights[first + columnCount] + 0);
  }
  return saved;
}

/** A deep copy that JSON can hold. It has no infinity, so that becomes text. */
function toPlain(value: unknown): unknown {
  if (isList(value)) return Array.from(value, toPlain);
  if (!isRecord(value))
    return value === Infinity || value === -Infinity ? String(value) : value === 0 ? 0 : value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, part]) => (part === undefined ? [] : [[key, toPlain(part)]])),
  );
}

function fromPlain(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(fromPlain);
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, fromPlain(part)]));
  return value === "Infinity" || value === "-Infinity" ? Number(value) : value;
}

export function load(json: unknown): { options: Options; fitted: Fitted } {
  return readSaved(json, (linear, { features, ...given }, saved) => {
    for (const name of MAY_BE_INFINITE) given[name] = fromPlain(given[name]);
    const options = checkOptions(given);
    const { classes, columnCount, ...parts } = linear;
    // Models of more classes could once be saved with a threshold, which had no effect.
    if (classes.length > 2) delete options.threshold;
    const size = { classCount: classes.length, width: columnCount + 1 };
    const online =
      saved.online !== undefined
        ? readOnline(saved.online, size)
        : saved.experience !== undefined
          ? readExperience(saved.experience, size)
          : undefined;
    const learning = saved.encoding ? readLearningParts("encoding", saved.encoding) : { leftOut: [] };
    const encoding = linear.encoding && new Encoding({ ...linear.encoding, ...learning });
    if (checkBoolean("options.features", features ?? false))
      options.features = encoding && saveEncoding(encoding);
    const fitted = new Fitted({ ...parts, classes, report: readReport(saved.report), online, encoding });
    if (saved.selection !== undefined) fitted.selection = readSelection(saved.selection);
    return { options, fitted };
  });
}

/** Firth's penalty can take an objective below 0. */
function finite(name: string, value: unknown): number {
  return checkNumber(name, value, "a finite number", Number.isFinite);
}

function readReport(value: unknown): Report {
  const report = checkRecord("report", value);
  const readProgress = (name: string, entry: unknown): Progress => {
    const { iteration, loss, errorRate } = checkRecord(name, entry);
    return {
      iteration: checkAmount(name, iteration),
      loss: finite(name, loss),
      errorRate: checkAmount(name, errorRate),
    };
  };
  return {
    status: checkChoice("report.status", report.status, STATUSES),
    iterations: checkInteger("report.iterations", report.iterations, 0),
    passes: checkInteger("report.passes", report.passes, 0),
    objective: finite("report.objective", report.objective),
    history: checkEach("report.history", report.history, readProgress),
  };
}

function readSelection(value: unknown): Selection {
  const selection = checkRecord("selection", value);
  const Cs = Array.from(checkList("selection.Cs", selection.Cs), (C) => checkC("selection.Cs", fromPlain(C)));
  const scores = Array.from(checkList("selection.scores", selection.scores), (row) =>
    checkNumbers("selection.scores", row, Cs.length),
  );
  checkInteger("selection.Cs, their count", Cs.length, 1);
  checkInteger("selection.scores, their rows", scores.length, 2);
  return { scoring: checkChoice("selection.scoring", selection.scoring, SCORINGS), Cs, scores };
}
