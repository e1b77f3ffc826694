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
  /** The class that the stream last turned to, and how often it has turned back to one that it had left. */
  latest: number;
  returns: number;
}

export type Verdict = "sorted" | "undecided" | "mixed";

const WINDOW_ROWS = 32;
/** Windows grow with the stream, because runs that are short beside it do no harm. */
const WINDOW_SHARE = 1 / 4;
/** With no more returns than this, a stream may be sorted, with a class that has only just begun. */
const FEW_RETURNS = 4;
/** A rare class bunches by luck, which explains up to about this much times the root of the windows. */
const NOISE = 1.5;
/** Bars on the share of the labels' entropy that the window explains. */
const MIXED_SHARE = 0.03;
const SORTED_SHARE = 0.1;
/** Where classes keep returning, the quadratic does better than the summary up to this share. */
const DRIFT_SHARE = 0.34;
/** A class with this share of the rows can stand for them all. */
const DOMINANT_SHARE = 0.9;

const sum = (values: Float64Array): number => values.reduce((total, value) => total + value, 0);

export function emptyOrder(classCount: number): LabelOrder {
  const [closed, company, open] = [0, 1, 2].map(() => new Float64Array(classCount));
  return { windows: 0, closed, company, open, latest: 0, returns: 0 };
}

/** `counts` holds a batch's rows of each class. */
export function addLabels(order: LabelOrder, counts: Float64Array): LabelOrder {
  const grown = { ...order, open: order.open.map((rows, code) => rows + counts[code]) };
  for (const [code, rows] of counts.entries()) {
    if (rows === 0 || code === order.latest) continue;
    grown.latest = code;
    if (order.closed[code] + order.open[code] > 0) grown.returns++;
  }
  return sum(grown.open) < Math.max(WINDOW_ROWS, WINDOW_SHARE * sum(order.closed))
    ? grown
    : closeWindow(grown);
}

export function judgeOrder(order: LabelOrder): Steps<Verdict> {
  return inWorkspace({ threads: 1 }, (workspace) => judge(order, workspace));
}

/** Needs the workspace only for its logarithm. */
// biome-ignore lint/correctness/useYield: a workspace runs only generators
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
  explained -= NOISE * Math.sqrt(windows);
  if (order.returns <= FEW_RETURNS) return explained > SORTED_SHARE * entropy ? "sorted" : "undecided";
  // Many classes do not make the same drift less harmful, so the entropy counts up to 1 for each row.
  if (explained > DRIFT_SHARE * Math.min(entropy, rowCount)) return "sorted";
  return explained > MIXED_SHARE * entropy ? "undecided" : "mixed";
}

/** The class that has nearly all the rows, if the stream is long enough to tell. */
export function dominantClass(order: LabelOrder): { code: number; rows: number } | undefined {
  if (order.windows === 0) return undefined;
  const { closed } = closeWindow(order);
  const least = DOMINANT_SHARE * sum(closed);
  const code = closed.findIndex((rows) => rows > least);
  return code < 0 ? undefined : { code, rows: closed[code] };
}

function closeWindow(order: LabelOrder): LabelOrder {
  const { windows, closed, company, open } = order;
  const rowCount = sum(open);
  return {
    ...order,
    windows: windows + 1,
    closed: closed.map((rows, code) => rows + open[code]),
    company: company.map((known, code) => known + (open[code] * open[code]) / rowCount),
    open: new Float64Array(open.length),
  };
}
