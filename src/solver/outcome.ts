import type { Point } from "./point.ts";

export type Status = "converged" | "iteration-limit" | "separable" | "stopped";

export interface Outcome {
  status: Status;
  point: Point;
}

/** Sees the point that each iteration reaches. Returns false to stop. */
export type Observer = (point: Point) => boolean;
