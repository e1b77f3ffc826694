// An encoding as a saved model holds it.

import {
  checkBoolean,
  checkChoice,
  checkInteger,
  checkList,
  checkNames,
  checkNumber,
  checkRecord,
  outOfRange,
  wrongKind,
} from "../data/checks.ts";
import { MAX_MAGNITUDE } from "../data/matrix.ts";
import {
  type ColumnEncoding,
  Encoding,
  type EncodingParts,
  LEFT_OUT_REASONS,
  type LeftOut,
} from "./encoding.ts";

export function saveEncoding({ columns, leftOut, refusesUnseen }: Encoding): EncodingParts {
  return { columns, leftOut, refusesUnseen };
}

export function loadEncoding(value: unknown, featureCount: number): Encoding {
  const saved = checkRecord("encoding", value);
  const columns = Array.from(checkList("encoding.columns", saved.columns), loadColumn);
  checkNames(
    "encoding.columns, their names",
    columns.map(({ name }) => name),
  );
  const encoding = new Encoding({
    columns,
    leftOut: Array.from(checkList("encoding.leftOut", saved.leftOut), loadLeftOut),
    refusesUnseen: checkBoolean("encoding.refusesUnseen", saved.refusesUnseen),
  });
  if (encoding.featureCount !== featureCount)
    throw outOfRange("encoding", `${featureCount} features, one per coefficient`, encoding.featureCount);
  return encoding;
}

function loadColumn(value: unknown, index: number): ColumnEncoding {
  const argument = `encoding.columns, entry ${index}`;
  const saved = checkRecord(argument, value);
  const name = saved.name as string;
  const optional =
    saved.optional === undefined ? undefined : checkBoolean(`${argument}, optional`, saved.optional);
  if (saved.levels === undefined) {
    const median = checkNumber(
      `${argument}, median`,
      saved.median,
      `a number within ±${MAX_MAGNITUDE}`,
      (number) => Math.abs(number) <= MAX_MAGNITUDE,
    );
    return { name, median, filled: checkInteger(`${argument}, filled`, saved.filled, 0), optional };
  }
  const levels = checkNames(`${argument}, levels`, saved.levels);
  const baseline = saved.baseline as string | undefined;
  if (baseline !== undefined) checkNames(`${argument}, baseline and levels`, [baseline, ...levels]);
  return { name, levels, optional, baseline };
}

function loadLeftOut(value: unknown, index: number): LeftOut {
  const argument = `encoding.leftOut, entry ${index}`;
  const { column, reason } = checkRecord(argument, value);
  if (typeof column !== "string") throw wrongKind(`${argument}, column`, "text", column);
  return { column, reason: checkChoice(`${argument}, reason`, reason, LEFT_OUT_REASONS) };
}
