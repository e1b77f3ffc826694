import * as library from "../../dist/logit-wasm.min.js";
import { report } from "../../test/runtimes/programs/report.js";
import { tensorFlowEpochs } from "../tensorflow.js";
import { descentName, makeData, measure, medianTime } from "./workload.js";

report(async () => {
  const { tf } = globalThis;
  const cores = Number(new URLSearchParams(location.search).get("cores"));
  const data = makeData();
  const [ours, theirs] = [await measure(library, data, cores), {}];
  tf.wasm.setWasmPaths("/bench/node_modules/@tensorflow/tfjs-backend-wasm/dist/");
  tf.env().set("WASM_HAS_MULTITHREAD_SUPPORT", false);
  for (const { batchSize, rows, run } of await tensorFlowEpochs(tf, data)) {
    theirs[descentName(batchSize)] = ((await medianTime(run)) * 1e6) / rows;
  }
  return { ours, theirs };
});
