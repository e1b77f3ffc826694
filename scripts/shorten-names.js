// A build plugin that shortens the commonest internal property names, which users' minifiers must leave as they are.
// It keeps the classifier under the size at which webpack warns.

import { createHash } from "node:crypto";

/** None may be part of the API, of a saved model or of another library. test/package.test.ts checks the first two. */
export const INTERNAL_NAMES = `
  abandon acquire addAll addBlock addLassoFloor addRow addScaled addShifts addTo allocate allTerms anchorGradient
  beside bestPlan bestShift byteCount canSpare centre centreClasses centreOutputs centrePtr changedBy checkCells
  checkIndices checkSize checkSound checksums chooseRenewal chunkBytes chunkCount chunksWith classCount classFactors
  classTotals clearRow closeTrail codeOf collect columnScales columnSums copiesEach copyColumn copyEntries copyFrom
  copyRows coreCount countRows countTokens curvatureAt curvatureOf curvatures cutAtKink cycles cyclesOffered
  cyclesPerRow decrement design diagonal direction directions dotOf dropHessian dropUnusedColumns endText
  entriesPerRow escalate estimateCycles evaluateFirst expectValue failures fetchCycles firstMoments firstQuantity
  firstWord flatDirections forEachPiece frequencies gapsBeside gatherColumn getState giveWay groupEnds growSamples
  growTo halves hasMixedRows hasOffsets hasSums heap hessian improve indicesAt information inSequence inverse
  inverses isBlind isBold isChangeDue isClose isCoercive isColumnar isDirection isDualInfeasible isDue isEstimate
  isExact isExactlyFlat isFloat32 isFreshAndExact isFull isGap isLikelihood isPooled isQuantised isReady isRepeated
  isReversed isRough isSolved isSparse isStuck isWide isZero iterationCycles keepDownhill keepFree keepsRows
  keptCurvatures kinks largestGapBytes lasso leadingCount learner leastDecrement leastPivot leastSum letsEscape
  levelOf listedCount lossOnTheWay makeLasting maxBytes mayEstimate mayFollow meanwhile medianOf minimise mostBytes
  mostNumbers multiply namesColumns needsMeansOf needsPrecision negligible newCodes newPoint newtonStep
  noteColumnSums noteIteration notePreconditioner noteStep nullValue nullVector numberBytes observer ofPart
  openTrail otherType outBytes outputCount ownDirections ownProjections ownRidges pace packed paddedRows paddedSize
  panels parameterCount passCycles passesToShrink peaks penalty penaltyCurvature penaltyGradient pivots places
  prepare pressure prior program project projections prove pseudoGradient quantised raise readTables reals reducer
  refuse remainders remembering renew renewDiagonal reservoir residentBytes restHashes reweigh rowCycles rowHashes
  rowMeans rowRatio rowsRead rule runHere runtime sampledRows scales scaleTrust scoreRounding scoreSearch
  scratchBytes searchDirection secondMoments selectColumns separateEntries separatesAll setBiases setNullModel
  setPivot setStart setUncentred shiftClasses shiftless shortfall shrinkageLeft singles singlesAt slotBytes solve
  solveGradient spread stagingBytes startAfresh startsInOrder stepLength stepTo stiffness stopsAtZero
  subtractNullVector suitsPrecision sumsColumns system targets taskCount temporarily tenant termCycles testStep
  textCount thinning toFitted tolerance toSlopes totalCurvature totals totalWeight toUncentred trail trailLength
  trainingLevelOf tryAllocate uncleared updateByClass valuesAt variances vectorLength verdict verdicts verify visit
  vocabulary waitFor weighStep weighting weightScale whole withColumns withKinks workingSet workspace writeBack
  writePseudoGradient writeStep ySolvedY`
  .trim()
  .split(/\s+/);

/** Two builds understand each other's objects only if they have the same list. */
export const NAMES_HASH = createHash("sha256").update(INTERNAL_NAMES.join()).digest("hex").slice(0, 6);

const FIRSTS = "_$QXYZ";
const SECONDS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const shortNameAt = (index) => FIRSTS[Math.floor(index / SECONDS.length)] + SECONDS[index % SECONDS.length];

/** `others` are internal to one entry. */
export const shortenNames = (others = []) => ({
  name: "shorten-names",
  renderChunk(code) {
    const shortNames = new Map(
      [...INTERNAL_NAMES, ...others].map((name, index) => [name, shortNameAt(index)]),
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
