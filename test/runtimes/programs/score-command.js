import saved from "./saved.js";
import { score } from "./score.js";

globalThis.WebAssembly = undefined;
const { explain, loadModel } = await import("logit-wasm/predict");
console.log(JSON.stringify(score(loadModel(saved.model), saved.X, explain)));
