import { percent } from "../../../src/report/wording.ts";
import { draw, write } from "../page.js";
import { curvePlot, surfacePlot } from "./plots.js";

/**
 * @param {import("./lesson.js").Lesson} lesson
 * @param {ReturnType<import("./lesson.js").Lesson["after"]>} [state] absent if the fit gave no model
 */
export function show(lesson, state) {
  const { isDescent, history, losses } = lesson;
  const errors = history.map(({ errorRate }) => errorRate);
  draw("surface", (width) => surfacePlot(lesson, state?.scores, width));
  draw("loss-curve", (width) => curvePlot(losses, { isDescent, colour: "var(--positive)" }, width));
  draw("error-curve", (width) =>
    curvePlot(errors, { isDescent, colour: "var(--negative)", tickFormat: ".1~%" }, width),
  );
  write({
    "step-name": isDescent ? "Epoch" : "Iteration",
    step: state?.report.iterations ?? history.length,
    "training-accuracy": state ? percent(state.trainingAccuracy) : "–",
    "held-out-accuracy": state ? percent(state.heldOutAccuracy) : "–",
    loss: losses.at(-1)?.toPrecision(3) ?? "–",
    "error-rate": errors.length > 0 ? percent(errors.at(-1)) : "–",
    code: lesson.code,
  });
}
