#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, type Option } from "commander";
import { version } from "../../package.json";
import { redirectWarnings } from "../data/errors.ts";
import { describeError, inTerms } from "../report/errors.ts";
import { HELD_OUT_SHARE } from "../report/held-out.ts";
import { WEIGHT_KINDS } from "../statistics/summary.ts";
import { checkDistinct, checkStandardOutput } from "./destination.ts";
import { inFile } from "./errors.ts";
import { evaluate } from "./evaluate.ts";
import { exportFlags, exportModel } from "./export.ts";
import {
  columnsFlag,
  flag,
  jsonFlag,
  modelFlags,
  number,
  numberBelow,
  readingFlags,
  termFlags,
  trainingFlags,
} from "./flags.ts";
import { note, printable, warn, withoutPasswords, writeNow } from "./output.ts";
import { PART_MEGABYTES } from "./parts/flags.ts";
import { predict } from "./predict.ts";
import { summary } from "./summary.ts";
import { train, USUAL_MEGABYTES } from "./train.ts";
import { COMMAND_TERMS } from "./wording.ts";

// The table reader finds Node's modules through this, which came with Node 20.16.
process.getBuiltinModule ??= createRequire(import.meta.url);

const program = new Command("logit")
  .description("Logistic regression on CSV, JSON Lines, Parquet and LIBSVM files")
  .version(version)
  .configureOutput({
    writeOut: writeNow,
    outputError: (text, write) => write(printable(withoutPasswords(text.replace(/^error:/, "logit:")))),
  });

function addCommand(
  name: string,
  description: string,
  run: (...args: never[]) => Promise<void>,
  options: Option[],
  takesModel = false,
): void {
  const command = program.command(name).description(description);
  if (takesModel) command.argument("<model>", "a file that train saved");
  command.argument(
    "[data...]",
    "CSV, JSON Lines, Parquet or LIBSVM files, gzipped or not; - is standard input",
    ["-"],
  );
  for (const option of options) command.addOption(option);
  command.action(() => {
    const paths = command.processedArgs;
    checkDistinct(paths.at(-1));
    checkStandardOutput(paths.at(-1), takesModel ? paths[0] : command.opts().warmStart);
    // Commander sets a --no- flag to true by default, but the library must see only what the user gave.
    const flags = Object.entries(command.opts()).filter(
      ([key, value]) => value !== true || command.getOptionValueSource(key) !== "default",
    );
    return run(...([...paths, Object.fromEntries(flags)] as never[]));
  });
}

function fail(error: Error): never {
  warn(`logit: ${describeError(error, COMMAND_TERMS).replace(/\s*\n\s*/g, " ")}`);
  process.exit(1);
}

addCommand("train", "fit a model, and report how it does on held-out rows", train, [
  flag("-o, --out <file>", "where to save the model"),
  flag("--holdout <share>", "the share of rows to hold out; 0 skips that second fit", numberBelow(1)).default(
    HELD_OUT_SHARE,
  ),
  flag("--group <column>", "rows that share this, such as one person's, are held out together"),
  flag(
    "--memory <MB>",
    `parsed rows beyond this go to a temporary file (default: ${USUAL_MEGABYTES}, or more for wide rows and --text)`,
    numberBelow(Infinity),
  ),
  flag(
    "--shard-size <MB>",
    `larger files are cut into parts of this size, for all cores to read (default: ${PART_MEGABYTES})`,
    numberBelow(Infinity),
  ),
  flag("--queue <address>", "have the workers of this Redis, such as redis://host:6379, read the files"),
  jsonFlag(),
  ...readingFlags(),
  ...termFlags(),
  ...trainingFlags(),
]);
addCommand(
  "predict",
  "write each row's label and probabilities as CSV",
  predict,
  [
    columnsFlag("keep", "columns to copy to the output"),
    flag("--threshold <number>", "the probability from which the second of two classes is predicted", number),
    flag("--top <count>", "only the likeliest classes, with their probabilities", number),
    flag("--explain <count>", "also the columns that move each row's log odds the most", number),
    ...readingFlags(),
  ],
  true,
);
addCommand(
  "evaluate",
  "report log loss, accuracy, AUC, precision and recall on labelled rows",
  evaluate,
  [jsonFlag(), ...readingFlags()],
  true,
);
addCommand("summary", "fit without a penalty, and print standard errors, p-values and odds ratios", summary, [
  flag("--robust", "sandwich standard errors"),
  flag("--cluster <column>", "standard errors that let the rows of one person or site depend on each other"),
  flag("--firth", "Firth's bias reduction, which has finite estimates under separation"),
  flag("--margins", "also each column's average effect on the probability"),
  flag("--weight-kind <kind>", "(default: frequency, unless a weight has a fraction)").choices(WEIGHT_KINDS),
  flag("--level <share>", "of the confidence intervals (default: 0.95)", numberBelow(1)),
  jsonFlag(),
  ...readingFlags(),
  ...termFlags(),
  ...modelFlags(Infinity),
]);

const exporting = program
  .command("export")
  .description("write a model as a SQL query or an ONNX file")
  .argument("<model>", "a file that train saved")
  .action(exportModel);
for (const option of exportFlags()) exporting.addOption(option);

program
  .command("worker")
  .description("read files and sum their rows, for train --queue")
  .requiredOption("--queue <address>", "of Redis, such as redis://host:6379")
  .requiredOption("--root <folder>", "the only folder whose files it opens")
  .addOption(flag("--threads <count>", "the most to use (default: all cores)", number))
  .action(async (flags) => (await import("./parts/serve.ts")).serve(flags));

// The library's warnings become notes, so that the two fits of train do not both print one.
redirectWarnings((warning) => {
  // The report lists these.
  if (warning.code === "left-out") return;
  const text = inTerms(warning, COMMAND_TERMS);
  note(`${text[0].toUpperCase()}${text.slice(1)}.`);
});
// A reader that has seen enough, such as head, is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) =>
  error.code === "EPIPE" ? process.exit(0) : fail(inFile("standard output", error)),
);
process.stderr.on("error", () => {});
await program.parseAsync().catch(fail);
