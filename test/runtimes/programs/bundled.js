import { LogisticRegression } from "logit-wasm";
import { expectsThreads, report } from "./report.js";
import { runTrial } from "./trial.js";

report(() => runTrial({ LogisticRegression }, expectsThreads));
