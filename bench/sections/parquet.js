// From eight Parquet files to a saved model, against pandas with scikit-learn, and Spark MLlib in local mode.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { csvCases } from "../cases.js";
import { racePrograms, withPrograms } from "../command.js";
import { prepareFile } from "../csv-files.js";
import { requireModules, runPython } from "../processes.js";
import { startTable } from "../table.js";
import { columns } from "./csv.js";

export const run = () =>
  withPrograms(async ({ logit, python, model }) => {
    requireModules("LOGIT_PYTHON_SPARK", ["pyspark"]);
    const printRow = startTable("From Parquet files to a saved model", columns);
    const csv = prepareFile(csvCases.short);
    const data = `${csv}.parts`;
    if (!existsSync(data)) python("split", csv);
    const files = readdirSync(data).map((name) => join(data, name));
    const [peer, spark, own] = await racePrograms([
      () => python("train", data),
      () => runPython("spark.py", { data, saved: `${model}.spark` }, "LOGIT_PYTHON_SPARK"),
      () => logit("train", ...files, "--target", "y", "--out", model),
    ]);
    const gaps = python("gaps", data, { spark });
    printRow({
      name: csvCases.short.about,
      program: "pandas, scikit-learn",
      ...peer,
      peer,
      gap: gaps.theirs,
    });
    printRow({ name: "", program: "Spark MLlib", ...spark, peer, gap: gaps.spark });
    printRow({ name: "", program: "logit train", ...own, peer, gap: gaps.ours });
  });
