// Firth's method at three sizes, against R's logistf: the fit alone, and with every test and interval.
import { spawnSync } from "node:child_process";
import { loadCase, prepareCase, remember } from "../cache.js";
import { firthRows } from "../cases.js";
import { importLibrary } from "../library.js";
import { figure, startTable, times } from "../table.js";
import { medianMs } from "../timer.js";

// It warms up on a few rows, and then prints the milliseconds of one run.
const PROGRAM = `
given <- commandArgs(TRUE); rows <- as.integer(given[2]); cols <- as.integer(given[3])
X <- matrix(readBin(file.path(given[1], "X.bin"), "double", rows * cols), rows, byrow = TRUE)
y <- readBin(file.path(given[1], "y.bin"), "integer", rows)
invisible(logistf::logistf(y[1:200] ~ X[1:200, 1]))
setTimeLimit(elapsed = as.numeric(given[5]))
cat(tryCatch(1000 * system.time(logistf::logistf(y ~ X, pl = as.logical(given[4])))[["elapsed"]],
  error = function(error) if (grepl("time limit", conditionMessage(error))) Inf else stop(error)))`;

/** Null where it ran past the limit. */
function timeLogistf(folder, { rows, cols }, profiles, limitSeconds) {
  const args = ["-e", PROGRAM, folder, rows, cols, profiles, limitSeconds].map(String);
  const { status, stdout, stderr, error } = spawnSync("Rscript", args, { encoding: "utf8" });
  if (status !== 0) throw new Error(`Needs Rscript with logistf on the PATH: ${error ?? stderr}`);
  return { ms: stdout === "Inf" ? null : Number(stdout), limitSeconds };
}

export async function run({ seed, reusePeers, oursOnly, limitSeconds }) {
  const { LogisticRegression, summarize } = await importLibrary();
  const printRow = startTable("Firth's method, 20 float64 columns", {
    Rows: ({ rows }) => figure(rows),
    Work: ({ work }) => work,
    "Our ms": ({ ms }) => figure(ms),
    ...(!oursOnly && {
      "logistf ms": ({ peer }) =>
        `${peer.ms ? figure(peer.ms) : `over ${peer.limitSeconds} s`}${peer.reused ? " †" : ""}`,
      "logistf ÷ ours": ({ ms, peer }) =>
        peer.ms ? times(peer.ms / ms) : `over ${times((1000 * peer.limitSeconds) / ms)}`,
    }),
  });
  const results = [];
  for (const rows of firthRows) {
    const { folder } = prepareCase(`firth-${rows}`, seed);
    const { X, y } = loadCase(`firth-${rows}`, seed);
    const fit = () => new LogisticRegression({ firth: true }).fit(X, y);
    for (const [work, ours] of Object.entries({ fit, "fit and summary": () => summarize(fit(), X, y) })) {
      const ms = await medianMs(ours, { warmUpMs: 300, budgetMs: 300, leastRounds: 3 });
      const timePeer = () => timeLogistf(folder, X, ours !== fit, limitSeconds);
      const peer = oursOnly ? undefined : remember(folder, `logistf ${work}`, reusePeers, timePeer);
      results.push(printRow({ rows, work, ms, peer }));
    }
  }
  return results;
}
