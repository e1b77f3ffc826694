// From a CSV file to a saved model, against pandas and scikit-learn.
import { statSync } from "node:fs";
import { csvCases } from "../cases.js";
import { racePrograms, withPrograms } from "../command.js";
import { prepareFile } from "../csv-files.js";
import { exponential, figure, startTable, times } from "../table.js";

export const columns = {
  Case: ({ name }) => name,
  Program: ({ program }) => program,
  Seconds: ({ seconds }) => figure(seconds),
  "CPU seconds": ({ cpuSeconds }) => (cpuSeconds ? figure(cpuSeconds) : ""),
  "Peak MB": ({ peakMB }) => (peakMB ? figure(peakMB) : ""),
  Speed: ({ seconds, peer }) => times(peer.seconds / seconds),
  Memory: ({ peakMB, peer }) => (peakMB ? times(peakMB / peer.peakMB) : ""),
  "Gap to the better": ({ gap }) => (gap === undefined ? "" : exponential(gap)),
};

export const run = () =>
  withPrograms(async ({ logit, python, model }) => {
    const printRow = startTable("From a CSV file to a saved model, or to a file of predictions", columns);
    for (const spec of Object.values(csvCases)) {
      const data = prepareFile(spec);
      const name = `${figure(statSync(data).size / 1e6)} MB, ${spec.about}`;
      const train = (...flags) => logit("train", data, "--target", "y", "--out", model, ...flags);
      const [peer, whole, bare] = await racePrograms([
        () => python("train", data),
        train,
        () => train("--holdout", "0"),
      ]);
      const gaps = python("gaps", data);
      printRow({ name, program: "pandas, scikit-learn", ...peer, peer, gap: gaps.theirs });
      printRow({ name: "", program: "logit train", ...whole, peer, gap: gaps.ours });
      printRow({ name: "", program: "logit train --holdout 0", ...bare, peer, gap: gaps.ours });
      if (spec !== csvCases.short) continue;
      const [theirs, own] = await racePrograms([
        () => python("predict", data),
        () => logit("predict", model, data),
      ]);
      printRow({ name: "", program: "pandas, predict_proba", ...theirs, peer: theirs });
      printRow({ name: "", program: "logit predict", ...own, peer: theirs });
    }
  });
