// A model on disk.

import { readFileSync } from "node:fs";
import { isRecord } from "../data/checks.ts";
import { LogisticRegression } from "../model/logistic-regression.ts";
import { type Origin, ROLES } from "../report/origin.ts";
import { FORMATS, type Format } from "../table/options.ts";
import { inFile } from "./errors.ts";

export interface ModelFile {
  model: LogisticRegression;
  /** A model that a program saved has none. */
  origin: Origin | undefined;
}

export function readModel(path: string): ModelFile {
  try {
    const text = readFileSync(path, "utf8");
    const model = LogisticRegression.fromJSON(text);
    const { trainingFile } = JSON.parse(text.trim());
    if (trainingFile !== undefined && !isOrigin(trainingFile))
      throw new TypeError("saved model is damaged: trainingFile is not as the command wrote it");
    return { model, origin: trainingFile };
  } catch (error) {
    throw inFile(path, error);
  }
}

function isOrigin(value: unknown): value is Origin {
  if (!isRecord(value)) return false;
  const { format, firstIndex, columns, target, hasHeader, decimal, delimiter, otherMarkIn = [] } = value;
  const { quotes, skip = 0, missing = [], signs = {} } = value;
  if (!ROLES.every((role) => ["undefined", "string", "number"].includes(typeof value[role]))) return false;
  if (format === "libsvm") return firstIndex === 0 || firstIndex === 1;
  return (
    FORMATS.includes(format as Format) &&
    (quotes === undefined || quotes === false) &&
    Number.isSafeInteger(skip) &&
    (skip as number) >= 0 &&
    Array.isArray(missing) &&
    isRecord(signs) &&
    typeof hasHeader === "boolean" &&
    [undefined, ".", ","].includes(decimal as string) &&
    (delimiter === undefined || (typeof delimiter === "string" && delimiter !== "")) &&
    Array.isArray(otherMarkIn) &&
    Array.isArray(columns) &&
    columns.every((name) => typeof name === "string") &&
    columns.includes(target as string)
  );
}
