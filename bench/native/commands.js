// Each command at three sizes, beside pandas with scikit-learn or statsmodels. Each time is that of a whole process.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { files, prepareFile } from "./csv-files.js";
import { raceProcesses } from "./measure.js";
import { requireModules, runNode, runPython } from "./processes.js";
import { figure, startTable, times } from "./table.js";

requireModules("LOGIT_PYTHON", ["pandas", "sklearn", "statsmodels"]);
const scratch = mkdtempSync(join(tmpdir(), "logit-commands-"));
const [ours, theirs, output] = ["model.json", "model.pickle", "output"].map((name) => join(scratch, name));

// The first saves the models that the next two read.
const commands = {
  train: (data) => [data, "--target", "y", "--out", ours],
  predict: (data) => [ours, data],
  evaluate: (data) => [ours, data],
  summary: (data) => [data, "--target", "y"],
};

function compare(task, data) {
  const [peer, own] = raceProcesses([
    () => runPython("from_csv.py", { task, data, theirs, output }),
    () => runNode("csv-command.js", { args: [task, ...commands[task](data)], output }),
  ]);
  return `${figure(1000 * own.seconds)} (${times(peer.seconds / own.seconds)})`;
}

try {
  const columns = Object.keys(files)
    .filter((name) => name.startsWith("mixed"))
    .map((name) => {
      const cells = new Map(Object.keys(commands).map((task) => [task, compare(task, prepareFile(name))]));
      return [`${files[name].bytes / 1e6} MB`, (task) => cells.get(task)];
    });
  const printRow = startTable("Our ms, and how many times as fast as Python", {
    Command: (task) => `\`logit ${task}\``,
    ...Object.fromEntries(columns),
  });
  Object.keys(commands).forEach(printRow);
} finally {
  rmSync(scratch, { recursive: true });
}
