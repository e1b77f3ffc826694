// A preconditioner for dense rows with too many unknowns for a Hessian. With many classes, each one's curvature lies
// in its own few rows. Two classes have one block, which takes up what their columns have in common.
// V is the data's leading principal directions, and among many classes one of its own. Along them, class k has a block
// Bₖ = Σ hᵢₖ·(Vᵀxᵢ)(Vᵀxᵢ)ᵀ + the ridge.
// Beyond them it has one number cₖ times the diagonal A, under which V is orthonormal:
//   Mₖ⁻¹ = (A⁻¹ − V·Vᵀ)/cₖ + V·Bₖ⁻¹·Vᵀ

import type { Moments } from "../data/moments.ts";
import { Random } from "../data/random.ts";
import {
  type Blocks,
  blockCycles,
  buildBlocks,
  packDirections,
  solveBlocks,
  spreadCurvatures,
} from "../kernel/class-blocks.ts";
import { keptLength } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import { temporary } from "../kernel/vector-program.ts";
import type { Vector } from "../kernel/workspace.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";
import { type Preconditioner, stepAgainstGradient } from "./preconditioner.ts";
import { stretchRidge } from "./ridge-stretch.ts";

/** The numbers of directions, with a class's own and the bias. Those past the number of columns are 0. */
const RANKS = [32, 64, 128];
/** The directions may cost this many passes at the start, and later this share of the passes so far. */
const FIRST_CREDIT = 1.2;
const CREDIT = 1 / 3;
/** With fewer, the shared directions have room for what sets each class apart. */
const CLASSES_FOR_OWN = 16;
const ROWS_FOR_DIRECTIONS = 2500;
/** Blocks take this many rows for each direction: as many as cost an eighth of a pass, or more as the fit goes on. */
const FEWEST_ROWS = 4;
const MOST_ROWS = 12;
/** The remainder's curvature is uneven, and its stiffer part sets the step. */
const REMAINDER_FACTOR = 3;
/** A is made early, and the rows' curvature goes on to fall to about this share. */
const LATER_SHARE = 0.15;
/** Under a weak ridge it falls much further. A and V are then made anew, in a fit that outlasts these iterations. */
const STALE_FALL = 30;
const SHORT_FIT = 20;
/**
 * A rare column counts as if this share of the rows held its largest cell, up to the median column.
 * Else its weights leap at first, and a weak ridge is slow to bring them back.
 */
const PEAK_SHARE = 0.02;

export class ClassBlocks implements Preconditioner {
  readonly #objective: Objective;
  #blocks: Blocks | undefined;
  #moments: Moments | undefined;
  #staleBelow = 0;
  readonly #peaks: Float64Array;
  /** Beyond the directions and under A: a row's mean square, and the ridge. */
  #remainder = { data: 0, ridge: 0 };

  constructor(objective: Objective) {
    this.#objective = objective;
    this.#peaks = new Float64Array(objective.shape.columnCount);
  }

