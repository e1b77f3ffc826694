// Where bytes come from: a path, a Blob or a stream.

import { isRecord, wrongKind } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import { nodeModule } from "../data/node-module.ts";

// By their shape, so that a project needs neither the DOM's types nor Node's.
interface BlobLike {
  readonly size: number;
  slice(start?: number, end?: number): BlobLike;
  arrayBuffer(): Promise<ArrayBuffer>;
}

interface WebStream {
  getReader(): { read(): Promise<{ done: boolean; value?: unknown }>; cancel(): Promise<void> };
}

/** A path or `file:` URL, a `Blob` or `File`, or a stream of bytes, of the web's kind or Node's. */
export type TableSource =
  string | { readonly href: string } | BlobLike | WebStream | AsyncIterable<Uint8Array | string>;

export interface Parts {
  byteLength: number;
  slice(start: number, end?: number): Promise<ArrayBuffer>;
  /** As `slice`, into the caller's own memory. */
  fill?(bytes: Uint8Array, start: number): Promise<Uint8Array>;
}

export interface Source {
  /** What messages call it. */
  name: string;
  bytes(): AsyncIterable<Uint8Array>;
  /** Any part, at any time. A source without it can be read only once. */
  parts?: Parts;
}

export const CHUNK_BYTES = 2 ** 20;

export function sourceOf(given: TableSource): Source {
  if (typeof given === "string" || given instanceof URL) return fileSource(given);
  if (isRecord(given) && "slice" in given && "arrayBuffer" in given)
    return blobSource(given as unknown as BlobLike, (given as { name?: string }).name ?? "the Blob");
  if (isRecord(given) && ("getReader" in given || Symbol.asyncIterator in given))
    return streamSource(given as WebStream, "the stream");
  throw wrongKind("source", "a path, a Blob or a stream", given, {
    advice: "For bytes, pass new Blob([bytes])",
  });
}

function fileSource(path: string | URL): Source {
  if (typeof path === "string" && path.includes("\n"))
    throw wrongKind("source", "a path", path, { advice: "For text, pass new Blob([text])" });
  const files = nodeModule("fs");
  if (!files)
    throw inputError(TypeError, "source", "a path needs Node 20.16 or later", {
      advice: "Pass a Blob or a stream",
    });
  const name = String(path);
  const bytes = () => files.createReadStream(path, { highWaterMark: CHUNK_BYTES });
  const status = files.statSync(path);
  if (!status.isFile()) return streamSource(bytes(), name);
  const { open } = files.promises;
  async function slice(start: number, end = status.size): Promise<ArrayBuffer> {
    const file = await open(path);
    try {
      const part = new Uint8Array(Math.min(end, status.size) - start);
      const { bytesRead } = await file.read(part, 0, part.length, start);
      if (bytesRead < part.length)
        throw inputError(Error, { source: name }, "the file changed while it was read");
      return part.buffer;
    } finally {
      await file.close();
    }
  }
  return { name, bytes, parts: { byteLength: status.size, slice } };
}

function blobSource(blob: BlobLike, name: string): Source {
  const slice = (start: number, end?: number): Promise<ArrayBuffer> => blob.slice(start, end).arrayBuffer();
  return {
    name,
    async *bytes() {
      for (let start = 0; start < blob.size; start += CHUNK_BYTES)
        yield new Uint8Array(await slice(start, start + CHUNK_BYTES));
    },
    parts: { byteLength: blob.size, slice },
  };
}

export function streamSource(stream: WebStream | AsyncIterable<unknown>, name: string): Source {
  let isUsed = false;
  return {
    name,
    async *bytes() {
      if (isUsed)
        throw inputError(TypeError, { source: name }, "it can be read only once", {
          advice: "Pass a path or a Blob",
        });
      isUsed = true;
      for await (const chunk of "getReader" in stream ? chunksOf(stream) : stream) {
        const bytes = typeof chunk === "string" ? new TextEncoder().encode(chunk) : (chunk as Uint8Array);
        if (!ArrayBuffer.isView(bytes)) throw wrongKind({ source: name }, "bytes or text", chunk);
        for (let start = 0; start < bytes.length; start += CHUNK_BYTES)
          yield bytes.subarray(start, start + CHUNK_BYTES);
      }
    },
  };
}

/** Safari's streams cannot be iterated. */
export async function* chunksOf(stream: WebStream): AsyncGenerator<unknown> {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    await reader.cancel().catch(() => {});
  }
}

/** The bytes in memory, as a source that can be read again. */
export async function hold(bytes: AsyncIterable<Uint8Array>, name: string): Promise<Source> {
  const parts: BlobPart[] = [];
  for await (const chunk of bytes) parts.push(chunk as BlobPart);
  return blobSource(new Blob(parts), name);
}
