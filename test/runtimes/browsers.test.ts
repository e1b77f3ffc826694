import { describe, expect, it } from "vitest";
import { useBrowser } from "./support/browser.ts";
import { useProject } from "./support/project.ts";
import { ISOLATED, visit } from "./support/site.js";
import { lacks } from "./support/tools.js";

const policy = (text) => ({ "Content-Security-Policy": text });
const STRICT = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";

describe.skipIf(lacks("packages"))("with no bundler", () => {
  const project = useProject();

  for (const name of ["Chromium", "Firefox"]) {
    describe.skipIf(lacks(name))(name, () => {
      const browser = useBrowser(name);
      const run = (script, headers) => visit(browser(), project.folder, `/run/${script}`, headers);

      it.each([
        ["a page", "plain.js", {}],
        ["a worker", "in-worker.js", {}],
        ["a page with a strict policy", "plain.js", policy(STRICT)],
        [
          "an isolated page whose policy forbids blob workers",
          "plain.js",
          { ...ISOLATED, ...policy(STRICT) },
        ],
      ])("gives Node's bits on one thread in %s", async (_, script, headers) => {
        expect(await run(script, headers)).toEqual(project.expected({ hasThreads: false }));
      });

      it.each([
        ["an isolated page", "plain.js", {}],
        ["an isolated worker", "in-worker.js", {}],
        [
          "an isolated page whose policy allows blob workers",
          "plain.js",
          policy(`${STRICT}; worker-src blob:`),
        ],
      ])("gives Node's bits with threads in %s", async (_, script, headers) => {
        expect(await run(`${script}?threads`, { ...ISOLATED, ...headers })).toEqual(
          project.expected({ hasThreads: true }),
        );
      });

      it("has threads for a synchronous fit after its memory was given back", async () => {
        expect(await run("after-idle.js", ISOLATED)).toEqual({ isNewMemory: true, hasThreads: true });
      });

      it("scores a saved model where the policy forbids WebAssembly, workers and eval", async () => {
        project.expectScores(await run("score-page.js", policy("default-src 'self'; worker-src 'none'")));
      });

      it("says what to change where the policy forbids WebAssembly", async () => {
        const { error } = await run("plain.js", policy("default-src 'self'"));
        expect(error).toContain("add 'wasm-unsafe-eval' to script-src");
      });
    });
  }
});
