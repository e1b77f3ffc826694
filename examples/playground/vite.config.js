import { fileURLToPath } from "node:url";

// Threads need a cross-origin isolated page. Without these headers, fits run on one thread.
const headers = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

export default {
  base: "./",
  resolve: {
    alias: { "logit-wasm": path("../../dist/index.js") },
  },
  // Only workers import them, and finding them that late would reload the page.
  optimizeDeps: {
    include: [
      "papaparse",
      "hyparquet",
      "hyparquet-compressors",
      "@tensorflow/tfjs-core",
      "@tensorflow/tfjs-backend-wasm",
      "@tensorflow/tfjs-backend-webgl",
      "ml-logistic-regression",
      "ml-matrix",
    ],
  },
  // The worker loads the Parquet reader on demand.
  worker: { format: "es" },
  server: { headers },
  preview: { headers },
};
