// Every measurement runs in a child that reads JSON on stdin and prints a JSON last line.
import { spawnSync } from "node:child_process";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const installHelp = `Install the peers from conda-forge. Intel's extension needs an older scikit-learn:
  micromamba create -n peers -c conda-forge python=3.11 scikit-learn glum pytorch-cpu pandas statsmodels
  micromamba create -n peers-intel -c conda-forge python=3.11 "scikit-learn<1.8" scikit-learn-intelex
  export LOGIT_PYTHON=$(micromamba run -n peers which python)
  export LOGIT_PYTHON_INTEL=$(micromamba run -n peers-intel which python)`;

// These two would pin OpenBLAS to kernels slower than the ones it detects.
const { OPENBLAS_CORETYPE, OPENBLAS_L2_SIZE, ...env } = process.env;

function run(program, script, request) {
  const args = [fileURLToPath(new URL(script, import.meta.url))];
  const input = JSON.stringify(request);
  const stdio = ["pipe", "pipe", "inherit"];
  const child = spawnSync(program, args, { env, input, stdio, encoding: "utf8", maxBuffer: 2 ** 28 });
  if (child.status !== 0) throw new Error(`${script} failed: ${child.error ?? child.signal ?? child.status}`);
  return JSON.parse(child.stdout.trimEnd().split("\n").at(-1));
}

export function runPython(script, request, variable = "LOGIT_PYTHON") {
  if (!env[variable]) throw new Error(`${variable} is not set. ${installHelp}`);
  return run(env[variable], `python/${script}`, request);
}

export const runNode = (script, request) => run(process.execPath, script, request);

/** Throws, with instructions, unless the interpreter in `variable` has all of `modules`. */
export function requireModules(variable, modules) {
  const check = `import importlib.util as u; exit(not all(map(u.find_spec, ${JSON.stringify(modules)})))`;
  if (env[variable] && spawnSync(env[variable], ["-c", check]).status === 0) return;
  throw new Error(`${variable} must name a Python with ${modules.join(", ")}.\n${installHelp}`);
}

/** The child's half: answers the request when its module is the process's entry. */
export async function serve(moduleUrl, answer) {
  if (process.argv[1] !== fileURLToPath(moduleUrl)) return;
  console.log(JSON.stringify(await answer(await json(process.stdin))));
}
