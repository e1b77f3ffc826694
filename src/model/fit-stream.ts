// A fit to rows that stream past. The first pass counts them and takes a sample; each later one must match it.

import { wrongKind } from "../data/checks.ts";
import { type Argument, at, inputError } from "../data/errors.ts";
import {
  checkTwoClasses,
  compareLabels,
  encodeAgainst,
  type Label,
  MAX_CLASSES,
  tooManyClasses,
} from "../data/labels.ts";
import { readMatrix } from "../data/rows.ts";
import type { Encoding } from "../features/encoding.ts";
import { learnEncoding } from "../features/learn.ts";
import { afterFit } from "../incremental/state.ts";
import { findCentre } from "../kernel/centre.ts";
import type { Pace } from "../kernel/pace.ts";
import type { Reducer } from "../kernel/reducer.ts";
import type { Steps } from "../kernel/steps.ts";
import { type Piece, StreamReducer, type StreamSource, takeChecksums } from "../kernel/stream.ts";
import { inWorkspace, type Vector, type Workspace } from "../kernel/workspace.ts";
import { warmStart } from "./carry-over.ts";
import { readColumnTerms } from "./column-penalties.ts";
import { Fitted } from "./fitted.ts";
import { meansAfterFit } from "./means.ts";
import type { Settings } from "./options.ts";
import { Reservoir } from "./reservoir.ts";
import { StreamReader } from "./stream-reader.ts";
import { Monitor, poseAndSolve } from "./train.ts";
import { blankLabelError, checkSize, isCentred } from "./training-set.ts";
import { refuseContinuous, type Tally, tally, Weighting } from "./weighting.ts";

/** What a pass found, in all rows or in some. */
export interface Census extends Tally {
  /** For each class. */
  checksums: number[];
  isFloat32: boolean;
  /** Whether some row has both successes and failures. */
  hasMixedRows: boolean;
}

/** Rows that have been counted and sampled, and how to reach them again. */
interface Counted {
  census: Census;
  reservoir: Reservoir;
  columnCount: number;
  encoding: Encoding | undefined;
  /** The passes so far. */
  passes: number;
  reducer(workspace: Workspace, sample: Piece, centre: Vector | undefined, weighting: Weighting): Reducer;
}

/** The numbers held for the medians of all columns. */
const MEDIAN_SAMPLE = 2 ** 22;

export function* trainOnStream(
  open: unknown,
  settings: Settings,
  pace: Pace,
  before: Fitted | undefined,
): Steps<Fitted> {
  const reader = new StreamReader(open, pace);
  if (yield* reader.namesColumns(settings)) {
    const source = { forEach: reader.readTables.bind(reader), mostNumbers: MEDIAN_SAMPLE, pace };
    reader.encoding = yield* learnEncoding(source, settings);
  }
  const { encoding } = reader;
  const { census, reservoir } = yield* inWorkspace({ threads: settings.threads, pace }, (workspace) =>
    takeCensus(workspace, reader),
  );
  const counted: Counted = {
    census,
    reservoir,
    columnCount: reader.form?.columnCount ?? 0,
    encoding,
    passes: encoding && !encoding.isFixed ? 2 : 1,
    reducer(workspace, sample, centre, weighting) {
      const forEachPiece = repeatedPasses(reader, census, weighting);
      return new StreamReducer(workspace, { rowCount: census.rowCount, sample, forEachPiece }, centre);
    },
  };
  return yield* trainOnCounted(counted, settings, pace, before);
}

export function* trainOnCounted(
  { census, reservoir, columnCount, encoding, passes, reducer }: Counted,
  settings: Settings,
  pace: Pace,
  before: Fitted | undefined,
): Steps<Fitted> {
  checkSize(census.rowCount, columnCount, census.classes.length);
  refuseContinuous(census);
  const weighting = new Weighting(census, settings);
  const previous = warmStart(settings, before, { classes: weighting.classes, columnCount, encoding });
  const { X, labels, ...lines } = reservoir.take(columnCount);
  const rows = readMatrix("X", X);
  const targets = weighting.apply({ ...lines, codes: encodeAgainst("y", labels, census.classes) });

  const terms = readColumnTerms(settings, { columnCount, encoding, classes: weighting.classes });
  const monitor = new Monitor(settings.onProgress);
  const conditions = { threads: settings.threads, pace };
  const { weights, report, curvature, means } = yield* inWorkspace(conditions, (workspace) => {
    // A column that is full in the sample may have gaps elsewhere, so sparse streams are not centred.
    const centre =
      isCentred(settings) && !rows.isSparse ? findCentre(workspace, rows, targets.weights) : undefined;
    const all = reducer(workspace, { rows, targets }, centre, weighting);
    return poseAndSolve(all, { weighting, terms }, settings, previous, monitor);
  });
  const remains = { weight: weighting.totalWeight, weightScale: weighting.scale, curvature };
  return new Fitted({
    classes: weighting.classes,
    weights,
    report: { ...report, passes: report.passes + passes },
    online: afterFit(remains, weights, settings.fitIntercept),
    means: meansAfterFit(means, remains, weights, columnCount),
    encoding,
    needsOffset: census.offsets !== undefined,
  });
}

