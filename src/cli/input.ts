// A file or standard input, gzipped or not, as blocks of text that end where lines do.

import { createReadStream, statSync } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { unifyLineEnds } from "../csv/rows.ts";
import { inFile } from "./errors.ts";

export interface Input {
  /** "-" is standard input. */
  path: string;
  /** What messages call it. */
  name: string;
  /** The first of `blocks`, from which the format is judged. */
  start: string;
  /** Each ends in a line feed. They can be read once. */
  blocks: AsyncIterable<string>;
  /** From 0 to 1. A pipe stays at 0. */
  shareRead(): number;
}

const BLOCK_BYTES = 2 ** 20;
const LONGEST_LINE = 64 * 2 ** 20;
const [LINE_FEED, CARRIAGE_RETURN] = [10, 13];

export async function openInput(path: string): Promise<Input> {
  if (path === "-" && process.stdin.isTTY)
    throw new Error("no data: name a file, or pipe one to standard input");
  const name = path === "-" ? "standard input" : path;
  const file = path === "-" ? undefined : createReadStream(path, { highWaterMark: BLOCK_BYTES });
  const rest = decode(name, file ?? process.stdin);
  const start = (await rest.next()).value ?? "";
  const size = file && statSync(path).size;
  return {
    path,
    name,
    start,
    blocks: prepend(start, rest),
    shareRead: () => (size ? file.bytesRead / size : 0),
  };
}

/** The first block of a file, or nothing if it holds no text. */
export async function readStart(path: string): Promise<string> {
  const file = createReadStream(path, { highWaterMark: BLOCK_BYTES });
  const first = await decode(path, file)
    .next()
    .catch(() => undefined);
  file.destroy();
  return first?.value ?? "";
}

async function* decode(name: string, bytes: AsyncIterable<Buffer>): AsyncGenerator<string, undefined> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  try {
    for await (const block of wholeLines(unzipped(bytes))) {
      const text = unifyLineEnds(decoder.decode(block));
      yield text.endsWith("\n") ? text : `${text}\n`;
    }
  } catch (error) {
    throw inFile(name, error);
  }
}

async function* unzipped(bytes: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const rest = bytes[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < 2) {
    const { done, value } = await rest.next();
    if (done) break;
    head = Buffer.concat([head, value]);
  }
  const all = prepend<Buffer>(head, { [Symbol.asyncIterator]: () => rest });
  // An error in the pipeline also reaches whoever reads its end, so the callback has nothing to do.
  yield* head[0] === 0x1f && head[1] === 0x8b
    ? pipeline(all, createGunzip({ chunkSize: BLOCK_BYTES }), () => {})
    : all;
}

async function* wholeLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let held: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    // A carriage return at the very end may be half of a CRLF.
    const end =
      size < BLOCK_BYTES ? 0 : chunk.lastIndexOf(LINE_FEED) + 1 || chunk.lastIndexOf(CARRIAGE_RETURN, -2) + 1;
    if (end === 0) {
      if (size > LONGEST_LINE + BLOCK_BYTES)
        throw new RangeError(`expected lines of at most ${LONGEST_LINE / 2 ** 20} MB, got a longer one`);
      held.push(chunk);
      continue;
    }
    yield Buffer.concat([...held, chunk.subarray(0, end)]);
    held = [chunk.subarray(end)];
    size = held[0].length;
  }
  if (size > 0) yield Buffer.concat(held);
}

async function* prepend<Item>(first: Item, rest: AsyncIterable<Item>): AsyncGenerator<Item> {
  yield first;
  yield* rest;
}
