// Takes what an earlier fit learned over to a new one, whose encoding may have other columns and levels.

import { outOfRange } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import { checkTwoClasses, type Label, listLabels } from "../data/labels.ts";
import type { Encoding } from "../features/encoding.ts";
import { addClasses, addClassWeights, moveFeatures, moveWeights } from "../incremental/reshape.ts";
import type { OnlineState } from "../incremental/state.ts";
import { Fitted } from "./fitted.ts";
import type { Settings } from "./options.ts";
import { checkSize } from "./training-set.ts";

interface NewShape {
  classes: Label[];
  columnCount: number;
  encoding: Encoding | undefined;
}

/** The weights to start from, where the settings ask for a warm start. */
export function warmStart(
  settings: Settings,
  before: Fitted | undefined,
  { classes, columnCount, encoding }: NewShape,
): Float64Array | undefined {
  if (!settings.warmStart || !before) return undefined;
  const isEncoded = before.encoding && encoding;
  if (isEncoded && !encoding.placesIn(before.encoding).some((place) => place >= 0))
    throw outOfRange("X", "the columns of the earlier fit, for a warm start", encoding.columnNames[0]);
  const fitted = isEncoded ? reencode(before, encoding) : before;
  if (columnCount !== fitted.columnCount)
    throw outOfRange("X", `${fitted.columnCount} columns, for a warm start`, columnCount);
  if (!hasClasses(fitted, classes)) {
    // A long list is cut short, so both begin near where they part.
    const first = classes.findIndex((label, index) => label !== fitted.classes[index]);
    const from = Math.max(0, (first < 0 ? classes.length : first) - 5);
    const [expected, got] = [fitted.classes, classes].map(
      (own) => (from ? "…, " : "") + listLabels(own.slice(from)),
    );
    throw inputError(RangeError, "y", `expected the classes ${expected}, for a warm start, got ${got}`);
  }
  return fitted.weights;
}

/** A new feature has no weight yet. In every earlier row it was 0, or a gap that its median fills. */
export function reencode<L extends Label>(fitted: Fitted<L>, encoding: Encoding): Fitted<L> {
  if (encoding === fitted.encoding) return fitted;
  const places = encoding.placesIn(fitted.encoding as Encoding);
  const constants = new Map<number, number>();
  for (const [index, term] of encoding.terms.entries()) {
    const feature = encoding.starts[index];
    if (term.kind === "number" && term.median && places[feature] < 0) constants.set(feature, term.median);
  }
  const map = { width: fitted.columnCount + 1, places, constants };
  const weights = moveWeights(fitted.weights, map);
  const online = (): OnlineState => moveFeatures(fitted.online(), map);
  return new Fitted({ ...fitted, weights, columnCount: undefined, online, encoding });
}

/** `classes` must hold all of the model's. */
export function withClasses<L extends Label>(fitted: Fitted<L>, classes: L[]): Fitted<L> {
  if (classes === fitted.classes) return fitted;
  checkSize(1, fitted.columnCount, classes.length);
  if (fitted.needsOffset) checkTwoClasses("offset", classes.length);
  const codes = classes.map((label) => fitted.classes.indexOf(label));
  const weights = addClassWeights(fitted.weights, codes);
  return new Fitted({ ...fitted, classes, weights, online: addClasses(fitted.online(), codes) });
}

function hasClasses(fitted: Fitted, classes: Label[]): boolean {
  return (
    classes.length === fitted.classes.length &&
    classes.every((label, index) => label === fitted.classes[index])
  );
}
