// What each extension of the objective costs, against a fit without it and against glum.
import { optionCases } from "../cases.js";
import { timeFits } from "../fitter.js";
import { racePeers } from "../peers.js";
import { TARGET_GAP } from "../referee.js";
import { figure, startTable, timeAndGap, times } from "../table.js";

export async function run(settings) {
  const results = await timeFits(
    Object.keys(optionCases).map((name) => ({ name })),
    settings,
  );
  const [plain] = results;
  const { rows, cols, dtype } = optionCases[plain.name];
  const printRow = startTable(`Extensions of the objective, ${figure(rows)} × ${cols} ${dtype}`, {
    Case: ({ name }) => name,
    "Our ms (gap)": (ours) => ours.failure ?? timeAndGap(ours),
    Passes: ({ passes }) => (passes ? Number(passes.toFixed(1)) : ""),
    "Ours ÷ plain": ({ ms }) => (ms && plain.ms ? times(ms / plain.ms) : ""),
    ...(!settings.oursOnly && {
      "glum ms (gap)": ({ glum, reused }) => (glum ? timeAndGap({ ...glum, reused }) : "missed the gap"),
      "Ours ÷ glum": ({ ms, glum }) => (ms && glum ? times(ms / glum.ms) : ""),
    }),
  });
  if (!results.every(({ gap }) => gap <= TARGET_GAP)) process.exitCode = 1;
  return results.map((ours) => {
    const { fastest, reused } = settings.oursOnly ? {} : racePeers(ours.name, settings, "glum");
    return printRow({ ...ours, glum: fastest, reused });
  });
}
