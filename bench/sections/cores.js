// From 500 MB of CSV to a saved model, on one core and on all, against both of pandas's parsers.
import { csvCases } from "../cases.js";
import { racePrograms, withPrograms } from "../command.js";
import { prepareFile } from "../csv-files.js";
import { startTable } from "../table.js";
import { columns } from "./csv.js";

export const run = () =>
  withPrograms(async ({ logit, python, model }) => {
    const printRow = startTable("From a large CSV file to a saved model", columns);
    for (const spec of [csvCases.short, csvCases.full]) {
      const data = prepareFile(spec);
      const args = ["train", data, "--target", "y", "--out", model];
      const programs = {
        "pandas, scikit-learn": () => python("train", data),
        "pandas with pyarrow": () => python("train_by_pyarrow", data),
        "logit train, one core": () => logit.onOneCore(...args),
        "logit train --threads 1": () => logit(...args, "--threads", "1"),
        "logit train": () => logit(...args),
      };
      const results = await racePrograms(Object.values(programs));
      for (const [index, program] of Object.keys(programs).entries())
        printRow({ name: index ? "" : spec.about, program, ...results[index], peer: results[0] });
    }
  });
