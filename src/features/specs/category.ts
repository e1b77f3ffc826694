import { checkInteger, checkKeys, checkList, checkNames, outOfRange, wrongKind } from "../../data/checks.ts";
import { at, inputError } from "../../data/errors.ts";
import { type Label, listLabels } from "../../data/labels.ts";
import { canonical } from "../cells.ts";
import { ColumnSurvey } from "../column-survey.ts";
import { LevelIndex } from "../levels.ts";
import { checkCount, checkText } from "../saved.ts";
import type { ColumnSpec } from "../spec.ts";
import type { MedianLimits, Survey } from "../survey.ts";
import { type CategoryTerm, MAX_LEVELS } from "../terms.ts";
import { surveyGaps } from "./gaps.ts";

export interface CategoryOptions {
  /** The level that has no indicator, and that the others are compared with. */
  reference?: Label;
  /** The only levels allowed, in order. */
  levels?: readonly Label[];
  /** Levels with fewer rows share one indicator. */
  minCount?: number;
}

/** An indicator for each level of the column, whatever it holds. */
export function category(column: string, options: CategoryOptions = {}): ColumnSpec {
  checkText("category, column", column);
  checkKeys("category options", options, ["reference", "levels", "minCount"]);
  const reference =
    options.reference === undefined ? undefined : levelText("category, reference", options.reference);
  const levels = options.levels === undefined ? undefined : checkLevels(options.levels);
  const minCount = checkCount("category, minCount", options.minCount ?? 1);
  if (levels && minCount > 1)
    throw inputError(TypeError, "category options", "expected levels or minCount, got both");
  return {
    kind: "category",
    column,
    options: { levels },
    survey: (limits) =>
      levels ? surveyListed(column, levels, reference) : surveyFound(column, limits, minCount, reference),
  };
}

function surveyListed(column: string, levels: string[], reference: string | undefined): Survey<CategoryTerm> {
  const index = new LevelIndex({ levels });
  return surveyGaps(
    (hasGaps) => {
      const all = hasGaps && !levels.includes("") ? [...levels, ""] : [...levels];
      return withReference({ kind: "category", column, levels: all, isClosed: true }, reference);
    },
    (text) => index.levelOf(text) === "",
  );
}

function surveyFound(
  column: string,
  limits: MedianLimits,
  minCount: number,
  reference: string | undefined,
): Survey<CategoryTerm> {
  const survey = new ColumnSurvey(column, "declared", limits);
  return {
    counts: survey,
    add: (cells, rows) => survey.add(cells, rows),
    settle(rows, refusesUnseen) {
      const found = survey.settle(rows, refusesUnseen || reference !== undefined) as CategoryTerm;
      const term = withReference(found, reference);
      if (minCount === 1) return term;
      const levels = term.levels.filter((level) => level === "" || survey.texts.total([level]) >= minCount);
      return { ...term, levels, minCount, hasOther: levels.length < term.levels.length || undefined };
    },
  };
}

function withReference(term: CategoryTerm, reference: string | undefined): CategoryTerm {
  if (reference === undefined) return term;
  const baseline = new LevelIndex(term).levelOf(reference);
  if (!term.levels.includes(baseline))
    throw outOfRange(
      at("features", { column: term.column }),
      `a reference among its levels (${listLabels(term.levels)})`,
      reference,
      term.isClosed
        ? {}
        : { code: "unknown-reference", advice: "If only later rows have it, give the levels too" },
    );
  return { ...term, levels: term.levels.filter((level) => level !== baseline), baseline };
}

function checkLevels(value: unknown): string[] {
  const argument = "category, levels";
  const list = checkList(argument, value);
  checkInteger(`${argument}, their count`, list.length, 1, MAX_LEVELS);
  return checkNames(
    argument,
    Array.from(list, (level) => levelText(argument, level)),
  );
}

function levelText(argument: string, level: unknown): string {
  if (!["string", "number", "boolean", "bigint"].includes(typeof level))
    throw wrongKind(argument, "text, a number or a boolean", level);
  return canonical(`${level}`);
}
