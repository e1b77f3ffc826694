// An assignment such as `model.threshold = 0.2` would change nothing, and so would one to a getter outside strict mode.

import { inputError } from "../data/errors.ts";

const guarded = new WeakSet<object>();

/**
 * Makes assigning to the class's getters, or to one of its `options`, an error. Other properties stay free for
 * subclasses. Constructors call this, because a call beside the class would keep it in every bundle.
 */
export function refuseAssignments(prototype: object, options: readonly string[]): void {
  if (guarded.has(prototype)) return;
  guarded.add(prototype);
  const own = Object.getOwnPropertyDescriptors(prototype);
  for (const name of [...Object.keys(own).filter((name) => own[name].get), ...options]) {
    const advice = options.includes(name) ? "pass it to the constructor" : "it comes from the fit";
    Object.defineProperty(prototype, name, {
      configurable: true,
      set() {
        throw inputError(TypeError, `model.${name}`, `it cannot be assigned; ${advice}`);
      },
    });
  }
}
