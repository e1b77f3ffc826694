// The pages of a column that is not nested. hyparquet decodes their values. It would also look up each row in its
// dictionary, and box every number beside a null, so here both stay as indices.

import type { Compressors, DataReader, Encoding } from "hyparquet";
import { range } from "../../data/random.ts";
import type { Parts } from "../source.ts";
import type { Chunk, Page } from "./chunk.ts";
import { MOST_BITS, unpackHybrid } from "./hybrid.ts";
import { decompressSnappy, isMostlyLiterals } from "./snappy.ts";

type Library = Awaited<ReturnType<typeof loadLibrary>>;
type Decoder = Parameters<Library["readPage"]>[2];
type Header = ReturnType<Library["parquetHeader"]>;
type Values = ReturnType<Library["convert"]>;

interface Body {
  levels: Uint8Array | undefined;
  encoded: Uint8Array;
}

const BOOLEANS = [false, true];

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
        const page = this.#decode(
          this.#split(await body(), header, decoder),
          encoding,
          rowCount,
          dictionary,
          decoder,
        );
        const [from, to] = [Math.max(first - row, 0), Math.min(end - row, rowCount)];
        if (page.indices) yield { ...page, indices: page.indices.subarray(from, to) };
        else yield to - from === rowCount ? page : { values: (page.values as Values).slice(from, to) };
      }
      row += rowCount;
    }
  }

  #quicker(compressors: Compressors | undefined, room: Scratch): Compressors {
    const SNAPPY = (page: Uint8Array, size: number): Uint8Array =>
      isMostlyLiterals(page, size)
        ? decompressSnappy(page, room.take(size))
        : this.#library.decompressPage(page, size, "SNAPPY", compressors);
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

  /** A page's marks for nulls, if its column may have any, and its values, both decompressed. */
  #split({ view, offset }: DataReader, header: Header, { codec, compressors, element }: Decoder): Body {
    const { decompressPage } = this.#library;
    const stored = new Uint8Array(view.buffer, offset, header.compressed_page_size);
    const isOptional = element.repetition_type !== "REQUIRED";
    const second = header.data_page_header_v2;
    if (second) {
      // Its levels are never compressed.
      const end = second.repetition_levels_byte_length + second.definition_levels_byte_length;
      const size = header.uncompressed_page_size - end;
      const isStored = second.is_compressed === false || size === 0;
      return {
        levels: isOptional ? stored.subarray(second.repetition_levels_byte_length, end) : undefined,
        encoded: isStored
          ? stored.subarray(end)
          : decompressPage(stored.subarray(end), size, codec, compressors),
      };
    }
    const page = decompressPage(stored, header.uncompressed_page_size, codec, compressors);
    const end = isOptional ? 4 + viewOf(page).getUint32(0, true) : 0;
    return { levels: isOptional ? page.subarray(4, end) : undefined, encoded: page.subarray(end) };
  }

  #decode(
    { levels, encoded }: Body,
    encoding: Encoding | undefined,
    rowCount: number,
    dictionary: Values | undefined,
    decoder: Decoder,
  ): Page {
    if (rowCount > this.#indices.length)
      [this.#indices, this.#levels] = [0, 1].map(() => new Int32Array(rowCount));
    const [indices, isPresent] = [this.#indices, this.#levels].map((list) => list.subarray(0, rowCount));
    const isFull = !levels || (unpackHybrid(levels, 1, 2, isPresent) && isPresent[0] === 1);
    const present = indices.subarray(0, isFull ? rowCount : countOnes(isPresent));
    let page: Page;
    if (present.length === 0) {
      page = { values: [], indices };
    } else if (encoding === "RLE") {
      unpackHybrid(encoded.subarray(4), 1, 2, present);
      page = { values: BOOLEANS, indices, isDictionary: true };
    } else if (dictionary && encoded[0] <= MOST_BITS) {
      if (encoded[0] === 0 && dictionary.length > 0) present.fill(0);
      else unpackHybrid(encoded.subarray(1), encoded[0], dictionary.length, present);
      page = { values: dictionary, indices, isDictionary: true };
    } else {
      const values = this.#decodeValues(encoded, encoding, present.length, dictionary, decoder);
      if (isFull) return { values };
      present.set(range(present.length));
      page = { values, indices };
    }
    if (!isFull) spreadOut(indices, present.length, isPresent);
    return page;
  }

  /** To the library, they are a page of their own, which has no nulls. */
  #decodeValues(
    encoded: Uint8Array,
    encoding: Encoding | undefined,
    count: number,
    dictionary: Values | undefined,
    decoder: Decoder,
  ): Values {
    const [root, tree] = decoder.schemaPath;
    const element = { ...tree.element, repetition_type: "REQUIRED" } as const;
    const own: Decoder = {
      ...decoder,
      codec: "UNCOMPRESSED",
      element,
      schemaPath: [root, { ...tree, element }],
    };
    const header = {
      type: "DATA_PAGE",
      compressed_page_size: encoded.length,
      uncompressed_page_size: encoded.length,
      data_page_header: { num_values: count, encoding },
    } as Header;
    if (encoding?.endsWith("_DICTIONARY") && !(dictionary && encoded[0] <= 32))
      throw new Error("a page does not fit its dictionary");
    const { data } = this.#library.readPage({ view: viewOf(encoded), offset: 0 }, header, own, dictionary, 0);
    if (data?.length !== count) throw new Error("a page has too few values");
    return data;
  }
}

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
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
