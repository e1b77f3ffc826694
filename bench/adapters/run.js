// Usage: node bench/adapters/run.js [ml] [natural] [tables] [width] [--smoke]
// Needs `npm run build` and `npm ci --prefix test/adapters`. LOGIT_DATA names the folder of real data.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const SECTIONS = ["ml", "natural", "tables", "width"];
const given = process.argv.slice(2);
const stray = given.find((argument) => argument !== "--smoke" && !SECTIONS.includes(argument));
if (stray) throw new RangeError(`arguments: expected ${SECTIONS.join(", ")} or --smoke, got ${stray}`);
const chosen = SECTIONS.filter((section) => given.includes(section));

// Each in its own process, so that none inherits another's heap or compiled code.
for (const section of chosen.length > 0 ? chosen : SECTIONS) {
  console.log(`\n${section}`);
  execFileSync(process.execPath, [fileURLToPath(new URL(`${section}.js`, import.meta.url)), ...given], {
    stdio: "inherit",
  });
}
