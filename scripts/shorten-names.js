// A build plugin that shortens the commonest internal property names, which users' minifiers must leave as they are.
// It keeps the classifier under the size at which webpack warns.

import { createHash } from "node:crypto";

/**
 * The commonest come first, and get single letters.
 * None may be part of the API, of a saved model or of another library. test/package.test.ts checks the first two.
 */
export const INTERNAL_NAMES = `
  workspace classCount heap penalty isSparse outputCount scales decrement multiply addScaled isFloat32 centre
  numberBytes isRough reals diagonal kinks pseudoGradient indicesAt cycles

  abandon acquire addAll addGram addLassoFloor addRow addShifts addTo allocate allTerms anchorGradient beside bestPlan
  bestShift byteCount canSpare centreClasses centreOutputs centrePtr changedBy checkCells checkIndices checkSize
  checkSound checksums chooseRenewal chunkBytes chunkCount chunksWith classFactors classTotals clearRow closeTrail
  codeOf collect columnScales columnSums copiesEach copyColumn copyEntries copyFrom copyRows coreCount countRows
  countTokens curvatureAt curvatureOf curvatures cutAtKink cyclesOffered cyclesPerRow design direction directions
  dotOf dropHessian dropUnusedColumns endText entriesPerRow escalate estimateCycles evaluateFirst expectValue failures
  fetchCycles firstMoments firstQuantity firstWord flatDirections forEachPiece frequencies gapsBeside gatherColumn
  getState giveWay groupEnds growSamples growTo halves hasMixedRows hasOffsets hasSums hessian improve inflation
  information inSequence inverse inverses isBlind isBold isChangeDue isClose isCoercive isColumnar isComplete
  isDirection isDualInfeasible isDue isEstimate isExact isExactlyFlat isFreshAndExact isFull isGap isLikelihood
  isPooled isQuantised isReady isRepeated isReversed isSolved isStuck isUrgent isWide isZero iterationCycles
  keepDownhill keepFree keepsRows keptCurvatures largestGapBytes lasso leadingCount learner leastDecrement leastPivot
  leastSum letsEscape levelOf listedCount listedCounts lossOnTheWay makeLasting maxBytes mayEstimate mayFollow
  meanwhile medianOf minimise mostBytes mostNumbers namesColumns needsMeansOf needsPrecision negligible newCodes
  newPoint newtonStep noteColumnSums noteIteration notePreconditioner noteStep nullValue nullVector observer ofPart
  openTrail otherType outBytes ownDirections owner ownProjections ownRidges pace packed paddedRows paddedSize panels
  parameterCount passCycles passesToShrink peaks penaltyCurvature penaltyGradient pivots places prepare pressure prior
  program project projections prove quantised raise readTables reducer refuse remainders remembering renew
  renewDiagonal reservoir residentBytes restHashes reweigh rowCycles rowHashes rowMeans rowRatio rowsRead rule runHere
  runtime sampledRows scaleTrust scoreRounding scoreSearch scratchBytes searchDirection secondMoments selectColumns
  separateEntries separatesAll setBiases setNullModel setPivot setStart setUncentred shiftClasses shiftless shortfall
  shrinkageLeft singles singlesAt slotBytes solve solveGradient spread stagingBytes startAfresh startsInOrder
  stepLength stepTo stiffness stopsAtZero subtractNullVector suitsPrecision sumsColumns system targets taskCount
  temporarily tenant termCycles testStep textCount thinning toFitted tolerance toSlopes totalCurvature totals
  totalWeight toUncentred trail trailLength trainingLevelOf tryAllocate uncleared updateByClass valuesAt variances
  vectorLength verdict verdicts verify visit vocabulary waitFor weighStep weighting weightScale whole withColumns
  withKinks workingSet writeBack writePseudoGradient writeStep ySolvedY`
  .trim()
  .split(/\s+/);

/** The commonest in minified code, so that their pairs gzip best. */
const LETTERS = [..."tnreisloacufhdpmgwy"];
const WORDS =
  "am an as at df do fd fn fs go he hi id if in is it lo me ms my na no of on op or os so sy to up us we";

/** The source may use none of these. test/layers.test.ts checks it. */
export const SHORT_NAMES = [
  ..."DFGHIJKMNOPQRSUVWZ",
  ...LETTERS.flatMap((first) => LETTERS.map((second) => first + second)),
].filter((name) => name.length === 1 || !WORDS.includes(name));

/** Two builds understand each other's objects only if they have the same lists. */
export const NAMES_HASH = createHash("sha256")
  .update(`${INTERNAL_NAMES} ${SHORT_NAMES}`)
  .digest("hex")
  .slice(0, 6);

/** `others` are internal to one entry. */
export const shortenNames = (others = []) => ({
  name: "shorten-names",
  renderChunk(code) {
    const shortNames = new Map(
      [...INTERNAL_NAMES, ...others].map((name, index) => [name, SHORT_NAMES[index]]),
    );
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
});
