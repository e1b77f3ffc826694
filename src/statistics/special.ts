// The library of special functions. It is CommonJS in a hundred packages, so nothing runs until it is asked for.
// The build replaces this file by one function that holds them all: see scripts/inline-special.js.

export interface Special {
  gammainc: typeof import("@stdlib/math-base-special-gammainc");
  erfcinv: typeof import("@stdlib/math-base-special-erfcinv");
}

export function loadSpecial(): Special {
  return {
    gammainc: require("@stdlib/math-base-special-gammainc"),
    erfcinv: require("@stdlib/math-base-special-erfcinv"),
  };
}
