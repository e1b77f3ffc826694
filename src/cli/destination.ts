// Where results go: checks that they replace no data, and a write that is whole or absent.

import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { type Input, openInput } from "../table/input.ts";
import { sourceOf } from "../table/source.ts";
import { inFile } from "./errors.ts";

const [STDIN, STDOUT, STDERR] = [0, 1, 2];

/** Each is a path or a descriptor. Links and redirections give one file many names. */
export function isSameFile(...places: [string | number, string | number]): boolean {
  const [left, right] = places.map((place) => {
    try {
      return typeof place === "number"
        ? fs.fstatSync(place, { bigint: true })
        : fs.statSync(place, { bigint: true });
    } catch {
      // Whoever opens it reports why.
      return undefined;
    }
  });
  return !!left?.isFile() && left.ino === right?.ino && left.dev === right.dev;
}

function placeOf(dataPath: string): string | number {
  return dataPath === "-" ? STDIN : dataPath;
}

/** Patterns that overlap would count a file's rows twice. Each of several must be a file, which can be read again. */
export function checkDistinct(dataPaths: string[]): void {
  const seen = new Map<string, string>();
  for (const path of dataPaths.length > 1 ? dataPaths : []) {
    try {
      const status = path === "-" ? undefined : fs.statSync(path, { bigint: true });
      if (!status?.isFile()) throw new Error("expected a file, as one of several");
      const key = `${status.dev} ${status.ino}`;
      if (seen.has(key)) throw new Error(`it is listed already, as ${seen.get(key)}`);
      seen.set(key, path);
    } catch (error) {
      throw inFile(path, error);
    }
  }
}

/** Output that is appended to an input would damage it, and be read again without end. */
export function checkStandardOutput(dataPaths: string[], modelPath: string | undefined): void {
  const refusal = (what: string): Error => new Error(`standard output: it is the ${what}. Choose another`);
  if (dataPaths.some((data) => isSameFile(STDOUT, placeOf(data)))) throw refusal("data file");
  if (modelPath !== undefined && isSameFile(STDOUT, modelPath)) throw refusal("model file");
}

/** Fails before a long fit, rather than after it. */
export async function checkDestination(path: string, dataPaths: string[], input: Input): Promise<void> {
  try {
    const old = fs.statSync(path, { throwIfNoEntry: false });
    if (old?.isDirectory() || path === "" || path.endsWith("/") || path.endsWith(sep))
      throw new Error("expected a file, got a folder");
    if (dataPaths.some((data) => isSameFile(path, placeOf(data)))) throw new Error("it is the training file");
    if (isSameFile(path, STDOUT) || isSameFile(path, STDERR))
      throw new Error("the command's own output goes there too");
    if (old) fs.accessSync(path, fs.constants.W_OK);
    if (old && !old.isFile()) return;
    fs.accessSync(dirname(followLinks(path)), fs.constants.W_OK);
    // A pipe does not say which file feeds it.
    const own = old && (await openInput(sourceOf(path), input.options, () => {}).catch(() => undefined));
    await own?.close();
    if (own?.format === "parquet")
      throw new Error("it holds data, as Parquet. To replace it, delete it first");
    if (own?.start && firstLineOf(own.start) === firstLineOf(input.start))
      throw new Error("it starts as the training data do, so it holds data. To replace it, delete it first");
  } catch (error) {
    throw inFile(`--out ${path}`, error);
  }
}

function firstLineOf(text: string): string | undefined {
  return /.+/.exec(text)?.[0];
}

/** Whoever reads the path meanwhile gets the old text or the new one, whole. */
export function writeWhole(path: string, text: string | Uint8Array): void {
  try {
    const old = fs.statSync(path, { throwIfNoEntry: false });
    // A device or a pipe must not be replaced by a file.
    if (old && !old.isFile()) fs.writeFileSync(path, text);
    else replace(followLinks(path), text, old?.mode);
  } catch (error) {
    throw inFile(`--out ${path}`, error);
  }
}

/** Unlike `realpath`, it also follows a link to a file that is yet to be made. `stat` has refused any loop. */
function followLinks(path: string): string {
  if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return followLinks(resolve(fs.realpathSync.native(dirname(path)), fs.readlinkSync(path)));
}

function replace(path: string, text: string | Uint8Array, mode: number | undefined): void {
  const draft = join(fs.realpathSync.native(dirname(path)), `logit-${randomUUID()}.tmp`);
  try {
    fs.writeFileSync(draft, text, { flag: "wx", mode, flush: true });
    // The umask has narrowed the mode.
    if (mode !== undefined && fs.statSync(draft).mode !== mode) fs.chmodSync(draft, mode);
    fs.renameSync(draft, path);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}
