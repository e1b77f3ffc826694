// A summary as aligned text. What is null is left blank, and a column with nothing in it is left out.

import { describe } from "../data/checks.ts";
import type { Label } from "../data/labels.ts";
import { align, plainText, printingAs } from "../data/text-table.ts";
import type { MarginalEffect, Summary, SummaryFields, Term } from "./summary.ts";

interface Column<Row> {
  title: string;
  cell(row: Row): string;
  isText?: boolean;
}

const NOTE_WIDTH = 100;
/** Smaller numbers lose digits, and then round to 0. */
const LEAST_P = 1e-300;

function formatSummary(summary: SummaryFields): string {
  const { classes, observations, terms, notes } = summary;
  const outcome = classes.length === 2 ? describe(classes[1]) : "each class";
  const title = `Log odds of ${outcome} against ${describe(classes[0])}, from ${+observations.toPrecision(12)} observations`;
  const table = formatEstimates(summary, terms, { title: "coef", cell: (term) => significant(term.coef) }, [
    { title: "odds ratio", cell: (term) => significant(term.oddsRatio) },
    { title: "", cell: (term) => term.fault ?? "", isText: true },
  ]);
  return [plainText(title), table, formatFit(summary), ...notes.map((note) => wrap(plainText(note)))].join(
    "\n\n",
  );
}

/** To follow the summary, whose notes say why any number is missing. */
export function formatEffects(summary: SummaryFields, effects: MarginalEffect[]): string {
  const { classes } = summary;
  const title = `Average effects on the probability of ${classes.length === 2 ? describe(classes[1]) : "each class"}`;
  if (effects.every(({ effect }) => effect === null)) return `${plainText(title)}: none can be given.`;
  const table = formatEstimates(
    summary,
    effects,
    { title: "effect", cell: ({ effect }) => significant(effect) },
    [{ title: "", cell: ({ kind }) => kind, isText: true }],
  );
  return `${plainText(title)}\n\n${table}`;
}

function formatEstimates<Row extends Term | MarginalEffect>(
  { level, robust, clusters }: SummaryFields,
  rows: Row[],
  estimate: Column<Row>,
  others: Column<Row>[],
): string {
  const tail = (100 * (1 - level)) / 2;
  const columns: Column<Row>[] = [
    { title: "class", cell: (row) => String(row.class ?? ""), isText: true },
    { title: "term", cell: (row) => row.name, isText: true },
    estimate,
    {
      title: clusters ? "clustered s.e." : robust ? "robust s.e." : "std. error",
      cell: (row) => significant(row.stdError),
    },
    { title: "z", cell: (row) => row.z?.toFixed(2) ?? "" },
    { title: "p", cell: (row) => probability(row.p) },
    { title: `${+tail.toPrecision(6)}%`, cell: (row) => significant(row.ciLow) },
    { title: `${+(100 - tail).toPrecision(12)}%`, cell: (row) => significant(row.ciHigh) },
    ...others,
  ];
  const shown = columns.filter(({ cell }) => rows.some(cell));
  return align(
    [shown.map((column) => column.title), ...rows.map((row) => shown.map(({ cell }) => cell(row)))],
    shown.map(({ isText }) => isText),
  );
}

function formatFit(summary: SummaryFields): string {
  const { statistic, df, p } = summary.likelihoodRatio;
  const fixed = (value: number | null): string => value?.toFixed(3) ?? "";
  const lines = [
    ["Log-likelihood", fixed(summary.logLikelihood)],
    ["Null log-likelihood", fixed(summary.nullLogLikelihood)],
    ["Deviance", fixed(summary.deviance)],
    ["Null deviance", fixed(summary.nullDeviance)],
    ["AIC", fixed(summary.aic)],
    ["BIC", fixed(summary.bic)],
    ["McFadden's R²", fixed(summary.mcFaddenR2)],
    ["Likelihood ratio", fixed(statistic), p === null ? "" : `on ${df} df, p ${probability(p)}`],
  ];
  return align(
    lines.filter(([, value]) => value),
    [true, false, true],
  );
}

function significant(value: number | null): string {
  if (value === null) return "";
  const size = Math.abs(value);
  return size === 0 || (size >= 1e-4 && size < 1e5) ? value.toPrecision(5) : value.toExponential(4);
}

function probability(p: number | null): string {
  if (p === null) return "";
  if (p < LEAST_P) return `<${LEAST_P}`;
  return p < 1e-3 ? p.toExponential(2) : p.toPrecision(3);
}

function wrap(text: string): string {
  return text.replace(new RegExp(`(.{1,${NOTE_WIDTH}})(?: |$)`, "gu"), "$1\n").trimEnd();
}

export function printingAsTable<L extends Label>(fields: SummaryFields<L>): Summary<L> {
  return printingAs(fields, formatSummary);
}
