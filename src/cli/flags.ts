// The flags that commands share. The library checks the values of its own options.

import { InvalidArgumentError, Option } from "commander";
import { parseNumber } from "../features/cells.ts";
import { SCORINGS } from "../model/fitted.ts";
import { withDefaults } from "../model/options.ts";
import { FORMATS } from "../table/options.ts";

const DEFAULTS = withDefaults({});

export function number(text: string): number {
  const value = /^-?inf(inity)?$/i.test(text) ? (text[0] === "-" ? -Infinity : Infinity) : parseNumber(text);
  if (Number.isNaN(value)) throw new InvalidArgumentError("Expected a number.");
  return value;
}

export function numberBelow(limit: number): (text: string) => number {
  return (text) => {
    const value = number(text);
    if (value >= 0 && (value < limit || limit === Infinity)) return value;
    throw new InvalidArgumentError(`Expected at least 0${limit < Infinity ? `, and below ${limit}` : ""}.`);
  };
}

function delimiter(text: string): string {
  const mark = text === "tab" || text === "\\t" ? "\t" : text === "space" ? " " : text;
  if (mark === "" || /["\r\n\d.]/.test(mark))
    throw new InvalidArgumentError("Expected a mark such as ; or |, tab or space.");
  return mark;
}

function firstIndex(text: string): number {
  if (text !== "0" && text !== "1") throw new InvalidArgumentError("Expected 0 or 1.");
  return Number(text);
}

function classWeight(text: string): "balanced" | Map<string, number> {
  if (text === "balanced") return text;
  return new Map(
    text.split(",").map((pair) => {
      // A label such as <=50K has an equals sign of its own.
      const at = pair.lastIndexOf("=");
      if (at < 1) throw new InvalidArgumentError("Expected balanced, or pairs such as no=1,yes=5.");
      return [pair.slice(0, at).trim(), number(pair.slice(at + 1))];
    }),
  );
}

const BOUND = /(?:(.+?)=)?([^=:,]*):([^=:,]*)(?:,|$)/gy;

/** One interval for all coefficients, or some by name. An empty end is open. */
function bounds(text: string, before: object = {}): number[] | Record<string, number[]> {
  const parts = [...text.matchAll(BOUND)];
  const entries = parts.map(([, name, lower, upper]): [string, number[]] => [
    name?.trim(),
    [lower.trim() ? number(lower) : -Infinity, upper.trim() ? number(upper) : Infinity],
  ]);
  const all = [...Object.entries(before), ...entries];
  const isWhole = parts.length > 0 && parts.map(([part]) => part).join("") === text;
  if (isWhole && all.length === 1 && !all[0][0]) return all[0][1];
  if (isWhole && !Array.isArray(before) && all.every(([name]) => name)) return Object.fromEntries(all);
  throw new InvalidArgumentError(
    "Expected lower:upper for all coefficients, or pairs such as debt=0:,age=-1:1.",
  );
}

export function flag(syntax: string, help: string, parse?: (text: string) => unknown): Option {
  const option = new Option(syntax, help);
  return parse ? option.argParser(parse) : option;
}

/** It may be given more than once. */
export function columnsFlag(name: string, help: string): Option {
  return new Option(`--${name} <columns>`, help).argParser(append);
}

function append(value: string, before: string[] = []): string[] {
  return [...before, value];
}

function group(heading: string, options: Option[]): Option[] {
  return options.map((option) => option.helpGroup(heading));
}

export const jsonFlag = (): Option => flag("--json", "print the result as JSON");

export const readingFlags = (): Option[] =>
  group("Reading:", [
    flag("-t, --target <column>", "the column of labels, by name or by number from 1"),
    flag("--weight <column>", "each row's weight; k counts as k copies of the row"),
    flag("--trials <column>", "the target counts successes out of these: a column's name, or one number"),
    flag("--offset <column>", "known log odds, added to the score: a column's name, or one number"),
    columnsFlag("ignore", "columns to leave out, by name or number, with commas between"),
    flag("--header", "the first row names the columns"),
    flag("--no-header", "the first row is data"),
    flag("--delimiter <mark>", "the separator, such as ; or tab (default: found from the file)", delimiter),
    flag("--decimal <mark>", "the decimal mark (default: found from the file)").choices([".", ","]),
    flag("--format <name>", "(default: found from the file)").choices(FORMATS),
    flag("--encoding <name>", "such as windows-1252 or utf-16le (default: utf-8)"),
    flag("--skip <lines>", "the lines above the table (default: found from the file)", number),
    flag("--no-quotes", "quotation marks are ordinary characters"),
    new Option("--missing <marks>", "further marks for a gap, such as -999, with commas between").argParser(
      (list, before: string[] = []) => [...before, ...list.split(",")],
    ),
    flag("--first-index <index>", "the LIBSVM index of the first column, 0 or 1", firstIndex),
  ]);

export const termFlags = (): Option[] =>
  group("Features:", [
    columnsFlag("categorical", "columns whose numbers are codes for categories"),
    columnsFlag("text", "columns of prose, as tf-idf of words; message=2 adds pairs of words"),
    columnsFlag("hash", "columns of ids, hashed to 2^18 indicators; user=20 sets the bits"),
    columnsFlag("spline", "columns to fit as smooth curves of 4 features; age=6 sets how many"),
    columnsFlag("interaction", "the products of two or more columns; repeat it for another"),
    new Option("--reference <column=level>", "the level that a column's others are compared with").argParser(
      append,
    ),
  ]);

export const modelFlags = (defaultC: number, ...own: Option[]): Option[] =>
  group("Model:", [
    flag(
      "-C, --C <number>",
      `inverse penalty strength; Infinity is no penalty (default: ${defaultC})`,
      number,
    ),
    flag("--l1-ratio <number>", `0 is ridge, 1 is lasso (default: ${DEFAULTS.l1Ratio})`, number),
    flag("--standardize", "penalise each coefficient times its column's standard deviation"),
    new Option("--bounds <intervals>", "on coefficients, such as debt=0:,age=-1:1, or 0: for all").argParser(
      bounds,
    ),
    flag("--positive <label>", "the positive one of two classes (default: the last in order)"),
    flag("--no-fit-intercept", "fit no intercept"),
    flag("--tol <number>", `the gap to the optimum to reach (default: ${DEFAULTS.tol})`, number),
    flag("--max-iterations <count>", `(default: ${DEFAULTS.maxIterations})`, number),
    flag("--threads <count>", "the most to use (default: all cores)", number),
    ...own,
  ]);

export const trainingFlags = (): Option[] => [
  ...modelFlags(
    DEFAULTS.C,
    flag("--class-weight <weights>", "balanced, or pairs such as no=1,yes=5", classWeight),
    flag(
      "--threshold <number>",
      `the probability from which the second of two classes is predicted (default: ${DEFAULTS.threshold})`,
      number,
    ),
    flag(
      "--seed <number>",
      `for the held-out rows, the folds and shuffling (default: ${DEFAULTS.seed})`,
      number,
    ),
    flag("--warm-start <model>", "start from the coefficients of a saved model"),
    flag("--solver <name>", "auto finds the optimum; sgd is gradient descent").choices(["auto", "sgd"]),
  ),
  ...group("Choosing C:", [
    flag("--cv", "choose C by cross-validation").conflicts(["C", "warmStart"]),
    flag("--Cs <values>", "how many to try, or a list with commas (default: as the data need)", (text) =>
      text.includes(",") ? text.split(",").map(number) : number(text),
    ),
    flag("--folds <count>", "(default: 5)", number),
    flag("--scoring <name>", "(default: logLoss)").choices(SCORINGS),
  ]),
  ...group("With --solver sgd:", [
    flag("--learning-rate <number>", "(default: the solver picks its steps)", number),
    flag(
      "--epochs <count>",
      `(default: ${DEFAULTS.epochs}, or ${withDefaults({ batchSize: Infinity }).epochs} for full-batch descent)`,
      number,
    ),
    flag("--batch-size <count>", `Infinity is full-batch descent (default: ${DEFAULTS.batchSize})`, number),
    flag("--no-shuffle", "keep the rows in order"),
    flag("--init <name>", `(default: ${DEFAULTS.init})`).choices(["zeros", "uniform"]),
    flag("--optimizer <name>", `(default: ${DEFAULTS.optimizer})`).choices(["plain", "momentum", "adam"]),
  ]),
];
