// Runs the built command in a scratch folder.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, expect } from "vitest";

export const commandPath = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
export const examplePath = fileURLToPath(new URL("../../examples/synthetic-customers.csv", import.meta.url));

export function inScratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "logit-command-"));
  afterAll(() => rmSync(folder, { recursive: true }));

  const run = (args, { input = "", env = {} } = {}) =>
    spawnSync(process.execPath, [commandPath, ...args], {
      cwd: folder,
      input,
      env: { ...process.env, ...env },
      encoding: "utf8",
      maxBuffer: 2 ** 28,
      timeout: 200_000,
    });
  const succeed = (args, options = {}) => {
    const result = run(args, options);
    expect(result.status, result.stderr).toBe(0);
    return result;
  };
  const read = (name) => readFileSync(join(folder, name), "utf8");
  return {
    folder,
    read,
    succeed,
    write: (name, content) => writeFileSync(join(folder, name), content),
    json: (args, options = {}) => JSON.parse(succeed([...args, "--json"], options).stdout),
    /** Trains on standard input, and returns the saved model's JSON. */
    train(input, ...flags) {
      succeed(["train", "--out", "model.json", "--holdout", "0", ...flags], { input });
      return JSON.parse(read("model.json"));
    },
    /** Expects a failure of one line, and returns it. */
    fail(args, options = {}) {
      const { status, stdout, stderr } = run(args, options);
      expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
      expect(stderr).toMatch(/^logit: .*\n$/);
      return stderr;
    },
  };
}
