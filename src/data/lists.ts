// The one entrance for labels: one entry a row, from a list or from another library's container.

import { checkList } from "./checks.ts";
import { type Argument, inputError } from "./errors.ts";
import { asTable } from "./foreign.ts";
import { asTensor, readReals } from "./tensors.ts";

export function readList(argument: Argument, value: unknown): ArrayLike<unknown> {
  return checkList(argument, unwrap(argument, value));
}

function unwrap(argument: Argument, value: unknown): unknown {
  const notOneColumn = (shape: readonly number[]): Error =>
    inputError(RangeError, argument, `expected one column, got the shape [${shape.join(", ")}]`);
  const tensor = asTensor(value);
  if (tensor) {
    const { shape, otherType } = tensor;
    if (shape.slice(1).some((size) => size !== 1)) throw notOneColumn(shape);
    return otherType === "string" ? tensor.read() : readReals(argument, tensor);
  }
  const table = asTable(value);
  if (!table) return value;
  const { rowCount, columnCount } = table;
  if (columnCount !== 1) throw notOneColumn([rowCount, columnCount]);
  const { at, buffers } = table.column(0);
  if (buffers?.length === 1) return buffers[0];
  const list = new Array<unknown>(rowCount);
  let row = 0;
  for (const buffer of buffers ?? [])
    for (let index = 0; index < buffer.length; ) list[row++] = buffer[index++];
  for (; row < rowCount; row++) list[row] = at(row);
  return list;
}
