// Finds the programs and packages that these tests need. .ci/run installs them all.

import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../../..", import.meta.url));

const onPath = (...names) =>
  names
    .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
    .find(existsSync);

const installed = (name) => join(root, "test/runtimes/node_modules", name);

/** Debian keeps the server off the PATH, in a folder for each version. */
const DEBIAN_POSTGRES = "/usr/lib/postgresql";
const debianPostgres = (existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [])
  .map((version) => join(DEBIAN_POSTGRES, version, "bin/postgres"))
  .findLast(existsSync);

export const tools = {
  packages: installed("puppeteer-core"),
  playground: join(root, "examples/playground/node_modules"),
  Bun: installed(".bin/bun"),
  Deno: installed(".bin/deno"),
  workerd: installed(".bin/workerd"),
  "Node 22": join(root, "build/node-22/bin/node"),
  "Node 24": join(root, "build/node-24/bin/node"),
  postgres: onPath("postgres") ?? debianPostgres,
  sqlite: onPath("sqlite3"),
  duckdb: join(root, "test/adapters/node_modules/@duckdb/node-api"),
  Chromium: process.env.CHROMIUM ?? onPath("chromium", "chromium-browser", "google-chrome"),
  Firefox: process.env.FIREFOX ?? onPath("firefox-esr", "firefox"),
};

/** Whether to skip tests that need these tools. With LOGIT_ALL_RUNTIMES set, they run and fail instead. */
export const lacks = (...names) =>
  !process.env.LOGIT_ALL_RUNTIMES && names.some((name) => !tools[name] || !existsSync(tools[name]));
