// Times the native libraries on one case.
import { availableParallelism } from "node:os";
import { remember } from "./cache.js";
import { requireModules, runPython } from "./processes.js";

export const fastestOf = (peers) => peers.filter((peer) => !peer.dropped).sort((a, b) => a.ms - b.ms)[0];

/** Returns every peer's result at each thread count, and the fastest. */
export function racePeers(folder, reusePeers) {
  return remember(folder, "peers", reusePeers, () => {
    requireModules("LOGIT_PYTHON", ["sklearn", "glum"]);
    requireModules("LOGIT_PYTHON_INTEL", ["sklearnex"]);
    const request = { folder, cores: availableParallelism() };
    const peers = runPython("field.py", { ...request, intel: false });
    const bestMs = fastestOf(peers)?.ms;
    peers.push(...runPython("field.py", { ...request, intel: true, bestMs }, "LOGIT_PYTHON_INTEL"));
    return { peers, fastest: fastestOf(peers) };
  });
}
