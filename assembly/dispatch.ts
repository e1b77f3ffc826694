// Picks the operation and the number types that a task asks for.

import { writeChecksums } from "./checksum";
import { eliminate, solveFactored } from "./cholesky";
import { buildBlocks, solveBlocks } from "./class-blocks";
import { descendChunk } from "./descend";
import { gramChunk } from "./gram";
import { sumLeverages, writeVariances } from "./leverage";
import { measureChunk } from "./moments";
import { interleaveColumns, packPanels } from "./pack";
import { predictRows } from "./predict";
import { Op, Word } from "./protocol";
import { quantiseChunk } from "./quantised";
import { sumScoreProducts } from "./scores";
import { packEntries, widenValues } from "./sparse";
import { testStep } from "./step-test";
import { sumChunk } from "./sum";
import { writeTargetLines } from "./targets";
import { isSparse, word } from "./task";
import { centreClasses, runVectorProgram } from "./vector-program";

export function runTask(task: usize): void {
  switch (<Op>word(task, Word.Op)) {
    case Op.Eliminate:
      eliminate(task);
      break;
    case Op.Solve:
      solveFactored(task);
      break;
    case Op.Vectors:
      runVectorProgram(task);
      break;
    case Op.CentreClasses:
      centreClasses(task);
      break;
    case Op.BuildBlocks:
      buildBlocks(task);
      break;
    case Op.SolveBlocks:
      solveBlocks(task);
      break;
    default:
      if (word(task, Word.NumberBytes) === 4) runOnChunk<f32>(task);
      else runOnChunk<f64>(task);
  }
}

function runOnChunk<T>(task: usize): void {
  if (word(task, Word.StagedColumns)) {
    if (word(task, Word.StagedBytes) === 4) interleaveColumns<f32>(task);
    else interleaveColumns<f64>(task);
  }
  if (isSparse(task) && word(task, Word.StagedRows)) widenValues(task);
  if (word(task, Word.Checksums)) writeChecksums<T>(task);
  if (word(task, Word.Op) === Op.None) return;
  if (word(task, Word.IsStaged)) pack<T>(task);
  if (word(task, Word.IsToQuantise)) quantiseChunk<T>(task);
  if (word(task, Word.Codes)) writeTargetLines<T>(task);
  switch (<Op>word(task, Word.Op)) {
    case Op.Sum:
      sumChunk<T>(task);
      break;
    case Op.Moments:
      measureChunk<T>(task);
      break;
    case Op.Gram:
      gramChunk<T>(task);
      break;
    case Op.TestStep:
      testStep<T>(task);
      break;
    case Op.Descend:
      descendChunk<T>(task);
      break;
    case Op.Predict:
      predictRows<T>(task);
      break;
    case Op.Scores:
      sumScoreProducts(task);
      break;
    case Op.Variances:
      writeVariances(task);
      break;
    case Op.Leverages:
      sumLeverages(task);
      break;
  }
}

function pack<T>(task: usize): void {
  if (isSparse(task)) packEntries<T>(task);
  else if (word(task, Word.StagedBytes) === 4) packPanels<f32, T>(task);
  else packPanels<f64, T>(task);
}
