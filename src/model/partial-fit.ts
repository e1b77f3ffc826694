// One batch of online learning.

import { checkList, outOfRange } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import { OwnTable } from "../data/foreign.ts";
import { encodeLabels, type Label, type Labels, listLabels, putPositiveLast } from "../data/labels.ts";
import { readList } from "../data/lists.ts";
import { type RowOptions, readRowWeights } from "../data/outcomes.ts";
import { Random } from "../data/random.ts";
import type { Encoding } from "../features/encoding.ts";
import { extendEncoding } from "../features/extend.ts";
import { findCentre } from "../kernel/centre.ts";
import type { Reducer } from "../kernel/reducer.ts";
import { SumLevel } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import { inWorkspace, type Vector, type Workspace } from "../kernel/workspace.ts";
import { divergenceError, startDescent } from "../solver/descent.ts";
import { Objective } from "../solver/objective.ts";
import { type Batch, isOffCentre, learnBatch, type Moments } from "../solver/online.ts";
import type { Point } from "../solver/point.ts";
import { hasClasses, reencode } from "./carry-over.ts";
import { summarise } from "./class-summary.ts";
import { type Experience, Fitted } from "./fitted.ts";
import { readTable, withEncoding } from "./inputs.ts";
import type { Settings } from "./options.ts";
import { checkOffsetGiven } from "./predict.ts";
import { initialWeights, Monitor, mixedOrder, pose } from "./train.ts";
import { isCentred, TrainingSet } from "./training-set.ts";

export interface PartialFitOptions<L extends Label = Label> extends RowOptions {
  /** Every label that will ever occur. Needed on the first call, unless its batch has them all. */
  classes?: Labels<L>;
}

export function* fitBatch<L extends Label>(
  X: unknown,
  y: unknown,
  options: PartialFitOptions<L>,
  settings: Settings,
  before: Fitted<L> | undefined,
): Steps<Fitted<L>> {
  if (settings.classWeight === "balanced") {
    throw outOfRange("classWeight", "weights by label, since partialFit cannot know the balance", "balanced");
  }
  if (settings.standardize)
    throw inputError(
      RangeError,
      "standardize",
      "expected false, since partialFit cannot know the columns' deviations, got true",
    );
  checkOffsetGiven(before?.needsOffset, options);
  const classes = settleClasses(options.classes, before, settings.positive);
  if (
    !classes &&
    options.trials === undefined &&
    encodeLabels("y", readList("y", y) as Labels).classes.length === 1
  )
    throw inputError(
      RangeError,
      "classes",
      "expected every label that will occur, since the first batch has only one",
    );
  // At a mean of 1 in each batch, a lone row's weight would do nothing to a step of descent.
  const weightScale = settings.learningRate === undefined ? undefined : 1;
  const learnFrom = (rows: unknown, encoding?: Encoding, known?: Fitted<L>): Steps<Fitted<L>> => {
    const shape = { classes, columnCount: known?.columnCount, encoding };
    return takeBatch(new TrainingSet(rows, y, options, settings, shape, weightScale), settings, known);
  };
  if (!before) return yield* withEncoding({ X, options }, settings, undefined, learnFrom);
  const { encoding } = before;
  const table = encoding && !encoding.isPlain && readTable("X", X, encoding.columnNames);
  if (!table) return yield* learnFrom(X, encoding, before);
  const weights = readRowWeights(options, table.rowCount);
  const extended = extendEncoding({ argument: "X", table, weights }, encoding);
  return yield* learnFrom(new OwnTable(table), extended, reencode(before, extended));
}

/** One call's batch, and where it stands among the others. */
interface Turn {
  set: TrainingSet;
  settings: Settings;
  before: Fitted | undefined;
  iteration: number;
  /** Of all rows so far, with this batch. */
  weight: number;
}

interface Learned {
  objective: Objective;
  point: Point;
  weights: Float64Array;
  experience: Experience;
}

function* takeBatch<L extends Label>(
  set: TrainingSet<L>,
  settings: Settings,
  before: Fitted<L> | undefined,
): Steps<Fitted<L>> {
  const { totalWeight } = set.weighting;
  const hasRate = settings.learningRate !== undefined;
  // Batches are counted from the last ordinary fit, which leaves no moments.
  const isFirst = !before || (!hasRate && !before.experience?.moments);
  const iteration = isFirst ? 1 : before.report.iterations + 1;
  const weight = (before ? (before.experience?.weight ?? totalWeight) : 0) + totalWeight;
  const turn = { set, settings, before, iteration, weight };
  const learn: Learn = hasRate ? (workspace) => runEpoch(workspace, turn) : yield* prepareExactStep(turn);
  return yield* inWorkspace(settings, (workspace) => toFitted(set, turn, learn(workspace)));
}

function* toFitted<L extends Label>(
  set: TrainingSet<L>,
  { settings, iteration, before }: Turn,
  learning: Steps<Learned>,
): Steps<Fitted<L>> {
  const { objective, point, weights, experience } = yield* learning;
  const monitor = new Monitor(settings.onProgress);
  monitor.note(iteration, objective, point);
  const { history } = monitor;
  const report = {
    status: "stopped" as const,
    iterations: iteration,
    passes: Math.ceil(objective.rows.passes),
    objective: history[0].loss,
    history,
  };
  return new Fitted({
    classes: set.classes,
    weights,
    report,
    experience,
    encoding: set.encoding,
    needsOffset: before?.needsOffset || set.targets.offsets !== undefined,
  });
}

// The preparation changes the batch in place, so it stays outside a workspace, whose work may be run again.
type Learn = (workspace: Workspace) => Steps<Learned>;

