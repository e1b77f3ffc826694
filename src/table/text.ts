// From bytes to blocks of text that end where lines do.

import { inputError, isInputError } from "../data/errors.ts";
import { nodeModule } from "../data/node-module.ts";
import { concat } from "./join.ts";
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

/** Each ends in a line end, which is as it was written. */
export async function* textBlocks(
  bytes: AsyncIterable<Uint8Array>,
  encoding: string,
  source: string,
): AsyncGenerator<string, undefined> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  const isUtf8 = decoder.encoding === "utf-8";
  // Whole lines of UTF-8 need no state between calls, which is several times quicker.
  const chunks = isUtf8 ? wholeLines(bytes, source) : bytes;
  async function* decoded(): AsyncGenerator<string> {
    const decode = (chunk?: Uint8Array): string => {
      try {
        return decoder.decode(chunk, { stream: !isUtf8 && !!chunk });
      } catch {
        throw notText(source, `it is not ${decoder.encoding.toUpperCase()} text`);
      }
    };
    for await (const chunk of chunks) yield decode(chunk);
    yield decode();
  }
  if (!isUtf8) return yield* textBlocks(encoded(decoded()), "utf-8", source);
  for await (const text of decoded())
    if (text) yield text.endsWith("\n") || text.endsWith("\r") ? text : `${text}\n`;
}

export function notText(source: string, problem: string): Error {
  return inputError(TypeError, { source }, problem, {
    code: "unknown-encoding",
    advice: 'Name its encoding in the option encoding, such as "windows-1252", "utf-16le" or "utf-16be"',
  });
}

async function* encoded(texts: AsyncIterable<string>): AsyncGenerator<Uint8Array> {
  for await (const text of texts) yield new TextEncoder().encode(text);
}

async function* wholeLines(chunks: AsyncIterable<Uint8Array>, source: string): AsyncGenerator<Uint8Array> {
  let held: Uint8Array[] = [];
  let [size, lineBytes, linesWanted] = [0, 0, FIRST_LINES];
  for await (const chunk of chunks) {
    let last = chunk.lastIndexOf(LINE_FEED);
    const mark = last < 0 ? CARRIAGE_RETURN : LINE_FEED;
    // Carriage returns at the very end may be the start of a CRLF.
    if (last < 0 && chunk.length > 2) last = chunk.lastIndexOf(CARRIAGE_RETURN, -3);
    for (let at = -1; at < last && linesWanted > 0; linesWanted--) at = chunk.indexOf(mark, at + 1);
    size += chunk.length;
    lineBytes = last < 0 ? lineBytes + chunk.length : chunk.length - last;
    if (lineBytes > LONGEST_LINE)
      throw inputError(
        RangeError,
        { source },
        `expected lines of at most ${LONGEST_LINE / 2 ** 20} MB, got a longer one`,
      );
    if (last < 0 || size < (linesWanted > 0 ? MOST_BLOCK_BYTES : CHUNK_BYTES)) {
      held.push(chunk);
      continue;
    }
    yield concat<Uint8Array>(Uint8Array, [...held, chunk.subarray(0, last + 1)]);
    held = [chunk.subarray(last + 1)];
    [size, linesWanted] = [held[0].length, BLOCK_LINES];
  }
  if (size > 0) yield concat<Uint8Array>(Uint8Array, held);
}

export function unifyLineEnds(text: string): string {
  return text.includes("\r") ? text.replace(/\r(?:\r?\n)?/g, "\n") : text;
}

/** Those that `unifyLineEnds` makes alike. On Windows, a program that writes CRLF in text mode doubles the CR. */
export function lineEndsOf(text: string): string[] {
  return text.match(/\r(?:\r?\n)?|\n/g) ?? [];
}
