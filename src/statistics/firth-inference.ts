// What a model with Firth's penalty can say about its rows, as R's logistf has it.

import { sum } from "../data/numbers.ts";
import { listVariances } from "../kernel/leverage.ts";
import { MemoryReducer, reduceBy } from "../kernel/reducer.ts";
import type { Steps } from "../kernel/steps.ts";
import { FirthObjective, type FirthPoint } from "../solver/firth.ts";
import { Information } from "../solver/information.ts";
import { Objective } from "../solver/objective.ts";
import type { Point } from "../solver/point.ts";
import { dot, type Minimum, minimiseByScoring, multiply } from "../solver/scoring.ts";
import { type Diagnosis, findRedundancy, MOST_DISTANCE } from "./diagnose.ts";
import { chiSquareTail, criticalValue } from "./distributions.ts";
import { inflationFactors } from "./inflation.ts";
import { CLOSE_DECREMENT, isSettled, MOST_ITERATIONS, Profile } from "./profile.ts";
import type { Loaded, Subject } from "./subject.ts";
import type { LikelihoodRatio } from "./summary.ts";
import type { Inference } from "./terms.ts";

export function* inferWithFirth(
  { weights, level }: Subject,
  { design, targets, objective, point, shapes: [shape] }: Loaded,
): Steps<Inference> {
  const firth = yield* FirthObjective.of(objective);
  const { kept } = firth;
  const found = { ...findRedundancy(firth.design), onBound: [] };
  if (!(yield* firth.design.isExactlyFlat()))
    return {
      diagnosis: { ...found, collinear: [], kind: "nearly-collinear", columns: found.collinear.flat() },
    };
  // The profiles take it that a redundant column has no weight, as after a fit.
  const given = yield* firth.evaluate(point.model.map((weight, unknown) => weight * kept[unknown]));
  const distance = given
    ? Math.sqrt(Math.max(0, dot(given.gradient, multiply(given.inverse, given.gradient))))
    : Infinity;
  if (
    !given ||
    given.model.some((weight, unknown) => weight !== point.model[unknown]) ||
    !(distance <= MOST_DISTANCE)
  )
    return { diagnosis: { ...found, kind: "off-optimum" } };

  const information = yield* Information.at(objective, point, shape, kept);
  const parameterCount = sum(kept);
  const diagnosis: Diagnosis = {
    ...found,
    kind: "optimum",
    information,
    separated: [],
    parameterCount,
    kept,
    distance,
  };
  const inflation = yield* inflationFactors(information);
  if (!weights.isLikelihood) return { diagnosis, inflation };

  // The penalty is like a further weight on each row, of its leverage.
  const leverages = yield* findLeverages(objective, point, given);
  const augmented = leverages.map((leverage, row) => (targets.weights?.[row] ?? 1) * (1 + leverage));
  const rows = new MemoryReducer(design, { ...targets, weights: augmented }, objective.precision);
  const inverse = yield* (yield* Information.at(
    new Objective(rows, objective.problem),
    point,
    shape,
    kept,
  )).inverse();
  const minimum = yield* minimiseByScoring(firth, given, {
    isClose: (_, decrement) => decrement <= CLOSE_DECREMENT ** 1.5,
    maxIterations: MOST_ITERATIONS,
  });
  return {
    diagnosis,
    inflation,
    covariance: inverse.map((entry) => entry / objective.problem.weightScale),
    ...(yield* profileAll(firth, minimum, level, found.collinear.flat())),
  };
}

/** For each unit of a row's weight. */
function* findLeverages(
  objective: Objective,
  { model }: Point,
  { inverse }: FirthPoint,
): Steps<Float64Array> {
  const { workspace, rows } = objective;
  const covariance = workspace.vector(inverse.length);
  covariance.set(inverse);
  const { variances, scores } = yield* reduceBy(rows, listVariances, { covariance, model });
  return variances.map((variance, row) => variance / (2 + 2 * Math.cosh(scores[row])));
}

function* profileAll(
  firth: FirthObjective,
  minimum: Minimum,
  level: number,
  skipped: number[],
): Steps<Pick<Inference, "profiles" | "likelihoodRatio">> {
  const { objective, kept } = firth;
  const { width, shape, problem } = objective;
  const bias = width - 1;
  // The model whose coefficients are all 0 still has what was taken from the offsets.
  const zeros = new Float64Array(width).fill(problem.offsets?.centre ?? 0, bias);
  const origin = yield* firth.evaluate(zeros);
  const reach = criticalValue(level);
  const profiles: Inference["profiles"] = [];
  for (let unknown = 0; unknown < width; unknown++) {
    if (!kept[unknown] || skipped.includes(unknown)) continue;
    const along = zeros.map((_, other) =>
      other === unknown ? 1 : unknown === bias ? -kept[other] * (shape.centre?.[other] ?? 0) : 0,
    );
    const profile = new Profile(firth, minimum, along);
    const [low, high] = [yield* profile.findEnd(-reach), yield* profile.findEnd(reach)];
    const statistic = yield* profile.test(origin, zeros[unknown]);
    profiles[unknown] = {
      p: statistic === undefined ? null : chiSquareTail(statistic, 1),
      ciLow: low === undefined ? null : low - zeros[unknown],
      ciHigh: high === undefined ? null : high - zeros[unknown],
    };
  }
  return { profiles, likelihoodRatio: origin && (yield* testAll(firth, minimum, origin)) };
}

/** The null model keeps the penalty of the whole one. */
function* testAll(
  firth: FirthObjective,
  minimum: Minimum,
  origin: FirthPoint,
): Steps<LikelihoodRatio | undefined> {
  const { kept } = firth;
  const bias = kept.length - 1;
  const { status, value } = yield* minimiseByScoring(firth, origin, {
    solve: ({ information }, vector) =>
      vector.map((entry, unknown) =>
        unknown === bias && kept[bias] ? entry / information[information.length - 1] : 0,
      ),
    isClose: isSettled,
    maxIterations: MOST_ITERATIONS,
  });
  if (status !== "converged") return undefined;
  const statistic = Math.max(0, 2 * (value - minimum.value));
  const df = sum(kept) - kept[bias];
  return { statistic, df, p: df > 0 ? chiSquareTail(statistic, df) : null };
}
