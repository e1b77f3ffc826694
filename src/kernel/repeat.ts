import type { RowSet } from "./data.ts";
import type { Workspace } from "./workspace.ts";

/** One chunk's rows, `times` over, for a job in sequence. They must be loaded already. On small data, setting up each pass would cost more than the pass. */
export function repeatChunk({ kernel }: Workspace, rows: RowSet, times: number): RowSet {
  return {
    ...rows,
    rowCount: rows.rowCount * times,
    visit: (job) =>
      rows.visit({
        ...job,
        prepare(task, rowCount) {
          job.prepare(task, rowCount);
          // The visit itself runs it the last time.
          for (let time = 1; time < times; time++) kernel.runTask(task * 4);
        },
      }),
  };
}
