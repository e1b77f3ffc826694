// Wraps the compiled kernel in a module, so that no bundler or runtime needs to find a .wasm file.
// src/kernel/byte-text.ts explains the spelling, and reads it.
import { readFileSync, writeFileSync } from "node:fs";
import { deflateRawSync } from "node:zlib";

const MARKS = ["", "#", "$", "%"];
const FIRST_DIGIT = 40;
const BASE = 85;

const spell = (byte) => MARKS[Math.floor(byte / BASE)] + String.fromCharCode(FIRST_DIGIT + (byte % BASE));
const bytes = readFileSync("build/kernel.wasm");
const text = Array.from(bytes, spell).join("");
writeFileSync("build/kernel.ts", `export const KERNEL_TEXT: string = ${JSON.stringify(text)};\n`);
const deflated = deflateRawSync(bytes, { level: 9 }).toString("base64");
writeFileSync("build/deflated-kernel.ts", `export const DEFLATED_KERNEL: string = "${deflated}";\n`);
