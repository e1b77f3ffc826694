// What a worker keeps for each fit. No message says that a fit has ended, since one that fails may send none.

/** A fit that has sent no task for this long is forgotten. */
const IDLE_MILLISECONDS = 300_000;
const MOST_FITS = 4;

export class FitCache<Kept> {
  readonly #make: () => Kept;
  readonly #drop: ((kept: Kept) => void) | undefined;
  /** The one that was used last comes last. */
  readonly #fits = new Map<string, { kept: Kept; timer: ReturnType<typeof setTimeout> }>();
  #turn: Promise<unknown> = Promise.resolve();

  constructor(make: () => Kept, drop?: (kept: Kept) => void) {
    this.#make = make;
    this.#drop = drop;
  }

  /** Calls take turns, so that a shard is loaded once, and nothing is dropped while it is in use. */
  use<Result>(fit: string, work: (kept: Kept) => Promise<Result>): Promise<Result> {
    const result = this.#turn.then(async () => {
      const { kept = this.#make(), timer: old } = this.#fits.get(fit) ?? {};
      clearTimeout(old);
      this.#fits.delete(fit);
      if (this.#fits.size === MOST_FITS) this.#forget([...this.#fits.keys()][0]);
      try {
        return await work(kept);
      } finally {
        const timer = setTimeout(() => this.#forget(fit), IDLE_MILLISECONDS);
        timer.unref?.();
        this.#fits.set(fit, { kept, timer });
      }
    });
    this.#turn = result.catch(() => {});
    return result;
  }

  #forget(fit: string): void {
    const entry = this.#fits.get(fit);
    this.#fits.delete(fit);
    clearTimeout(entry?.timer);
    if (entry) this.#drop?.(entry.kept);
  }
}
