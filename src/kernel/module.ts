// Types and instantiates the kernel. Arguments that end in `Ptr` are byte addresses in its memory.

import { compileKernel } from "./compile.ts";

export interface KernelExports {
  runTask(taskPtr: number): void;
  publish(taskPtr: number, home: number): void;
  runNextTask(thread: number): number;
  spinUntilDone(taskPtr: number): number;
  allowWorkers(count: number): void;
  /** Clears whole vectors of 16 bytes. */
  clear(ptr: number, bytes: number): void;
  dot(aPtr: number, bPtr: number, length: number): number;
  multiplyNumbers(outPtr: number, factor: number, aPtr: number, bPtr: number, length: number): void;
  axpy(outPtr: number, basePtr: number, factor: number, xPtr: number, length: number, xBytes: number): void;
  convertNumbers(outPtr: number, xPtr: number, length: number, outBytes: number): void;
  exp(xPtr: number, length: number, numberBytes: number): void;
  log1p(xPtr: number, length: number, numberBytes: number): void;
  remedian(rowsPtr: number, strideBytes: number, rowCount: number): void;
  addTriangle(
    trianglePtr: number,
    columns: number,
    factor: number,
    membersPtr: number,
    splitPtr: number,
    endPtr: number,
    outPtr: number,
    strideBytes: number,
  ): void;
  dropUnknown(matrixPtr: number, size: number, strideBytes: number, index: number): void;
  factorBlock(matrixPtr: number, size: number, strideBytes: number, first: number, least: number): void;
  step(statePtr: number, rows: number, listPtr: 0, count: 0): void;
  placeRows(
    headerPtr: number,
    rowsPtr: number,
    rowCount: number,
    columnsPtr: number,
    outPtr: number,
    placesPtr: number,
    recordsPtr: number,
    strideBytes: number,
    undoPtr: number,
  ): void;
  learnRows(
    headerPtr: number,
    rowsPtr: number,
    rowCount: number,
    entriesPtr: number,
    valuesPtr: number,
    centredPtr: number,
    scratchPtr: number,
  ): void;
}

let compiled: WebAssembly.Module | undefined;

export function kernelModule(): WebAssembly.Module {
  compiled ??= compileKernel();
  return compiled;
}

export function instantiateKernel(memory: WebAssembly.Memory): KernelExports {
  return new WebAssembly.Instance(kernelModule(), { env: { memory } }).exports as unknown as KernelExports;
}
