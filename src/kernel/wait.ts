let maySleep = true;

/** Blocks until the word is set, or for about `milliseconds`. A page's main thread may not sleep, so it spins. */
export function waitWhileZero(words: Int32Array, index: number, milliseconds: number): void {
  if (maySleep) {
    try {
      Atomics.wait(words, index, 0, milliseconds);
      return;
    } catch {
      maySleep = false;
    }
  }
  const end = performance.now() + milliseconds;
  while (Atomics.load(words, index) === 0 && performance.now() < end);
}
