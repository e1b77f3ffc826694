// The bytes of a worker's files. It has nothing else to do, so it waits for them, which spares it other threads.

import { closeSync, openSync, readSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { PART_BATCH_FACTOR } from "../../table/builder.ts";
import type { Span } from "../../table/parts.ts";
import { CHUNK_BYTES, type Source } from "../../table/source.ts";
import { lineBlocks } from "../../table/text.ts";
import { inFile } from "../errors.ts";

interface File {
  /** As the user gave it. */
  name: string;
  path: string;
}

/** Its message has the file's name already. */
export function fileError(name: string, cause: unknown): Error {
  const error = inFile(name, typeof cause === "string" ? new Error(cause) : cause);
  return Object.assign(error, { source: name, problem: error.message.slice(name.length + 2) });
}

async function fill<Bytes extends Uint8Array>(
  bytes: Bytes,
  { name, path }: File,
  start: number,
): Promise<Bytes> {
  // The command's own thread is a worker too, and must hand the others their next parts.
  await setImmediate();
  const file = openSync(path, "r");
  try {
    for (let done = 0; done < bytes.length; ) {
      const count = readSync(file, bytes, done, Math.min(bytes.length - done, 2 ** 30), start + done);
      if (count === 0) throw fileError(name, "it changed while it was read");
      done += count;
    }
    return bytes;
  } finally {
    closeSync(file);
  }
}

/** Reads spans of text, one at a time, through the same memory. */
export class SpanReader {
  readonly #chunk = new Uint8Array(CHUNK_BYTES);
  readonly #room = new Uint8Array(2 * PART_BATCH_FACTOR * CHUNK_BYTES);

  blocks(file: File, span: Span): AsyncGenerator<Uint8Array, undefined> {
    return lineBlocks(this.#chunks(file, span), "utf-8", file.name, this.#room);
  }

  async *#chunks(file: File, [start, end]: Span): AsyncGenerator<Uint8Array> {
    for (let at = start; at < end; at += CHUNK_BYTES) yield fill(this.#chunk.subarray(0, end - at), file, at);
  }
}

export function sourceFor(file: File & { byteLength: number }): Source {
  const { name, byteLength } = file;
  const read = (start: number, end = byteLength) =>
    fill(Buffer.allocUnsafeSlow(Math.min(end, byteLength) - start), file, start);
  return {
    name,
    async *bytes() {
      for (let start = 0; start < byteLength; start += CHUNK_BYTES) yield read(start, start + CHUNK_BYTES);
    },
    parts: {
      byteLength,
      slice: async (start, end) => (await read(start, end)).buffer,
      fill: (bytes, start) => fill(bytes, file, start),
    },
  };
}
