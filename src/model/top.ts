// The likeliest classes of each row.

import type { Label } from "../data/labels.ts";
import type { Receiver } from "../kernel/predict.ts";

export interface Choice<L extends Label = Label> {
  label: L;
  probability: number;
}

/** Takes rows of probabilities, and writes the `count` likeliest classes of each to `out`. Of equals, the earlier comes first. */
export function topReceiver<L extends Label>(classes: L[], count: number, out: Choice<L>[][]): Receiver {
  const best = new Int32Array(count + 1);
  const choose = (values: Float64Array, first: number, place: number): Choice<L> => ({
    label: classes[best[place]],
    probability: values[first + best[place]],
  });
  return (values, start, firstRow, rowCount) => {
    for (let row = 0, first = start; row < rowCount; row++, first += classes.length) {
      // An insertion sort that keeps only the best, as most classes fail its first comparison.
      for (let code = 0; code < classes.length; code++) {
        let place = Math.min(code, count);
        for (; place > 0 && values[first + code] > values[first + best[place - 1]]; place--)
          best[place] = best[place - 1];
        best[place] = code;
      }
      // V8 learns that a literal's arrays last, and then spares them two copies by the garbage collector.
      const top = choose(values, first, 0);
      const choices =
        count === 1
          ? [top]
          : count === 2
            ? [top, top]
            : count === 3
              ? [top, top, top]
              : new Array(count).fill(top);
      for (let place = 1; place < count; place++) choices[place] = choose(values, first, place);
      out[firstRow + row] = choices;
    }
  };
}
