import * as library from "logit-wasm";
import { runTrial } from "./trial.js";

runTrial(library, true).then((result) => console.log(JSON.stringify(result)));
