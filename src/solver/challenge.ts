// On sparse rows of many classes, neither preconditioner is always the better. A pooled Hessian sees how the columns
// go together, and each class's diagonal sees where its curvature lies. So a slow fit tries the other one now and then.

export const TRIAL_ITERATIONS = 6;
/** Any change gains something at first, so the challenger must gain this many times as much. */
const MARGIN = 1.5;

export class Challenge {
  readonly #values: number[] = [];
  #dueAt = 2 * TRIAL_ITERATIONS;
  /** During a trial: which held the place, and what it gained for each cycle. */
  #holder: { isPooled: boolean; gain: number } | undefined;
  /** Stands until it is met, since a Hessian may wait for the next pass. */
  #wantsPool: boolean | undefined;

  /** Whether to change over, for a trial or after a lost one. `cycles` is what an iteration now takes. */
  isChangeDue(value: number, isPooled: boolean, cycles: number, isWorthTrying: boolean): boolean {
    const count = this.#values.push(value);
    const holder = this.#holder;
    if (count >= this.#dueAt && (holder || isWorthTrying)) {
      const gain = (this.#values[count - 1 - TRIAL_ITERATIONS] - value) / cycles;
      if (!holder) this.#wantsPool = !isPooled;
      else if (gain < MARGIN * holder.gain) this.#wantsPool = holder.isPooled;
      this.#holder = holder ? undefined : { isPooled, gain };
      this.#dueAt = holder ? 3 * count : count + TRIAL_ITERATIONS;
    }
    if (this.#wantsPool === isPooled) this.#wantsPool = undefined;
    return this.#wantsPool !== undefined;
  }
}
