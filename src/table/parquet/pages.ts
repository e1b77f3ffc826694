// The pages of a column that is not nested. hyparquet decodes them, but for those that index a dictionary: it would
// look each row up, and box the result. Most writers use dictionaries, so here the indices stay as they are.

import type { Compressors, DataReader } from "hyparquet";
import { copyAll } from "../join.ts";
import type { Parts } from "../source.ts";
import type { Chunk, Page } from "./chunk.ts";
import { MOST_BITS, unpackHybrid } from "./hybrid.ts";
import { findLiterals } from "./snappy.ts";

type Library = Awaited<ReturnType<typeof loadLibrary>>;
type Decoder = Parameters<Library["readPage"]>[2];
type Header = ReturnType<Library["parquetHeader"]>;
type Values = ReturnType<Library["convert"]>;

/** Its manual does not list these modules, so package.json names one version. */
async function loadLibrary() {
  const [{ parquetHeader, readPage }, { convert, DEFAULT_PARSERS }, { decompressPage }] = await Promise.all([
    import("hyparquet/src/column.js"),
    import("hyparquet/src/convert.js"),
    import("hyparquet/src/datapage.js"),
  ]);
  return { parquetHeader, readPage, convert, DEFAULT_PARSERS, decompressPage };
}

/** So much more is fetched with each page: the next header, or the next pages if they are small. */
const AHEAD_BYTES = 2 ** 17;

/** Memory that is used again. A new array for each page would keep the garbage collector busy. */
class Scratch {
  #bytes = new Uint8Array(0);

  take(length: number): Uint8Array<ArrayBuffer> {
    if (length > this.#bytes.length) this.#bytes = new Uint8Array(Math.ceil(1.25 * length));
    return this.#bytes.subarray(0, length);
  }
}

export class PageReader {
  readonly #library: Library;
  readonly #file: Parts;
  /** The bytes that were fetched last, and where they start. */
  #view = new DataView(new ArrayBuffer(0));
  #start = 0;
  readonly #scratch = { fetched: new Scratch(), dictionary: new Scratch(), page: new Scratch() };
  #indices = new Int32Array(0);
  #levels = new Int32Array(0);

  static async open(file: Parts): Promise<PageReader> {
    return new PageReader(await loadLibrary(), file);
  }

  private constructor(library: Library, file: Parts) {
    this.#library = library;
    this.#file = file;
  }

  /** The rows of a chunk from `first` up to `end`. A page's typed arrays are overwritten by the next, and its dictionary by the next chunk. */
  async *read(
    { metadata, schemaPath, compressors }: Chunk,
    first: number,
    end: number,
  ): AsyncGenerator<Page> {
    const { readPage, convert, DEFAULT_PARSERS } = this.#library;
    const { type, codec, path_in_schema: pathInSchema } = metadata;
    const { element } = schemaPath[1];
    const decoder: Decoder = {
      type,
      codec,
      pathInSchema,
      element,
      schemaPath,
      compressors: this.#quicker(compressors, this.#scratch.page),
      parsers: DEFAULT_PARSERS,
    };
    let at = Number(metadata.dictionary_page_offset || metadata.data_page_offset);
    const chunkEnd = at + Number(metadata.total_compressed_size);
    let lookUp = async (): Promise<Values | undefined> => undefined;
    for (let row = 0; row < end; ) {
      if (at >= chunkEnd) throw new Error("a column has too few rows");
      const { header, bodyAt } = await this.#readHeader(at, chunkEnd);
      const body = (): Promise<DataReader> => this.#fetch(bodyAt, header.compressed_page_size);
      at = bodyAt + header.compressed_page_size;
      const { num_values: rowCount = 0, encoding } =
        header.data_page_header ?? header.data_page_header_v2 ?? {};
      if (
        !(
          at >= bodyAt &&
          at <= this.#file.byteLength &&
          rowCount >= 0 &&
          row + rowCount <= metadata.num_values
        )
      )
        throw new Error("a page does not fit its column");
      if (header.type === "DICTIONARY_PAGE") {
        let values: Values | undefined;
        const { dictionary: room } = this.#scratch;
        const own = { ...decoder, compressors: this.#quicker(compressors, room) };
        lookUp = async () => {
          if (values) return values;
          const { data } = readPage(await body(), header, own, undefined, 0);
          // It would lie among the bytes that were fetched.
          values = convert((codec === "UNCOMPRESSED" ? data?.slice() : data) as Values, decoder);
          return values;
        };
      } else if (row + rowCount > first && rowCount > 0) {
        const dictionary = encoding?.endsWith("_DICTIONARY") ? await lookUp() : undefined;
        const reader = await body();
        const [from, to] = [Math.max(first - row, 0), Math.min(end - row, rowCount)];
        const indices =
          dictionary && this.#readIndices({ ...reader }, header, decoder, rowCount, dictionary.length);
        if (indices) yield { values: dictionary, indices: indices.subarray(from, to) };
        else {
          const values = readPage(reader, header, decoder, dictionary, 0).data as Values;
          if (values.length !== rowCount) throw new Error("a page has too few values");
          yield { values: to - from === rowCount ? values : values.slice(from, to) };
        }
      }
      row += rowCount;
    }
  }

  #quicker(compressors: Compressors | undefined, room: Scratch): Compressors {
    const SNAPPY = (page: Uint8Array, size: number): Uint8Array => {
      const literals = findLiterals(page, size);
      if (literals) return copyAll(literals, room.take(size));
      return this.#library.decompressPage(page, size, "SNAPPY", compressors);
    };
    return { ...compressors, SNAPPY };
  }

