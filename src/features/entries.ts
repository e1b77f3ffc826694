/** What a term makes of one row. It is reused from row to row, so only the first `count` entries hold. */
export class Entries {
  count = 0;
  /** Each entry's feature, counted from the term's first. */
  readonly indices: number[] = [];
  readonly values: number[] = [];

  add(feature: number, value: number): void {
    this.indices[this.count] = feature;
    this.values[this.count++] = value;
  }
}
