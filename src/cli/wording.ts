// The command's terms for what the library says: flags, not arguments.

import { OPTION_NAMES } from "../model/options.ts";
import type { Terms } from "../report/errors.ts";
import type { Advice } from "../statistics/subject.ts";

const READING = [
  "target",
  "ignore",
  "keep",
  "delimiter",
  "decimal",
  "header",
  "skip",
  "quotes",
  "missing",
  "encoding",
  "format",
  "firstIndex",
  "text",
  "hash",
  "spline",
  "reference",
  "interaction",
];
const FLAGS = [
  ...READING,
  ...OPTION_NAMES,
  "Cs",
  "folds",
  "scoring",
  "level",
  "trials",
  "offset",
  "weightKind",
  "robust",
  "cluster",
  "group",
  "top",
  "explain",
  "table",
  "rows",
  "type",
];

export const KEEPING_IDENTIFIERS =
  "To keep such a column, name it in --text if it is prose, or else in --hash or --categorical";

export const COMMAND_TERMS: Terms = {
  nameOf(argument) {
    if (argument === "sampleWeight") return "--weight";
    if (argument === "groups") return "--group";
    if (argument === "features") return "the features";
    if (FLAGS.includes(argument))
      return `--${argument.replace(/(?<=.)[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    return argument === "X" ? "the data" : argument === "y" ? "the target" : argument;
  },
  byCode: {
    "not-a-number": {
      advice:
        "Correct the cell, or name it in --missing if it marks a gap. If the column holds categories, name it in --categorical; to do without it, pass it to --ignore",
    },
    "only-identifiers": { advice: KEEPING_IDENTIFIERS },
    "unknown-reference": { advice: undefined },
    "continuous-target": {
      advice:
        "Choose another column with --target. If it counts successes, pass --trials; if it does hold classes, name it in --categorical",
    },
    "many-classes": { advice: "Choose another column with --target" },
    "too-few-classes": { advice: "--target chooses another" },
    "row-counter": { advice: "If it is an identifier, pass it to --ignore" },
    "nested-cell": { advice: "To do without the column, pass it to --ignore" },
    "one-column": { advice: "--delimiter sets the separator" },
    "other-format": { advice: "--format overrides that" },
    "unclear-header": {
      advice: "Pass --header or --no-header to say which. --skip passes over lines above the table",
    },
    "unclear-decimal": { advice: "Pass --decimal , or --decimal . to say which" },
    "unknown-encoding": {
      advice: "Name its encoding in --encoding, such as windows-1252, utf-16le or utf-16be",
    },
    "broken-quote": {
      advice: "A quotation mark inside one is written twice. If the file quotes no fields, pass --no-quotes",
    },
    "soft-labels": {
      advice:
        "For shares or probabilities, pass --trials 1. For counts of successes, name the column of trials in --trials. --target chooses another column",
    },
    "needs-offset": { advice: "Name their column in --offset, or pass --offset 0 for rows that have none" },
    "needs-sgd": { problem: "needs --solver sgd; the default solver has no use for it" },
    "epoch-limit": { advice: "Raise --epochs, or use --solver auto" },
    "iteration-limit": { advice: "Raise --max-iterations or --tol" },
    "precision-limit": {
      advice: "Raise --tol, or replace columns that are nearly equal by their difference",
    },
  },
};

export const SUMMARY_ADVICE: Advice = {
  weightKind: (kind) => `--weight-kind ${kind}`,
  noPenalty: "fit with -C Infinity",
  firth: "--firth",
  somePenalty: "fit with a finite -C",
  tightTol: "Fit with --tol 1e-12",
  defaultTol: "Fit with the default --tol",
  moreIterations: "raise --max-iterations",
  // The command always passes the rows that it fitted.
  sameRows: undefined,
};
