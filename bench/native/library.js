import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

// LOGIT_BUILD names another build's entry file, to compare two versions.
const { LOGIT_BUILD } = process.env;
const entry = LOGIT_BUILD
  ? pathToFileURL(resolve(LOGIT_BUILD))
  : new URL("../../dist/index.js", import.meta.url);

/** Imports on demand, so that a first fit can include the import in its time. */
export const importLibrary = () => import(entry.href);
