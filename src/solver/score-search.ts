// Newton's method on the length of a step and on the biases, from the scores that a trail keeps.
// With many classes, no preconditioner foresees what a step does to the biases. Mending them within the pass saves a
// third of the passes or more.

import type { TrailStep } from "../kernel/requests.ts";
import type { Steps } from "../kernel/steps.ts";
import { temporary } from "../kernel/vector-program.ts";
import type { Vector } from "../kernel/workspace.ts";
import type { Objective } from "./objective.ts";
import type { Point } from "./point.ts";

const MOST_TRIALS = 12;
/** A move that expects less than this share of the gain so far is taken on trust, and is the last. */
const TRUSTED_SHARE = 0.1;
/** How far one move may go: the length by this factor, and a bias by this much. */
const MOST_STRETCH = 3;
const MOST_SHIFT = 2;
/** The biases' curvature is known only class by class, so they could seem to explain all of the length's. */
const LEAST_OWN_CURVATURE = 0.2;

export class ScoreSearch {
  /** A shift of each bias, and then a length. */
  readonly step: Vector;
  readonly #objective: Objective;

  constructor(objective: Objective) {
    this.#objective = objective;
    this.step = objective.workspace.vector(objective.outputCount + 1);
  }

  /** Finds a `step` along `direction` from the trail's point. Returns false if it found no way down. */
  *run(from: Point, direction: Vector, slope: number): Steps<boolean> {
    const { step } = this;
    const objective = this.#objective;
    const { program, penalty, outputCount, precision, problem } = objective;
    const [ridgeSlope, ridgeCurvature] = yield* program
      .multiply(temporary, 1, direction, penalty.l2)
      .dot(temporary, from.model)
      .dot(temporary, direction)
      .run();
    let best = { step: new Float64Array(step.length), rise: 0 };
    step.fill(0)[outputCount] = 1;

    for (let trial = 0; trial < MOST_TRIALS; trial++) {
      const length = step[outputCount];
      const at = yield* objective.weighStep(step, trial === 0 ? direction : undefined);
      const rise = at.loss - from.loss + length * (ridgeSlope + (length * ridgeCurvature) / 2);
      if (!(rise <= best.rise + from.value * precision.limits.noise)) {
        // Back to the minimum of a parabola, or most of the way to the best trial.
        const toMinimum = Math.min(0.5, Math.max(0.1, 0.5 / (1 - rise / (slope * length)) || 0));
        const share = best.rise < 0 ? 0.3 : toMinimum;
        for (const [entry, near] of best.step.entries()) step[entry] = near + share * (step[entry] - near);
        continue;
      }
      best = { step: step.slice(), rise: Math.min(rise, best.rise) };
      const biases = problem.fitIntercept ? at.biases : [];
      // Each bias moves as if the others stayed, so two classes that only meet each other would swing for ever.
      for (const bias of biases) bias.curvature *= 1 + 0.5 / (outputCount - 1) + trial / 10;
      const gain = addNewtonMove(step, {
        slope: at.slope + ridgeSlope + length * ridgeCurvature,
        curvature: at.curvature + ridgeCurvature,
        biases,
      });
      if (Math.abs(gain) < TRUSTED_SHARE * Math.max(-rise, (-slope * length) / 2)) return true;
    }
    step.set(best.step);
    return best.rise < 0;
  }

  /** Bends `direction` so that the step's length along it is the whole step. Returns what that adds to its slope. */
  addShifts(direction: Vector, { gradient }: Point): number {
    const { outputCount, width } = this.#objective;
    let slope = 0;
    for (let output = 0; output < outputCount; output++) {
      const [bias, shift] = [(output + 1) * width - 1, this.step[output] / this.step[outputCount]];
      direction[bias] += shift;
      slope += shift * gradient[bias];
    }
    return slope;
  }
}

/** Eliminates the biases, and solves for the length. Returns the gain that it expects. */
function addNewtonMove(step: Vector, { slope, curvature, biases }: Omit<TrailStep, "loss">): number {
  const length = step[step.length - 1];
  let [ownSlope, ownCurvature] = [slope, curvature];
  for (const bias of biases) {
    ownSlope -= (bias.across * bias.slope) / bias.curvature || 0;
    ownCurvature -= (bias.across * bias.across) / bias.curvature || 0;
  }
  const wanted = length - ownSlope / Math.max(ownCurvature, LEAST_OWN_CURVATURE * curvature);
  const move = Math.min(length * MOST_STRETCH, Math.max(length / MOST_STRETCH, wanted)) - length || 0;
  step[step.length - 1] += move;
  let gain = (-slope * move) / 2;
  for (const [output, bias] of biases.entries()) {
    const free = -(bias.slope + bias.across * move) / bias.curvature;
    const shift = Math.min(MOST_SHIFT, Math.max(-MOST_SHIFT, free)) || 0;
    step[output] += shift;
    gain -= (bias.slope * shift) / 2;
  }
  return gain;
}
