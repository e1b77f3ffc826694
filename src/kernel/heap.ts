// The kernel's shared memory, and a first-fit allocator over it.

import { HEAP_START } from "../../assembly/protocol.ts";
import { copyInto } from "../data/copy.ts";

const PAGE_BYTES = 65536;
const MOST_PAGES = 65536;
const FEWEST_PAGES = 256;
/** Blocks start on their own cache line, and end in enough slack for a loop to finish its last whole vector. */
const LINE_BYTES = 64;

interface Span {
  start: number;
  end: number;
}

/** Weights that the kernel only reads. A later block for the same `owner` may find them still there, so they must not change. */
export interface Original {
  weights: Float64Array;
  owner: object;
}

export class OutOfMemory extends RangeError {}

export function roundUp(value: number, step: number): number {
  return Math.ceil(value / step) * step;
}

export class Heap {
  readonly memory: WebAssembly.Memory;
  readonly maxBytes: number;
  // Views of the whole memory. Shared memory never moves, so growth leaves older views valid.
  buffer!: ArrayBuffer;
  halves!: Uint16Array;
  words!: Int32Array;
  singles!: Float32Array;
  reals!: Float64Array;
  /** Sorted by address. The last one reaches the maximum. */
  readonly #gaps: Span[];
  readonly #sizes = new Map<number, number>();
  /** The last copy, until its memory goes to another block. */
  #intact: Span | undefined;
  readonly #copies = new WeakMap<object, Span>();

  constructor() {
    const { memory, pages } = reserveMemory(MOST_PAGES);
    this.memory = memory;
    // The last page stays unused, so that no end address wraps round to 0.
    this.maxBytes = (pages - 1) * PAGE_BYTES;
    this.#gaps = [{ start: HEAP_START, end: this.maxBytes }];
    this.#refreshViews();
  }

  get largestGapBytes(): number {
    return Math.max(...this.#gaps.map((gap) => gap.end - gap.start));
  }

  /** The block's contents are arbitrary, past a copy of any `original`. Returns 0 if there is no room. */
  allocate(bytes: number, original?: Original): number {
    const size = roundUp(bytes, LINE_BYTES) + LINE_BYTES;
    const gap = this.#gaps.find(({ start, end }) => end - start > size);
    if (!gap || !this.#reach(gap.start + size)) return 0;
    const ptr = gap.start;
    gap.start += size;
    this.#sizes.set(ptr, size);
    const intact = this.#intact;
    if (original) {
      const { weights, owner } = original;
      if (intact?.start === ptr && this.#copies.get(owner) === intact) return ptr;
      copyInto(this.reals, weights, ptr / 8);
      this.#intact = { start: ptr, end: ptr + weights.byteLength };
      this.#copies.set(owner, this.#intact);
    } else if (intact && ptr < intact.end && ptr + size > intact.start) this.#intact = undefined;
    return ptr;
  }

  free(ptr: number): void {
    const end = ptr + (this.#sizes.get(ptr) as number);
    this.#sizes.delete(ptr);
    const index = this.#gaps.findIndex((gap) => gap.start >= end);
    const before = this.#gaps[index - 1];
    if (this.#gaps[index].start === end) this.#gaps[index].start = ptr;
    else this.#gaps.splice(index, 0, { start: ptr, end });
    if (before?.end === ptr) before.end = this.#gaps.splice(index, 1)[0].end;
  }

  #reach(end: number): boolean {
    const size = this.buffer.byteLength;
    if (end <= size) return true;
    // Growing is slow and untouched pages are free, so take a few more than needed.
    const target = Math.min(this.maxBytes, roundUp(end, 16 * PAGE_BYTES));
    try {
      this.memory.grow((target - size) / PAGE_BYTES);
    } catch {
      return false;
    }
    this.#refreshViews();
    return true;
  }

  #refreshViews(): void {
    this.buffer = this.memory.buffer;
    this.halves = new Uint16Array(this.buffer);
    this.words = new Int32Array(this.buffer);
    this.singles = new Float32Array(this.buffer);
    this.reals = new Float64Array(this.buffer);
  }
}

// A shared memory reserves its maximum at once, and phones refuse 4 GB.
function reserveMemory(pages: number): { memory: WebAssembly.Memory; pages: number } {
  try {
    return { memory: new WebAssembly.Memory({ initial: 16, maximum: pages, shared: true }), pages };
  } catch (cause) {
    if (pages > FEWEST_PAGES) return reserveMemory(pages / 2);
    // V8 reserves 10 GB of addresses around a memory of any size.
    throw new RangeError(
      "logit-wasm: the runtime would not grant a WebAssembly memory. Under ulimit -v, raise the limit or run Node with --disable-wasm-trap-handler",
      { cause },
    );
  }
}
