// The forms that say how to read a file, and what to do with each column.

import { create, element } from "../page.js";

/** @typedef {{ target: string, ignored: string[], categorical: string[] }} Choices */

const ROLES = { feature: "Use", categorical: "Categories", ignored: "Ignore" };

/** Options hold a column's place, because a browser tidies the spaces in their text. */
let names = [];
let roles = [];

/** @param {{ names: string[], hasRowNames?: boolean }} columns */
export function listColumns(columns) {
  names = columns.names;
  roles = names.map(() =>
    create("select", ...Object.entries(ROLES).map(([role, text]) => new Option(text, role))),
  );
  element("target").replaceChildren(...names.map((name, column) => new Option(name, column)));
  element("target").selectedIndex = names.length - 1;
  const rows = names.map((name, column) => create("label", create("span", name), roles[column]));
  element("columns").replaceChildren(...rows.slice(columns.hasRowNames ? 1 : 0));
  element("choices").hidden = names.length === 0;
}

/** Also disables the role of the target. @returns {Choices} */
export function readChoices() {
  const target = element("target").selectedIndex;
  for (const [column, role] of roles.entries()) role.disabled = column === target;
  const having = (role) => names.filter((_, column) => column !== target && roles[column].value === role);
  return { target: names[target], ignored: having("ignored"), categorical: having("categorical") };
}

/** The options of `readCsv`. Those left undefined are detected. */
export function readFormat() {
  const { header, delimiter, decimal } = element("format").elements;
  return {
    header: header.value ? header.value === "names" : undefined,
    delimiter: delimiter.value || undefined,
    decimal: decimal.value || undefined,
  };
}
