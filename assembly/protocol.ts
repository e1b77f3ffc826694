// The memory layouts that the kernel and the facade share. Both compilers read this file.
//
// A panel holds 32 float32 or 16 float64 rows, column by column, so each column is one 128-byte line.
// Before its lines comes the list of those that are not all zero: a 32-bit count, then their columns.
// A dense chunk is a run of panels. A sparse one has where each row's entries start, as 32-bit numbers, and then
// its indices and values. Labels and weights are no part of a chunk: each task brings its own.
// A model has one run of `columns + 1` numbers for each output: the weights, then the bias.
// Two classes have one output; more have one each.

export const LINE_BYTES: usize = 128;
/** Rows that are padded to a multiple of this fill whole panels in either precision. */
export const MOST_PANEL_ROWS: usize = 32;

/** The list has room for three spare entries, and ends on a cache line. */
export function listBytes(columns: usize): usize {
  return (columns * 4 + 16 + 63) & ~63;
}

/** A quantised chunk has blocks of this many rows. assembly/quantised.ts has its layout. */
export const BLOCK_ROWS: usize = 16;

/** Room for the 128 columns of a block that are scored together. */
export const PAIRED_BYTES: usize = 4096;

export function paddedColumns(columns: usize): usize {
  return (columns + 3) & ~3;
}

/** For a float32 unit each, in whole cache lines. */
export function unitBytes(count: usize): usize {
  return (count * 4 + 63) & ~63;
}

/** An odd number of lines, so that blocks fall into different cache sets. */
export function blockBytes(columns: usize): usize {
  return (paddedColumns(columns) * BLOCK_ROWS * 2) | LINE_BYTES;
}

/** Rows that are gathered before they are multiplied out into a Gram matrix. */
export const GRAM_DEPTH: usize = 128;
/** One strip holds two vectors of each gathered row. The padding keeps strips off the same cache sets. */
export const STRIP_BYTES: usize = GRAM_DEPTH * 32 + 64;
/** Gram and Hessian matrices are padded to a multiple of this many columns. */
export const TILE_COLUMNS: usize = 8;
/** Rows that one step of the Cholesky factorisation eliminates. */
export const CHOLESKY_BLOCK: usize = 32;

// The task queue. Each counter has its own cache line.
export const PUBLISHED: usize = 8192;
export const CLAIMED: usize = 8256;
export const SLEEPERS: usize = 8320;
export const WORKERS_ALLOWED: usize = 8384;
export const MEMORY_PAGES: usize = 8388;
export const RING: usize = 16384;

/** One vector for the calling thread's own use. */
export const CELL: usize = 8448;

/** The kernel's constants and the task queue lie below this address. */
export const HEAP_START = 32768;

export enum Op {
  /** Only takes the checksums. */
  None,
  Sum,
  Moments,
  Gram,
  TestStep,
  Descend,
  Predict,
  Eliminate,
  Solve,
  /** These three need float64 chunks. */
  Scores,
  Variances,
  Leverages,
  Vectors,
  CentreClasses,
  BuildBlocks,
  SolveBlocks,
}

/** A task is a record of 32-bit words, followed by the float64 fields of `Real`. */
export enum Word {
  Done,
  Op,
  /** What to compute: a `SumLevel`, `GramKind` or `Prediction`. */
  Mode,
  /** Bytes in a number: of the chunk, of the staged rows, and of a Gram matrix. */
  NumberBytes,
  StagedBytes,
  GramBytes,
  Rows,
  Columns,
  Classes,
  Chunk,
  /** A sparse chunk's entries; 0 for a dense one. */
  Indices,
  Values,
  /** Whether the chunk must first be packed from what was staged: dense rows in row-major order, or float32 values to widen. */
  IsStaged,
  StagedRows,
  /** Where the rows were staged as columns, `columnBytes` apart, to be interleaved first. Otherwise 0. */
  StagedColumns,
  /** The rows' targets, or 0 where there are none: 16-bit classes, and float64 for the rest. */
  Codes,
  Weights,
  Minority,
  Offsets,
  /** Room for the targets as lines in the chunk's precision. */
  TargetLines,
  Centre,
  Model,
  /** The operation's second input: column scales, a step, or an order of panels. */
  Operand,
  Scratch,
  Out,
  /** Where to write each class's checksum of the staged rows, or 0. */
  Checksums,
  Seed,
  /** For each Gram matrix in turn: how many columns it takes, and then those columns. The last is the bias. */
  GramColumns,
  /** Where a sum task keeps float32 numbers for each row, or 0; and for curvatures, the bytes between classes. */
  Kept,
  KeptStride,
  /** The chunk's 16-bit copy, or 0, and whether it must first be made. */
  Quantised,
  IsToQuantise,
  /** Where a sum task finds and leaves each row's scores and residuals, or 0. */
  Trail,
  /** Whether a sum task at `SumLevel.Diagonal` goes on to write Σ s·x by column. */
  IsToSumColumns,
  /** The rows to work on, within a matrix. */
  First,
  Last,
  Pivot,
}