  async #fetch(start: number, length: number): Promise<DataReader> {
    const { byteLength } = this.#file;
    if (start < this.#start || Math.min(start + length, byteLength) > this.#start + this.#view.byteLength) {
      if (start >= byteLength) throw new Error("a page lies past the end");
      const size = Math.min(length + AHEAD_BYTES, byteLength - start);
      const { buffer } = (await this.#file.fill?.(this.#scratch.fetched.take(size), start)) ?? {
        buffer: await this.#file.slice(start, start + size),
      };
      this.#view = new DataView(buffer as ArrayBuffer, 0, size);
      this.#start = start;
    }
    return { view: this.#view, offset: start - this.#start };
  }

  /** A header does not say how long it is. It is short, unless it holds long values as statistics. */
  async #readHeader(start: number, chunkEnd: number): Promise<{ header: Header; bodyAt: number }> {
    const parse = (reader: DataReader) => ({
      header: this.#library.parquetHeader(reader),
      bodyAt: this.#start + reader.offset,
    });
    const reader = await this.#fetch(start, 1);
    try {
      return parse(reader);
    } catch {
      return parse(await this.#fetch(start, chunkEnd - start));
    }
  }

  /** −1 for null. Gives nothing where the indices are too wide. */
  #readIndices(
    { view, offset }: DataReader,
    header: Header,
    { codec, compressors, element }: Decoder,
    rowCount: number,
    limit: number,
  ): Int32Array | undefined {
    const { decompressPage } = this.#library;
    const stored = new Uint8Array(view.buffer, offset, header.compressed_page_size);
    const isOptional = element.repetition_type !== "REQUIRED";
    const second = header.data_page_header_v2;
    let levels: Uint8Array;
    let packed: Uint8Array;
    if (second) {
      // Its levels are never compressed.
      const end = second.repetition_levels_byte_length + second.definition_levels_byte_length;
      const size = header.uncompressed_page_size - end;
      levels = stored.subarray(second.repetition_levels_byte_length, end);
      packed = stored.subarray(end);
      if (second.is_compressed !== false && size > 0)
        packed = decompressPage(packed, size, codec, compressors);
    } else {
      const page = decompressPage(stored, header.uncompressed_page_size, codec, compressors);
      const end = isOptional ? 4 + new DataView(page.buffer, page.byteOffset).getUint32(0, true) : 0;
      [levels, packed] = [page.subarray(4, end), page.subarray(end)];
    }
    if (packed[0] > MOST_BITS) return undefined;

    if (rowCount > this.#indices.length)
      [this.#indices, this.#levels] = [0, 1].map(() => new Int32Array(rowCount));
    const [indices, isPresent] = [this.#indices, this.#levels].map((list) => list.subarray(0, rowCount));
    const isFull = !isOptional || (unpackHybrid(levels, 1, 2, isPresent) && isPresent[0] === 1);
    const present = indices.subarray(0, isFull ? rowCount : countOnes(isPresent));
    if (packed[0] === 0 && limit > 0) present.fill(0);
    else unpackHybrid(packed.subarray(1), packed[0], limit, present);
    if (!isFull) spreadOut(indices, present.length, isPresent);
    return indices;
  }
}

function countOnes(flags: Int32Array): number {
  let count = 0;
  for (let row = 0; row < flags.length; row++) count += flags[row];
  return count;
}

/** Moves the first `count` indices to the rows that have a value. */
function spreadOut(indices: Int32Array, count: number, isPresent: Int32Array): void {
  for (let row = indices.length - 1, from = count; row >= 0; row--)
    indices[row] = isPresent[row] ? indices[--from] : -1;
}
