/** @param {string} id */
export const element = (id) => document.getElementById(id);

/** @param {string} tag @param {...(Node | string)} children strings stay text */
export function create(tag, ...children) {
  const created = document.createElement(tag);
  created.append(...children);
  return created;
}

/** @param {Record<string, string | number>} texts by the id of their element */
export function write(texts) {
  for (const [id, text] of Object.entries(texts)) element(id).textContent = text;
}

/** Sets a line of status. Unchanged, it is left alone, so that a screen reader does not repeat it. */
export function say(id, text, isError = false) {
  if (element(id).textContent !== text) write({ [id]: text });
  element(id).classList.toggle("error", isError);
}

/**
 * Fills an element with a plot as wide as it is.
 * @param {string} id
 * @param {(width: number) => Element} plot
 */
export function draw(id, plot) {
  element(id).replaceChildren(plot(element(id).clientWidth));
}

/** Calls `redraw` when the page's width changes. @param {() => void} redraw */
export function onResize(redraw) {
  let width = innerWidth;
  addEventListener("resize", () => {
    if (innerWidth !== width) redraw();
    width = innerWidth;
  });
}
