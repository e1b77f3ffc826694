import * as Plot from "@observablehq/plot";
import { EXTENT } from "./datasets.js";
import { GRID_SIZE, LAST_STEP } from "./lesson.js";

const CLASS_COLOURS = ["var(--negative)", "var(--positive)"];

// Contours are traced on the log odds, which interpolate smoothly where the probability jumps.
const logOdds = (probability) => Math.log(probability / (1 - probability));
const BAND_EDGES = [-1e300, ...[0.05, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 0.85, 0.95].map(logOdds)];

/** @param {number} edge the least log odds in the band */
function bandColour(edge) {
  const lean = BAND_EDGES.indexOf(edge) - (BAND_EDGES.length - 1) / 2;
  return `color-mix(in srgb, ${CLASS_COLOURS[lean > 0 ? 1 : 0]} ${Math.abs(lean) * 7}%, var(--card))`;
}

/** @param {import("./lesson.js").Lesson} lesson @param {number[] | undefined} scores @param {number} width */
export function surfacePlot({ data, options }, scores, width) {
  const grid = { width: GRID_SIZE, height: GRID_SIZE, x1: -EXTENT, y1: -EXTENT, x2: EXTENT, y2: EXTENT };
  // Contours close along the grid's edge, so the view stops short of it.
  const axis = { axis: null, domain: [-0.97 * EXTENT, 0.97 * EXTENT] };
  const colourOf = (points) => (_, row) => CLASS_COLOURS[points.y[row]];
  const r = width < 400 ? 3 : 4;
  return Plot.plot({
    width,
    height: width,
    margin: 0,
    x: axis,
    y: axis,
    color: { type: "identity" },
    ariaLabel: "The points, the probability of class 1 and the decision boundary",
    marks: [
      scores &&
        Plot.contour(scores, {
          ...grid,
          value: Plot.identity,
          thresholds: BAND_EDGES,
          fill: ({ value }) => bandColour(value),
        }),
      scores &&
        Plot.contour(scores, {
          ...grid,
          thresholds: [logOdds(options.threshold)],
          strokeWidth: 2,
          className: "cut",
        }),
      Plot.dot(data.heldOut.X, { r: r - 0.7, stroke: colourOf(data.heldOut), fill: "var(--card)" }),
      Plot.dot(data.training.X, {
        r,
        fill: colourOf(data.training),
        stroke: "var(--card)",
        strokeWidth: 0.8,
      }),
    ],
  });
}

/**
 * @param {number[]} values one for each step
 * @param {{ isDescent: boolean, colour: string, tickFormat?: string }} style
 * @param {number} width
 */
export function curvePlot(values, { isDescent, colour, tickFormat }, width) {
  const points = values.map((value, index) => [index + 1, value]);
  const x = isDescent
    ? { type: "log", domain: [1, LAST_STEP], ticks: [1, 10, 100, 1000], label: "epoch" }
    : { domain: [1, Math.max(10, values.length)], ticks: 5, label: "iteration" };
  const top = Math.max(0.01, ...values);
  // A diverging loss needs exponents, and room for them.
  const isHuge = top >= 1000;
  return Plot.plot({
    width,
    marginRight: 16,
    height: width < 240 ? 130 : 230,
    marginLeft: isHuge ? 68 : 44,
    marginTop: 12,
    marginBottom: 34,
    style: { color: "var(--faint)", fontSize: "11px" },
    x: { ...x, tickFormat: "d", labelArrow: false },
    y: {
      domain: [0, top],
      nice: true,
      grid: true,
      ticks: width < 240 ? 3 : 4,
      label: null,
      tickFormat: isHuge ? ".1~e" : tickFormat,
    },
    marks: [
      Plot.areaY(points, { x: "0", y: "1", fill: colour, fillOpacity: 0.1 }),
      Plot.line(points, { stroke: colour, strokeWidth: 2 }),
      Plot.dot(points.slice(-1), { fill: colour, r: 3.5 }),
    ],
  });
}
