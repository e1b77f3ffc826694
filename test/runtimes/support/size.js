import { gzipSync } from "node:zlib";
import { root } from "./tools.js";

/** The bytes of a minified browser bundle that imports `names` from an entry. */
export async function bundleSize(names, entry = "index") {
  const { build } = await import("esbuild");
  const { outputFiles } = await build({
    stdin: { contents: `export { ${names} } from "./dist/${entry}.js";`, resolveDir: root },
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
  });
  const [{ contents }] = outputFiles;
  return { minified: contents.length, gzipped: gzipSync(contents, { level: 9 }).length };
}
