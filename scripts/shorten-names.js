// A build plugin that shortens the commonest internal property names, which users' minifiers must leave as they are.
// It keeps the classifier under the size at which webpack warns.

/** None may be part of the API, of a saved model or of another library. test/package.test.ts checks the first two. */
export const INTERNAL_NAMES = `
  addScaled anchorGradient centreClasses checkCells chunkCount classCount classTotals columnScales copyEntries copyRows
  curvatures cyclesPerRow decrement entriesPerRow fetchCycles firstMoments isCoercive isDualInfeasible isEstimate
  isFloat32 isReversed isSparse keepsRows leastPivot negligible newPoint numberBytes outBytes outputCount paddedSize
  passCycles pseudoGradient remainders residentBytes rowRatio scratchBytes secondMoments separatesAll setBiases
  shortfall stepLength taskCount totalCurvature uncleared weightScale workingSet workspace`
  .trim()
  .split(/\s+/);

const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const shortNames = new Map(
  INTERNAL_NAMES.map((name, index) => [
    name,
    `${"_".repeat(1 + index / LETTERS.length)}${LETTERS[index % LETTERS.length]}`,
  ]),
);

export const shortenNames = {
  name: "shorten-names",
  renderChunk(code) {
    // By where they start, as a shorthand property is two nodes.
    const found = new Map();
    const visit = (node) => {
      if (shortNames.has(node.value)) this.error(`"${node.value}" is also a string, and cannot be shortened`);
      if (node.type === "Identifier" && shortNames.has(node.name)) found.set(node.start, node.name);
      for (const child of Object.values(node)) if (child && typeof child === "object") visit(child);
    };
    visit(this.parse(code));
    let [result, end] = ["", 0];
    for (const [start, name] of [...found].sort(([left], [right]) => left - right)) {
      result += code.slice(end, start) + shortNames.get(name);
      end = start + name.length;
    }
    return result + code.slice(end);
  },
};
