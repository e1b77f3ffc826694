// A reducer for rows that are held elsewhere. It sends each request out as plain data, and adds the shards'
// answers in their order. Like a stream's, it holds a sample of the rows.

import { emptyMoments, type Moments, mergeMoments } from "../data/moments.ts";
import { answer } from "./operations.ts";
import type { Pass } from "./pass.ts";
import {
  newSums,
  type Request,
  type Results,
  type StepTest,
  type Sums,
  splitClassMoments,
} from "./requests.ts";
import { outputCount, type Shape } from "./shape.ts";
import type { Steps } from "./steps.ts";
import { type Piece, StreamReducer, type StreamSource, visitPiece } from "./stream.ts";
import type { Vector, Workspace } from "./workspace.ts";

/** A request and all that it depends on, in no kernel's memory. Without a request, the cells are checked. */
export interface Question {
  request?: Request;
  shape: Shape;
  numberBytes: 4 | 8;
}

export type Answer = Float64Array | StepTest | Moments | undefined;

/** Puts the question to every shard, and gives `use` their answers in order. */
export type Ask = (question: Question, use: (answer: Answer) => void) => Steps<void>;

function copyVectors<Parts extends object>(parts: Parts, copy: (vector: Vector) => Vector): Parts {
  const entries = Object.entries(parts).map(([key, part]) => [
    key,
    part instanceof Float64Array ? copy(part) : part,
  ]);
  return Object.fromEntries(entries);
}

function copyIn(workspace: Workspace, numbers: Float64Array): Vector {
  const vector = workspace.vector(numbers.length);
  vector.set(numbers);
  return vector;
}

const copyOut = (vector: Vector): Float64Array => vector.slice();

export class ShardReducer extends StreamReducer {
  readonly #ask: Ask;

  constructor(workspace: Workspace, rowCount: number, sample: Piece, centre: Vector | undefined, ask: Ask) {
    super(workspace, { rowCount, sample } as StreamSource, centre);
    this.#ask = ask;
  }

  override reduce<Kind extends Request["kind"]>(
    request: Request & { kind: Kind },
    into?: Sums,
  ): Steps<Results[Kind]> {
    this.passes++;
    return this.#reduce(request, into) as Steps<Results[Kind]>;
  }

  override checkCells(): Steps<void> {
    return this.#forEachAnswer(undefined, () => {});
  }

  *#reduce(request: Request, into: Sums | undefined): Steps<Results[Request["kind"]]> {
    const { workspace, shape } = this;
    switch (request.kind) {
      case "gradient": {
        const sums = into ?? newSums(workspace, outputCount(shape.classCount), shape.columnCount + 1);
        sums.all.set(yield* this.#sum(request));
        return sums;
      }
      case "classMoments":
        return splitClassMoments(copyIn(workspace, yield* this.#sum(request)), request.model);
      case "gram":
      case "leverages":
        return copyIn(workspace, yield* this.#sum(request));
      case "step": {
        const test = { isDualInfeasible: false, curvature: 0 };
        yield* this.#forEachAnswer<StepTest>(request, (part) => {
          test.isDualInfeasible ||= part.isDualInfeasible;
          test.curvature += part.curvature;
        });
        return test;
      }
      case "moments": {
        const moments = emptyMoments(shape.columnCount);
        yield* this.#forEachAnswer<Moments>(request, (part) => mergeMoments(moments, part));
        return moments;
      }
      default:
        throw new Error(`shards cannot answer a request for ${request.kind}`);
    }
  }

  *#sum(request: Request): Steps<Float64Array> {
    let total: Float64Array | undefined;
    yield* this.#forEachAnswer<Float64Array>(request, (part) => {
      total ??= new Float64Array(part.length);
      for (let at = 0; at < part.length; at++) total[at] += part[at];
    });
    return total as Float64Array;
  }

  #forEachAnswer<Part extends Answer>(request: Request | undefined, use: (part: Part) => void): Steps<void> {
    const question = {
      request: request && copyVectors(request, copyOut),
      shape: copyVectors(this.shape, copyOut),
      numberBytes: this.precision.numberBytes,
    };
    return this.#ask(question, use as (answer: Answer) => void);
  }
}

/** One shard's part. Its rows are packed anew for each question, so the kernel holds nothing between two. */
export function* answerFor(
  workspace: Workspace,
  { rowCount, forEachPiece }: Omit<StreamSource, "sample">,
  question: Question,
): Steps<Answer> {
  const [shape, request] = [question.shape, question.request ?? { kind: "moments" }].map((parts) =>
    copyVectors(parts, (numbers) => copyIn(workspace, numbers)),
  ) as [Shape, Request];
  const { numberBytes } = question;
  const visit: Pass["visit"] = (job) =>
    forEachPiece((piece, checksums) => {
      if (!question.request) piece.rows.checkCells();
      return visitPiece(workspace, piece, job, checksums, numberBytes, shape.centre);
    });
  const result = (yield* answer({ workspace, shape, numberBytes, rowCount, visit }, request)) as
    | Sums
    | Exclude<Answer, undefined>;
  return "all" in result ? copyOut(result.all) : result instanceof Float64Array ? copyOut(result) : result;
}
