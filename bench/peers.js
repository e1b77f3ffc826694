// Times the native libraries on one case.
import { availableParallelism } from "node:os";
import { optimumOf, prepareCase, remember } from "./cache.js";
import { requireModules, runPython } from "./processes.js";

export const fastestOf = (peers) => peers.filter((peer) => !peer.dropped).sort((a, b) => a.ms - b.ms)[0];

/** Returns every peer's result at each thread count, and the fastest. `only` names a single peer. */
export function racePeers(name, { seed, reusePeers, limitSeconds }, only) {
  const { folder } = prepareCase(name, seed);
  return remember(folder, only ?? "peers", reusePeers, () => {
    requireModules("LOGIT_PYTHON", ["sklearn", "glum"]);
    if (!only) requireModules("LOGIT_PYTHON_INTEL", ["sklearnex"]);
    const limitMs = 1000 * limitSeconds;
    const request = { folder, optimum: optimumOf(name, seed), cores: availableParallelism(), limitMs, only };
    const peers = runPython("field.py", { ...request, intel: false });
    const bestMs = fastestOf(peers)?.ms;
    if (!only)
      peers.push(...runPython("field.py", { ...request, intel: true, bestMs }, "LOGIT_PYTHON_INTEL"));
    return { peers, fastest: fastestOf(peers), limitMs };
  });
}
