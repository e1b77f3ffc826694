import * as library from "./node_modules/logit-wasm/dist/logit-wasm.min.js";
import { expectsThreads, report } from "./report.js";
import { runTrial } from "./trial.js";

report(() => runTrial(library, expectsThreads));
