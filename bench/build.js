// Builds what run.js needs into build/bench. Run it from the top folder, after the kernel is built.

import asc from "assemblyscript/asc";
import { build } from "tsdown";

await build({
  config: false,
  entry: ["bench/internals.js"],
  outDir: "build/bench",
  platform: "neutral",
  target: "es2022",
  dts: false,
  logLevel: "error",
});

const { error } = await asc.main(["--config", "bench/asconfig.json"], { stderr: process.stderr });
if (error) throw error;
