import { element, write } from "../page.js";

/** Moves the dot on every frame, and shows the longest gap between two. Returns a function that stops it. */
export function startHeartbeat() {
  let last = performance.now();
  let longest = 0;
  let request;
  const listening = new AbortController();
  // A hidden tab gets no frames, which is no stall.
  const forgetGap = () => {
    last = performance.now();
  };
  document.addEventListener("visibilitychange", forgetGap, { signal: listening.signal });
  const beat = () => {
    const now = performance.now();
    longest = Math.max(longest, now - last);
    last = now;
    element("dot").style.left = `${50 - 50 * Math.cos(now / 400)}%`;
    write({ "longest-frame": `${Math.round(longest)} ms` });
    request = requestAnimationFrame(beat);
  };
  beat();
  return () => {
    cancelAnimationFrame(request);
    listening.abort();
  };
}
