// The package as users get it. All builds happen in a copy, so other tests keep their dist/ and build/.

import { execFile } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { INTERNAL_NAMES } from "../scripts/shorten-names.js";

const INSTALL_MILLISECONDS = 300_000;
const NOT_SOURCES = [".git", "node_modules", "dist", "build"];
const TRAIN = `
  const model = new LogisticRegression().fit([[0], [1], [2], [3]], ["low", "low", "high", "high"]);
  console.log(model.report.status, ...model.predict([[-1], [4]]));`;

const root = fileURLToPath(new URL("..", import.meta.url));
const tool = (name) => join(root, "node_modules", ".bin", name);
const scratch = mkdtempSync(join(tmpdir(), "logit-package-"));
const copy = join(scratch, "copy");
const tarball = () =>
  join(
    scratch,
    readdirSync(scratch).find((name) => name.endsWith(".tgz")),
  );

// Inside a git hook, GIT_DIR and its like would point the copy's commands at the real repository.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^GIT_(DIR|INDEX_FILE|WORK_TREE)$/.test(name)),
);

/** Resolves to the command's output, or rejects with it. */
function run(cwd, command, ...args) {
  return new Promise((resolve, reject) => {
    execFile(command, args, { cwd, env }, (error, stdout) => {
      if (error) reject(new Error(`${error.message}\n${stdout}`));
      else resolve(stdout.trim());
    });
  });
}

beforeAll(async () => {
  cpSync(root, copy, {
    recursive: true,
    filter: (path) => path === root || !NOT_SOURCES.includes(basename(path)),
  });
  const settings = ["user.name=Test", "user.email=test@example.com", "commit.gpgSign=false"];
  await run(copy, "git", "init");
  await run(copy, "git", "add", "--all");
  await run(
    copy,
    "git",
    ...settings.flatMap((setting) => ["-c", setting]),
    "commit",
    "-m",
    "Copy the sources",
  );
  symlinkSync(join(root, "node_modules"), join(copy, "node_modules"));
  await run(copy, "npm", "pack", "--pack-destination", scratch);
}, INSTALL_MILLISECONDS);

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

describe("the tarball", () => {
  it("is clean under publint", async () => {
    expect(await run(scratch, tool("publint"), "run", tarball(), "--strict")).toContain("All good");
  });

  it("is clean under attw", async () => {
    expect(await run(scratch, tool("attw"), tarball())).toContain("No problems found");
  });
});

describe.each([
  ["the tarball", tarball],
  ["a git URL", () => `git+${pathToFileURL(copy)}`],
])("installed from %s", (name, source) => {
  const project = join(scratch, name.replaceAll(" ", "-"));

  beforeAll(async () => {
    mkdirSync(project);
    writeFileSync(join(project, "package.json"), '{ "private": true }');
    await run(project, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", source());
  }, INSTALL_MILLISECONDS);

  it.each([
    ["import", "train.mjs", 'import { LogisticRegression } from "logit-wasm";'],
    ["require", "train.cjs", 'const { LogisticRegression } = require("logit-wasm");'],
  ])("trains by %s", async (_, file, header) => {
    writeFileSync(join(project, file), header + TRAIN);
    expect(await run(project, process.execPath, file)).toBe("converged low high");
  });

  it("has types for both module systems", async () => {
    const files = ["consumer.mts", "consumer.cts"];
    for (const file of files) cpSync(join(root, "test", "fixtures", "consumer.ts"), join(project, file));
    const flags = ["--noEmit", "--strict", "--module", "node16", "--target", "es2022", "--lib", "es2022"];
    expect(await run(project, tool("tsc"), ...flags, ...files)).toBe("");
  });

  it("has the command", async () => {
    const logit = join(project, "node_modules", ".bin", "logit");
    const example = join(root, "examples", "synthetic-customers.csv");
    await run(project, logit, "train", example, "--target", "churned", "--out", "model.json");
    expect(await run(project, logit, "predict", "model.json", example)).toMatch(
      /^prediction,.*\n(yes|no),0\./,
    );
  });

  it("trains on many files in threads, and on shards", async () => {
    const logit = join(project, "node_modules", ".bin", "logit");
    const files = [1, 2].map((version) => join(root, "test", "fixtures", `pages-${version}.parquet`));
    const report = await run(project, logit, "train", ...files, "--ignore", "big", "--memory", "0", "--json");
    expect(JSON.parse(report)).toMatchObject({ rows: 1244, streamed: true, status: "converged" });
    writeFileSync(
      join(project, "shards.cjs"),
      `const { LogisticRegression } = require("logit-wasm");
      const { fitShards, shardWorker } = require("logit-wasm/shards");
      const { readTable } = require("logit-wasm/table");
      const work = shardWorker(async (path) => (await readTable(path, { ignore: ["big"] })).split("y"));
      fitShards(new LogisticRegression(), process.argv.slice(2), work).then(({ report }) => console.log(report.objective));`,
    );
    const objective = await run(project, process.execPath, "shards.cjs", ...files);
    expect(objective / JSON.parse(report).objective).toBeCloseTo(1, 5);
  }, 60_000);

  it("has the manual, and every file that it links to", () => {
    const folder = join(project, "node_modules/logit-wasm");
    const pages = readdirSync(folder, { recursive: true }).filter((file) =>
      /^(docs.)?[^\\/]+\.md$/.test(file),
    );
    const targets = pages.flatMap((page) =>
      Array.from(
        readFileSync(join(folder, page), "utf8").matchAll(/\]\((?!\w+:)([^)#]+)[^)]*\)/g),
        ([, path]) => join(dirname(page), path),
      ),
    );
    expect(targets).toContain(join("docs", "api.md"));
    expect(targets.filter((target) => !existsSync(join(folder, target)))).toEqual([]);
  });

  it("shortens no name that the manual or a saved model has", () => {
    const texts = ["docs", "test/fixtures"].flatMap((folder) =>
      readdirSync(join(root, folder))
        .filter((name) => /^v\d.*\.json$|\.md$/.test(name) && name !== "architecture.md")
        .map((name) => readFileSync(join(root, folder, name), "utf8")),
    );
    // Keys, and what the manual sets as code.
    const words = new Set(
      texts
        .flatMap((text) => text.match(/"\w+":|`+[^`]+`+/g) ?? [])
        .flatMap((code) => code.match(/\w+/g) ?? []),
    );
    expect(words).toContain("l1Ratio");
    expect(INTERNAL_NAMES.filter((name) => words.has(name))).toEqual([]);
  });

  it("has no install script", () => {
    const { scripts } = JSON.parse(
      readFileSync(join(project, "node_modules/logit-wasm/package.json"), "utf8"),
    );
    expect(Object.keys(scripts).filter((script) => script.endsWith("install"))).toEqual([]);
  });
});

it.each(["package-lock.json", "bench/package-lock.json"])("ties %s to no registry", (file) => {
  expect(readFileSync(join(root, file), "utf8")).not.toContain('"resolved"');
});
