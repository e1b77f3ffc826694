// Rows that are not independent of each other, such as those of one person. The kernel needs each cluster's together.

import { checkList, wrongKind } from "../data/checks.ts";
import { at } from "../data/errors.ts";
import { checkLabel } from "../data/labels.ts";
import { readList } from "../data/lists.ts";

export interface Clusters {
  /** Of those with any weight. */
  count: number;
  /** The rows, cluster by cluster, where that is not their own order. */
  order: Uint32Array | undefined;
  /** In that order, 1 for each cluster's last row. */
  ends: Uint8Array;
}

export function readClusters(value: unknown, rowCount: number, weights: Float64Array | undefined): Clusters {
  const names = checkList("cluster", readList("cluster", value), rowCount);
  const codeOf = new Map<unknown, number>();
  const codes = new Uint32Array(rowCount);
  const sizes: number[] = [];
  const hasWeight: boolean[] = [];
  let isInOrder = true;
  for (let row = 0; row < rowCount; row++) {
    const name = names[row];
    let code = row > 0 && name === names[row - 1] ? codes[row - 1] : codeOf.get(name);
    if (code === undefined) {
      checkName(name, row, names[0]);
      code = sizes.push(0) - 1;
      codeOf.set(name, code);
      hasWeight.push(false);
    }
    isInOrder &&= code === sizes.length - 1;
    codes[row] = code;
    sizes[code]++;
    hasWeight[code] ||= weights?.[row] !== 0;
  }

  const ends = new Uint8Array(rowCount);
  let end = 0;
  const next = sizes.map((size) => {
    end += size;
    ends[end - 1] = 1;
    return end - size;
  });
  const order = isInOrder ? undefined : new Uint32Array(rowCount);
  for (let row = 0; order && row < rowCount; row++) order[next[codes[row]]++] = row;
  return { count: hasWeight.filter(Boolean).length, order, ends };
}

/** 7 and "7" would be two clusters, and all rows without a name one. */
function checkName(name: unknown, row: number, first: unknown): void {
  const place = at("cluster", { row });
  if (typeof name !== "bigint") checkLabel(place, name);
  if (typeof name !== typeof first) throw wrongKind(place, `a ${typeof first}, like those before it`, name);
  if (typeof name === "string" && name.trim() === "")
    throw wrongKind(place, "the name of the row's cluster", name, {
      advice: "Leave out the rows that have none",
    });
}
