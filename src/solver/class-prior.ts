// The loss of earlier rows, as if each class were normal. Unlike a quadratic, it holds far from where they were met.
// A rival's lead z over a row's own class has mean m and variance v, and E softplus(z) ≈ κ·softplus(m/κ) with
// κ = √(1 + πv/8): the integral of the probit approximation (MacKay, 1992).

import type { Vector, Workspace } from "../kernel/workspace.ts";
import type { Objective, Prior } from "./objective.ts";
import type { Point } from "./point.ts";

/** In the user's units: Σ s, each column's mean and Σ s·(x − mean)², and the same for each pair, at `pairAt`. */
export interface ClassMoments {
  total: number;
  means: Float64Array;
  spreads: Float64Array;
  products?: Float64Array;
}

/** One class, on the objective's columns and in its weights. */
interface Cloud {
  code: number;
  weight: number;
  /** With 1 for the bias. */
  mean: Vector;
  variances: Vector;
  /** The covariance matrix by rows, where it is known. */
  covariances: Vector[] | undefined;
}

/** A row's curvature, for the preconditioner. */
const TYPICAL_CURVATURE = 0.05;
/** A ridge of this share of one row's curvature keeps the fit finite while a class is missing or apart. */
const FAINT_SHARE = 0.1;

/** For `other` < `column`. With `other` 0, it is also the number of pairs among that many columns. */
export function pairAt(column: number, other: number): number {
  return (column * (column - 1)) / 2 + other;
}

export class ClassPrior implements Prior {
  readonly curvatures: Vector;
  readonly #objective: Objective;
  readonly #clouds: Cloud[];
  readonly #faintRidge: number;
  readonly #lead: Vector;
  /** For each rival, the gradient of its term with respect to its lead. */
  readonly #slopes: Vector[];

  /** The objective must have all of the user's columns. */
  constructor(objective: Objective, classes: ClassMoments[]) {
    const { workspace, width } = objective;
    this.#objective = objective;
    this.#clouds = classes.flatMap((moments, code) =>
      moments.total > 0 ? [toCloud(objective, moments, code)] : [],
    );
    this.#lead = workspace.vector(width);
    this.#slopes = classes.map(() => workspace.vector(width));
    this.curvatures = workspace.vector(width);
    for (const { weight, mean, variances } of this.#clouds) {
      for (let column = 0; column < width; column++)
        this.curvatures[column] +=
          TYPICAL_CURVATURE * weight * (variances[column] + mean[column] * mean[column]);
    }
    this.#faintRidge = FAINT_SHARE / this.#clouds.reduce((sum, { weight }) => sum + weight, 1);
  }

  addTo(point: Point): void {
    const objective = this.#objective;
    const { workspace } = objective;
    // Of two classes, the first has no weights: its score is 0.
    const byClass = (vector: Vector): (Vector | undefined)[] =>
      objective.outputCount === 1 ? [undefined, vector] : objective.split(vector);
    const [models, gradients] = [byClass(point.model), byClass(point.gradient)];
    const add = (out: Vector | undefined, factor: number, x: Vector | undefined): void => {
      if (out && x) workspace.addScaled(out, out, factor, x);
    };
    const lead = this.#lead;
    for (const cloud of this.#clouds) {
      const rivals = [...models.keys()].filter((code) => code !== cloud.code);
      const losses = rivals.map((rival) => {
        lead.fill(0);
        add(lead, 1, models[rival]);
        add(lead, -1, models[cloud.code]);
        return expectedLoss(workspace, cloud, lead, this.#slopes[rival]);
      });
      // log(1 + Σ (exp(loss) − 1)), which is the softmax's loss where the variances are 0.
      const most = Math.max(...losses);
      const powers = losses.map((loss) => workspace.exp(loss - most));
      const total = powers.reduce((sum, power) => sum + power, (1 - rivals.length) * workspace.exp(-most));
      point.value += cloud.weight * (most + workspace.log(total));
      for (const [index, rival] of rivals.entries()) {
        const factor = (cloud.weight * powers[index]) / total;
        add(gradients[rival], factor, this.#slopes[rival]);
        add(gradients[cloud.code], -factor, this.#slopes[rival]);
      }
    }
    for (const [code, model] of models.entries()) {
      if (!model) continue;
      workspace.multiply(lead, this.#faintRidge, model, this.curvatures);
      add(gradients[code], 1, lead);
      point.value += workspace.dot(lead, model) / 2;
    }
  }
}

/** E softplus(lead·x) over the cloud. Writes its gradient to `slopeOut`. */
function expectedLoss(workspace: Workspace, cloud: Cloud, lead: Vector, slopeOut: Vector): number {
  workspace.multiply(slopeOut, 1, lead, cloud.variances);
  cloud.covariances?.forEach((row, column) => {
    slopeOut[column] = workspace.dot(row, lead);
  });
  const kappa = Math.sqrt(1 + (Math.PI / 8) * Math.max(0, workspace.dot(lead, slopeOut)));
  const score = workspace.dot(lead, cloud.mean) / kappa;
  // Exponentiate −|score| so that large scores cannot overflow.
  const small = workspace.exp(-Math.abs(score));
  const chance = (score > 0 ? 1 : small) / (1 + small);
  const softplus = Math.max(score, 0) + workspace.log(1 + small);
  workspace.multiply(slopeOut, ((softplus - score * chance) * Math.PI) / (8 * kappa), slopeOut);
  workspace.addScaled(slopeOut, slopeOut, chance, cloud.mean);
  return kappa * softplus;
}

function toCloud(
  { workspace, width, shape, problem }: Objective,
  { total, means, spreads, products }: ClassMoments,
  code: number,
): Cloud {
  const [mean, variances] = [workspace.vector(width), workspace.vector(width)];
  for (let column = 0; column < width - 1; column++) {
    mean[column] = means[column] - (shape.centre?.[column] ?? 0);
    variances[column] = spreads[column] / total;
  }
  mean[width - 1] = 1;
  let covariances: Vector[] | undefined;
  if (products) {
    const matrix = workspace.vector(width * width);
    for (let column = 0; column < width - 1; column++) {
      matrix[column * width + column] = variances[column];
      for (let other = 0; other < column; other++)
        matrix[column * width + other] = matrix[other * width + column] =
          products[pairAt(column, other)] / total;
    }
    covariances = Array.from(means, (_, column) => matrix.subarray(column * width, (column + 1) * width));
  }
  return { code, weight: total / problem.weightScale, mean, variances, covariances };
}
