// The forms that say how to read a file, and what to do with each column.

import { create, element } from "../page.js";

const ROLES = { feature: "Use", categorical: "Categories", text: "Text", ignored: "Ignore" };

/** Options hold a column's place, because a browser tidies the spaces in their text. */
let names = [];
let roles = [];

/** By name, what the visitor has chosen for this file. It outlasts another reading of the file. */
let chosen = { roles: new Map() };

export function forgetChoices() {
  chosen = { roles: new Map() };
}

/** @param {{ names: string[], rowNames?: number }} columns */
export function listColumns(columns) {
  names = columns.names;
  roles = names.map((name) => {
    const select = create("select", ...Object.entries(ROLES).map(([role, text]) => new Option(text, role)));
    select.value = chosen.roles.get(name) ?? "feature";
    return select;
  });
  element("target").replaceChildren(...names.map((name, column) => new Option(name, column)));
  element("target").selectedIndex = names.includes(chosen.target)
    ? names.indexOf(chosen.target)
    : names.findLastIndex((_, column) => column !== columns.rowNames);
  const rows = names.map((name, column) => create("label", create("span", name), roles[column]));
  element("columns").replaceChildren(...rows.filter((_, column) => column !== columns.rowNames));
  element("choices").hidden = names.length === 0;
}

export function rememberChoices() {
  chosen.target = names[element("target").selectedIndex];
  for (const [column, { value }] of roles.entries()) chosen.roles.set(names[column], value);
}

/** Also disables the role of the target. LIBSVM has no columns, and so no choices. */
export function readChoices() {
  if (names.length === 0) return {};
  const target = element("target").selectedIndex;
  for (const [column, role] of roles.entries()) role.disabled = column === target;
  const having = (role) => names.filter((_, column) => column !== target && roles[column].value === role);
  return {
    target: names[target],
    ignore: having("ignored"),
    categorical: having("categorical"),
    text: having("text"),
  };
}

/** The options of the reader. Those left undefined are detected. */
export function readFormat() {
  const { header, delimiter, decimal, encoding } = element("format").elements;
  return {
    header: header.value ? header.value === "names" : undefined,
    delimiter: delimiter.value || undefined,
    decimal: decimal.value || undefined,
    encoding: encoding.value,
  };
}
