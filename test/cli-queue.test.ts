// The command and its workers, as processes beside a real Redis on loopback.

import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue, Worker } from "bullmq";
import { Redis } from "ioredis";
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { NAMES_HASH } from "../scripts/shorten-names.js";
import { pack, unpack } from "../src/cli/parts/redis.ts";
import { VERSION } from "../src/shards/tasks.ts";
import { commandPath, inScratchFolder } from "./support/command.ts";
import { makeData, times } from "./support/generate.ts";

const isInstalled = !!process.env.LOGIT_ALL_RUNTIMES || !spawnSync("redis-server", ["--version"]).error;
const PASSWORD = randomUUID();
const { folder, write, read, succeed, fail } = inScratchFolder();
const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 5 });

describe.skipIf(!isInstalled)("a queue (needs redis-server)", { timeout: 120_000 }, () => {
  const FILES = times(6, (index) => `data/${index}.csv`);
  const FLAGS = ["--memory", "0", "--tol", "1e-12", "--holdout", "0"];
  let [port, url, server, redis, local] = [0, "", undefined, undefined, ""];
  const children = [];

  function start(program, args) {
    const child = spawn(program, args, { cwd: folder });
    const own = { child, output: "", ended: once(child, "close") };
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (text) => {
        own.output += text;
      });
    return own;
  }
  const logit = (...args) =>
    children[children.push(start(process.execPath, [commandPath, ...args, "--queue", url])) - 1];
  const train = (out, ...flags) => logit("train", ...FILES, "-o", out, ...FLAGS, ...flags);
  const says = (own, text) => until(() => expect(own.output).toContain(text));
  const ends = async (own, status) => expect((await own.ended)[0], own.output).toBe(status);
  async function startWorker() {
    const worker = logit("worker", "--root", "data", "--threads", "1");
    await says(worker, "Working for");
    return worker;
  }
  async function startRedis() {
    server = start("redis-server", [
      "--bind",
      "127.0.0.1",
      "--port",
      `${port}`,
      "--save",
      "",
      "--requirepass",
      PASSWORD,
    ]);
    await says(server, "Ready to accept");
  }
  function kill(own) {
    own.child.kill("SIGKILL");
    return own.ended;
  }
  const jobs = () => redis.keys("*logit-results-*");
  const isTaskList = (key) => /^bull:logit(-worker-.*)?:(wait|active)$/.test(key);
  /** Stops the command in mid-fit, where a worker's own queue has had a task. */
  async function holdMidPass(fit) {
    await until(async () => expect(await redis.keys("bull:logit-worker-*:id")).not.toEqual([]));
    fit.child.kill("SIGSTOP");
    expect(fit.output).not.toContain("Saved");
  }

  beforeAll(async () => {
    const probe = createServer().listen(0, "127.0.0.1");
    await once(probe, "listening");
    ({ port } = probe.address() as { port: number });
    await new Promise((resolve) => probe.close(resolve));
    url = `redis://:${PASSWORD}@127.0.0.1:${port}`;
    await startRedis();
    redis = new Redis(url, { maxRetriesPerRequest: null }).on("error", () => {});
    mkdirSync(`${folder}/data`);
    const { X, y } = makeData({ rows: 600, cols: 3 });
    const lines = X.map((row, index) => `${row},${"abc"[Math.floor(index / 250)]},${y[index]}\n`);
    for (const [index, name] of FILES.entries())
      write(name, `p,q,r,kind,y\n${lines.slice(100 * index, 100 * index + 100).join("")}`);
    succeed(["train", ...FILES, "-o", "local.json", ...FLAGS]);
    local = read("local.json");
  }, 120_000);
  afterEach(async () => {
    const all = children.splice(0);
    await Promise.all(all.map(kill));
    await redis.flushall();
    for (const { output } of all) expect(output).not.toContain(PASSWORD);
  });
  afterAll(async () => {
    redis.disconnect();
    await kill(server);
  });

  it("waits for a worker, and three give two fits at once the bits of local ones", async () => {
    const fits = [train("one.json"), train("two.json", "-C", "0.01")];
    await Promise.all(fits.map((fit) => says(fit, `Waiting for a worker on redis://127.0.0.1:${port}`)));
    const [task] = await redis.lrange("bull:logit:wait", 0, 0);
    const { task: packed } = JSON.parse(await redis.hget(`bull:logit:${task}`, "data"));
    expect(Buffer.from(packed, "base64").includes(PASSWORD)).toBe(false);
    await Promise.all(times(3, startWorker));
    await Promise.all(fits.map((fit) => ends(fit, 0)));
    succeed(["train", ...FILES, "-o", "weak.json", ...FLAGS, "-C", "0.01"]);
    expect([read("one.json"), read("two.json")]).toEqual([local, read("weak.json")]);
    expect(local).not.toContain(PASSWORD);
    await until(async () => expect(await jobs()).toEqual([]));
  });

  it("gives those bits where a worker is killed in mid-pass, others join late, and Redis restarts empty", async () => {
    const first = await startWorker();
    const fit = train("three.json");
    await holdMidPass(fit);
    await kill(first);
    fit.child.kill("SIGCONT");
    await says(fit, "Waiting for a worker");
    await kill(server);
    await startRedis();
    await Promise.all(times(2, startWorker));
    await ends(fit, 0);
    expect(read("three.json")).toBe(local);
  });

  it.each([
    ["the shared queue", "bull:logit:active"],
    ["its own queue", "bull:logit-worker-*:active"],
  ])("gives those bits where a worker is killed while it holds a job of %s", async (_, pattern) => {
    const first = await startWorker();
    const fit = train("held.json");
    // A stopped worker cannot finish its job between the look and the kill.
    await until(async () => {
      first.child.kill("SIGSTOP");
      await sleep(20);
      const lists = await redis.keys(pattern);
      if (lists.length === 0) first.child.kill("SIGCONT");
      expect(lists).not.toEqual([]);
    });
    await kill(first);
    expect(await redis.keys(pattern)).not.toEqual([]);
    await Promise.all(times(2, startWorker));
    await ends(fit, 0);
    expect(read("held.json")).toBe(local);
    await until(async () => expect([...(await jobs()), ...(await redis.keys("bull:*:active"))]).toEqual([]));
  });

  it("leaves no jobs after an interrupt", async () => {
    const fit = train("none.json");
    await says(fit, "Waiting for a worker");
    expect(await redis.llen("bull:logit:wait")).toBeGreaterThan(0);
    fit.child.kill("SIGINT");
    expect((await fit.ended)[1]).toBe("SIGINT");
    expect([await jobs(), await redis.llen("bull:logit:wait")]).toEqual([[], 0]);
  });

  it("names a file that changes, goes or becomes unreadable between passes, and keeps the old model", async () => {
    await startWorker();
    write("old.json", "old");
    const [text, path] = [read(FILES[3]), `${folder}/${FILES[3]}`];
    for (const [change, message] of [
      [() => write(FILES[3], text.replace(/,0\n/, ",1\n")), "it changed between passes"],
      [() => rmSync(path), "no such file"],
      [() => [rmSync(path), mkdirSync(path)], "expected a file"],
    ] as const) {
      await redis.del("none", ...(await redis.keys("bull:logit-worker-*:id")));
      const fit = train("old.json");
      await holdMidPass(fit);
      // A task under way could meet the change half made.
      await until(async () => expect((await redis.keys("bull:*")).filter(isTaskList)).toEqual([]));
      change();
      fit.child.kill("SIGCONT");
      await ends(fit, 1);
      rmSync(path, { recursive: true, force: true });
      write(FILES[3], text);
      expect(fit.output).toContain(`logit: data/3.csv: ${message}`);
      expect(read("old.json")).toBe("old");
    }
  });

  it("opens only files under its root, and refuses other versions and work that it does not know", async () => {
    await startWorker();
    write("outside.csv", read(FILES[0]));
    symlinkSync("../outside.csv", `${folder}/data/link.csv`);
    const [replies, replyTo] = [new Map(), "logit-results-test"];
    const results = new Worker(
      replyTo,
      async ({ name, data }) => void replies.set(name, unpack(data.result)),
      { connection: redis },
    );
    await results.waitUntilReady();
    const queue = new Queue("logit", { connection: redis });
    async function errorFor(name, changes = {}) {
      const shard = {
        session: "s",
        name,
        path: `${realpathSync(folder)}/${name}`,
        byteLength: read(FILES[0]).length,
        flags: {},
      };
      const version = `${VERSION}+${NAMES_HASH}`;
      const task = { version, shard, work: { kind: "open", hints: {}, partBytes: 1e6 }, ...changes };
      const id = randomUUID();
      await queue.add(id, { task: pack(task), replyTo });
      await until(() => expect(replies.has(id)).toBe(true));
      return replies.get(id).error?.message;
    }
    expect(await errorFor(FILES[0])).toBeUndefined();
    for (const name of ["outside.csv", "data/../outside.csv", "data/link.csv", "data-2/none.csv"])
      expect(await errorFor(name)).toBe(`${name}: it is outside the worker's --root`);
    expect(await errorFor(FILES[0], { version: "0.0.1" })).toContain('from logit-wasm "0.0.1"');
    expect(await errorFor(FILES[0], { work: { kind: "constructor" } })).toBeDefined();
    await Promise.all([results.close(), queue.close()]);
  });

  it("keeps a password out of its errors", () => {
    for (const args of [
      ["train", FILES[0], "--queue", url.replace("@", "x@")],
      ["train", FILES[0], "--queue", url.replace("redis:", "http:")],
      ["predict", "local.json", `--queue=${url}`],
    ])
      expect(fail(args)).not.toContain(PASSWORD);
  });
});
