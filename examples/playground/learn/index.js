// Plays a lesson step by step, and starts again when a control moves.

import { element, onResize, say, write } from "../page.js";
import { readChoices, setUpControls } from "./controls.js";
import { LAST_STEP, Lesson } from "./lesson.js";
import { judge, judgeFailure } from "./verdict.js";
import { show } from "./view.js";

const EPOCH_MILLISECONDS = 30;
const ITERATION_MILLISECONDS = 300;
/** Descent slows down, so the frames take ever more epochs. */
const EPOCH_GROWTH = 1.06;

let lesson;
let step = 1;
let isOver = false;
/** Unlike the end of a lesson, a pause lasts into the next. */
let isPaused = matchMedia("(prefers-reduced-motion: reduce)").matches;
/** The last step that had a model, and why the one after it had none. */
let reached = 0;
let failure;
let timer;

function render() {
  let verdict;
  try {
    const state = lesson.after(step);
    const { status } = state.report;
    show(lesson, state);
    reached = step;
    isOver = failure !== undefined || status !== "stopped" || step === LAST_STEP;
    verdict = judge(lesson, isOver && status);
  } catch (error) {
    // With no step to go back to, the page would still show the previous lesson.
    if (reached === 0) show(lesson);
    // Going back lets the threshold and the page's width still redraw the last model.
    failure = judgeFailure(error);
    step = Math.max(1, reached);
    isOver = true;
  }
  const { text, isTrouble } = failure ?? verdict;
  say("learn-status", text, isTrouble);
}

function schedule() {
  clearTimeout(timer);
  write({ play: isOver ? "Replay" : isPaused ? "Play" : "Pause" });
  if (!isOver && !isPaused)
    timer = setTimeout(advance, lesson.isDescent ? EPOCH_MILLISECONDS : ITERATION_MILLISECONDS);
}

function advance() {
  step = Math.min(LAST_STEP, Math.ceil(step * EPOCH_GROWTH));
  render();
  schedule();
}

function restart() {
  lesson = new Lesson(readChoices());
  step = 1;
  reached = 0;
  failure = undefined;
  render();
  schedule();
}

function onChange(control) {
  if (control !== "threshold") return restart();
  // The threshold moves the boundary, but not the weights.
  lesson = new Lesson(readChoices());
  render();
}

export function startLearning() {
  setUpControls(onChange);
  element("play").addEventListener("click", () => {
    isPaused = !isPaused && !isOver;
    if (isOver) restart();
    else schedule();
  });
  element("reset").addEventListener("click", () => {
    isPaused = true;
    restart();
  });
  onResize(render);
  restart();
  return {
    pause() {
      isPaused ||= !isOver;
      schedule();
    },
  };
}
