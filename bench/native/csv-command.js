// Runs the command in this process, with its output sent to a file, and reports what the process used.
import { openSync, writeFileSync } from "node:fs";
import { peakResidentMB } from "./measure.js";
import { serve } from "./processes.js";

await serve(import.meta.url, async ({ args, output }) => {
  const { write } = process.stdout;
  const file = openSync(output, "w");
  process.stdout.write = (text) => {
    writeFileSync(file, text);
    return true;
  };
  process.argv.splice(2, Infinity, ...args);
  await import("../../dist/cli.js");
  process.stdout.write = write;
  const { user, system } = process.cpuUsage();
  return { cpuSeconds: (user + system) / 1e6, peakMB: peakResidentMB() };
});
