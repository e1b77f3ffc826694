// A transform for asc. At shrinkLevel 0 it would copy whole loops into each caller, and at 1 it would leave calls to
// small helpers inside hot loops, which Node 20 does not inline. So those are inlined first, and then it shrinks.

export default class InlineHelpers {
  afterCompile(module) {
    const { binaryen } = this;
    binaryen.setOptimizeLevel(3);
    binaryen.setShrinkLevel(0);
    binaryen.setAlwaysInlineMaxSize(12);
    binaryen.setFlexibleInlineMaxSize(70);
    binaryen.setOneCallerInlineMaxSize(80);
    binaryen.setAllowInliningFunctionsWithLoops(false);
    module.runPasses([
      "remove-unused-module-elements",
      "simplify-locals",
      "precompute",
      "vacuum",
      "remove-unused-brs",
      "inlining-optimizing",
    ]);
  }
}
