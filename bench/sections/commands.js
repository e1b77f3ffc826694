// Each command at three sizes, beside pandas with scikit-learn or statsmodels.
import { commandCases } from "../cases.js";
import { racePrograms, withPrograms } from "../command.js";
import { prepareFile } from "../csv-files.js";
import { figure, startTable, times } from "../table.js";

export const run = () =>
  withPrograms(async ({ logit, python, model }) => {
    // The first saves the models that the next two read.
    const commands = {
      train: (data) => [data, "--target", "y", "--out", model],
      predict: (data) => [model, data],
      evaluate: (data) => [model, data],
      summary: (data) => [data, "--target", "y"],
    };
    const columns = {};
    for (const spec of commandCases) {
      const [data, cells] = [prepareFile(spec), {}];
      for (const [task, args] of Object.entries(commands)) {
        const [peer, own] = await racePrograms([() => python(task, data), () => logit(task, ...args(data))]);
        cells[task] = `${figure(1000 * own.seconds)} (${times(peer.seconds / own.seconds)})`;
      }
      columns[`${spec.bytes / 1e6} MB`] = (task) => cells[task];
    }
    const title = "Our ms, and how many times as fast as Python";
    Object.keys(commands).forEach(startTable(title, { Command: (task) => `\`logit ${task}\``, ...columns }));
  });
