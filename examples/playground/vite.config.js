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
  // Only the worker imports them, and finding them that late would reload the page.
  optimizeDeps: { include: ["papaparse", "hyparquet", "hyparquet-compressors"] },
  // The worker loads the Parquet reader on demand.
  worker: { format: "es" },
  server: { headers },
  preview: { headers },
};
