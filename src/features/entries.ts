/** What a term makes of one row. It is reused from row to row, so only the first `count` entries hold. */
export class Entries {
  count = 0;
  /** Counted from the term's first feature. None comes twice. */
  readonly features: number[] = [];
  readonly values: number[] = [];

  add(feature: number, value: number): void {
    this.features[this.count] = feature;
    this.values[this.count++] = value;
  }
}
