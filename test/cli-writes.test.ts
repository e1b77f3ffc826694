// Every place that the command writes to, as a shell can set it up.

import { spawnSync } from "node:child_process";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { beforeAll, beforeEach, describe, expect, it } from "vitest";
import { commandPath, examplePath, inScratchFolder } from "./support/command.ts";

const { folder, read, write, succeed, fail } = inScratchFolder();
const example = readFileSync(examplePath, "utf8");
const shell = (script) =>
  spawnSync("sh", ["-c", `logit() { "$NODE" "$LOGIT" "$@"; }; ${script}`], {
    cwd: folder,
    env: { ...process.env, NODE: process.execPath, LOGIT: commandPath },
    encoding: "utf8",
  });
const failure = (script) => {
  const { status, stderr } = shell(script);
  expect(status, stderr).toBe(1);
  return stderr;
};

beforeAll(() => succeed(["train", examplePath, "--out", "m.json"]));
beforeEach(() => write("d.csv", example));

describe.skipIf(process.platform === "win32")("the data stay as they are", () => {
  it.each([
    ["logit train --out d.csv < d.csv", "it is the training file"],
    ["logit train /dev/stdin --out d.csv < d.csv", "it is the training file"],
    ["(read first; logit train --out d.csv) < d.csv", "it is the training file"],
    ["ln -s d.csv soft.csv; logit train --out soft.csv < d.csv", "it is the training file"],
    ["ln d.csv hard.csv; logit train hard.csv --out d.csv", "it is the training file"],
    ["cat d.csv | logit train --out d.csv", "it holds data"],
    ["head -100 d.csv | logit train --out d.csv", "it holds data"],
    ["logit train d.csv >> d.csv", "it is the data file"],
    ["logit summary < d.csv >> d.csv", "it is the data file"],
    ["logit predict m.json d.csv >> d.csv", "it is the data file"],
    ["logit evaluate m.json d.csv >> d.csv", "it is the data file"],
  ])("after %s", (script, cause) => {
    expect(failure(script)).toContain(cause);
    expect(read("d.csv")).toBe(example);
  });

  it("where they are unzipped into a pipe", () => {
    write("d.gz", gzipSync(example));
    expect(fail(["train", "--out", "d.gz"], { input: example })).toContain("it holds data");
  });
});

describe.skipIf(process.platform === "win32")("a model file", () => {
  it("takes no output", () => {
    const before = read("m.json");
    expect(failure("logit predict m.json d.csv >> m.json")).toContain("it is the model file");
    expect(read("m.json")).toBe(before);
  });

  it("does not replace a log", () => {
    write("log.txt", "earlier\n");
    expect(failure("logit train d.csv --out /dev/stdout >> log.txt")).toContain("own output goes there");
    expect(read("log.txt")).toBe("earlier\n");
  });

  it("stays whole when the disk fills", () => {
    write("kept.json", "old");
    expect(failure("ulimit -f 1; logit train d.csv --out kept.json")).toContain("kept.json: file too large");
    expect(read("kept.json")).toBe("old");
    expect(readdirSync(folder).filter((name) => name.endsWith(".tmp"))).toEqual([]);
  });

  it("is written through a link, even to a file that is yet to be made, and keeps its mode", () => {
    symlinkSync("first.json", join(folder, "latest.json"));
    succeed(["train", "d.csv", "--out", "latest.json"]);
    expect(read("first.json")).toBe(read("m.json"));
    chmodSync(join(folder, "first.json"), 0o664);
    expect(shell("umask 077; logit train d.csv --out latest.json").status).toBe(0);
    expect(lstatSync(join(folder, "latest.json")).isSymbolicLink()).toBe(true);
    expect(statSync(join(folder, "first.json")).mode & 0o777).toBe(0o664);
  });

  it("may have a long name", () => {
    succeed(["train", "d.csv", "--out", "m".repeat(250)]);
    expect(read("m".repeat(250))).toBe(read("m.json"));
  });

  it.each(["", ".", "absent/"])("is not %j", (path) => {
    expect(fail(["train", "d.csv", "--out", path])).toContain("got a folder");
  });
});

describe.skipIf(process.platform === "win32")("a short write is a failure", () => {
  it.each(["predict m.json d.csv", "train d.csv --json", "summary d.csv --json", "help train"])(
    "of %s",
    (args) => {
      expect(failure(`ulimit -f 1; logit ${args} > out.txt`)).toContain("standard output: file too large");
      expect(shell(`logit ${args} > out.txt`).status).toBe(0);
      expect(read("out.txt")).toBe(succeed(args.split(" ")).stdout);
    },
  );

  it("of the temporary file", () => {
    expect(failure("ulimit -f 1; logit train d.csv --memory 0")).toMatch(/TMPDIR.*file too large/);
  });
});
