// Rows far out on the loss's exponential tail have slope but almost no curvature, so a small Newton step can hide a
// large gap. When a proof finds such rows, the search takes one long stride to carry them out of sight.

/** Far enough to carry rows on a tail to where they no longer count. */
const TAIL_STRIDE = 32;
/** Tails that this many strides have not crossed are held in place by other rows, and hide nothing. */
const MOST_STRIDES = 8;
const SETTLED_SHARE = 1e-3;

export class Tails {
  /** Of the next step. */
  stride = 1;
  #strides = 0;

  /** The share of the gap below which a step that overreaches still proves it. */
  get allowance(): number {
    return this.#strides >= MOST_STRIDES ? SETTLED_SHARE : 0;
  }

  /** After a proof that failed. Only the exact Hessian's word counts. */
  noteProof(overreaches: boolean, isExact: boolean): void {
    if (!overreaches) this.#strides = 0;
    else if (isExact) [this.stride, this.#strides] = [TAIL_STRIDE, this.#strides + 1];
  }

  takeStride(): number {
    const { stride } = this;
    this.stride = 1;
    return stride;
  }

  /** No way down at all settles the tails as well as any stride. */
  settle(): void {
    this.#strides = MOST_STRIDES;
  }
}
