import { checkKeys } from "../../data/checks.ts";
import type { Column, TokenCounts } from "../../data/column.ts";
import { at, inputError } from "../../data/errors.ts";
import { compareLabels } from "../../data/labels.ts";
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
  return {
    kind: "text",
    column,
    options: tokenizing,
    survey: ({ held }) => surveyText(column, tokenizing, minCount, held === Infinity),
  };
}

function surveyText(
  column: string,
  tokenizing: Tokenizing,
  minCount: number,
  isOneTable: boolean,
): Survey<TextTerm> {
  const tally = new TokenTally();
  let only: { column: Column; counted: TokenCounts } | undefined;
  return {
    counts: tally,
    *add(cells, { batch }) {
      const counted = yield* tally.add(cells, batch, tokenizing);
      if (isOneTable) only = { column: cells.column, counted };
    },
    settle(rows) {
      const { frequencies, vocabulary } = tally;
      const kept = [...frequencies.keys()]
        .filter((code) => frequencies[code] >= minCount)
        .sort((left, right) => compareLabels(vocabulary.tokens[left], vocabulary.tokens[right]));
      const tokens = kept.map((code) => vocabulary.tokens[code]);
      if (tokens.length === 0)
        throw inputError(
          RangeError,
          at("X", { column }),
          `expected a token that is in at least ${minCount} of the texts, got none`,
          tokenizing.characters ? {} : { advice: "A word has two or more letters or digits" },
        );
      if (only) {
        only.column.tokenCounts ??= new Map();
        only.column.tokenCounts.set(tokens, recode(only.counted, kept, frequencies.length));
      }
      const ratios = kept.map((code) => (1 + rows.copies) / (1 + frequencies[code]));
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

/** Leaves only the `kept` codes, each as its place in that list. Overwrites the arrays. */
function recode({ starts, codes, counts }: TokenCounts, kept: number[], codeCount: number): TokenCounts {
  const places = new Int32Array(codeCount).fill(-1);
  for (let place = 0; place < kept.length; place++) places[kept[place]] = place;
  let size = 0;
  for (let row = 1, entry = 0; row < starts.length; row++) {
    for (; entry < starts[row]; entry++) {
      codes[size] = places[codes[entry]];
      counts[size] = counts[entry];
      if (codes[size] >= 0) size++;
    }
    starts[row] = size;
  }
  return { starts, codes: codes.subarray(0, size), counts: counts.subarray(0, size) };
}

function* inverseFrequencies(workspace: Workspace, ratios: number[]): Steps<number[]> {
  return ratios.map((ratio) => 1 + Math.max(workspace.log(ratio), 0));
}
