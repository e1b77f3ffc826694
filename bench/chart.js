import { times } from "./table.js";

const [width, left, right, top, rowHeight] = [720, 140, 70, 44, 24];

/** An SVG with one bar for each `{ name, ratio }`, and a line where we are level with the peer. */
export function ratioChart(results) {
  const height = top + rowHeight * results.length + 28;
  const unit = (width - left - right) / Math.max(1, ...results.map(({ ratio }) => ratio));
  const x = (ratio) => Math.round(left + ratio * unit);
  const bars = results.map(({ name, ratio }, index) => {
    const y = top + index * rowHeight;
    return `<text x="${left - 8}" y="${y + 13}" text-anchor="end">${name}</text>
<rect x="${left}" y="${y}" width="${x(ratio) - left}" height="17" fill="#3b78c4"/>
<text x="${x(ratio) + 6}" y="${y + 13}">${times(ratio)}</text>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="13">
<title>Speed relative to the fastest native library</title>
<rect width="${width}" height="${height}" fill="white"/>
<text x="${left}" y="24" font-weight="bold">Fastest native library's time ÷ ours, to a gap of 1e-6</text>
${bars.join("\n")}
<path d="M${x(1)} ${top - 6}V${height - 26}" stroke="black" stroke-dasharray="3"/>
<text x="${x(1)}" y="${height - 10}" text-anchor="middle">level</text>
</svg>
`;
}
