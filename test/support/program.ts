import { execFileSync } from "node:child_process";

const library = new URL("../../dist/index.js", import.meta.url).href;

/** Runs a module against the built library, in a new process, and returns what it printed. */
export function runProgram(body, { inWorker = false } = {}) {
  const source = `import { LogisticRegression } from ${JSON.stringify(library)};${body}`;
  const url = JSON.stringify(`data:text/javascript,${encodeURIComponent(source)}`);
  const input = inWorker
    ? `import { Worker } from "node:worker_threads"; new Worker(new URL(${url}));`
    : source;
  return execFileSync(process.execPath, ["--input-type=module"], {
    input,
    encoding: "utf8",
    timeout: 20_000,
  }).trim();
}
