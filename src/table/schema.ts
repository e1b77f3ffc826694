// What is known of a table's columns before its rows are read, whatever its format.

import type { DecimalMark } from "./options.ts";

export interface Schema {
  format: "csv" | "jsonl" | "parquet";
  /** What messages call the file. */
  source: string;
  names: string[];
  hasHeader: boolean;
  /** The column that only tells the rows apart, as R and pandas write it. */
  rowNames?: number;
  decimal?: DecimalMark;
  /** The user's own marks for a gap. */
  missing?: readonly (string | number)[];
  /** For each column, the percent or currency sign that its numbers carry. */
  signs?: (string | undefined)[];
}

/** Which of the file's columns to take, by index. */
export interface Plan {
  features: number[];
  /** The features that are known to hold text, whose numerals keep their spelling. */
  categories: Set<number>;
  /** Those of them in which nothing is a number, such as prose. */
  literal?: Set<number>;
  kept: number[];
  /** Rows with a gap there are left out. */
  target?: number;
  /** Whether blank rows before the last row count, so that output can line up with the file. */
  keepsBlanks?: boolean;
  /** Whether categories keep marks such as NA, for a model that may know them as levels. */
  keepsGapMarks?: boolean;
}
