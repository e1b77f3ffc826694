import * as library from "../../dist/logit-wasm.min.js";
import { report } from "../../test/runtimes/programs/report.js";
import { measureTensorFlow } from "./tensorflow.js";
import { makeData, measure } from "./workload.js";

report(async () => {
  const plan = JSON.parse(new URLSearchParams(location.search).get("plan"));
  const data = makeData();
  return {
    ours: await measure(library, data, plan),
    theirs: await measureTensorFlow(globalThis.tf, data, plan),
  };
});
