// A fit to rows that stream past. The first pass counts them and takes a sample; each later one must match it.

import { wrongKind } from "../data/checks.ts";
import { compareLabels, encodeAgainst, type Label, MAX_CLASSES, tooManyClasses } from "../data/labels.ts";
import { learnEncoding } from "../encoding/learn.ts";
import { findCentre } from "../kernel/centre.ts";
import type { Pace } from "../kernel/pace.ts";
import type { Steps } from "../kernel/steps.ts";
import { Stream, type StreamSource, takeChecksums } from "../kernel/stream.ts";
import { inWorkspace, type Workspace } from "../kernel/workspace.ts";
import { Objective } from "../solver/objective.ts";
import { warmStart } from "./carry-over.ts";
import { Fitted } from "./fitted.ts";
import { encodingIfNeeded } from "./inputs.ts";
import type { Settings } from "./options.ts";
import { Reservoir } from "./reservoir.ts";
import { StreamReader } from "./stream-reader.ts";
import { Monitor, solve } from "./train.ts";
import { blankLabelError, checkSize, isCentred } from "./training-set.ts";
import { refuseContinuous, type Tally, tally, Weighting } from "./weighting.ts";

interface Survey extends Tally {
  /** For each class. */
  checksums: number[];
  reservoir: Reservoir;
  isFloat32: boolean;
}

/** The numbers held for the medians of all columns. */
const MEDIAN_SAMPLE = 2 ** 22;

export function trainOnStream(
  open: unknown,
  settings: Settings,
  pace: Pace,
  before: Fitted | undefined,
): Steps<Fitted> {
  return encodingIfNeeded(!!settings.categorical?.length, function* (encodes) {
    const reader = new StreamReader(open, pace);
    if (encodes) {
      const source = { forEach: reader.readTables.bind(reader), mostNumbers: MEDIAN_SAMPLE, pace };
      reader.encoding = yield* learnEncoding(source, settings);
    }
    return yield* fitPasses(reader, settings, pace, before);
  });
}

function* fitPasses(
  reader: StreamReader,
  settings: Settings,
  pace: Pace,
  before: Fitted | undefined,
): Steps<Fitted> {
  const conditions = { threads: settings.threads, pace };
  const survey = yield* inWorkspace(conditions, (workspace) => takeSurvey(workspace, reader));
  const columnCount = reader.form?.columnCount ?? 0;
  checkSize(survey.rowCount, columnCount, survey.classes.length);
  refuseContinuous(survey);
  const weighting = new Weighting(survey, settings);
  const { encoding } = reader;
  const previous = warmStart(settings, before, { classes: weighting.classes, columnCount, encoding });
  const source = repeatedPasses(reader, survey, weighting, columnCount);

  const monitor = new Monitor(weighting.countedRows, settings.onProgress);
  const { weights, report } = yield* inWorkspace(conditions, (workspace) => {
    // A column that is full in the sample may have gaps elsewhere, so sparse streams are not centred.
    const centre =
      isCentred(settings) && !source.sample.rows.isSparse ? findCentre(workspace, source.sample) : undefined;
    return solve(
      new Objective(new Stream(workspace, source, centre), weighting.problem()),
      settings,
      previous,
      monitor,
    );
  });
  return new Fitted(
    weighting.classes,
    weights,
    { ...report, passes: report.passes + (encoding && !encoding.isPlain ? 2 : 1) },
    { weight: weighting.totalWeight },
    encoding,
  );
}

function* takeSurvey(workspace: Workspace, reader: StreamReader): Steps<Survey> {
  const found = new Map<Label, { total: number; count: number; checksum: number }>();
  const reservoir = new Reservoir();
  let [rowCount, isFloat32] = [0, true];
  let blank: TypeError | undefined;
  yield* reader.read(function* (piece, index) {
    const { rows, classes, codes } = piece;
    const [first = classes[0]] = found.keys();
    if (typeof first !== typeof classes[0])
      throw wrongKind(`chunk ${index}, y`, `a ${typeof first}, like the labels before it`, classes[0]);
    const checksums = new Uint32Array(classes.length);
    yield* takeChecksums(workspace, { rows, codes, classCount: classes.length }, checksums);
    const { totals, counts } = tally(piece, piece.sampleWeight);
    for (const [code, label] of classes.entries()) {
      const { total = 0, count = 0, checksum = 0 } = found.get(label) ?? {};
      found.set(label, {
        total: total + totals[code],
        count: count + counts[code],
        checksum: (checksum + checksums[code]) >>> 0,
      });
    }
    if (found.size > MAX_CLASSES) throw tooManyClasses("y", first);
    blank ??= blankLabelError(`chunk ${index}, y`, piece);
    if (blank && found.size > 2) throw blank;
    reservoir.offer(piece);
    rowCount += rows.rowCount;
    isFloat32 &&= rows.isFloat32;
  });
  const sorted = [...found].sort(([left], [right]) => compareLabels(left, right));
  const each = (name: "total" | "count" | "checksum"): number[] => sorted.map(([, sums]) => sums[name]);
  return {
    classes: sorted.map(([label]) => label),
    totals: each("total"),
    counts: each("count"),
    checksums: each("checksum"),
    rowCount,
    reservoir,
    isFloat32,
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
    new Error(
      `chunks: expected the same rows on every pass, but a later pass had ${what}. The function must start afresh each time it is called`,
    );

  return {
    rowCount,
    sample: {
      rows: sample.rows,
      classCount,
      ...weighting.apply(encodeAgainst("y", sample.labels, survey.classes), sample.weights),
    },
    *forEachPiece(use) {
      const checksums = new Uint32Array(classCount);
      const totals = survey.totals.map(() => 0);
      let seen = 0;
      yield* reader.read((piece) => {
        const { rows, classes, codes, sampleWeight } = piece;
        seen += rows.rowCount;
        if (seen > rowCount) throw changed(`more than the first one's ${rowCount}`);
        if (survey.isFloat32 && !rows.isFloat32) throw changed("another number type");
        const surveyCodes = classes.map((label) => codeOf.get(label) ?? -1);
        if (surveyCodes.includes(-1)) throw changed("a new label");
        for (const [code, total] of tally(piece, sampleWeight).totals.entries())
          totals[surveyCodes[code]] += total;
        for (let row = 0; row < codes.length; row++) codes[row] = surveyCodes[codes[row]];
        return use({ rows, classCount, ...weighting.apply(codes, sampleWeight) }, checksums);
      });
      if (seen < rowCount) throw changed(`${seen} rows, not ${rowCount}`);
      if (checksums.some((checksum, code) => checksum !== expected[code]))
        throw changed("other values or labels");
      if (totals.some((total, code) => Math.abs(total - survey.totals[code]) > 1e-9 * total))
        throw changed("other weights");
    },
  };
}
