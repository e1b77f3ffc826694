import * as Plot from "@observablehq/plot";

/** @param {number} count */
export const millions = (count) => `${(count / 1e6).toFixed(count < 1e7 ? 1 : 0)} M`;

/** @param {{ name: string, speed: number, colour: string }[]} results @param {number} width */
export function speedPlot(results, width) {
  return Plot.plot({
    width,
    height: 40 + 50 * results.length,
    margin: 0,
    marginTop: 40,
    marginRight: 56,
    style: { fontSize: "13px" },
    x: { axis: null },
    y: { axis: null, padding: 0, domain: results.map(({ name }) => name) },
    color: { type: "identity" },
    marks: [
      Plot.text(["Million rows a second, in descent"], {
        frameAnchor: "top-left",
        dy: -20,
        fontWeight: 600,
      }),
      Plot.barX(results, { x: "speed", y: "name", fill: "colour", insetTop: 24, insetBottom: 8, r: 4 }),
      Plot.text(results, { y: "name", text: "name", frameAnchor: "left", dy: -14, fill: "var(--faint)" }),
      Plot.text(results, {
        x: "speed",
        y: "name",
        text: ({ speed }) => millions(speed),
        textAnchor: "start",
        fontWeight: 600,
        dx: 6,
        dy: 8,
      }),
    ],
  });
}
