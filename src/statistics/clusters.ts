// Rows that are not independent of each other, such as those of one person. The kernel needs each cluster's together.

import { checkList, wrongKind } from "../data/checks.ts";
import { at } from "../data/errors.ts";
import { readList } from "../data/lists.ts";
import { findReturn, numberNames, sortByKey } from "../datasets/groups.ts";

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
  const groups = numberNames("cluster", names);
  const { order, ends } = sortByKey(groups.ofRow, groups.count);
  const isLast = new Uint8Array(rowCount);
  let [count, first] = [0, 0];
  for (const end of ends) {
    const row = order[first];
    // All rows without a name would be one cluster.
    if (typeof names[row] === "string" && names[row].trim() === "")
      throw wrongKind(at("cluster", { row }), "the name of the row's cluster", names[row], {
        advice: "Leave out the rows that have none",
      });
    count += Number(!weights || order.subarray(first, end).some((own) => weights[own] > 0));
    isLast[end - 1] = 1;
    first = end;
  }
  return { count, order: findReturn(groups) < 0 ? undefined : order, ends: isLast };
}
