// Parsed batches in a temporary file. Reading them back costs a fraction of parsing the text again,
// and works also where the text came through a pipe.

import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFile } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Spill } from "../report/store.ts";
import type { Batch } from "../table/batch.ts";
import { inFile } from "./errors.ts";

const TYPES = { Float64Array, Int32Array };
type Stored = { array: keyof typeof TYPES; offset: number; length: number };

/** A copy of `value` with each part that `change` takes replaced. A replacer for JSON does the same, far slower. */
function replaceParts(value: unknown, change: (part: object) => unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const changed = change(value);
  if (changed) return changed;
  if (Array.isArray(value))
    return typeof value[0] === "string" ? value : value.map((part) => replaceParts(part, change));
  const copy: Record<string, unknown> = { ...value };
  for (const key in copy) copy[key] = replaceParts(copy[key], change);
  return copy;
}

/** A batch's arrays end to end, each on a multiple of 8 bytes, and the rest of it as JSON that points at them. */
function pack(batch: Batch): { arrays: [number, Uint8Array][]; arrayBytes: number; outline: string } {
  const arrays: [number, Uint8Array][] = [];
  let arrayBytes = 0;
  const outline = replaceParts(batch, (part): Stored | undefined => {
    if (!(part instanceof Float64Array || part instanceof Int32Array)) return undefined;
    const offset = arrayBytes;
    arrays.push([offset, new Uint8Array(part.buffer, part.byteOffset, part.byteLength)]);
    arrayBytes += Math.ceil(part.byteLength / 8) * 8;
    return { array: part[Symbol.toStringTag], offset, length: part.length };
  });
  return { arrays, arrayBytes, outline: JSON.stringify(outline) };
}

export class FileSpill implements Spill {
  readonly #file: number;
  readonly #parts: { position: number; arrayBytes: number; bytes: number }[] = [];
  #size = 0;
  #writing: Promise<Error | null> | undefined;
  #buffer = Buffer.alloc(0);

  constructor() {
    const path = join(tmpdir(), `logit-${randomUUID()}`);
    try {
      this.#file = openSync(path, "wx+", 0o600);
    } catch (error) {
      throw inTemporaryFolder(error);
    }
    // Without a name, the file lasts only as long as the process, however that ends.
    unlinkSync(path);
  }

  /** The write goes on while the caller parses the next batch. */
  async add(batch: Batch): Promise<void> {
    await this.settle();
    const { arrays, arrayBytes, outline } = pack(batch);
    const bytes = arrayBytes + Buffer.byteLength(outline);
    if (bytes > this.#buffer.length) this.#buffer = Buffer.alloc(Math.ceil(1.25 * bytes));
    for (const [offset, array] of arrays) this.#buffer.set(array, offset);
    this.#buffer.write(outline, arrayBytes);
    this.#writing = new Promise((resolve) => writeFile(this.#file, this.#buffer.subarray(0, bytes), resolve));
    this.#parts.push({ position: this.#size, arrayBytes, bytes });
    this.#size += bytes;
  }

  async settle(): Promise<void> {
    const error = await this.#writing;
    if (error) throw inTemporaryFolder(error);
  }

  get length(): number {
    return this.#parts.length;
  }

  /** It is overwritten by the next. */
  at(index: number): Batch {
    const buffer = this.#buffer;
    const { position, arrayBytes, bytes } = this.#parts[index];
    if (readSync(this.#file, buffer, 0, bytes, position) < bytes)
      throw new Error("the temporary file was cut short");
    return replaceParts(JSON.parse(buffer.toString("utf8", arrayBytes, bytes)), (part) => {
      const { array, offset, length } = part as Stored;
      return array && new TYPES[array](buffer.buffer, offset, length);
    }) as Batch;
  }

  *read(stride: number): Generator<Batch> {
    for (let index = 0; index < this.length; index += stride) yield this.at(index);
  }

  close(): void {
    closeSync(this.#file);
  }
}

function inTemporaryFolder(error: unknown): Error {
  return inFile(`the temporary folder ${tmpdir()} (TMPDIR chooses another)`, error);
}
