// A later table for a model whose columns are its features. It is read as a matrix, which is quicker than encoding it.

import type { Argument } from "../data/errors.ts";
import type { NamedTable } from "../data/foreign.ts";
import { TableRows } from "../data/table-rows.ts";
import { encodeTable } from "./encode.ts";
import type { Encoding } from "./encoding.ts";

export class PlainRows extends TableRows {
  readonly #encode: () => void;

  constructor(argument: Argument, table: NamedTable, encoding: Encoding) {
    super(argument, table, encoding.columnNames);
    this.#encode = () => encodeTable(argument, table, encoding);
  }

  override checkCells(firstRow?: number, count?: number): void {
    try {
      super.checkCells(firstRow, count);
    } catch (error) {
      // The encoder's error says why a gap cannot be filled.
      this.#encode();
      throw error;
    }
  }
}
