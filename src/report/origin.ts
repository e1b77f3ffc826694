// A saved model with one more key, which says how the training file was laid out.

import type { DecimalMark } from "../csv/cells.ts";
import type { Layout } from "../csv/layout.ts";
import type { Label } from "../data/labels.ts";
import type { Classifier } from "../model/classifier.ts";

export type Model = Classifier<Label>;

export const ROLES = ["weight", "trials", "offset"] as const;
export type Role = (typeof ROLES)[number];
/** Each is the name of a column, or one number for all rows. */
export type Roles = Partial<Record<Role, string | number>>;

export interface CsvOrigin extends Roles {
  format: "csv";
  columns: string[];
  target: string;
  hasHeader: boolean;
  decimal?: DecimalMark;
  /** The columns whose numbers showed the other decimal mark, and so say nothing about a later file. */
  otherMarkIn?: string[];
  /** Only where it cannot be found from the file. */
  delimiter?: string;
  /** The first row was data, though it looked like a header. */
  firstRowIsData?: boolean;
}

export type Origin = CsvOrigin | (Roles & { format: "libsvm"; firstIndex: number });

export function csvOrigin(layout: Layout, target: string): Origin {
  const { names, hasHeader, decimal, delimiter, marksShown, overruled } = layout;
  const others = decimal
    ? marksShown[decimal === "." ? "," : "."].flatMap((column) => names[column] ?? [])
    : [];
  return {
    format: "csv",
    columns: names,
    target,
    hasHeader,
    decimal,
    otherMarkIn: others.length > 0 ? others : undefined,
    // Where a comma is both, two columns would pass for one number.
    delimiter: overruled.delimiter || (delimiter === decimal && names.length === 2) ? delimiter : undefined,
    firstRowIsData: (overruled.header && !hasHeader) || undefined,
  };
}

export function modelFileText(model: Model, origin: Origin): string {
  return `${JSON.stringify({ ...model.toJSON(), trainingFile: origin })}\n`;
}
