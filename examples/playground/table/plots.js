import * as Plot from "@observablehq/plot";

const COLOUR = "var(--positive)";
const DIAGONAL = [
  [0, 0],
  [1, 1],
];

/** Both curves are shares against shares, and are read against the diagonal. */
function sharePlot({ x, y, width, marks }) {
  const axis = { domain: [0, 1], ticks: 5, tickFormat: ".0%", grid: true, labelArrow: false };
  return Plot.plot({
    width,
    height: Math.min(width, 340),
    marginLeft: 44,
    marginTop: 28,
    marginBottom: 36,
    style: { color: "var(--faint)", fontSize: "11px" },
    ariaLabel: `${y} against ${x}`,
    x: { ...axis, label: x },
    y: { ...axis, label: y },
    r: { range: [2, 9] },
    marks: [Plot.line(DIAGONAL, { strokeWidth: 1, strokeDasharray: "4 4" }), ...marks],
  });
}

/** @param {[number, number][]} points @param {number} width */
export function rocPlot(points, width) {
  return sharePlot({
    x: "false positive rate",
    y: "true positive rate",
    width,
    marks: [
      Plot.areaY(points, { x: "0", y2: "1", y1: 0, fill: COLOUR, fillOpacity: 0.1 }),
      Plot.line(points, { stroke: COLOUR, strokeWidth: 2, className: "curve" }),
    ],
  });
}

/** @param {ReturnType<import("logit-wasm").calibrationCurve>} curve @param {number} width */
export function calibrationPlot({ meanProbability: x, fractionPositive: y, counts }, width) {
  return sharePlot({
    x: "predicted probability",
    y: "observed share; larger dots hold more rows",
    width,
    marks: [
      Plot.line(counts, { x, y, stroke: COLOUR, strokeWidth: 2 }),
      Plot.dot(counts, { x, y, r: counts, fill: COLOUR, stroke: "var(--card)" }),
    ],
  });
}
