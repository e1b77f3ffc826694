// A user's project: the packed tarball, installed beside the programs that exercise it.

import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect } from "vitest";
import { SLEEPERS } from "../../../assembly/protocol.ts";
import { expectClose } from "../../support/assertions.ts";
import { root } from "./tools.js";

const INSTALL_MILLISECONDS = 300_000;
const RUN_MILLISECONDS = 55_000;
const env = { ...process.env, DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1", NO_COLOR: "1" };

class Project {
  folder;
  /** What the fits give in the Node that runs the tests. */
  #fits;
  #scores;

  path(...names) {
    return join(this.folder, ...names);
  }

  run(command, ...args) {
    return promisify(execFile)(command, args, { cwd: this.folder, env, timeout: RUN_MILLISECONDS });
  }

  /** What `runTrial` should return. */
  expected({ hasThreads }) {
    return { hasThreads, fits: [this.#fits, this.#fits, this.#fits] };
  }

  /** Compares what `score` returned with the main entry's results. */
  expectScores({ labels, probabilities, reasons }) {
    expect(labels).toEqual(this.#scores.labels);
    expectClose(probabilities, this.#scores.probabilities, 1e-12);
    expectClose(reasons, this.#scores.reasons, 1e-12);
  }

  async install() {
    this.folder = mkdtempSync(join(tmpdir(), "logit-runtimes-"));
    cpSync(join(root, "test/runtimes/programs"), this.folder, { recursive: true });
    writeFileSync(this.path("protocol.js"), `export const SLEEPERS = ${SLEEPERS};`);
    writeFileSync(this.path("package.json"), '{ "private": true, "type": "module" }');
    await this.run("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", await this.#pack());
    [this.#fits] = JSON.parse((await this.run(process.execPath, "command.js")).stdout).fits;
    const { model, X, ...scores } = JSON.parse((await this.run(process.execPath, "features.js")).stdout);
    writeFileSync(this.path("saved.js"), `export default ${JSON.stringify({ model, X })};`);
    this.#scores = scores;
  }

  // From a copy with no scripts, because packing would rebuild dist/ under the other tests.
  async #pack() {
    const { scripts, ...manifest } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
    for (const name of manifest.files)
      cpSync(join(root, name), this.path("source", name), { recursive: true });
    writeFileSync(this.path("source/package.json"), JSON.stringify(manifest));
    return `./${(await this.run("npm", "pack", "--silent", "./source")).stdout.trim()}`;
  }
}

/** A project that lasts for the enclosing suite. */
export function useProject() {
  const project = new Project();
  beforeAll(() => project.install(), INSTALL_MILLISECONDS);
  afterAll(() => rmSync(project.folder, { recursive: true, force: true }));
  return project;
}
