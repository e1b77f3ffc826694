// Plays a lesson step by step, and starts again when a control moves.

import { element, onResize, write } from "../page.js";
import { readChoices, setUpControls } from "./controls.js";
import { LAST_STEP, Lesson } from "./lesson.js";
import { show } from "./view.js";

const EPOCH_MILLISECONDS = 30;
const ITERATION_MILLISECONDS = 300;
/** Descent slows down, so the frames take ever more epochs. */
const EPOCH_GROWTH = 1.06;

const ENDINGS = {
  converged: "Converged: this is the optimum.",
  separable: "The classes separate, so without a penalty there is no optimum.",
  stopped: `Finished ${LAST_STEP} epochs.`,
};

let lesson;
let step = 1;
let isOver = false;
/** The last step that had a model, and why the one after it had none. */
let reached = 0;
let failure;
let timer;

function render() {
  try {
    const state = lesson.after(step);
    const { status } = state.report;
    show(lesson, state);
    reached = step;
    isOver = failure !== undefined || status !== "stopped" || step === LAST_STEP;
    write({ "learn-status": failure ?? (isOver ? (ENDINGS[status] ?? status) : "") });
  } catch (error) {
    // With no step to go back to, the page would still show the previous lesson.
    if (reached === 0) show(lesson);
    // Going back lets the threshold and the page's width still redraw the last model.
    failure = error.message;
    step = Math.max(1, reached);
    isOver = true;
    write({ "learn-status": error.message });
  }
}

function pause() {
  clearTimeout(timer);
  timer = undefined;
  write({ play: isOver ? "Replay" : "Play" });
}

function play() {
  clearTimeout(timer);
  render();
  if (isOver) return pause();
  write({ play: "Pause" });
  timer = setTimeout(advance, lesson.isDescent ? EPOCH_MILLISECONDS : ITERATION_MILLISECONDS);
}

function advance() {
  step = Math.min(LAST_STEP, Math.ceil(step * EPOCH_GROWTH));
  play();
}

function restart() {
  lesson = new Lesson(readChoices());
  step = 1;
  reached = 0;
  failure = undefined;
  play();
}

function onChange(control) {
  if (control !== "threshold") return restart();
  // The threshold moves the boundary, but not the weights.
  lesson = new Lesson(readChoices());
  render();
}

export function startLearning() {
  setUpControls(onChange);
  element("play").addEventListener("click", () => (timer ? pause() : isOver ? restart() : play()));
  onResize(render);
  restart();
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) pause();
  return { pause };
}
