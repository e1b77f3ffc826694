import { resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/** The folder of the build under test. The runner's --build sets LOGIT_BUILD, which its children inherit. */
const ownBuild = () => process.env.LOGIT_BUILD ?? fileURLToPath(new URL("../dist", import.meta.url));

/** Imports on demand, so that a first fit can include the import in its time. */
export const importLibrary = (entry = "index", build = ownBuild()) =>
  import(pathToFileURL(resolve(build, `${entry}.js`)).href);