export enum Real {
  /** Probabilities below this count as zero. */
  Negligible = 20,
  /** The score, or for a prediction the probability, from which the second of two classes is predicted. */
  Cut,
  /** A row whose margin is at most this is not separated. */
  SafeMargin,
  /** Rows with less curvature than this are kept with proportional probability. */
  Thinning,
  /** The least curvature that a kept row is given. */
  KeptCurvature,
}

/** The distance between staged columns: an odd number of cache lines, so that they fall into different sets. */
export function columnBytes(bytes: usize): usize {
  return ((bytes + 63) & ~63) | 64;
}

export const TASK_BYTES = 256;

export enum SumLevel {
  Loss,
  Gradient,
  Diagonal,
  /** The model, or else `Operand`, is a step from the trail's point. In place of the gradient, its change, from the 16-bit copy. */
  Change,
  /** The loss after the step in `Operand`, and its derivatives by that. With a model, the trail first takes it as its direction. */
  Step,
  /** In place of the gradient, Σ h·x for each output by its own curvature, and then Σ h·x² likewise. */
  ClassMoments,
  /** The model's rows are directions v. In place of the gradient, Σ s·x·(x·v), over every `First`-th panel. */
  Product,
  /** Keeps each row's scores along such directions. In place of the loss, Σ s·score². */
  Projection,
}

/** A sum task writes these, then each output's curvature, the gradient, and Σh·x and Σh·x² by column. */
export enum Total {
  Loss,
  Errors,
  Unseparated,
  Count = 4,
}

export enum GramKind {
  /** One matrix for each pair of classes k < l, with row weights pₖ·pₗ. */
  Pairs,
  /** One matrix, with the sum of those weights. */
  Pooled,
}

export enum Prediction {
  Scores,
  Probabilities,
  LogProbabilities,
  ClassIndex,
}

export enum Optimizer {
  Plain,
  Momentum,
  Adam,
}

/** The state of gradient descent is a record of 32-bit words, followed by the float64 fields of `DescentReal`. */
export enum DescentWord {
  Optimizer,
  Length,
  BatchSize,
  RowsInBatch,
  RowsLeft,
  Weights,
  Gradient,
  Rates,
  L2,
  /** The L1 penalty on each weight, or 0 where there are no kinks. */
  L1,
  /** The bounds on each weight, or 0 for none. */
  Lower,
  Upper,
  /** A model in the chunk's precision whose batch gradient is subtracted, or 0; and that gradient's mean. */
  Anchor,
  AnchorGradient,
  Mean,
  Square,
  /** For sparse rows: the steps so far this epoch, each pair's stamp, and the pairs in the open batch. */
  Steps,
  Stamps,
  Touched,
  TouchedCount,
}

export enum DescentReal {
  /** 0.9ᵗ and 0.999ᵗ after t steps, for Adam. */
  MeanDecay = 11,
  SquareDecay,
  /** Σ weight · how far the label's score was below the highest, as each batch was met: a little less than its loss. */
  Shortfall,
  Count,
}

/** A vector program is a list of records: the `VectorOp`, a mask of the operands that serve every output, and these. */
export enum VectorWord {
  Op,
  Shared,
  Out,
  A,
  B,
  /** One factor for each output, or 0 for the float64 at `VECTOR_FACTOR_AT`. */
  Factors,
  /** Where to write a sum for each segment, or 0. */
  Sums,
  /** For the operations on kinks, like a model. The bounds may be 0. */
  L1,
  Lower,
  Upper,
}
export const VECTOR_FACTOR_AT: usize = 40;
export const VECTOR_OP_BYTES: usize = 48;
/** In place of an operand's address: the task's own room for one segment. */
export const TEMPORARY: usize = 1;
/** A program runs through this many entries at a time, so that its operands are read from memory once. */
export const SEGMENT: usize = 1024;

export enum VectorOp {
  /** out = a + factor · b */
  AddScaled,
  /** out = factor · a ∘ b, or factor · a */
  Multiply,
  /** out = 1 / a, or 0 where a is as good as 0 */
  Invert,
  /** Σ a ∘ b, for each segment */
  Dot,
  /** out = the subgradient nearest to 0 at the weights a, for the gradient b. Sums l1·|a|. */
  PseudoGradient,
  /** out = the weights a, each stopped at the first kink on its way from b */
  StopAtKinks,
  /** Zeros out where a kink holds the weight a, by the pseudo-gradient b. */
  KeepFree,
  /** Also where out is a step that would leave a kink uphill. */
  KeepDownhill,
}

/** Class blocks solve for this many classes at a time, whose vectors stay in cache. It must be even. */
export const SOLVED_TOGETHER: usize = 16;

/** The record that tasks on class blocks share. assembly/class-blocks.ts explains its parts. */
export enum BlockWord {
  Rank,
  Rows,
  SampledRows,
  Width,
  Projections,
  Curvatures,
  Panels,
  HasBias,
  Ridge,
  Factors,
  Scales,
  Remainders,
  OwnDirections,
  OwnProjections,
  OwnRidges,
  Count,
}
