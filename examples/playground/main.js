import { startLearning } from "./learn/index.js";
import { prepareRace } from "./race/index.js";
import { prepareTable } from "./table/index.js";

const learning = startLearning();
prepareRace({ onStart: learning.pause });
prepareTable({ onStart: learning.pause });
