import { checkKeys } from "../../data/checks.ts";
import { at, inputError } from "../../data/errors.ts";
import { runToEnd, type Steps } from "../../kernel/steps.ts";
import { inWorkspace, type Workspace } from "../../kernel/workspace.ts";
import { checkCount, checkText, checkTokenizing } from "../saved.ts";
import type { ColumnSpec } from "../spec.ts";
import type { Survey } from "../survey.ts";
import type { TextTerm, Tokenizing } from "../terms.ts";
import { TokenTally } from "../token-tally.ts";

export interface TextOptions {
  /** The longest run of words that is a token. Default 1. */
  ngrams?: number;
  /** In place of words: runs of `[least, most]` characters within each word. */
  characters?: readonly [least: number, most: number] | readonly number[];
  /** Tokens in fewer texts are dropped. Default 1. */
  minCount?: number;
}

/** Tf-idf, as scikit-learn's `TfidfVectorizer` computes it by default. */
export function text(column: string, options: TextOptions = {}): ColumnSpec {
  checkText("text, column", column);
  checkKeys("text options", options, ["ngrams", "characters", "minCount"]);
  const tokenizing = checkTokenizing("text", { ...options });
  if (tokenizing.ngrams && tokenizing.characters)
    throw inputError(TypeError, "text options", "expected ngrams or characters, got both", {
      advice: "List text twice to have both",
    });
  const minCount = checkCount("text, minCount", options.minCount ?? 1);
  return { kind: "text", column, survey: () => surveyText(column, tokenizing, minCount) };
}

function surveyText(column: string, tokenizing: Tokenizing, minCount: number): Survey<TextTerm> {
  const tally = new TokenTally(tokenizing);
  return {
    add: (cells, { all, weights }) => tally.add(cells, all, weights),
    settle(rows) {
      const tokens = tally.tokensIn(minCount).sort();
      if (tokens.length === 0)
        throw inputError(
          RangeError,
          at("X", { column }),
          `expected a token that is in at least ${minCount} of the texts, got none`,
          tokenizing.characters ? {} : { advice: "A word has two or more letters or digits" },
        );
      const ratios = tokens.map((token) => (1 + rows.copies) / (1 + tally.countOf(token)));
      return {
        kind: "text",
        column,
        ...tokenizing,
        tokens,
        idf: runToEnd(inWorkspace({}, (workspace) => inverseFrequencies(workspace, ratios))),
        minCount: minCount > 1 ? minCount : undefined,
        hasGaps: tally.textCount < rows.all || undefined,
      };
    },
  };
}

function* inverseFrequencies(workspace: Workspace, ratios: number[]): Steps<number[]> {
  return ratios.map((ratio) => 1 + Math.max(workspace.log(ratio), 0));
}