/** Adds up the censuses of parts, which need not have the same classes. */
export class CensusSum {
  readonly found = new Map<Label, { total: number; count: number; checksum: number }>();
  readonly #rest: Omit<Census, "classes" | "totals" | "counts" | "checksums"> = {
    rowCount: 0,
    isFloat32: true,
    hasMixedRows: false,
  };

  /** `argument` is the part's labels. */
  add({ classes, totals, counts, checksums, offsets, ...part }: Census, argument: Argument): void {
    const [{ found }, rest] = [this, this.#rest];
    const [first = classes[0]] = found.keys();
    if (typeof first !== typeof classes[0])
      throw wrongKind(argument, `a ${typeof first}, like the labels before it`, classes[0]);
    for (const [code, label] of classes.entries()) {
      const { total = 0, count = 0, checksum = 0 } = found.get(label) ?? {};
      found.set(label, {
        total: total + totals[code],
        count: count + counts[code],
        checksum: (checksum + checksums[code]) >>> 0,
      });
    }
    if (found.size > MAX_CLASSES) throw tooManyClasses("y", first);
    const { centre = offsets?.centre ?? 0, size = 0 } = rest.offsets ?? {};
    if (offsets) rest.offsets = { centre, size: size + offsets.size };
    rest.rowCount += part.rowCount;
    rest.isFloat32 &&= part.isFloat32;
    rest.hasMixedRows ||= part.hasMixedRows;
  }

  total(): Census {
    if (this.#rest.hasMixedRows) checkTwoClasses("trials", this.found.size);
    const sorted = [...this.found].sort(([left], [right]) => compareLabels(left, right));
    const each = (name: "total" | "count" | "checksum"): number[] => sorted.map(([, sums]) => sums[name]);
    return {
      classes: sorted.map(([label]) => label),
      totals: each("total"),
      counts: each("count"),
      checksums: each("checksum"),
      ...this.#rest,
    };
  }
}

/** `rowsInAll` is for a stream that is part of a larger whole. */
export function* takeCensus(
  workspace: Workspace,
  reader: Pick<StreamReader, "read">,
  rowsInAll?: number,
): Steps<{ census: Census; reservoir: Reservoir }> {
  const [sum, reservoir] = [new CensusSum(), new Reservoir(rowsInAll)];
  let blank: TypeError | undefined;
  yield* reader.read(function* (piece, index) {
    const { rows, classes, codes } = piece;
    const checksums = new Uint32Array(classes.length);
    yield* takeChecksums(workspace, { rows, targets: { codes, classCount: classes.length } }, checksums);
    const kind = { isFloat32: rows.isFloat32, hasMixedRows: piece.minority !== undefined };
    sum.add({ ...tally(piece), checksums: [...checksums], ...kind }, at("y", { chunk: index }));
    blank ??= blankLabelError(at("y", { chunk: index }), piece);
    if (blank && sum.found.size > 2) throw blank;
    reservoir.offer(piece);
  });
  return { census: sum.total(), reservoir };
}

function changedChunks(what: string): Error {
  return inputError(Error, "chunks", `expected the same rows on every pass, but a later pass had ${what}`, {
    advice: "The function must start afresh each time it is called",
  });
}

/** Passes that must match the census, which has the classes of the weighting's own tally. */
export function repeatedPasses(
  reader: Pick<StreamReader, "read">,
  census: Census,
  weighting: Weighting,
  changed = changedChunks,
): StreamSource["forEachPiece"] {
  const { rowCount } = census;
  const classCount = weighting.classes.length;
  const codeOf = new Map(census.classes.map((label, code) => [label, code]));
  const expected = new Uint32Array(classCount);
  for (const [code, checksum] of census.checksums.entries()) expected[weighting.newCodes[code]] += checksum;
  return function* (use) {
    const checksums = new Uint32Array(classCount);
    const totals = census.totals.map(() => 0);
    let [seen, offsetSize] = [0, 0];
    yield* reader.read((piece) => {
      const { rows, classes, codes } = piece;
      seen += rows.rowCount;
      if (seen > rowCount) throw changed(`more than the first one's ${rowCount}`);
      if (census.isFloat32 && !rows.isFloat32) throw changed("another number type");
      const censusCodes = classes.map((label) => codeOf.get(label) ?? -1);
      if (censusCodes.includes(-1)) throw changed("a new label");
      const counted = tally(piece);
      for (const [code, total] of counted.totals.entries()) totals[censusCodes[code]] += total;
      offsetSize += counted.offsets?.size ?? 0;
      for (let row = 0; row < codes.length; row++) codes[row] = censusCodes[codes[row]];
      return use({ rows, targets: weighting.apply(piece) }, checksums);
    });
    if (seen < rowCount) throw changed(`${seen} rows, not ${rowCount}`);
    // Class weights can change which outcome a mixed row is filed under.
    const differences = checksums.map((checksum, code) => checksum - expected[code]);
    if (census.hasMixedRows ? (differences[0] + differences[1]) >>> 0 : differences.some(Boolean))
      throw changed("other values or labels");
    const differs = (sum: number, first = 0): boolean => Math.abs(sum - first) > 1e-9 * sum;
    if (totals.some((total, code) => differs(total, census.totals[code])))
      throw changed("other weights or counts");
    if (differs(offsetSize, census.offsets?.size)) throw changed("other offsets");
  };
}
