// Every example of the manual compiles as strict TypeScript, against the built declarations.

import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import ts from "typescript";
import { beforeAll, expect, it } from "vitest";
import { isInstalled } from "./adapters/support.ts";

/** What an excerpt may take from the program around it. */
const CONTEXT = {
  LogisticRegression: 'typeof import("logit-wasm").LogisticRegression',
  model: 'import("logit-wasm").LogisticRegression',
  X: "number[][]",
  Xtest: "number[][]",
  y: "number[]",
  Y: "number[]",
  text: "string",
  data: "Float32Array",
  rows: "number",
  cols: "number",
  labels: "string[]",
  ort: 'typeof import("onnxruntime-web")',
  tf: 'typeof import("@tensorflow/tfjs")',
  embeddings: 'import("@tensorflow/tfjs").Tensor2D',
  frame: 'import("danfojs").DataFrame',
};
const USES_OTHER_LIBRARY = /\b(ort|tf|frame|natural)\.|\bembeddings\b|from "(?!logit-wasm|node:)/;

/** Each kind of block as a module. */
const CODE_OF = {
  js: (block) => block,
  ts: (block) => block,
  diff: (block) => block.replace(/^-.*\n/gm, "").replace(/^\+/gm, ""),
  html: (block) => block.replace(/<\/?script.*?>/g, "").replace("./logit-wasm.min.js", "logit-wasm"),
};

const pages = ["README.md", ...readdirSync("docs").map((name) => `docs/${name}`)].filter((page) =>
  page.endsWith(".md"),
);
const examples = pages.flatMap((page) =>
  [...readFileSync(page, "utf8").matchAll(/^```(\w*)\n(.*?)^```/gms)]
    .filter(([, language]) => language in CODE_OF)
    .map(([, language, block], index) => ({
      name: `example ${index + 1} of ${page}`,
      code: CODE_OF[language](block),
    })),
);
const others = {
  name: "other libraries' tables",
  code: readFileSync("test/fixtures/consumer-tables.ts", "utf8"),
};
const mistake = { name: "a mistake", code: "model.predict(X, { threshold: 0.2 });" };

// Beside the adapters' packages, so that their types are found.
const pathOf = ({ name }) => resolve("test/adapters", `${name.replace(/\W/g, "-")}.mts`);
let program;

beforeAll(() => {
  const files = new Map([...examples, others, mistake].map((example) => [pathOf(example), example.code]));
  const context = Object.entries(CONTEXT).map(([name, type]) => `declare const ${name}: ${type};`);
  files.set(resolve("test/adapters/context.d.ts"), context.join("\n"));
  const { options } = ts.convertCompilerOptionsFromJson(
    {
      strict: true,
      skipLibCheck: true,
      target: "es2022",
      module: "esnext",
      moduleResolution: "bundler",
      moduleDetection: "force",
      types: ["node"],
      paths: { "logit-wasm": [resolve("dist/index.d.ts")], "logit-wasm/*": [resolve("dist/*.d.ts")] },
    },
    ".",
  );
  const host = ts.createCompilerHost(options);
  host.readFile = (path) => files.get(resolve(path)) ?? ts.sys.readFile(path);
  program = ts.createProgram([...files.keys()], options, host);
  program.getTypeChecker();
}, 120_000);

function errorsIn(example) {
  const file = program.getSourceFile(pathOf(example));
  return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)].map(
    ({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n"),
  );
}

it("finds a mistake", () => {
  expect(errorsIn(mistake)).toEqual([expect.stringContaining("threshold")]);
});

for (const example of [...examples, others]) {
  it.skipIf(!isInstalled && USES_OTHER_LIBRARY.test(example.code))(
    `compiles ${example.name}`,
    () => {
      expect(errorsIn(example)).toEqual([]);
    },
    60_000,
  );
}
