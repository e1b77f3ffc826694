// A build plugin for the predict entry. V8 skims a function when the module loads, and parses it again at its first
// call. One in parentheses is compiled at once, which is quicker for those that nearly every program will call.

/** What loading a model of numbers and categories, and one prediction, call. A name that is gone does no harm. */
const CALLED = `
  asMatrix at cachedByTerm checkBetween checkBoolean checkChoice checkEach checkFields checkInteger
  checkList checkNames checkNumber checkNumbers checkOffsetGiven checkRecord checkShare checkSized checkSome
  checkText columnEncoder encoderOf fieldReader hasGapIndicator highest isFlatOrSparse isList isRecord isTypedArray
  isUsable loadModel outputCount parse predictedCode predictor readApplied readClasses readColumnTerm readLinear
  readSaved readTerm readVector rowMapper softmax termName unicodePattern widthOf`
  .trim()
  .split(/\s+/);

export const compileEarly = {
  name: "compile-early",
  renderChunk(code) {
    let [constants, early, late, rest] = ["", "", "", ""];
    for (const { type, id, declarations, start, end } of this.parse(code).body) {
      // The minifier inlines a constant only into code below it.
      if (declarations?.every(({ init }) => init?.type === "Literal"))
        constants += `${code.slice(start, end)}\n`;
      else if (type !== "FunctionDeclaration") rest += `${code.slice(start, end)}\n`;
      else if (CALLED.includes(id.name)) early += `var ${id.name} = (function ${code.slice(id.end, end)});\n`;
      else late += `${code.slice(start, end)}\n`;
    }
    // Expressions are not hoisted, so they go first. Code of a kind also compresses better together.
    return constants + early + late + rest;
  },
};
