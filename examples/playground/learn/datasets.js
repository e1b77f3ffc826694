import { makeMoons } from "logit-wasm";
import { uniformSource } from "../random.js";

/** @typedef {{ X: number[][], y: number[] }} Points */

/** The points lie about within this distance of each axis. */
export const EXTENT = 1.6;
const TRAINING_ROWS = 240;
const ROWS = 340;

const polar = (radius, angle) => [radius * Math.cos(angle), radius * Math.sin(angle)];

/** @param {(label: number, uniform: () => number) => number[]} place @param {number} noise */
function scatter(place, noise) {
  const uniform = uniformSource(7);
  const normal = () => Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform());
  const y = Array.from({ length: ROWS }, (_, row) => row % 2);
  return { X: y.map((label) => place(label, uniform).map((value) => value + noise * normal())), y };
}

/** @type {Record<string, () => Points>} */
const SHAPES = {
  moons() {
    const { X, y } = makeMoons({ rows: ROWS, noise: 0.16 });
    return { X: X.map(([across, up]) => [(across - 0.5) * 0.85, (up - 0.25) * 1.15]), y };
  },
  rings: () => scatter((label, uniform) => polar(label ? 0.45 : 1.1, 2 * Math.PI * uniform()), 0.15),
  blobs: () => scatter((label) => (label ? [0.45, 0.35] : [-0.45, -0.35]), 0.4),
  quadrants: () =>
    scatter((label, uniform) => polar(0.95, Math.PI * (0.25 + label / 2 + Math.round(uniform()))), 0.3),
  spirals: () =>
    scatter((label, uniform) => {
      const along = Math.sqrt(uniform());
      return polar(0.1 + 1.3 * along, Math.PI * (2 * along + label));
    }, 0.08),
};

/** @param {string} name @returns {{ training: Points, heldOut: Points }} */
export function makeDataset(name) {
  const { X, y } = SHAPES[name]();
  const part = (start, end) => ({ X: X.slice(start, end), y: y.slice(start, end) });
  return { training: part(0, TRAINING_ROWS), heldOut: part(TRAINING_ROWS, ROWS) };
}
