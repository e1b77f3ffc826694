import { explain, loadModel } from "logit-wasm/predict";
import saved from "./saved.js";
import { score } from "./score.js";

export default {
  test() {
    console.log(JSON.stringify(score(loadModel(saved.model), saved.X, explain)));
  },
};
