import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { explain, LogisticRegression } from "../../src/index.ts";
import { useBrowser } from "./support/browser.ts";
import { ISOLATED, serve } from "./support/site.js";
import { lacks, root } from "./support/tools.js";

const PATIENCE = { timeout: 100_000 };

let folder;
let site;

describe.skipIf(lacks("packages", "playground"))("the playground", { timeout: 120_000 }, () => {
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

  for (const name of ["Chromium", "Firefox"]) describe.skipIf(lacks(name))(name, () => testIn(name));
});

function testIn(browserName) {
  const browser = useBrowser(browserName, ["--disable-back-forward-cache"]);
  /** For what does not depend on the browser. */
  const once = browserName === "Chromium" ? it : () => {};
  let page;
  let problems;

  const text = (id) => page.$eval(`#${id}`, (element) => element.textContent);
  const untilText = (id, part) => expect.poll(() => text(id), PATIENCE).toContain(part);
  const boundary = () => page.$eval("#surface .cut path", (path) => path.getAttribute("d"));

  const overhang = () => page.$eval("html", ({ scrollWidth, clientWidth }) => scrollWidth - clientWidth);
  const untilNothingOverhangs = () => expect.poll(overhang, PATIENCE).toBe(0);

  async function slide(name, key) {
    await page.focus(`[name=${name}]`);
    await page.keyboard.press(key);
  }

  async function converge() {
    await page.select("[name=solver]", "auto");
    await untilText("learn-status", "Converged");
  }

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

  once("moves the boundary as descent learns the two moons", async () => {
    await slide("learningRate", "ArrowRight");
    const early = await boundary();
    await untilText("learn-status", "Finished");
    expect(await boundary()).not.toBe(early);
    expect(Number.parseFloat(await text("held-out-accuracy"))).toBeGreaterThan(93);
    expect(await page.$$(".curves [aria-label=line] path")).toHaveLength(2);
  });

  once("needs more than a straight line for the rings", async () => {
    await page.select("[name=dataset]", "rings");
    await slide("degree", "Home");
    await converge();
    expect(Number.parseFloat(await text("training-accuracy"))).toBeLessThan(70);
    await slide("degree", "ArrowRight");
    await untilText("learn-status", "Converged");
    expect(Number.parseFloat(await text("training-accuracy"))).toBeGreaterThan(93);
  });

  once("moves the boundary with the threshold, without starting again", async () => {
    await converge();
    const [before, step] = [await boundary(), await text("step")];
    await slide("threshold", "End");
    expect(await boundary()).not.toBe(before);
    expect(await text("step")).toBe(step);
  });

  once("passes each control to the model", async () => {
    await page.select("[name=solver]", "adam");
    for (const name of ["learningRate", "batchSize", "C"]) await slide(name, "End");
    expect(await text("code")).toMatch(/C: Infinity.*"adam", learningRate: 10, batchSize: Infinity/);
  });

  once("stays legible, and still redraws, after descent diverges", async () => {
    await slide("C", "Home");
    await slide("learningRate", "End");
    await untilText("learn-status", "steps are too big");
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
    expect(await text("learn-status")).toContain("steps are too big");
    await converge();
  });

  it.each([
    [10, ["End"], "worse than at the start"],
    [3, ["End", "ArrowLeft"], "jumps about"],
  ])("says so in plain words where momentum at the rate %i takes too big steps", async (_, keys, words) => {
    await page.select("[name=solver]", "momentum");
    for (const key of keys) await slide("learningRate", key);
    await slide("batchSize", "Home");
    await untilText("learn-status", words);
    expect(await page.$eval("#learn-status", ({ className }) => className)).toBe("error");
  });

  it("shows the run of its controls when Back builds the page again", async () => {
    await page.select("[name=solver]", "adam");
    await slide("learningRate", "Home");
    await page.evaluate(() => {
      window.isOld = true;
      // Firefox keeps no page that listens for this.
      addEventListener("unload", () => {});
    });
    await page.goto(`${site.url}/index.html?elsewhere`);
    await page.goBack();
    await expect.poll(async () => Number(await text("step")), PATIENCE).toBeGreaterThan(3);
    expect(await page.evaluate(() => window.isOld)).toBeUndefined();
    const [solver, place] = await page.$eval("#learn-controls", ({ elements }) => [
      elements.solver.value,
      elements.learningRate.value,
    ]);
    const rate = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3][place];
    expect(await text("code")).toContain(`optimizer: "${solver}", learningRate: ${rate},`);
  });

  it("stays paused when the data change, and can be reset", async () => {
    const expectPausedAtStart = async () => {
      await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 200)));
      expect([await text("step"), await text("play")]).toEqual(["1", "Play"]);
    };
    await page.$eval("#learn-controls", (form) => {
      form.elements.C.dispatchEvent(new Event("input", { bubbles: true }));
      document.getElementById("play").click();
    });
    await page.select("[name=dataset]", "rings");
    await expectPausedAtStart();
    await page.click("#play");
    await expect.poll(async () => Number(await text("step")), PATIENCE).toBeGreaterThan(1);
    await page.click("#reset");
    await expectPausedAtStart();
  });

  it("gives each slider a name", async () => {
    for (const name of [
      "Learning rate",
      "Batch size",
      "C (less penalty →)",
      "Polynomial degree",
      "Threshold",
    ])
      expect(await page.$$(`aria/${name}[role="slider"]`), name).toHaveLength(1);
  });

  it("races a million rows against other libraries, and names the size that it ran", async () => {
    await page.click("#start");
    await page.select("[name=cols]", "100");
    await untilText("start", "Start");
    expect(await text("race-status")).toContain("Done. The fit converged");
    expect(await text("fit-time")).toMatch(/^\d+ ms$/);
    expect(Number.parseFloat(await text("rows-per-second"))).toBeGreaterThan(0);
    expect(await text("race-size")).toBe("Results for 1,000,000 rows × 20 columns");
    expect(await text("speeds")).toMatch(
      /rows a second.*JavaScript loop.*TensorFlow.js.*ml-logistic-regression/,
    );
    const bars = await page.$$eval("#speeds [aria-label=bar] > *", (all) =>
      all.map((bar) => bar.getBBox().width),
    );
    expect(bars.length).toBeGreaterThanOrEqual(4);
    expect(Math.min(...bars)).toBeGreaterThan(0);
  });

  once("stops a race", async () => {
    await page.$eval("#start", (button) => {
      button.click();
      button.click();
    });
    await untilText("race-status", "Stopped");
    expect(await text("start")).toBe("Start");
  });

  it("fits a phone's width", async () => {
    await page.setViewport({ width: 360, height: 740 });
    await untilNothingOverhangs();
  });

  it("shows the picture, both curves and their numbers on one screen of a phone", async () => {
    await page.setViewport({ width: 390, height: 664 });
    await converge();
    const box = (id) => page.$eval(id, (element) => element.getBoundingClientRect().toJSON());
    const { top } = await box("#surface");
    for (const id of ["#loss-curve svg", "#error-curve svg"])
      expect((await box(id)).bottom - top).toBeLessThan(664);
    expect(Number(await text("loss"))).toBeLessThan(Math.LN2);
    const shares = [await text("error-rate"), await text("training-accuracy")].map(Number.parseFloat);
    expect(shares[0] + shares[1]).toBeCloseTo(100);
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
      if (browserName === "Firefox") return (await page.$("#file")).uploadFile(path);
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
      for (const id of ["#held-out-rows", "#notes"])
        expect(await (await page.$(id)).isIntersectingViewport(), id).toBe(true);
      expect(await text("held-out-rows")).toContain('Predicting "churned"');
      expect(await page.$$("#roc .curve path")).toHaveLength(1);
      expect((await page.$$("#calibration circle")).length).toBeGreaterThan(5);
      expect(LogisticRegression.fromJSON(await download()).coef).toEqual(
        LogisticRegression.fromJSON(readFileSync(out, "utf8")).coef,
      );
    });

    async function type(selector, words) {
      await page.$eval(selector, (box) => box.select());
      await page.type(selector, words);
    }

    it("takes a column as text, as the command does, and scores a typed one", async () => {
      const message = (row) => `"${row % 2 ? "win a prize" : "see you at lunch"}, number ${row + 10}"`;
      const path = save(
        "mail.csv",
        `message,kind\n${lines(60, (row) => `${message(row)},${row % 2 ? "spam" : "ham"}`)}`,
      );
      await choose(path);
      await untilText("table-status", "under First row");
      await page.select("[name=header]", "names");
      await untilText("table-status", "set it to Text");
      await setRole(1, "text");
      await fitted();
      const out = join(folder, "mail.json");
      await logit("train", path, "--header", "--text", "message", "--out", out);
      expect(JSON.parse(await download())).toEqual(JSON.parse(readFileSync(out, "utf8")));
      await type("#row textarea", "Prize!");
      expect(await text("answer")).toContain('Predicts "spam"');
      await type("#row textarea", "lunch");
      expect(await text("answer")).toContain('Predicts "ham"');
    });

    it("gives precision and recall at a threshold, and saves it with the model", async () => {
      // Each of the 100 held-out rows gets about 0.2 or 0.7, and half are of each class.
      const row = (at) =>
        at < 200 ? `low,${at % 5 === 0 ? "yes" : "no"}` : `high,${at % 10 < 7 ? "yes" : "no"}`;
      await drop("risk.csv", `risk,ill\n${lines(500, row)}`);
      await fitted();
      const figures = async () => [await text("precision"), await text("recall")];
      const [precision, recall] = (await figures()).map(Number.parseFloat);
      // Of 50 that are ill, those found; and from the precision, the false alarms.
      const [found, alarms] = [recall / 2, (recall / 2) * (100 / precision - 1)];
      expect(found + 50 - alarms).toBeCloseTo(Number.parseFloat(await text("table-accuracy")), 0);
      await page.focus("#cut");
      await page.keyboard.press("Home");
      expect(await figures()).toEqual(["50.0%", "100.0%"]);
      await page.keyboard.press("End");
      expect(await figures()).toEqual(["–", "0.0%"]);
      expect(await text("answer")).toContain('Predicts "no"');
      expect(JSON.parse(await download()).options.threshold).toBe(0.99);
    });

    it("gives the library's answer and reasons for a typed row, and names a bad cell", async () => {
      await page.click("#sample");
      await fitted();
      await page.select("#row label:nth-child(1) select", "yearly");
      await type("#row label:nth-child(3) input", "2");
      await type("#row label:nth-child(4) input", " ");
      const row = {
        plan: "yearly",
        region: "east",
        months: 2,
        monthly_fee: null,
        support_calls: 1,
        autopay: "no",
      };
      const model = LogisticRegression.fromJSON(await download());
      expect(await text("answer")).toContain(
        `"yes" is ${(100 * model.predictProba([row])[0][1]).toFixed(1)}%`,
      );
      const reasons = explain(model, row).contributions.map(({ name, value }) => name + value.toFixed(2));
      expect(await texts("#reasons tr")).toEqual(reasons);
      await type("#row label:nth-child(3) input", "2,5");
      expect(await text("answer")).toMatch(/^"months": expected a number.*"2,5"/);
      expect(await texts("#reasons tr")).toEqual([]);
    });

    once("saves a model of a headerless file that the command applies to that file", async () => {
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

    once("saves the command's model for codes that are set to Categories", async () => {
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

    once("shows each of many classes against the rest", async () => {
      await drop("kinds.csv", KINDS);
      await fitted();
      expect((await features())[0]).toBe("colour=red");
      await page.select("#shown-class", "2");
      expect((await features())[0]).toBe("colour=blue");
      expect(await text("roc-title")).toBe('ROC curve of "c", AUC 1.000');
    });

    once("draws no curve for a class that has no held-out row", async () => {
      await drop("rare.csv", `${KINDS}\n1,red,d`);
      await fitted();
      await page.select("#shown-class", "3");
      expect(await text("roc")).toContain("Too few rows");
      expect(await text("notes")).toContain('Only the last row, on line 92, has the class "d"');
    });

    once("refuses a target that holds no classes, and takes another", async () => {
      await choose(sample);
      await fitted();
      await page.select("#target", "0");
      await untilText("table-status", "a different value in most rows");
      expect(await page.$eval("#download", (link) => link.checkVisibility())).toBe(false);
      await page.select("#target", "1");
      await fitted();
      expect(await text("notes")).toContain('classes of "plan"');
    });

    once("names a stray word, and takes its column as categories or not at all", async () => {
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

    once("asks about a first row and a decimal mark that could be either", async () => {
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

    once("reads Parquet, gzip and LIBSVM, and asks for an encoding", async () => {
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

    once("shows only the second of two files, when it comes during a fit", async () => {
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
      expect(await texts("#row span")).toEqual([tag("a"), "__proto__"]);
      expect(await texts("#reasons td:first-child")).toEqual(["__proto__", tag("a")]);
      expect(await text("answer")).toContain(`Predicts "${tag("y0")}"`);
      expect(await text("notes")).toContain(`gaps in "${tag("a")}"`);
      await untilNothingOverhangs();
    });
  });
}
