// Real databases. Cells reach them as hex or as their bits, so that no quoting is shared with the code under test.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, vi } from "vitest";
import { tools } from "../runtimes/support/tools.js";
import { original } from "./support.ts";

const NOBODY = 65534;
const START_MILLISECONDS = 90_000;
const hex = (text) => Buffer.from(text).toString("hex");

function pipe(command, args, input) {
  const env = { PGCLIENTENCODING: "UTF8" };
  const { status, stdout, stderr } = spawnSync(command, args, {
    input,
    env,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  if (status !== 0) throw new Error(stderr.slice(0, 1000));
  return JSON.parse(stdout);
}

/** A server of its own, which listens only on a socket in a temporary folder. */
function usePostgres() {
  let folder;
  let server;
  const program = (name) => join(dirname(realpathSync(tools.postgres)), name);
  const query = (sql) =>
    pipe(program("psql"), ["-XqAt", "-v", "ON_ERROR_STOP=1", "-h", folder, "-U", "tests", "postgres"], sql);
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "logit-postgres-"));
    // It does not run as root.
    const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
    if (user) chownSync(folder, NOBODY, NOBODY);
    const options = { ...user, cwd: folder, env: { LC_ALL: "C" } };
    execFileSync(
      program("initdb"),
      ["data", "-U", "tests", "-A", "trust", "-E", "UTF8", "--no-sync"],
      options,
    );
    server = spawn(tools.postgres, ["-D", "data", "-k", folder, "-h", "", "-F"], {
      ...options,
      stdio: "ignore",
    });
    await vi.waitFor(() => query("SELECT 1"), START_MILLISECONDS);
  }, START_MILLISECONDS);
  afterAll(async () => {
    if (server?.kill("SIGQUIT")) await once(server, "exit");
    rmSync(folder, { recursive: true, force: true });
  }, START_MILLISECONDS);
  return {
    text: (text) => `convert_from(decode('${hex(text)}', 'hex'), 'UTF8')`,
    number: (number) => `'${number}'::float8`,
    list: (numbers) => `'{${numbers.map(String)}}'::float8[]`,
    run: (setUp, sql) => query(`BEGIN; ${setUp}; SELECT json_agg(scored) FROM (${sql}) AS scored; ROLLBACK;`),
  };
}

function useSqlite() {
  const bits = (number) => Buffer.from(Float64Array.of(number).buffer).reverse().toString("hex");
  return {
    text: (text) => `CAST(x'${hex(text)}' AS TEXT)`,
    number: (number) => `ieee754_from_blob(x'${bits(number)}')`,
    list: (numbers) => `'${JSON.stringify(numbers)}'`,
    run: (setUp, sql) =>
      pipe(tools.sqlite, ["-bail", "-json", ":memory:"], `${setUp}; SELECT * FROM (${sql});`),
  };
}

function useDuckdb() {
  return {
    text: (text) => `decode(from_hex('${hex(text)}'))`,
    number: (number) => `'${number}'::DOUBLE`,
    list: (numbers) => `'${JSON.stringify(numbers)}'::DOUBLE[]`,
    async run(setUp, sql) {
      const settings = {
        threads: "1",
        memory_limit: "2GB",
        temp_directory: "",
        autoinstall_known_extensions: "false",
      };
      const instance = await original("@duckdb/node-api").DuckDBInstance.create(":memory:", settings);
      const connection = await instance.connect();
      try {
        await connection.run(setUp);
        const result = await connection.runAndReadAll(sql);
        // Its own records would lose a column called __proto__.
        return result
          .getRowsJS()
          .map((row) => Object.fromEntries(row.map((cell, at) => [result.columnName(at), cell])));
      } finally {
        connection.closeSync();
        instance.closeSync();
      }
    },
  };
}

/** Returns a function that stores records, numbered in the column `id`, and gives a query's rows in that order. */
export function useDatabase(dialect) {
  const engine = { postgres: usePostgres, sqlite: useSqlite, duckdb: useDuckdb }[dialect]();
  const quote = (name) => `"${name.split('"').join('""')}"`;
  const write = { string: engine.text, number: engine.number, object: engine.list, boolean: String };
  const TYPES = {
    string: "TEXT",
    number: "DOUBLE PRECISION",
    boolean: "BOOLEAN",
    object: "DOUBLE PRECISION[]",
  };
  return async (sql, records, { table = "rows", types = {}, before = "" } = {}) => {
    const names = Object.keys(records[0]);
    const typeOf = (name) => TYPES[typeof (records.find((record) => record[name] !== null)?.[name] ?? 0)];
    const columns = names.map(
      (name) => `${quote(name)} ${Object.hasOwn(types, name) ? types[name] : typeOf(name)}`,
    );
    const cells = (record) =>
      names.map((name) => (record[name] === null ? "NULL" : write[typeof record[name]](record[name])));
    const rows = records.map((record, id) => `(${id}, ${cells(record)})`);
    const setUp = `${before} CREATE TABLE ${quote(table)} (id INTEGER, ${columns}); INSERT INTO ${quote(table)} VALUES ${rows}`;
    return (await engine.run(setUp, sql)).sort((left, right) => left.id - right.id);
  };
}
