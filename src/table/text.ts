// From bytes to blocks of UTF-8 that end where lines do, and from those to text.

import { inputError, isInputError } from "../data/errors.ts";
import { nodeModule } from "../data/node-module.ts";
import { CHUNK_BYTES, chunksOf } from "./source.ts";

const LONGEST_LINE = 64 * 2 ** 20;
/** Each column costs a block the same however few rows it has, so a block of long lines grows to hold this many. */
const BLOCK_LINES = 128;
/** The first block is parsed several times, to find the layout. */
const FIRST_LINES = 8;
const MOST_BLOCK_BYTES = 32 * 2 ** 20;
const [LINE_FEED, CARRIAGE_RETURN] = [10, 13];

export async function* gunzip(bytes: AsyncIterable<Uint8Array>, source: string): AsyncGenerator<Uint8Array> {
  const zlib = nodeModule("zlib");
  try {
    // Node's own stream keeps less in flight, and reads files that were joined after they were compressed.
    if (zlib) {
      const { pipeline } = process.getBuiltinModule("node:stream");
      // An error in the pipeline also reaches whoever reads its end, so the callback has nothing to do.
      yield* pipeline(bytes, zlib.createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
    } else {
      yield* chunksOf(
        asStream(bytes).pipeThrough(new DecompressionStream("gzip")),
      ) as AsyncIterable<Uint8Array>;
    }
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    if (isInputError(error) || (zlib ? !code.startsWith("Z_") : !(error instanceof TypeError))) throw error;
    throw inputError(RangeError, { source }, `the gzip data are damaged (${message})`);
  }
}

function asStream(bytes: AsyncIterable<Uint8Array>): ReadableStream {
  const rest = bytes[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await rest.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });
}

/** Each ends in a line end, which is as it was written, and is overwritten by the next. Given `room`, they lie in it and fill about half. */
export function lineBlocks(
  bytes: AsyncIterable<Uint8Array>,
  encoding: string,
  source: string,
  room = new Uint8Array(0),
): AsyncGenerator<Uint8Array, undefined> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  async function* recoded(): AsyncGenerator<Uint8Array> {
    for await (const chunk of bytes) yield bytesOf(decode(decoder, source, chunk, { stream: true }));
    yield bytesOf(decode(decoder, source));
  }
  return wholeLines(decoder.encoding === "utf-8" ? bytes : recoded(), source, room);
}

let utf8: TextDecoder | undefined;

export function textOf(block: Uint8Array, source: string): string {
  utf8 ??= new TextDecoder("utf-8", { fatal: true });
  return decode(utf8, source, block);
}

export function bytesOf(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

function decode(
  decoder: TextDecoder,
  source: string,
  bytes?: Uint8Array,
  options?: TextDecodeOptions,
): string {
  try {
    return decoder.decode(bytes, options);
  } catch {
    throw notText(source, `it is not ${decoder.encoding.toUpperCase()} text`);
  }
}

/** The same bytes. Where there is a Buffer, it is several times quicker to search. */
function searchable(bytes: Uint8Array): Uint8Array {
  return globalThis.Buffer?.from(bytes.buffer, bytes.byteOffset, bytes.length) ?? bytes;
}

export function countLineFeeds(block: Uint8Array): number {
  const bytes = searchable(block);
  let count = 0;
  for (let at = bytes.indexOf(LINE_FEED); at >= 0; at = bytes.indexOf(LINE_FEED, at + 1)) count++;
  return count;
}

/** Whether its first carriage return, if it has any, starts a CRLF. */
export function hasUsualLineEnds(block: Uint8Array): boolean {
  const at = searchable(block).indexOf(CARRIAGE_RETURN);
  return at < 0 || block[at + 1] === LINE_FEED;
}

export function notText(source: string, problem: string): Error {
  return inputError(TypeError, { source }, problem, {
    code: "unknown-encoding",
    advice: 'Name its encoding in the option encoding, such as "windows-1252", "utf-16le" or "utf-16be"',
  });
}

async function* wholeLines(
  chunks: AsyncIterable<Uint8Array>,
  source: string,
  room: Uint8Array,
): AsyncGenerator<Uint8Array, undefined> {
  const blockBytes = Math.max(CHUNK_BYTES, room.length / 2);
  let held = room;
  let [size, lineBytes, linesWanted] = [0, 0, FIRST_LINES];
  for await (const own of chunks) {
    const chunk = searchable(own);
    let last = chunk.lastIndexOf(LINE_FEED);
    const mark = last < 0 ? CARRIAGE_RETURN : LINE_FEED;
    // Carriage returns at the very end may be the start of a CRLF.
    if (last < 0 && chunk.length > 2) last = chunk.lastIndexOf(CARRIAGE_RETURN, -3);
    for (let at = -1; at < last && linesWanted > 0; linesWanted--) at = chunk.indexOf(mark, at + 1);
    // One more byte, for a last line that has no end.
    if (size + chunk.length >= held.length) {
      const before = held.subarray(0, size);
      // Pages that are never written cost nothing, so long lines get all the room that they may need at once.
      const needed = size + chunk.length + 1;
      held = new Uint8Array(size > CHUNK_BYTES ? needed + LONGEST_LINE : 2 * needed);
      held.set(before);
    }
    held.set(chunk, size);
    size += chunk.length;
    lineBytes = last < 0 ? lineBytes + chunk.length : chunk.length - last;
    if (lineBytes > LONGEST_LINE)
      throw inputError(
        RangeError,
        { source },
        `expected lines of at most ${LONGEST_LINE / 2 ** 20} MB, got a longer one`,
      );
    if (last < 0 || size < (linesWanted > 0 ? MOST_BLOCK_BYTES : blockBytes)) continue;
    const end = size - (chunk.length - last - 1);
    yield held.subarray(0, end);
    held.copyWithin(0, end, size);
    [size, linesWanted] = [size - end, BLOCK_LINES];
  }
  if (size === 0) return;
  if (held[size - 1] !== LINE_FEED && held[size - 1] !== CARRIAGE_RETURN) held[size++] = LINE_FEED;
  yield held.subarray(0, size);
}

export function unifyLineEnds(text: string): string {
  return text.includes("\r") ? text.replace(/\r(?:\r?\n)?/g, "\n") : text;
}

/** Those that `unifyLineEnds` makes alike. On Windows, a program that writes CRLF in text mode doubles the CR. */
export function lineEndsOf(text: string): string[] {
  return text.match(/\r(?:\r?\n)?|\n/g) ?? [];
}

/** The bytes below the first `most` lines, and how many lines there were to pass. */
export function belowLines(block: Uint8Array, most: number): { rest: Uint8Array; count: number } {
  const bytes = searchable(block);
  const next = (code: number, from: number): number => bytes.indexOf(code, from) >>> 0;
  let [at, count, feedAt, returnAt] = [0, 0, -1, -1];
  for (; count < most && at < bytes.length; count++) {
    if (feedAt < at) feedAt = next(LINE_FEED, at);
    if (returnAt < at) returnAt = next(CARRIAGE_RETURN, at);
    const isPaired = feedAt === returnAt + (bytes[returnAt + 1] === CARRIAGE_RETURN ? 2 : 1);
    at = 1 + (isPaired ? feedAt : Math.min(feedAt, returnAt));
  }
  return { rest: block.subarray(at), count };
}
