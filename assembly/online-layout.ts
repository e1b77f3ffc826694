// The records that online learning and the facade share, in float64 fields. Both compilers read this file.

/** One call's settings and running totals. Then come the outputs' intercepts, their curvatures, and a blank column. */
export enum Header {
  Classes,
  HasKinks,
  FitsIntercept,
  Lasso,
  Ridge,
  /** The ridge of the columns that are not centred. As with the next, the squared gradients that have tuned it follow. */
  OwnRidge,
  /** 0 if it is fixed. */
  RidgeSquares,
  /** In rows of mean weight: past this much curvature, a column's grows as its root, as in AdaGrad. */
  Patience,
  PatienceSquares,
  /** Whether steps may be bold: the labels do not come in runs, and there is no half-life to keep to. */
  IsBold,
  /** ln 2 / halfLife, or 0. */
  Forgetting,
  /** The score from which the second of two classes is predicted. */
  Cut,
  PriorWeight,
  OnlineWeight,
  RowCount,
  /** Σ h */
  Curvature,
  IsInterceptGuessed,
  CentredCount,
  /** Entries are numbered as they are listed: the next number, and the first of this batch. */
  Ticket,
  FirstTicket,
  /** The columns that have records, and those that this batch has touched. */
  RecordCount,
  UndoCount,
  /** Of the rows of this call, each as it was met. */
  Loss,
  Errors,
  /** 0 while every number is finite. */
  Poison,
  Count,
}

/**
 * A column: with two classes, one cache line. After the fields comes each output's weight, and with kinks a `Kink`
 * record, followed by each output's slack. The fields before `IsGuessed` are copied for undoing.
 */
export enum Column {
  /** Σ h·x and Σ h·x² */
  Sum,
  SumOfSquares,
  /** With a half-life, the row up to which they have been discounted. Else any tuned ridge that its weights last met. */
  Stamp,
  /** How far its last weight has lately moved. */
  Trace,
  /** Two 32-bit numbers: which column this is, and the address of its record. */
  Name,
  /** 1 if the sums leave out the rows that the model was first made from. */
  IsGuessed,
  /** Of its latest entry. */
  Ticket,
  Count,
}

export enum Kink {
  Factor,
  Lower,
  Upper,
  Count,
}

export enum Row {
  /** Two 32-bit numbers: its first entry, and how many it has. */
  Entries,
  Code,
  Weight,
  Minority,
  Offset,
  Count,
}

/** Room for the work on one row: for each class, and for each pair of columns. */
export const CLASS_WORK_BYTES: usize = 48;
export const PAIR_WORK_BYTES: usize = 160;

/** A column is centred if mean² is over this share of its mean square. Then it is mostly not 0, so few are. */
export const CENTRED_SHARE = 0.52;
/** A variance below this share of the mean square is rounding error. */
export const LEAST_VARIANCE = 1e-12;
