import { writeFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { useProject } from "./support/project.ts";
import { lacks, tools } from "./support/tools.js";

describe.skipIf(lacks("packages"))("the tarball", () => {
  const project = useProject();

  for (const [name, ...flags] of [["Node 22"], ["Node 24"], ["Bun"], ["Deno", "run"]]) {
    it.skipIf(lacks(name))(`gives the same bits in ${name}, with threads, and lets it exit`, async () => {
      const { stdout, stderr } = await project.run(tools[name], ...flags, "command.js");
      expect(stderr).toBe("");
      expect(JSON.parse(stdout)).toEqual(project.expected({ hasThreads: true }));
    });

    it.skipIf(lacks(name))(`scores a saved model without WebAssembly in ${name}`, async () => {
      project.expectScores(JSON.parse((await project.run(tools[name], ...flags, "score-command.js")).stdout));
    });

    it.skipIf(lacks(name))(`learns and applies terms to the same bits in ${name}`, async () => {
      const { stdout } = await project.run(process.execPath, "features.js");
      expect(stdout).toContain('"idf"');
      expect((await project.run(tools[name], ...flags, "features.js")).stdout).toBe(stdout);
    });
  }

  describe.skipIf(lacks("workerd"))("in workerd", () => {
    /** Bundles as Wrangler does: by export condition, with each .wasm file as a module of its own. */
    async function runWorker({ conditions, date, flags = [], program = "workerd.js" }) {
      const { build } = await import("esbuild");
      const { metafile } = await build({
        absWorkingDir: project.folder,
        entryPoints: [program],
        outdir: "worker",
        bundle: true,
        format: "esm",
        conditions,
        loader: { ".wasm": "copy" },
        metafile: true,
      });
      const modules = Object.keys(metafile.outputs)
        .map((path) => path.slice("worker/".length))
        .sort((a, b) => a.endsWith(".wasm") - b.endsWith(".wasm"))
        .map(
          (file) => `(name = "${file}", ${file.endsWith(".wasm") ? "wasm" : "esModule"} = embed "${file}")`,
        );
      writeFileSync(
        project.path("worker/config.capnp"),
        `using Workerd = import "/workerd/workerd.capnp";
        const config :Workerd.Config = (services = [(name = "main", worker = (
          modules = [${modules}], compatibilityDate = "${date}", compatibilityFlags = ${JSON.stringify(flags)}
        ))]);`,
      );
      return (await project.run(tools.workerd, "test", "worker/config.capnp")).stdout;
    }

    it.each([
      ["2024-01-01", []],
      ["2026-06-01", ["nodejs_compat"]],
    ])("gives the same bits at compatibility date %s, with flags %j", async (date, flags) => {
      const printed = await runWorker({ conditions: ["workerd", "worker", "browser"], date, flags });
      expect(JSON.parse(printed)).toEqual(project.expected({ hasThreads: false }));
    });

    it("runs the adapters, with their own dependencies", async () => {
      const conditions = ["workerd", "worker", "browser"];
      const printed = await runWorker({ conditions, date: "2024-01-01", program: "workerd-adapters.js" });
      // One step from zero: Σ x·(target − ½) = 1.
      expect(JSON.parse(printed)).toEqual([[[1]], "sell"]);
    });

    it("scores a saved model with no export condition", async () => {
      const printed = await runWorker({ conditions: [], date: "2024-01-01", program: "score-workerd.js" });
      project.expectScores(JSON.parse(printed));
    });

    it("names the export condition to a bundle made without it", async () => {
      await expect(runWorker({ conditions: [], date: "2024-01-01" })).rejects.toThrow(
        'bundle with the "workerd" export condition',
      );
    });
  });
});
