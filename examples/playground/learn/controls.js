import { element } from "../page.js";

/**
 * @typedef {object} Choices
 * @property {string} dataset
 * @property {"plain" | "momentum" | "adam" | "auto"} solver
 * @property {number} learningRate
 * @property {number} batchSize
 * @property {number} C
 * @property {number} degree
 * @property {number} threshold
 */

const SLIDERS = {
  learningRate: { stops: [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10], first: 0.3 },
  batchSize: { stops: [1, 4, 8, 16, 32, 64, 128, Infinity], first: 32, endless: "all" },
  C: { stops: [0.01, 0.1, 1, 10, 100, 1000, 10_000, Infinity], first: 100, endless: "∞" },
  degree: { stops: [1, 2, 3, 4, 5, 6, 7], first: 3 },
  threshold: { stops: Array.from({ length: 19 }, (_, index) => (index + 1) / 20), first: 0.5 },
};

const form = element("learn-controls");

/** @param {(name: string) => void} onChange gets the name of the control that moved */
export function setUpControls(onChange) {
  for (const [name, { stops, first }] of Object.entries(SLIDERS)) {
    Object.assign(form.elements[name], { min: 0, max: stops.length - 1, value: stops.indexOf(first) });
  }
  showChoices();
  form.addEventListener("input", ({ target }) => {
    showChoices();
    onChange(target.name);
  });
}

/** @returns {Choices} */
export function readChoices() {
  const { dataset, solver } = form.elements;
  const numbers = Object.entries(SLIDERS).map(([name, { stops }]) => [
    name,
    stops[form.elements[name].value],
  ]);
  return { dataset: dataset.value, solver: solver.value, ...Object.fromEntries(numbers) };
}

function showChoices() {
  const choices = readChoices();
  for (const [name, { endless }] of Object.entries(SLIDERS)) {
    const slider = form.elements[name];
    slider.ariaValueText = choices[name] === Infinity ? endless : String(choices[name]);
    slider.previousElementSibling.textContent = slider.ariaValueText;
  }
  for (const name of ["learningRate", "batchSize"]) form.elements[name].disabled = choices.solver === "auto";
}
