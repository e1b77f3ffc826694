import * as library from "logit-wasm";
import { runTrial } from "./trial.js";

export default {
  async test() {
    console.log(JSON.stringify(await runTrial(library, false)));
  },
};
