import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { useBrowser } from "./support/browser.ts";
import { ISOLATED, serve } from "./support/site.js";
import { lacks, root } from "./support/tools.js";

const PATIENCE = { timeout: 100_000 };

describe.skipIf(lacks("packages", "playground", "Chromium"))("the playground", { timeout: 120_000 }, () => {
  const browser = useBrowser("Chromium");
  let folder;
  let site;
  let page;
  let problems;

  const text = (id) => page.$eval(`#${id}`, (element) => element.textContent);
  const untilText = (id, part) => expect.poll(() => text(id), PATIENCE).toContain(part);
  const boundary = () => page.$eval("#surface .cut path", (path) => path.getAttribute("d"));

  async function slide(name, key) {
    await page.focus(`[name=${name}]`);
    await page.keyboard.press(key);
  }

  async function converge() {
    await page.select("[name=solver]", "auto");
    await untilText("learn-status", "Converged");
  }

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "logit-playground-"));
    const cwd = join(root, "examples/playground");
    await promisify(execFile)("npm", ["run", "build", "--", "--outDir", folder], { cwd });
    site = await serve(folder, ISOLATED);
  }, PATIENCE.timeout);

  afterAll(() => {
    site?.close();
    rmSync(folder, { recursive: true, force: true });
  });

  beforeEach(async () => {
    problems = [];
    page = await browser().newPage();
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("request", (request) => {
      const url = request.url();
      if (url.startsWith("http") && !url.startsWith(site.url)) problems.push(`fetched ${url}`);
    });
    await page.goto(`${site.url}/index.html`);
  }, PATIENCE.timeout);

  afterEach(async () => {
    await page.close();
    expect(problems).toEqual([]);
  }, PATIENCE.timeout);

  it("moves the boundary as descent learns the two moons", async () => {
    await slide("learningRate", "ArrowRight");
    const early = await boundary();
    await untilText("learn-status", "Finished");
    expect(await boundary()).not.toBe(early);
    expect(Number.parseFloat(await text("held-out-accuracy"))).toBeGreaterThan(93);
    expect(await page.$$(".curves [aria-label=line] path")).toHaveLength(2);
  });

  it("needs more than a straight line for the rings", async () => {
    await page.select("[name=dataset]", "rings");
    await slide("degree", "Home");
    await converge();
    expect(Number.parseFloat(await text("training-accuracy"))).toBeLessThan(70);
    await slide("degree", "ArrowRight");
    await untilText("learn-status", "Converged");
    expect(Number.parseFloat(await text("training-accuracy"))).toBeGreaterThan(93);
  });

  it("moves the boundary with the threshold, without starting again", async () => {
    await converge();
    const [before, step] = [await boundary(), await text("step")];
    await slide("threshold", "End");
    expect(await boundary()).not.toBe(before);
    expect(await text("step")).toBe(step);
  });

  it("passes each control to the model", async () => {
    await page.select("[name=solver]", "adam");
    for (const name of ["learningRate", "batchSize", "C"]) await slide(name, "End");
    expect(await text("code")).toMatch(/C: Infinity.*"adam", learningRate: 10, batchSize: Infinity/);
  });

  it("stays legible, and still redraws, after descent diverges", async () => {
    await slide("C", "Home");
    await slide("learningRate", "End");
    await untilText("learn-status", "too large");
    const overhang = await page.$eval("#loss-curve svg", (plot) => {
      const labels = [...plot.querySelectorAll("text")].map((label) => label.getBoundingClientRect().left);
      return plot.getBoundingClientRect().left - Math.min(...labels);
    });
    expect(overhang).toBeLessThanOrEqual(0);
    await slide("threshold", "End");
    expect(await text("code")).toContain("threshold: 0.95");
    expect(await text("learn-status")).toContain("too large");
    await converge();
  });

  it("races a million rows", async () => {
    await page.click("#start");
    await untilText("race-status", "Done. The fit converged");
    expect(await text("fit-time")).toMatch(/^\d+ ms$/);
    expect(Number.parseFloat(await text("rows-per-second"))).toBeGreaterThan(0);
    expect(await text("speeds")).toContain("A plain JavaScript loop");
  });

  it("stops a race", async () => {
    await page.$eval("#start", (button) => {
      button.click();
      button.click();
    });
    await untilText("race-status", "Stopped");
    expect(await text("start")).toBe("Start");
  });

  it("fits a phone's width", async () => {
    await page.setViewport({ width: 360, height: 740 });
    await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth), PATIENCE).toBe(360);
  });
});
