// Parsed batches in a temporary file. Reading them back costs a fraction of parsing the text again,
// and works also where the text came through a pipe.

import { randomUUID } from "node:crypto";
import { openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Batch } from "./batch.ts";
import { inFile } from "./errors.ts";

const TYPES = { Float64Array, Int32Array };
type Stored = { array: keyof typeof TYPES; offset: number; length: number };

/** A batch's arrays end to end, each on a multiple of 8 bytes, and the rest of it as JSON that points at them. */
function pack(batch: Batch): { arrays: [number, Uint8Array][]; arrayBytes: number; outline: string } {
  const arrays: [number, Uint8Array][] = [];
  let arrayBytes = 0;
  const outline = JSON.stringify(batch, (_, value) => {
    if (!(value instanceof Float64Array || value instanceof Int32Array)) return value;
    const stored: Stored = { array: value[Symbol.toStringTag], offset: arrayBytes, length: value.length };
    arrays.push([arrayBytes, new Uint8Array(value.buffer, value.byteOffset, value.byteLength)]);
    arrayBytes += Math.ceil(value.byteLength / 8) * 8;
    return stored;
  });
  return { arrays, arrayBytes, outline };
}

/** About what a batch takes in memory. */
export function sizeOf(batch: Batch): number {
  const { arrayBytes, outline } = pack(batch);
  return arrayBytes + outline.length;
}

export class Spill {
  readonly #file: number;
  readonly #parts: { position: number; arrayBytes: number; bytes: number }[] = [];
  #size = 0;
  #buffer = Buffer.alloc(0);

  constructor() {
    const path = join(tmpdir(), `logit-${randomUUID()}`);
    this.#file = inTemporaryFolder(() => openSync(path, "wx+", 0o600));
    // Without a name, the file lasts only as long as the process, however that ends.
    unlinkSync(path);
  }

  add(batch: Batch): void {
    const { arrays, arrayBytes, outline } = pack(batch);
    const bytes = arrayBytes + Buffer.byteLength(outline);
    if (bytes > this.#buffer.length) this.#buffer = Buffer.alloc(Math.ceil(1.25 * bytes));
    for (const [offset, array] of arrays) this.#buffer.set(array, offset);
    this.#buffer.write(outline, arrayBytes);
    inTemporaryFolder(() => writeFileSync(this.#file, this.#buffer.subarray(0, bytes)));
    this.#parts.push({ position: this.#size, arrayBytes, bytes });
    this.#size += bytes;
  }

  /** Every `stride`-th batch. Each is overwritten by the next. */
  *read(stride: number): Generator<Batch> {
    const buffer = this.#buffer;
    for (let index = 0; index < this.#parts.length; index += stride) {
      const { position, arrayBytes, bytes } = this.#parts[index];
      if (readSync(this.#file, buffer, 0, bytes, position) < bytes)
        throw new Error("the temporary file was cut short");
      yield JSON.parse(buffer.toString("utf8", arrayBytes, bytes), (_, value?: Stored) =>
        value?.array ? new TYPES[value.array](buffer.buffer, value.offset, value.length) : value,
      );
    }
  }
}

function inTemporaryFolder<Result>(act: () => Result): Result {
  try {
    return act();
  } catch (error) {
    throw inFile(`the temporary folder ${tmpdir()} (TMPDIR chooses another)`, error);
  }
}
