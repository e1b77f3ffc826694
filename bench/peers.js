// Times the native libraries on one case.
import { availableParallelism } from "node:os";
import { optimumOf, prepareCase, remember } from "./cache.js";
import { requireModules, runPython } from "./processes.js";

export const fastestOf = (peers) => peers.filter((peer) => !peer.dropped).sort((a, b) => a.ms - b.ms)[0];

/** Returns every peer's result at each thread count, and the fastest. `only` names a single peer. */
export function racePeers(name, { seed, reusePeers, winnersOnly, limitSeconds }, only) {
  const { folder } = prepareCase(name, seed);
  const limitMs = 1000 * limitSeconds;
  const request = { folder, optimum: optimumOf(name, seed), cores: availableParallelism(), limitMs, only };
  const inField = (intel, more) =>
    runPython("field.py", { ...request, intel, ...more }, intel ? "LOGIT_PYTHON_INTEL" : "LOGIT_PYTHON");
  const { reused, ...race } = remember(folder, only ?? "peers", reusePeers || winnersOnly, () => {
    requireModules("LOGIT_PYTHON", ["sklearn", "glum"]);
    if (!only) requireModules("LOGIT_PYTHON_INTEL", ["sklearnex"]);
    const peers = inField(false);
    if (!only) peers.push(...inField(true, { bestMs: fastestOf(peers)?.ms }));
    return { peers, fastest: fastestOf(peers), limitMs };
  });
  const winner = race.fastest;
  if (!(winnersOnly && reused && winner)) return { ...race, reused };
  const peers = inField(winner.name.startsWith("Intel"), { only: winner.name, winner });
  return { peers, fastest: fastestOf(peers), limitMs };
}
