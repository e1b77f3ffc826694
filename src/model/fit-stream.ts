// A fit to rows that stream past. The first pass counts them and takes a sample; each later one must match it.

import { wrongKind } from "../data/checks.ts";
import { at, inputError } from "../data/errors.ts";
import {
  checkTwoClasses,
  compareLabels,
  encodeAgainst,
  type Label,
  MAX_CLASSES,
  tooManyClasses,
} from "../data/labels.ts";
import { learnEncoding } from "../features/learn.ts";
import { afterFit } from "../incremental/state.ts";
import { findCentre } from "../kernel/centre.ts";
import type { Pace } from "../kernel/pace.ts";
import type { Steps } from "../kernel/steps.ts";
import { StreamReducer, type StreamSource, takeChecksums } from "../kernel/stream.ts";
import { inWorkspace, type Workspace } from "../kernel/workspace.ts";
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

interface Survey extends Tally {
  /** For each class. */
  checksums: number[];
  reservoir: Reservoir;
  isFloat32: boolean;
  /** Whether some row has both successes and failures. */
  hasMixedRows: boolean;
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
  const conditions = { threads: settings.threads, pace };
  const survey = yield* inWorkspace(conditions, (workspace) => takeSurvey(workspace, reader));
  const columnCount = reader.form?.columnCount ?? 0;
  checkSize(survey.rowCount, columnCount, survey.classes.length);
  refuseContinuous(survey);
  const weighting = new Weighting(survey, settings);
  const { encoding } = reader;
  const previous = warmStart(settings, before, { classes: weighting.classes, columnCount, encoding });
  const source = repeatedPasses(reader, survey, weighting, columnCount);

  const terms = readColumnTerms(settings, { columnCount, encoding, classes: weighting.classes });
  const monitor = new Monitor(settings.onProgress);
  const { weights, report, curvature } = yield* inWorkspace(conditions, (workspace) => {
    // A column that is full in the sample may have gaps elsewhere, so sparse streams are not centred.
    const centre =
      isCentred(settings) && !source.sample.rows.isSparse
        ? findCentre(workspace, source.sample.rows, source.sample.targets.weights)
        : undefined;
    return poseAndSolve(
      new StreamReducer(workspace, source, centre),
      { weighting, terms },
      settings,
      previous,
      monitor,
    );
  });
  const remains = { weight: weighting.totalWeight, weightScale: weighting.scale, curvature };
  return new Fitted({
    classes: weighting.classes,
    weights,
    report: { ...report, passes: report.passes + (encoding && !encoding.isFixed ? 2 : 1) },
    online: afterFit(remains, weights, settings.fitIntercept),
    means: meansAfterFit(remains, weights),
    encoding,
    needsOffset: survey.offsets !== undefined,
  });
}

function* takeSurvey(workspace: Workspace, reader: StreamReader): Steps<Survey> {
  const found = new Map<Label, { total: number; count: number; checksum: number }>();
  const reservoir = new Reservoir();
  let [rowCount, isFloat32, hasMixedRows] = [0, true, false];
  let blank: TypeError | undefined;
  let offsets: Tally["offsets"];
  yield* reader.read(function* (piece, index) {
    const { rows, classes, codes } = piece;
    const [first = classes[0]] = found.keys();
    if (typeof first !== typeof classes[0])
      throw wrongKind(at("y", { chunk: index }), `a ${typeof first}, like the labels before it`, classes[0]);
    const checksums = new Uint32Array(classes.length);
    yield* takeChecksums(workspace, { rows, targets: { codes, classCount: classes.length } }, checksums);
    const { totals, counts, offsets: own } = tally(piece);
    if (own) offsets = { centre: offsets?.centre ?? own.centre, size: (offsets?.size ?? 0) + own.size };
    hasMixedRows ||= piece.minority !== undefined;
    for (const [code, label] of classes.entries()) {
      const { total = 0, count = 0, checksum = 0 } = found.get(label) ?? {};
      found.set(label, {
        total: total + totals[code],
        count: count + counts[code],
        checksum: (checksum + checksums[code]) >>> 0,
      });
    }
    if (found.size > MAX_CLASSES) throw tooManyClasses("y", first);
    blank ??= blankLabelError(at("y", { chunk: index }), piece);
    if (blank && found.size > 2) throw blank;
    reservoir.offer(piece);
    rowCount += rows.rowCount;
    isFloat32 &&= rows.isFloat32;
  });
  if (hasMixedRows) checkTwoClasses("trials", found.size);
  const sorted = [...found].sort(([left], [right]) => compareLabels(left, right));
  const each = (name: "total" | "count" | "checksum"): number[] => sorted.map(([, sums]) => sums[name]);
  return {
    classes: sorted.map(([label]) => label),
    totals: each("total"),
    counts: each("count"),
    checksums: each("checksum"),
    rowCount,
    offsets,
    reservoir,
    isFloat32,
    hasMixedRows,
  };
}

function repeatedPasses(
  reader: StreamReader,
  survey: Survey,
  weighting: Weighting,
  columnCount: number,
): StreamSource {
  const { rowCount } = survey;
  const classCount = weighting.classes.length;
  const codeOf = new Map(survey.classes.map((label, code) => [label, code]));
  const expected = new Uint32Array(classCount);
  for (const [code, checksum] of survey.checksums.entries()) expected[weighting.newCodes[code]] += checksum;
  const sample = survey.reservoir.take(columnCount);
  const changed = (what: string): Error =>
    inputError(Error, "chunks", `expected the same rows on every pass, but a later pass had ${what}`, {
      advice: "The function must start afresh each time it is called",
    });

  return {
    rowCount,
    sample: {
      rows: sample.rows,
      targets: weighting.apply({ ...sample, codes: encodeAgainst("y", sample.labels, survey.classes) }),
    },
    *forEachPiece(use) {
      const checksums = new Uint32Array(classCount);
      const totals = survey.totals.map(() => 0);
      let [seen, offsetSize] = [0, 0];
      yield* reader.read((piece) => {
        const { rows, classes, codes } = piece;
        seen += rows.rowCount;
        if (seen > rowCount) throw changed(`more than the first one's ${rowCount}`);
        if (survey.isFloat32 && !rows.isFloat32) throw changed("another number type");
        const surveyCodes = classes.map((label) => codeOf.get(label) ?? -1);
        if (surveyCodes.includes(-1)) throw changed("a new label");
        const counted = tally(piece);
        for (const [code, total] of counted.totals.entries()) totals[surveyCodes[code]] += total;
        offsetSize += counted.offsets?.size ?? 0;
        for (let row = 0; row < codes.length; row++) codes[row] = surveyCodes[codes[row]];
        return use({ rows, targets: weighting.apply(piece) }, checksums);
      });
      if (seen < rowCount) throw changed(`${seen} rows, not ${rowCount}`);
      // Class weights can change which outcome a mixed row is filed under.
      const differences = checksums.map((checksum, code) => checksum - expected[code]);
      if (survey.hasMixedRows ? (differences[0] + differences[1]) >>> 0 : differences.some(Boolean))
        throw changed("other values or labels");
      const differs = (sum: number, first = 0): boolean => Math.abs(sum - first) > 1e-9 * sum;
      if (totals.some((total, code) => differs(total, survey.totals[code])))
        throw changed("other weights or counts");
      if (differs(offsetSize, survey.offsets?.size)) throw changed("other offsets");
    },
  };
}
