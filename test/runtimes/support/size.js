import { gzipSync } from "node:zlib";
import { root } from "./tools.js";

/** The bytes of a minified browser bundle that imports `name`. */
export async function bundleSize(name) {
  const { build } = await import("esbuild");
  const { outputFiles } = await build({
    stdin: { contents: `export { ${name} } from "./dist/index.js";`, resolveDir: root },
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
  });
  const [{ contents }] = outputFiles;
  return { minified: contents.length, gzipped: gzipSync(contents, { level: 9 }).length };
}
