import { fileURLToPath } from "node:url";
import { inlineSpecial } from "../../scripts/inline-special.js";

// Threads need a cross-origin isolated page. Without these headers, fits run on one thread.
const headers = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

export default {
  base: "./",
  plugins: [inlineSpecial],
  resolve: {
    // The page also uses the command's report, which is no part of the package, and both must be of one build.
    alias: { "logit-wasm": path("../../src/index.ts") },
  },
  // Only workers import them, and finding them that late would reload the page.
  optimizeDeps: {
    include: [
      "papaparse",
      "hyparquet",
      "hyparquet/src/column.js",
      "hyparquet/src/convert.js",
      "hyparquet/src/datapage.js",
      "hyparquet-compressors",
      "@tensorflow/tfjs-core",
      "@tensorflow/tfjs-backend-wasm",
      "@tensorflow/tfjs-backend-webgl",
      "ml-logistic-regression",
      "ml-matrix",
    ],
  },
  // The worker loads the Parquet reader on demand.
  worker: { format: "es", plugins: () => [inlineSpecial] },
  server: { headers },
  preview: { headers },
};
