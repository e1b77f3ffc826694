import { explain, loadModel } from "./node_modules/logit-wasm/dist/predict.js";
import { report } from "./report.js";
import saved from "./saved.js";
import { score } from "./score.js";

report(async () => score(loadModel(saved.model), saved.X, explain));
