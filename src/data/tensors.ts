// Other libraries' tensors, known by their shape.

import { isList, isRecord, isTypedArray, type TypedArray, typeName, wrongKind } from "./checks.ts";
import type { Argument } from "./errors.ts";
import { toNumbers } from "./numbers.ts";

/** A tensor of TensorFlow.js. */
interface LazyTensor {
  readonly shape: readonly number[];
  readonly dtype: string;
  dataSync(): ArrayLike<unknown>;
}

/** A tensor of transformers.js or onnxruntime. */
interface DimsTensor {
  readonly data: ArrayLike<unknown>;
  readonly dims: readonly number[];
  readonly type?: string;
}

/** An `ndarray`, of the package of that name or of stdlib. */
interface StridedArray {
  readonly data: ArrayLike<unknown> | object;
  readonly shape: readonly number[];
  readonly offset: number;
  readonly stride?: readonly number[];
  readonly strides?: readonly number[];
  get(...indices: number[]): unknown;
}

export type Tensor = LazyTensor | DimsTensor | StridedArray;

export interface TensorView {
  shape: readonly number[];
  /** The library's name for the type of the entries, where they are not real numbers. */
  otherType?: string;
  /** The entries, row by row. The rank must be at most 2. */
  read(): ArrayLike<unknown>;
}

export function asTensor(value: unknown): TensorView | undefined {
  if (!isRecord(value)) return undefined;
  if (typeof value.dataSync === "function") {
    const tensor = value as unknown as LazyTensor;
    const otherType = /string|complex/.test(tensor.dtype) ? tensor.dtype : undefined;
    return { shape: tensor.shape, otherType, read: () => tensor.dataSync() };
  }
  if (Array.isArray(value.dims) && isList(value.data)) {
    const { data, dims, type = "" } = value as unknown as DimsTensor;
    // Half floats may be held as their bits, and 4-bit integers two to a byte.
    const isPacked = /int4/.test(type) || (type === "float16" && typeName(data) === "Uint16Array");
    return { shape: dims, otherType: isPacked || type === "string" ? type : undefined, read: () => data };
  }
  if (Array.isArray(value.shape) && typeof value.get === "function" && typeof value.offset === "number")
    return { shape: value.shape, read: () => readStrided(value as unknown as StridedArray) };
  return undefined;
}

function readStrided(array: StridedArray): ArrayLike<unknown> {
  const { data, shape, offset } = array;
  const [rows, cols = 1] = shape;
  const [rowStride, columnStride = 1] = array.stride ?? array.strides ?? [];
  if (isTypedArray(data) && rowStride === cols && columnStride === 1)
    return data.subarray(offset, offset + rows * cols);
  const entries = Array.from({ length: rows * cols }, (_, index) =>
    shape.length === 1 ? array.get(index) : array.get(Math.floor(index / cols), index % cols),
  );
  return isTypedArray(data)
    ? (data.constructor as unknown as { from(list: unknown): TypedArray }).from(entries)
    : entries;
}

export function readReals(argument: Argument, { otherType, read }: TensorView): ArrayLike<unknown> {
  if (otherType) throw wrongKind(argument, "a tensor of real numbers", otherType);
  return read();
}

/** The entries of a list, or of a tensor that is one row of real numbers. 64-bit integers are numbers. */
export function asVector(value: unknown): ArrayLike<unknown> | undefined {
  const list = isList(value) ? value : readRow(asTensor(value));
  return typeof list?.[0] === "bigint" ? toNumbers(list) : list;
}

function readRow(tensor: TensorView | undefined): ArrayLike<unknown> | undefined {
  if (!tensor || tensor.otherType) return undefined;
  const { shape } = tensor;
  return shape.length === 1 || (shape.length === 2 && shape[0] === 1) ? tensor.read() : undefined;
}
