// Tells a stream that is sorted by label from a mixed one, by whether rows arrive in the company of their own class.
// The order within a batch does no harm, so a window is made of whole batches.

import type { Steps } from "../kernel/steps.ts";
import { inWorkspace, type Workspace } from "../kernel/workspace.ts";

export interface LabelOrder {
  /** How many windows have closed. */
  windows: number;
  /** For each class, its rows in the closed windows, and their sum of the class's share of the window. */
  closed: Float64Array;
  company: Float64Array;
  /** For each class, its rows in the window that is still open. */
  open: Float64Array;
}

export type Verdict = "sorted" | "undecided" | "mixed";

const WINDOW_ROWS = 32;
/** Windows grow with the stream, because runs that are short beside it do no harm. */
const WINDOW_SHARE = 1 / 4;
/** Bars on the share of the labels' entropy that the window explains. */
const SORTED_SHARE = 0.1;
const MIXED_SHARE = 0.03;
/** The evidence that a stream is mixed. A class with fewer rows would look mixed even if it had only just begun. */
const LEAST_WINDOWS = 8;
const CLASS_ROWS_PER_WINDOW = 3;

const sum = (values: Float64Array): number => values.reduce((total, value) => total + value, 0);

export function emptyOrder(classCount: number): LabelOrder {
  const [closed, company, open] = [0, 1, 2].map(() => new Float64Array(classCount));
  return { windows: 0, closed, company, open };
}

/** `counts` holds a batch's rows of each class. */
export function addLabels(order: LabelOrder, counts: Float64Array): LabelOrder {
  const grown = { ...order, open: order.open.map((rows, code) => rows + counts[code]) };
  return sum(grown.open) < Math.max(WINDOW_ROWS, WINDOW_SHARE * sum(order.closed))
    ? grown
    : closeWindow(grown);
}

export function judgeOrder(order: LabelOrder): Steps<Verdict> {
  return inWorkspace({ threads: 1 }, (workspace) => judge(order, workspace));
}

/** Needs the workspace only for its logarithm. */
function* judge(order: LabelOrder, workspace: Workspace): Steps<Verdict> {
  const { windows, closed, company } = sum(order.open) > 0 ? closeWindow(order) : order;
  const rowCount = sum(closed);
  let [explained, entropy] = [0, 0];
  for (const [code, rows] of closed.entries()) {
    if (rows === 0) continue;
    const share = rows / rowCount;
    // Even in shuffled rows, each is its own company.
    const byChance = share + ((1 - share) * windows) / rowCount;
    explained += rows * workspace.log(company[code] / rows / byChance);
    entropy -= rows * workspace.log(share);
  }
  if (explained > SORTED_SHARE * entropy) return "sorted";
  const isKnown = windows >= LEAST_WINDOWS && closed.every((rows) => rows >= CLASS_ROWS_PER_WINDOW * windows);
  return isKnown && explained < MIXED_SHARE * entropy ? "mixed" : "undecided";
}

function closeWindow({ windows, closed, company, open }: LabelOrder): LabelOrder {
  const rowCount = sum(open);
  return {
    windows: windows + 1,
    closed: closed.map((rows, code) => rows + open[code]),
    company: company.map((known, code) => known + (open[code] * open[code]) / rowCount),
    open: new Float64Array(open.length),
  };
}
