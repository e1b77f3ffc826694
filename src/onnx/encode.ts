// Writes a graph as an ONNX ModelProto. The field numbers are those of onnx.proto.

import { PbfWriter } from "pbf";

/** The codes of TensorProto.DataType. */
export const TYPE_CODES = { float32: 1, int64: 7, string: 8, bool: 9, float64: 11 };
export type ElementType = keyof typeof TYPE_CODES;

export interface Value {
  name: string;
  type: ElementType;
  /** A string names a size that is not fixed. */
  shape: (number | string)[];
}

export interface Constant extends Value {
  shape: number[];
  entries: (number | string | boolean)[];
}

export interface Operation {
  operator: string;
  inputs: string[];
  output: string;
  /** Whole numbers. */
  attributes?: Record<string, number | number[]>;
}

export interface Graph {
  inputs: Value[];
  outputs: Value[];
  constants: Constant[];
  operations: Operation[];
}

// Old enough for any runtime since 2021.
const IR_VERSION = 7;
const OPSET_VERSION = 13;
const [INTEGER_ATTRIBUTE, INTEGERS_ATTRIBUTE] = [2, 7];

export function encodeModel(graph: Graph, metadata: Record<string, string>): Uint8Array {
  const writer = new PbfWriter();
  writer.writeVarintField(1, IR_VERSION);
  writer.writeStringField(2, "logit-wasm");
  writer.writeMessage(7, writeGraph, graph);
  nest(writer, 8, () => {
    writer.writeStringField(1, "");
    writer.writeVarintField(2, OPSET_VERSION);
  });
  for (const [key, value] of Object.entries(metadata)) {
    nest(writer, 14, () => {
      writer.writeStringField(1, key);
      writer.writeStringField(2, value);
    });
  }
  // A copy, so that its buffer holds nothing else.
  return writer.finish().slice();
}

function nest(writer: PbfWriter, field: number, write: () => void): void {
  writer.writeMessage(field, write, undefined);
}

function writeGraph(graph: Graph, writer: PbfWriter): void {
  for (const operation of graph.operations) writer.writeMessage(1, writeOperation, operation);
  writer.writeStringField(2, "LogisticRegression");
  for (const constant of graph.constants) writer.writeMessage(5, writeConstant, constant);
  for (const input of graph.inputs) writer.writeMessage(11, writeValue, input);
  for (const output of graph.outputs) writer.writeMessage(12, writeValue, output);
}

function writeOperation({ operator, inputs, output, attributes = {} }: Operation, writer: PbfWriter): void {
  for (const input of inputs) writer.writeStringField(1, input);
  writer.writeStringField(2, output);
  writer.writeStringField(4, operator);
  for (const [name, value] of Object.entries(attributes)) {
    nest(writer, 5, () => {
      writer.writeStringField(1, name);
      if (typeof value === "number") writer.writeVarintField(3, value);
      else for (const entry of value) writer.writeVarintField(8, entry);
      writer.writeVarintField(20, typeof value === "number" ? INTEGER_ATTRIBUTE : INTEGERS_ATTRIBUTE);
    });
  }
}

function writeConstant({ name, type, shape, entries }: Constant, writer: PbfWriter): void {
  for (const size of shape) writer.writeVarintField(1, size);
  writer.writeVarintField(2, TYPE_CODES[type]);
  writer.writeStringField(8, name);
  if (type === "string") for (const entry of entries) writer.writeStringField(6, entry as string);
  else if (type === "float32") writer.writePackedFloat(4, entries as number[]);
  else if (type === "float64") writer.writePackedDouble(10, entries as number[]);
  else writer.writePackedVarint(type === "bool" ? 5 : 7, entries.map(Number));
}

function writeValue({ name, type, shape }: Value, writer: PbfWriter): void {
  const writeSize = (size: number | string): void =>
    typeof size === "string" ? writer.writeStringField(2, size) : writer.writeVarintField(1, size);
  const writeTensorType = (): void => {
    writer.writeVarintField(1, TYPE_CODES[type]);
    nest(writer, 2, () => {
      for (const size of shape) writer.writeMessage(1, writeSize, size);
    });
  };
  writer.writeStringField(1, name);
  nest(writer, 2, () => nest(writer, 1, writeTensorType));
}
