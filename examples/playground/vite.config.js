import { fileURLToPath } from "node:url";

// Threads need a cross-origin isolated page. Without these headers, fits run on one thread.
const headers = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

export default {
  base: "./",
  resolve: { alias: { "logit-wasm": fileURLToPath(new URL("../../dist/index.js", import.meta.url)) } },
  server: { headers },
  preview: { headers },
};