  /** At a point that the last pass evaluated. */
  *update(point: Point, iterations: number): Steps<void> {
    const objective = this.#objective;
    const { workspace, rows, shape, outputCount, passCycles } = objective;
    const sampled = Math.min(1, ROWS_FOR_DIRECTIONS / rows.rowCount);
    const passesFor = (rank: number): number =>
      (rank * (0.5 + sampled)) / outputCount + (outputCount * blockCycles(rank)) / passCycles;
    const credit = Math.max(FIRST_CREDIT, CREDIT * iterations);
    const rank =
      RANKS.findLast(
        (wanted) =>
          2 * wanted <= Math.min(shape.columnCount, rows.rowCount / 2) && passesFor(wanted) <= credit,
      ) ?? RANKS[0];
    const isFirst = !this.#blocks;
    const isStale =
      point.totalCurvature < this.#staleBelow && passesFor(rank) < CREDIT * (iterations - SHORT_FIT);
    if (rank !== this.#blocks?.rank || isStale)
      yield* this.#findDirections(point, rank, Math.round(1 / sampled));
    const blocks = this.#blocks as Blocks;

    const affordable =
      (Math.max(1, iterations / 4) * rows.rowCount * shape.columnCount) / (2 * rank * rank * rank);
    blocks.sampledRows = rank * Math.min(MOST_ROWS, Math.max(FEWEST_ROWS, affordable));

    const { curvatures } = point.sums;
    for (const [output, curvature] of curvatures.entries())
      blocks.remainders[output] =
        1 / (REMAINDER_FACTOR * curvature * this.#remainder.data + this.#remainder.ridge);
    if (isFirst)
      spreadCurvatures(
        blocks,
        Array.from(curvatures, (curvature) => curvature / rows.rowCount),
      );
    yield* buildBlocks(workspace, blocks);
    if (isFirst) workspace.clear(blocks.curvatures);
    objective.keptCurvatures = blocks.curvatures;
  }

  apply(out: Vector, vector: Vector): Steps<void> {
    return solveBlocks(this.#objective.workspace, this.#blocks as Blocks, out, vector);
  }

  newtonStep(out: Vector, point: Point): Steps<number> {
    return stepAgainstGradient(this.#objective, this, out, point);
  }

  /** One step of subspace iteration, from the directions so far, the gradient's rows and random ones. */
  *#findDirections(point: Point, rank: number, every: number): Steps<void> {
    const objective = this.#objective;
    const { workspace, rows, width, outputCount, penalty, problem } = objective;
    const columnCount = width - 1;
    const old = this.#blocks;
    const isRough = objective.trail !== undefined;
    this.#moments ??= yield* rows.reduce({ kind: "moments", peaks: this.#peaks });
    const { total, means, sumsOfSquares } = this.#moments;
    const squares = sumsOfSquares.map((sum, column) => sum + total * means[column] * means[column]);
    const perWeight = (LATER_SHARE * point.totalCurvature) / outputCount / total;
    this.#staleBelow = point.totalCurvature / STALE_FALL;
    const blocks: Blocks = {
      rank,
      directions: workspace.vector(rank * width),
      projections: workspace.vector(keptLength(rows, rank)),
      curvatures: old?.curvatures ?? workspace.uncleared(keptLength(rows, outputCount)),
      ridge: workspace.vector(rank * rank),
      ownDirections: old?.ownDirections ?? workspace.vector(objective.length),
      ownProjections: old?.ownProjections ?? workspace.vector(keptLength(rows, outputCount)),
      ownRidges: old?.ownRidges ?? workspace.vector(outputCount),
      scales: old?.scales ?? workspace.vector(width),
      remainders: old?.remainders ?? workspace.vector(outputCount),
    };
    const { scales } = blocks;
    const inverses = workspace.vector(width);
    const diagonal = workspace.vector(width);
    const median = squares.map((square, column) => square / penalty.l2[column]).sort()[columnCount >> 1];
    const stretch = stretchRidge(objective, squares, perWeight);
    for (const [column, peak] of this.#peaks.entries()) {
      // A column may have no ridge, and be empty too.
      const floor = Math.min(PEAK_SHARE * rows.rowCount * peak, median * penalty.l2[column] || 0);
      diagonal[column] = perWeight * (squares[column] + floor) + stretch * penalty.l2[column] || 1;
      inverses[column] = 1 / diagonal[column];
      scales[column] = Math.sqrt(inverses[column]);
    }

    const directions = objective.split(blocks.directions);
    const principal = directions.slice(1, -1);
    const known = old ? objective.split(old.directions).slice(1, -1) : [];
    const gradients = objective.split(point.gradient).slice(1);
    const random = new Random(rank);
    for (const [index, direction] of principal.entries()) {
      const gradient =
        gradients[Math.floor((index - known.length) * Math.max(1, gradients.length / (rank - known.length)))];
      if (known[index]) direction.set(known[index]);
      else if (gradient) workspace.multiply(direction, 1, gradient, inverses);
      else
        for (let column = 0; column < columnCount; column++)
          direction[column] = (random.uniform() - 0.5) * scales[column];
      const size = Math.sqrt(workspace.dot(direction, direction));
      workspace.multiply(direction, size > 0 ? 1 / size : 0, direction);
    }
    const { all, products } = yield* rows.reduce({
      kind: "product",
      directions: blocks.directions,
      every,
      isRough: isRough && every <= 2,
    });
    for (const [index, product] of objective.split(products).slice(1, -1).entries())
      workspace.multiply(principal[index], 1, product, inverses);
    orthonormalise(objective, principal, diagonal);
    blocks.directions[blocks.directions.length - 1] = Number(problem.fitIntercept);
    blocks.panels = packDirections(workspace, blocks);

    const captured =
      (yield* rows.reduce({
        kind: "projection",
        directions: blocks.directions,
        keep: blocks.projections,
        isRough,
      })) -
      Number(problem.fitIntercept) * total;
    const pulled = objective.work.subarray(0, width);
    let capturedRidge = 0;
    for (const [row, direction] of principal.entries()) {
      workspace.multiply(pulled, 1, direction, penalty.l2);
      for (let column = row; column < principal.length; column++)
        blocks.ridge[(row + 1) * rank + column + 1] = workspace.dot(pulled, principal[column]);
      capturedRidge += blocks.ridge[(row + 1) * (rank + 1)];
    }
    // An empty column has no slope, and must not set the step of the others.
    const trace = (values: Float64Array): number =>
      squares.reduce(
        (sum, square, column) => (square > 0 ? sum + values[column] * inverses[column] : sum),
        0,
      );
    const beyond = (whole: number, part: number): number =>
      Math.max(whole - part, 1e-4 * whole) / Math.max(1, columnCount - principal.length);
    this.#remainder = {
      data: beyond(trace(squares), captured) / total,
      ridge: beyond(trace(penalty.l2), capturedRidge),
    };
    if (outputCount >= CLASSES_FOR_OWN) yield* findOwnDirections(objective, point, blocks);
    blocks.factors = workspace.uncleared(outputCount * rank * rank);
    this.#blocks = blocks;
    for (const block of [
      all,
      diagonal,
      inverses,
      old?.directions,
      old?.panels,
      old?.projections,
      old?.ridge,
      old?.factors,
    ])
      if (block) workspace.free(block);
  }
}

/** A class's own rows have much in common that V lacks. The data's gradient points along it, at any model. */
function* findOwnDirections(objective: Objective, point: Point, blocks: Blocks): Steps<void> {
  const { workspace, program, penalty, work, rows, trail } = objective;
  const { ownDirections: directions, ownRidges: byClass } = blocks;
  yield* program
    .multiply(temporary, 1, point.model, penalty.l2)
    .addScaled(work, point.gradient, -1, temporary)
    .run();
  blocks.remainders.fill(1);
  yield* solveBlocks(workspace, blocks, directions, work);
  yield* program.dot(directions, work).run();
  for (const output of byClass.keys())
    byClass[output] = 1 / Math.sqrt(program.dotOf(output) || Infinity) || 0;
  yield* program
    .multiply(directions, byClass, directions)
    .multiply(temporary, 1, directions, penalty.l2)
    .dot(temporary, directions)
    .run();
  for (const output of byClass.keys()) byClass[output] = program.dotOf(output);
  yield* rows.reduce({ kind: "projection", directions, keep: blocks.ownProjections, isRough: !!trail });
}

/** Modified Gram–Schmidt under a diagonal. A direction that those before it span becomes 0. */
function orthonormalise({ workspace, work, width }: Objective, directions: Vector[], diagonal: Vector): void {
  const weighted = work.subarray(0, width);
  const squareOf = (direction: Vector): number => {
    workspace.multiply(weighted, 1, direction, diagonal);
    return workspace.dot(weighted, direction);
  };
  const before = directions.map(squareOf);
  for (const [index, direction] of directions.entries()) {
    const square = squareOf(direction);
    const scale = square > 1e-14 * before[index] ? 1 / Math.sqrt(square) : 0;
    workspace.multiply(direction, scale, direction);
    for (let later = index + 1; later < directions.length; later++)
      workspace.addScaled(
        directions[later],
        directions[later],
        -scale * workspace.dot(weighted, directions[later]),
        direction,
      );
  }
}
