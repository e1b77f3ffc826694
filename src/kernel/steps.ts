// Long work is written as generators, so that one schedule can run straight through or give way between steps.

/** Yields a promise to wait for. Work in a synchronous workspace never does. */
export type Steps<Result> = Generator<Promise<unknown>, Result, unknown>;

/** For work that had no need to wait. */
// biome-ignore lint/correctness/useYield: that is its point
export function* done<Result>(result: Result): Steps<Result> {
  return result;
}

export function runToEnd<Result>(steps: Steps<Result>): Result {
  return steps.next().value as Result;
}

export async function runAsync<Result>(steps: Steps<Result>, pace: { check(): void }): Promise<Result> {
  let next = steps.next();
  while (!next.done) {
    next = await next.value.then(
      (value) => steps.next(value),
      (error) => steps.throw(error),
    );
  }
  pace.check();
  return next.value;
}
