import { create } from "../page.js";

const TWO_PLACES = { minimumFractionDigits: 2, maximumFractionDigits: 2, signDisplay: "negative" };

/** Table rows that end in a size and its bar. @param {[cells: string[], size: number][]} entries the largest first */
export function barRows(entries) {
  return entries.map(([cells, size]) => {
    const bar = create("div");
    bar.className = size < 0 ? "bar against" : "bar";
    bar.style.width = `${50 * Math.abs(size / entries[0][1]) || 0}%`;
    const all = [...cells, size.toLocaleString("en", TWO_PLACES), bar];
    return create("tr", ...all.map((cell) => create("td", cell)));
  });
}
