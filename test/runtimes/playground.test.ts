import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { LogisticRegression } from "../../src/index.ts";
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
    // The first epoch fails, so there is no model, and none of an earlier lesson may stay.
    expect(await page.$$("#surface .cut")).toHaveLength(0);
    expect(await text("training-accuracy")).toBe("–");
    expect(await text("loss-curve")).toMatch(/\de\+\d/);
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

  describe("with a table", () => {
    const sample = join(root, "examples/synthetic-customers.csv");
    const lines = (count, line) => Array.from({ length: count }, (_, row) => line(row)).join("\n");
    // Each colour goes with one kind, and size says nothing.
    const KINDS = `size,colour,kind\n${lines(90, (row) => `${row % 7},${["red,a", "green,b", "blue,c"][row % 3]}`)}`;

    const texts = (selector) => page.$$eval(selector, (all) => all.map((own) => own.textContent));
    const features = () => texts("#coefficients td:first-child");
    const fitted = (name = "") => untilText("table-status", `Fitted ${name}`);
    const logit = async (...args) =>
      (await promisify(execFile)("node", [join(root, "dist/cli.js"), ...args])).stdout;

    function save(name, content) {
      writeFileSync(join(folder, name), content);
      return join(folder, name);
    }

    const drop = (name, content) =>
      page.evaluate(
        (name, content) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([content], name));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        },
        name,
        content,
      );

    async function choose(path) {
      const [chooser] = await Promise.all([page.waitForFileChooser(), page.click("#choose")]);
      await chooser.accept([path]);
    }

    const setRole = (place, role) => page.select(`#columns label:nth-child(${place}) select`, role);
    const download = () => page.$eval("#download", async ({ href }) => (await fetch(href)).text());

    it("gives the command's held-out figures and model, and says what it changed", async () => {
      await page.focus("#sample");
      await page.keyboard.press("Enter");
      await fitted();
      const out = join(folder, "trained.json");
      const { heldOut, strongest } = JSON.parse(await logit("train", sample, "--json", "--out", out));
      expect(await text("table-auc")).toBe(heldOut.auc.toFixed(3));
      expect(await text("table-loss")).toBe(heldOut.logLoss.toFixed(3));
      expect((await features()).slice(0, 3)).toEqual(strongest.slice(0, 3).map(({ name }) => name));
      expect(await text("notes")).toMatch(/Left out "customer".*Filled 32 gaps in "monthly_fee"/);
      expect(await page.$$("#roc .curve path")).toHaveLength(1);
      expect((await page.$$("#calibration circle")).length).toBeGreaterThan(5);
      expect(LogisticRegression.fromJSON(await download()).coef).toEqual(
        LogisticRegression.fromJSON(readFileSync(out, "utf8")).coef,
      );
    });

    it("saves a model of a headerless file that the command applies to that file", async () => {
      const path = save("bare.csv", KINDS.slice(KINDS.indexOf("\n") + 1));
      await choose(path);
      await fitted();
      expect(await text("notes")).toMatch(/^90 rows.*no header/);
      const scored = await logit("predict", save("bare.json", await download()), path);
      expect(
        scored
          .split("\n", 4)
          .map((line) => line[0])
          .slice(1),
      ).toEqual(["a", "b", "c"]);
    });

    it("saves the command's model for codes that are set to Categories", async () => {
      const path = save(
        "codes.csv",
        `code;size;y\n${lines(60, (row) => `00${row % 3};${row % 7},5;${row % 2}`)}`,
      );
      await choose(path);
      await fitted();
      await setRole(1, "categorical");
      await fitted();
      const out = join(folder, "codes.json");
      await logit("train", path, "--categorical", "code", "--out", out);
      const saved = await download();
      expect(LogisticRegression.fromJSON(saved).featureNames).toContain("code=002");
      expect(JSON.parse(saved)).toEqual(JSON.parse(readFileSync(out, "utf8")));
    });

    it("shows each of many classes against the rest", async () => {
      await drop("kinds.csv", KINDS);
      await fitted();
      expect((await features())[0]).toBe("colour=red");
      await page.select("#shown-class", "2");
      expect((await features())[0]).toBe("colour=blue");
      expect(await text("roc-title")).toBe('ROC curve of "c", AUC 1.000');
    });

    it("draws no curve for a class that has no held-out row", async () => {
      await drop("rare.csv", `${KINDS}\n1,red,d`);
      await fitted();
      await page.select("#shown-class", "3");
      expect(await text("roc")).toContain("Too few rows");
      expect(await text("notes")).toContain('Only the last row, on line 92, has the class "d"');
    });

    it("refuses a target that holds no classes, and takes another", async () => {
      await choose(sample);
      await fitted();
      await page.select("#target", "0");
      await untilText("table-status", "a different value in most rows");
      expect(await page.$eval("#download", (link) => link.checkVisibility())).toBe(false);
      await page.select("#target", "1");
      await fitted();
      expect(await text("notes")).toContain('classes of "plan"');
    });

    it("names a stray word, and takes its column as categories or not at all", async () => {
      await drop("stray.csv", `${KINDS}\n1,red,\nbig,red,a`);
      await untilText(
        "table-status",
        'line 93, column "size": expected a number, like the others, got "big"',
      );
      await setRole(1, "categorical");
      await fitted();
      expect(await features()).toContain("size=big");
      await setRole(1, "ignored");
      await fitted();
      expect((await features()).sort()).toEqual(["colour=blue", "colour=green", "colour=red"]);
      await setRole(2, "ignored");
      await untilText("table-status", "no column is left");
    });

    it("asks about a first row and a decimal mark that could be either", async () => {
      await drop(
        "years.csv",
        `2020;2021;2022\n${lines(40, (row) => `1,${100 + row};${row % 5};${row % 2}`)}`,
      );
      await untilText("table-status", "Say which under First row");
      await page.select("[name=header]", "names");
      await untilText("table-status", "Say which under Decimal mark");
      await page.select("[name=decimal]", ",");
      await fitted();
      expect(await texts("#target option")).toEqual(["2020", "2021", "2022"]);
    });

    it("keeps the choices when the file is read in another way, also after it is saved again", async () => {
      await choose(save("again.csv", KINDS));
      await fitted();
      await page.select("#target", "1");
      await setRole(1, "ignored");
      await page.select("[name=delimiter]", ",");
      await fitted();
      expect(await text("held-out-rows")).toContain('Predicting "colour"');
      save("again.csv", `${KINDS}\n1,red,a`);
      await setRole(3, "categorical");
      await fitted();
      expect((await features()).sort()).toEqual(["kind=a", "kind=b", "kind=c"]);
    });

    it("reads Parquet, gzip and LIBSVM, and asks for an encoding", async () => {
      await choose(join(root, "test/fixtures/kinds-zstd.parquet"));
      await untilText("table-status", 'column "tags"');
      await setRole(7, "ignored");
      await fitted("kinds-zstd");
      await choose(save("kinds.csv.gz", gzipSync(KINDS)));
      await fitted("kinds.csv.gz");
      await drop(
        "rows.txt",
        lines(40, (row) => `${row % 2} 1:${row % 5} 3:${row % 2}`),
      );
      await fitted("rows.txt");
      expect((await features())[0]).toBe("index 3");
      await choose(save("latin.csv", Buffer.from(KINDS.replaceAll("red", "rosé"), "latin1")));
      await untilText("table-status", "under Encoding");
      await page.select("[name=encoding]", "windows-1252");
      await fitted("latin.csv");
      expect((await features())[0]).toBe("colour=rosé");
    });

    it("shows only the second of two files, when it comes during a fit", async () => {
      await page.evaluate((content) => {
        const status = document.getElementById("table-status");
        window.statuses = [];
        new MutationObserver(() => {
          if (statuses.push(status.textContent) !== 2) return;
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([content], "second.csv"));
          dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }).observe(status, { childList: true });
      }, KINDS);
      await choose(sample);
      await fitted();
      expect(await page.evaluate(() => statuses.slice(1))).toEqual([
        "Fitting…",
        "Reading second.csv…",
        "Fitting…",
        "Fitted second.csv.",
      ]);
      expect(await text("notes")).toContain('classes of "kind"');
    });

    it("keeps names and labels as text, within a phone's width", async () => {
      const tag = (name) => `<img src=x alt=${name.repeat(40)}>`;
      const rows = lines(60, (row) => `${row % 7 || ""},${tag(`v${row % 3}`)},${tag(`y${row % 3}`)}`);
      await page.setViewport({ width: 360, height: 740 });
      await drop(`${tag("f")}.csv`, `${tag("a")},__proto__,${tag("t")}\n${rows}`);
      await fitted(tag("f"));
      expect(await page.$$("img")).toHaveLength(0);
      expect(await texts("#columns span")).toEqual([tag("a"), "__proto__", tag("t")]);
      expect(await texts("#shown-class option")).toEqual(["y0", "y1", "y2"].map(tag));
      expect(await features()).toContain(`__proto__=${tag("v0")}`);
      expect(await text("notes")).toContain(`gaps in "${tag("a")}"`);
      await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth), PATIENCE).toBe(360);
    });
  });
});
