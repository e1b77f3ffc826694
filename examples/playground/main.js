import { startLearning } from "./learn/index.js";
import { prepareRace } from "./race/index.js";

const learning = startLearning();
prepareRace({ onStart: learning.pause });
