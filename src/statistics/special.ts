// The library of special functions. It is CommonJS in a hundred packages, so nothing runs until it is asked for.
// gammainc is held at 0.2.2, because 0.3.1 is wrong by up to a percent beyond x = 1000.
// The build replaces this file by one function that holds them all: see scripts/inline-special.js.

export interface Special {
  gammainc: typeof import("@stdlib/math-base-special-gammainc");
  gammaln: typeof import("@stdlib/math-base-special-gammaln");
  erfcinv: typeof import("@stdlib/math-base-special-erfcinv");
}

export function loadSpecial(): Special {
  return {
    gammainc: require("@stdlib/math-base-special-gammainc"),
    gammaln: require("@stdlib/math-base-special-gammaln"),
    erfcinv: require("@stdlib/math-base-special-erfcinv"),
  };
}