function* prepareExactStep(turn: Turn): Steps<Learn> {
  const { set, before, weight } = turn;
  const known = before?.experience?.moments ?? {
    total: 0,
    means: new Float64Array(set.columnCount),
    spreads: new Float64Array(set.columnCount),
  };
  const { order, summary, sorted } = yield* summarise(set, before, weight);
  if (!sorted) set.dropUnusedColumns([0, ...offCentreColumns(known)]);
  return (workspace) => stepExactly(workspace, turn, { ...known, order, summary }, sorted);
}

type Step = Omit<Learned, "experience"> & { moments: Moments };

function* stepExactly(
  workspace: Workspace,
  turn: Turn,
  known: Moments,
  sorted: Batch["sorted"],
): Steps<Learned> {
  const { set, settings, before, iteration, weight } = turn;
  const share = shareOf(turn);
  const { rows, problem } = yield* pose(
    loadBatch(workspace, turn, known),
    set.weighting,
    set.terms,
    settings,
  );
  function* stepFrom(start: Float64Array | undefined, sorted?: Batch["sorted"]): Steps<Step> {
    const objective = new Objective(rows, problem(settings.C / (sorted?.share ?? share)));
    const weights = start?.slice() ?? new Float64Array(objective.outputCount * (set.columnCount + 1));
    const moments = { ...known, means: known.means.slice(), spreads: known.spreads.slice() };
    const batch = {
      columns: set.columns,
      terms: { ...objective.problem.penalty, ...set.allTerms },
      share,
      count: iteration,
      sorted,
    };
    return { objective, point: yield* learnBatch(objective, weights, moments, batch), weights, moments };
  }
  // The quadratic runs on beside the summary, so that a stream that only looked sorted loses nothing.
  const plain = yield* stepFrom(before?.experience?.moments?.summary?.fallback ?? before?.weights);
  const { objective, point, weights } = sorted ? yield* stepFrom(before?.weights, sorted) : plain;
  const { moments } = plain;
  moments.summary &&= { ...moments.summary, fallback: sorted && plain.weights };
  if (![moments, ...(moments.summary?.classes ?? [])].every(({ spreads }) => spreads.every(Number.isFinite)))
    throw outOfRange("sampleWeight", "a total so far whose products with X do not overflow", weight);
  return { objective, point, weights, experience: { weight, moments } };
}

function* runEpoch(workspace: Workspace, turn: Turn): Steps<Learned> {
  const { set, settings, before, weight } = turn;
  const { rows, problem } = yield* pose(loadBatch(workspace, turn), set.weighting, set.terms, settings);
  const objective = new Objective(rows, problem(settings.C / shareOf(turn)));
  const state = startDescent(objective, settings, 1 / rows.rowCount);
  const point = objective.newPoint();
  objective.setStart(state.weights, before?.weights ?? initialWeights(objective, settings));
  const known = before?.experience?.descent;
  if (known) {
    state.mean.set(known.mean);
    state.square.set(known.square);
    state.decays = known.decays;
  }
  const random = settings.shuffle ? new Random(seedOf(turn)) : undefined;
  yield* rows.reduce({ kind: "epoch", state, batchSize: settings.batchSize, random });
  point.model.set(state.weights);
  yield* objective.evaluate(point, SumLevel.Loss);
  if (!Number.isFinite(point.value)) {
    set.rows.checkCells();
    throw divergenceError(settings.learningRate as number, `the loss diverged to ${point.value}`);
  }
  const experience: Experience = { weight };
  if (settings.optimizer !== "plain")
    experience.descent = { mean: state.mean.slice(), square: state.square.slice(), decays: state.decays };
  return { objective, point, weights: objective.toUncentred(point.model), experience };
}

function shareOf({ set, weight }: Turn): number {
  return set.weighting.totalWeight / weight;
}

function seedOf({ settings, iteration }: Turn): number {
  return settings.seed + iteration;
}

function loadBatch(workspace: Workspace, turn: Turn, known?: Moments): Reducer {
  const { set, settings } = turn;
  const order = mixedOrder(set.rows.rowCount, { ...settings, seed: seedOf(turn) });
  const centre = isCentred(settings) ? findCentre(workspace, set.rows, set.targets.weights) : undefined;
  if (centre && known && known.total > 0) centreOnPast(centre, known, set);
  return set.load(workspace, { centre, order });
}

/** The prior is diagonal around the earlier rows' centre. Around a small batch's own, its fit would crawl. */
function centreOnPast(centre: Vector, moments: Moments, { rows, columns }: TrainingSet): void {
  for (let place = 0; place < centre.length; place++) {
    // A sparse column with gaps cannot be centred.
    if (rows.isSparse && centre[place] === 0) continue;
    const column = columns?.[place] ?? place;
    const mean = isOffCentre(moments, column) ? moments.means[column] : 0;
    centre[place] = rows.isFloat32 ? Math.fround(mean) : mean;
  }
}

function settleClasses<L extends Label>(
  given: Labels<L> | undefined,
  before: Fitted<L> | undefined,
  positive: Label | undefined,
): L[] | undefined {
  if (given === undefined) return before?.classes;
  const { classes: sorted } = encodeLabels("classes", checkList("classes", given) as Labels<L>);
  if (sorted.length < 2) throw outOfRange("classes", "at least two labels", sorted.length);
  const classes = putPositiveLast(sorted, positive);
  if (before && !hasClasses(before, classes)) {
    throw inputError(
      RangeError,
      "classes",
      `expected ${listLabels(before.classes)}, as before, got ${listLabels(classes)}`,
    );
  }
  return classes;
}

function offCentreColumns(moments: Moments): number[] {
  const columns: number[] = [];
  for (let column = 0; column < moments.means.length; column++)
    if (isOffCentre(moments, column)) columns.push(column);
  return columns;
}
