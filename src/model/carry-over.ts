// Takes what an earlier fit learned over to a new one, whose encoding may have other columns and levels.

import { outOfRange } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import { type Label, listLabels } from "../data/labels.ts";
import type { Encoding } from "../features/encoding.ts";
import { moveColumns } from "./class-moments.ts";
import { Fitted } from "./fitted.ts";
import type { Settings } from "./options.ts";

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
    throw inputError(
      RangeError,
      "y",
      `expected the classes ${listLabels(fitted.classes)}, for a warm start, got ${listLabels(classes)}`,
    );
  }
  return fitted.weights;
}

/** A new feature has no weight yet. In every earlier row it was 0, or a gap that its median fills. */
export function reencode<L extends Label>(fitted: Fitted<L>, encoding: Encoding): Fitted<L> {
  if (encoding === fitted.encoding) return fitted;
  const { columnCount, experience } = fitted;
  const features = encoding.placesIn(fitted.encoding as Encoding);
  const pick = (values: Float64Array, places: number[], width: number): Float64Array =>
    new Float64Array((values.length / width) * places.length).map((_, index) => {
      const place = places[index % places.length];
      return place < 0 ? 0 : values[Math.floor(index / places.length) * width + place];
    });
  const byFeature = (values: Float64Array): Float64Array => pick(values, features, columnCount);
  const byWeight = (values: Float64Array): Float64Array =>
    pick(values, [...features, columnCount], columnCount + 1);
  const withMedians = (means: Float64Array): Float64Array => {
    for (const [index, term] of encoding.terms.entries()) {
      const feature = encoding.starts[index];
      if (term.kind === "number" && features[feature] < 0) means[feature] = term.median ?? 0;
    }
    return means;
  };
  const { moments, descent } = experience ?? {};
  const summary = moments?.summary;
  const carried = experience && {
    weight: experience.weight,
    moments: moments && {
      ...moments,
      means: withMedians(byFeature(moments.means)),
      spreads: byFeature(moments.spreads),
      ...(summary && {
        summary: {
          classes: moveColumns(summary.classes, features),
          anchor: summary.anchor && byWeight(summary.anchor),
          fallback: summary.fallback && byWeight(summary.fallback),
        },
      }),
    },
    descent: descent && { ...descent, mean: byWeight(descent.mean), square: byWeight(descent.square) },
  };
  return new Fitted({ ...fitted, weights: byWeight(fitted.weights), experience: carried, encoding });
}

export function hasClasses(fitted: Fitted, classes: Label[]): boolean {
  return (
    classes.length === fitted.classes.length &&
    classes.every((label, index) => label === fitted.classes[index])
  );
}
