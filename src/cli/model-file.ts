// A model on disk.

import { randomUUID } from "node:crypto";
import {
  accessSync,
  constants,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { isRecord } from "../data/checks.ts";
import { LogisticRegression } from "../model/logistic-regression.ts";
import { type Model, modelFileText, type Origin } from "../report/origin.ts";
import { inFile } from "./errors.ts";

export interface ModelFile {
  model: Model;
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
  const { format, firstIndex, columns, target, hasHeader } = value;
  if (format === "libsvm") return firstIndex === 0 || firstIndex === 1;
  return (
    format === "csv" &&
    typeof hasHeader === "boolean" &&
    Array.isArray(columns) &&
    columns.every((name) => typeof name === "string") &&
    columns.includes(target as string)
  );
}

/** Fails before a long fit, rather than after it. */
export function checkDestination(path: string, dataPath: string): void {
  try {
    const old = statSync(path, { throwIfNoEntry: false });
    const data = dataPath === "-" ? undefined : statSync(dataPath, { throwIfNoEntry: false });
    if (old?.isDirectory()) throw new Error("it is a folder");
    if (old?.isFile() && old.ino === data?.ino && old.dev === data.dev)
      throw new Error("it is the training file");
    accessSync(old ? path : dirname(path), constants.W_OK);
  } catch (error) {
    throw inFile(`--out ${path}`, error);
  }
}

/** Whoever reads the path meanwhile gets the old model or the new one, whole. */
export function writeModel(path: string, model: Model, origin: Origin): void {
  const text = modelFileText(model, origin);
  try {
    const old = statSync(path, { throwIfNoEntry: false });
    // A device or a pipe must not be replaced by a file.
    if (old && !old.isFile()) writeFileSync(path, text);
    else replace(old ? realpathSync(path) : path, text, old?.mode);
  } catch (error) {
    throw inFile(`--out ${path}`, error);
  }
}

function replace(path: string, text: string, mode: number | undefined): void {
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    writeFileSync(draft, text, { flag: "wx", mode, flush: true });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
