// Tells copies of a row from other rows. A row's hash is the sum of its cells' hashes, so neither the order of
// the keys nor a gap changes it, and one cell can be taken out of it.

import type { Column, NamedTable } from "../data/foreign.ts";
import { mix } from "../data/random.ts";
import { asVector } from "../data/tensors.ts";
import { hashText } from "./hash.ts";

const real = /* @__PURE__ */ new Float64Array(1);
const halves = /* @__PURE__ */ new Int32Array(real.buffer);

/** Works each hash out when it is first asked for: most tables need only a few. */
export class RowHashes {
  readonly #table: NamedTable;
  #columns: { at: Column["at"]; salt: number }[] | undefined;
  #hashes: Int32Array | undefined;

  constructor(table: NamedTable) {
    this.#table = table;
  }

  of(row: number): number {
    const table = this.#table;
    this.#hashes ??= new Int32Array(table.rowCount);
    if (this.#hashes[row] === 0) {
      this.#columns ??= table.names.map((name, place) => ({
        at: table.column(place).at,
        salt: hashText(name),
      }));
      for (const { at, salt } of this.#columns) this.#hashes[row] += hashCell(at(row), salt);
    }
    return this.#hashes[row];
  }

  without(row: number, name: string, cell: unknown): number {
    return (this.of(row) - hashCell(cell, hashText(name))) | 0;
  }
}

function hashCell(cell: unknown, salt: number): number {
  if (typeof cell === "string") return cell === "" ? 0 : mix(hashText(cell) ^ salt);
  if (typeof cell === "number" || typeof cell === "boolean" || typeof cell === "bigint") {
    real[0] = Number(cell);
    return Number.isNaN(real[0]) ? 0 : mix(mix(halves[0] ^ salt) ^ halves[1]);
  }
  const vector = asVector(cell) ?? [];
  let hash = 0;
  for (let index = 0; index < vector.length; index++)
    if (typeof vector[index] === "number") hash = hashCell(vector[index], salt + hash);
  return hash;
}
