// Every measurement runs in a child, so that none inherits another's heap or compiled code.
import { fork, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const installHelp = `Install the peers from conda-forge. Intel's extension needs an older scikit-learn:
  micromamba create -n peers -c conda-forge python=3.11 scikit-learn glum pytorch-cpu pandas statsmodels
  micromamba create -n peers-intel -c conda-forge python=3.11 "scikit-learn<1.8" scikit-learn-intelex
  export LOGIT_PYTHON=$(micromamba run -n peers which python)
  export LOGIT_PYTHON_INTEL=$(micromamba run -n peers-intel which python)
The sections "online" and "online-speed" have peers of their own:
  micromamba create -n peers-online -c conda-forge vowpalwabbit river "setuptools<80"
  export LOGIT_PYTHON_ONLINE=$(micromamba run -n peers-online which python)
The section "parquet" needs pyarrow beside pandas, and Spark:
  micromamba create -n peers-spark -c conda-forge pyspark openjdk=17
  export LOGIT_PYTHON_SPARK=$(micromamba run -n peers-spark which python)`;

// These two would pin OpenBLAS to kernels slower than the ones it detects.
const { OPENBLAS_CORETYPE, OPENBLAS_L2_SIZE, ...env } = process.env;

/** Runs a script that reads JSON on stdin and prints a JSON last line. */
export function runPython(script, request, variable = "LOGIT_PYTHON") {
  if (!env[variable]) throw new Error(`${variable} is not set. ${installHelp}`);
  const args = [fileURLToPath(new URL(`python/${script}`, import.meta.url))];
  const streams = { input: JSON.stringify(request), stdio: ["pipe", "pipe", "inherit"], maxBuffer: 2 ** 28 };
  const child = spawnSync(env[variable], args, { env, encoding: "utf8", ...streams });
  if (child.status !== 0) throw new Error(`${script} failed: ${child.error ?? child.signal ?? child.status}`);
  return JSON.parse(child.stdout.trimEnd().split("\n").at(-1));
}

/** Throws, with instructions, unless the interpreter in `variable` has all of `modules`. */
export function requireModules(variable, modules) {
  const check = `import importlib.util as u; exit(not all(map(u.find_spec, ${JSON.stringify(modules)})))`;
  if (env[variable] && spawnSync(env[variable], ["-c", check]).status === 0) return;
  throw new Error(`${variable} must name a Python with ${modules.join(", ")}.\n${installHelp}`);
}

/** A Node process whose `call` runs an export of a module, one at a time. A call past `limitSeconds` ends it. */
export function startChild(moduleUrl, { limitSeconds, ...options } = {}) {
  const child = fork(new URL("child.js", import.meta.url), { serialization: "advanced", ...options });
  const ended = new Promise((resolve) => child.once("exit", (code, signal) => resolve(signal ?? code)));
  const stop = () => {
    child.kill("SIGKILL");
    return ended;
  };
  async function call(name, ...args) {
    let timer;
    const { error, result, exitCode } = await new Promise((resolve) => {
      child.once("message", resolve);
      ended.then((cause) => resolve({ error: new Error(`${name} ended its process: ${cause}`) }));
      if (limitSeconds) {
        timer = setTimeout(
          () => resolve({ error: new Error(`over ${limitSeconds} s`) }),
          1000 * limitSeconds,
        );
      }
      child.send({ moduleUrl: String(moduleUrl), name, args });
    });
    clearTimeout(timer);
    if (exitCode) process.exitCode = exitCode;
    if (!error) return result;
    await stop();
    throw error;
  }
  return { call, stop };
}

/** Calls one export of a module in a new process. */
export async function inChild(moduleUrl, name, request, options) {
  const child = startChild(moduleUrl, options);
  const result = await child.call(name, request);
  await child.stop();
  return result;
}
