// Usage: node bench/native/csv.js [case…]. From a CSV file to a saved model, against pandas and scikit-learn.
// Each time is that of a whole process, with the file in the page cache.
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { files, prepareFile } from "./csv-files.js";
import { raceProcesses } from "./measure.js";
import { requireModules, runNode, runPython } from "./processes.js";
import { exponential, figure, startTable, times } from "./table.js";

const cases = {
  short: { file: "short" },
  full: { file: "full" },
  text: { file: "text" },
  small: { file: "small" },
  predict: { file: "short", predicts: true },
};
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(cases);
const unknown = names.find((name) => !Object.hasOwn(cases, name));
if (unknown) throw new RangeError(`Expected one of ${Object.keys(cases).join(", ")}, got ${unknown}`);
requireModules("LOGIT_PYTHON", ["pandas", "sklearn"]);

const printRow = startTable("From a CSV file to a saved model, or to a file of predictions", {
  Case: ({ name }) => name,
  Program: ({ program }) => program,
  Seconds: ({ seconds }) => figure(seconds),
  "CPU seconds": ({ cpuSeconds }) => figure(cpuSeconds),
  "Peak MB": ({ peakMB }) => figure(peakMB),
  Speed: ({ seconds, peer }) => times(peer.seconds / seconds),
  Memory: ({ peakMB, peer }) => times(peakMB / peer.peakMB),
  "Gap to the better": ({ gap }) => (gap === undefined ? "" : exponential(gap)),
});

const scratch = mkdtempSync(join(tmpdir(), "logit-csv-"));
try {
  const [ours, theirs, output] = ["model.json", "model.pickle", "output"].map((name) => join(scratch, name));
  for (const key of names) {
    const { file, predicts } = cases[key];
    const data = prepareFile(file);
    const name = `${key}: ${figure(statSync(data).size / 1e6)} MB, ${files[file].about}`;
    const logit = (...args) => runNode("csv-command.js", { args, output });
    const python = (task) => runPython("from_csv.py", { task, data, ours, theirs, output });
    const train = (...flags) => logit("train", data, "--target", "y", "--out", ours, ...flags);
    if (predicts) {
      train("--holdout", "0");
      python("train");
      const [peer, own] = raceProcesses([() => python("predict"), () => logit("predict", ours, data)]);
      printRow({ name, program: "pandas, scikit-learn", ...peer, peer });
      printRow({ name: "", program: "logit predict", ...own, peer });
      continue;
    }
    const [peer, whole, bare] = raceProcesses([() => python("train"), train, () => train("--holdout", "0")]);
    const gaps = python("gaps");
    printRow({ name, program: "pandas, scikit-learn", ...peer, peer, gap: gaps.theirs });
    printRow({ name: "", program: "logit train", ...whole, peer, gap: gaps.ours });
    printRow({ name: "", program: "logit train --holdout 0", ...bare, peer, gap: gaps.ours });
  }
} finally {
  rmSync(scratch, { recursive: true });
}
