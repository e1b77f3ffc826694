// The command's terms for what the library says: flags, not arguments.

import { OPTION_NAMES } from "../model/options.ts";
import type { Terms } from "../report/errors.ts";
import type { Advice } from "../statistics/subject.ts";

const FLAGS = [...OPTION_NAMES, "Cs", "folds", "scoring", "level", "trials", "offset", "weightKind"];

export const COMMAND_TERMS: Terms = {
  nameOf(argument) {
    if (argument === "sampleWeight") return "--weight";
    if (FLAGS.includes(argument))
      return `--${argument.replace(/(?<=.)[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    return argument === "X" ? "the data" : argument === "y" ? "the target" : argument;
  },
  byCode: {
    "not-a-number": {
      advice:
        "If the column holds categories, name it in --categorical; to do without it, pass it to --ignore",
    },
    "only-identifiers": { advice: "To keep an identifier, name it in --categorical" },
    "continuous-target": { advice: "Choose another column with --target" },
    "soft-labels": {
      advice:
        "For shares or probabilities, pass --trials 1. For counts of successes, name the column of trials in --trials",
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
