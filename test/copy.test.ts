import { afterEach, expect, it, vi } from "vitest";
import { copyInto } from "../src/data/copy.ts";

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
});

const counting = (Kind, length) => Kind.from({ length }, (_, index) => index - 7.5);
const shared = (Kind, length) => new Kind(new SharedArrayBuffer(length * Kind.BYTES_PER_ELEMENT)).fill(-1);

it.each(
  [Float32Array, Float64Array, Int32Array].flatMap((From) =>
    [Float32Array, Float64Array].flatMap((To) =>
      [0, 2047, 2048, 4096, 9001].map((count) => [From, To, count]),
    ),
  ),
)("copies as set does, between views that begin anywhere: %o to %o, %i numbers", (From, To, count) => {
  const source = counting(From, count + 9).subarray(3, 3 + count);
  const [actual, expected] = [shared(To, count + 20), shared(To, count + 20)];
  copyInto(actual.subarray(1), source, 6);
  expected.subarray(1).set(source, 6);
  expect([...actual]).toEqual([...expected]);
});

it("writes nothing past the end of a view", () => {
  const whole = shared(Float64Array, 9000);
  expect(() => copyInto(whole.subarray(0, 4096), counting(Float64Array, 4096), 1)).toThrow(RangeError);
  expect(whole.every((number) => number === -1)).toBe(true);
});

it.each([
  ["Node.js/24", 1],
  ["Deno/2.5.0", 0],
])("leans on Buffer only in Node itself: %s", async (userAgent, calls) => {
  vi.stubGlobal("navigator", { userAgent });
  vi.resetModules();
  const fresh = await import("../src/data/copy.ts");
  const fill = vi.spyOn(Buffer.prototype, "fill");
  fresh.copyInto(shared(Float64Array, 4096), counting(Float64Array, 4096));
  expect(fill).toHaveBeenCalledTimes(calls);
});
