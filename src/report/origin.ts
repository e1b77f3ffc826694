// A saved model with one more key, which says how the training file was laid out.

import type { Label } from "../data/labels.ts";
import type { Classifier } from "../model/classifier.ts";
import type { DecimalMark } from "../table/options.ts";
import { isLayout } from "../table/read.ts";
import type { Schema } from "../table/schema.ts";

export type Model = Classifier<Label>;

export const ROLES = ["weight", "trials", "offset"] as const;
export type Role = (typeof ROLES)[number];
/** Each is the name of a column, or one number for all rows. */
export type Roles = Partial<Record<Role, string | number>>;

export interface TableOrigin extends Roles {
  format: Schema["format"];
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
  /** Only where quotation marks were ordinary characters. */
  quotes?: false;
  skip?: number;
  missing?: readonly (string | number)[];
  /** By column, the percent or currency sign of its numbers. */
  signs?: Record<string, string>;
}

export type Origin = TableOrigin | (Roles & { format: "libsvm"; firstIndex: number });

export function tableOrigin(schema: Schema, target: string): TableOrigin {
  const { format, names, hasHeader, missing } = schema;
  const common = { format, columns: names, target, hasHeader, missing };
  if (!isLayout(schema)) return common;
  const { decimal, delimiter, quotes, skip, marksShown, overruled } = schema;
  const signs = schema.signs?.flatMap((sign, column) => (sign ? [[names[column], sign]] : [])) ?? [];
  const others = decimal
    ? marksShown[decimal === "." ? "," : "."].flatMap((column) => names[column] ?? [])
    : [];
  return {
    ...common,
    decimal,
    otherMarkIn: others.length > 0 ? others : undefined,
    // Where a comma is both, two columns would pass for one number.
    delimiter:
      overruled.delimiter || !quotes || (delimiter === decimal && names.length === 2) ? delimiter : undefined,
    firstRowIsData: (overruled.header && !hasHeader) || undefined,
    quotes: quotes ? undefined : false,
    skip,
    signs: signs.length > 0 ? Object.fromEntries(signs) : undefined,
  };
}

export function modelFileText(model: Model, origin: Origin): string {
  return `${JSON.stringify({ ...model.toJSON(), trainingFile: origin })}\n`;
}
