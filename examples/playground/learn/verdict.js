// How a lesson is going, in a student's words.

import { LAST_STEP } from "./lesson.js";

const RECENT_EPOCHS = 20;
/** Mini-batches always leave a little jitter. In loss per row, and as a share of it. */
const [USUAL_JUMP, USUAL_SHARE] = [0.02, 0.1];
const SMALLER_STEPS = "Lower the learning rate.";

const ENDINGS = {
  converged: "Converged: this is the optimum.",
  separable: "The classes separate, so without a penalty there is no optimum.",
  stopped: `Finished ${LAST_STEP} epochs.`,
};

/** @typedef {{ text: string, isTrouble: boolean }} Verdict */

/** @param {import("./lesson.js").Lesson} lesson @param {string | false} ending the status, once it is over @returns {Verdict} */
export function judge({ isDescent, losses }, ending) {
  const recent = losses.slice(-RECENT_EPOCHS);
  const lowest = Math.min(...losses);
  const jumps = recent.filter((loss, at) => loss - recent[at - 1] > USUAL_JUMP + USUAL_SHARE * lowest);
  if (isDescent && jumps.length > 1)
    return {
      text: `The steps are too big: they overshoot, so the loss jumps about. ${SMALLER_STEPS}`,
      isTrouble: true,
    };
  return { text: ending ? (ENDINGS[ending] ?? "Stopped short of the optimum.") : "", isTrouble: false };
}

/** @param {import("logit-wasm").InputError} error @returns {Verdict} */
export function judgeFailure({ argument, message }) {
  const overshot = `The steps are too big: they overshoot, and the loss is worse than at the start. ${SMALLER_STEPS}`;
  return { text: argument === "learningRate" ? overshot : message, isTrouble: true };
}
