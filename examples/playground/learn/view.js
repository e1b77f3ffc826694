import { percent } from "../../../src/report/wording.ts";
import { draw, write } from "../page.js";
import { curvePlot, surfacePlot } from "./plots.js";

/**
 * @param {import("./lesson.js").Lesson} lesson
 * @param {ReturnType<import("./lesson.js").Lesson["after"]>} state
 */
export function show(lesson, { report, scores, trainingAccuracy, heldOutAccuracy }) {
  const { isDescent, data } = lesson;
  const losses = report.history.map(({ loss }) => loss / data.training.y.length);
  const errors = report.history.map(({ errorRate }) => errorRate);
  draw("surface", (width) => surfacePlot(lesson, scores, width));
  draw("loss-curve", (width) => curvePlot(losses, { isDescent, colour: "var(--positive)" }, width));
  draw("error-curve", (width) =>
    curvePlot(errors, { isDescent, colour: "var(--negative)", tickFormat: ".1~%" }, width),
  );
  write({
    "step-name": isDescent ? "Epoch" : "Iteration",
    step: report.iterations,
    "training-accuracy": percent(trainingAccuracy),
    "held-out-accuracy": percent(heldOutAccuracy),
    code: lesson.code,
  });
}
