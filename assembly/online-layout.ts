// The records that online learning and the facade share, in float64 fields. Both compilers read this file.

/** One call's settings and running totals. After them come each output's intercept, then each one's curvature. */
export enum Header {
  Classes,
  HasKinks,
  FitsIntercept,
  Lasso,
  Ridge,
  /** The ridge of the columns that are not centred, and the squared gradients that have tuned it, or 0 if it is fixed. */
  OwnRidge,
  RidgeSquares,
  /** The share of their curvature that rows met online count for. */
  Discount,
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
  /** Of the rows of this call, each as it was met. */
  Loss,
  Errors,
  /** 0 while every number is finite. */
  Poison,
  Count,
}

/**
 * A column. The first four fields last between calls. After the fields comes each output's weight, and with
 * kinks a `Kink` record, followed by each output's slack.
 */
export enum Column {
  /** Σ h·x and Σ h·x² */
  Sum,
  SumOfSquares,
  /** With a half-life, the row up to which they have been discounted. Else any tuned ridge that its weights last met. */
  Stamp,
  /** 1 if they leave out the rows that the model was first made from. */
  IsGuessed,
  LastRow,
  Cell,
  Count,
}

export enum Kink {
  Factor,
  Lower,
  Upper,
  Count,
}

export enum Row {
  EntryCount,
  Code,
  Weight,
  Minority,
  Offset,
  Count,
}

/** Room for the work on one row: for each class, and for each column before a number for each output. */
export const CLASS_WORK_BYTES: usize = 48;
export const COLUMN_WORK_BYTES: usize = 64;

/** A column is centred if mean² is over this share of its mean square. Then it is mostly not 0, so few are. */
export const CENTRED_SHARE = 0.52;
/** A variance below this share of the mean square is rounding error. */
export const LEAST_VARIANCE = 1e-12;
