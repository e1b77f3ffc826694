import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { useBrowser } from "./support/browser.ts";
import { useProject } from "./support/project.ts";
import { ISOLATED, visit } from "./support/site.js";
import { bundleSize } from "./support/size.js";
import { lacks } from "./support/tools.js";

/** Production builds of bundled.js into NAME/main.js, with no rules or plugins. Each resolves to its complaints. */
const BUNDLERS = {
  async esbuild(project) {
    const { build } = await import("esbuild");
    const { warnings } = await build({
      entryPoints: [project.path("bundled.js")],
      outfile: project.path("esbuild/main.js"),
      bundle: true,
      minify: true,
    });
    return warnings;
  },

  async vite(project) {
    const { build, createLogger } = await import("vite");
    const warnings = [];
    const warn = (message) => warnings.push(message);
    await build({
      root: project.folder,
      customLogger: { ...createLogger("silent"), warn, warnOnce: warn },
      build: {
        outDir: "vite",
        rolldownOptions: { input: project.path("bundled.js"), output: { entryFileNames: "main.js" } },
      },
    });
    return warnings;
  },

  async webpack(project) {
    const { default: webpack } = await import("webpack");
    const { compilation } = await promisify(webpack)({
      mode: "production",
      context: project.folder,
      entry: "./bundled.js",
      output: { path: project.path("webpack") },
    });
    return [...compilation.errors, ...compilation.warnings];
  },
};

describe.skipIf(lacks("packages"))("a bundle", () => {
  const project = useProject();

  async function bundle(contents, options = {}) {
    const { build } = await import("esbuild");
    return build({ stdin: { contents, resolveDir: project.folder }, bundle: true, minify: true, ...options });
  }

  describe.skipIf(lacks("Chromium"))("for browsers", () => {
    const browser = useBrowser("Chromium");

    it.each(Object.keys(BUNDLERS))(
      "by %s has no warning, and gives Node's bits with threads",
      async (name) => {
        expect(await BUNDLERS[name](project)).toEqual([]);
        expect(await visit(browser(), project.folder, `/run/${name}/main.js?threads`, ISOLATED)).toEqual(
          project.expected({ hasThreads: true }),
        );
      },
    );
  });

  it.each([
    ["esm", "single.mjs"],
    ["cjs", "single.cjs"],
  ])("for Node, as one %s file, keeps its threads", async (format, file) => {
    await bundle('import "./command.js"', { platform: "node", format, outfile: project.path(file) });
    const { stdout } = await project.run(process.execPath, file);
    expect(JSON.parse(stdout)).toEqual(project.expected({ hasThreads: true }));
  });

  it.each([
    ["explain, loadModel", "predict", 8],
    ["LogisticRegression", "index", 106],
  ])("of %s from %s is at most %i KiB gzipped", async (names, entry, kibibytes) => {
    expect((await bundleSize(names, entry)).gzipped).toBeLessThanOrEqual(kibibytes * 1024);
  });

  describe("leaves out what is not imported", () => {
    const textOf = async (name) =>
      (await bundle(`import { ${name} } from "logit-wasm"; console.log(${name});`, { write: false }))
        .outputFiles[0].text;

    it("for a metric, the kernel and the solvers", async () => {
      expect((await textOf("accuracy")).length).toBeLessThan(15_000);
    });

    it("for the classifier, cross-validation", async () => {
      expect(await textOf("LogisticRegressionCV")).toContain("it was not cross-validated");
      expect(await textOf("LogisticRegression")).not.toContain("it was not cross-validated");
    });
  });
});
