// A Web Worker. The page sends it a module, and then the frames that the module is to serve.

import { end, setToken } from "./line.js";

/** @type {Promise<(frame: Uint8Array) => void>} */
let entry;

/**
 * Each module's entry has the module's name.
 * @param {string} name
 * @param {WebAssembly.Module} module
 */
async function load(name, module) {
  const exports = await import(`./${name}.js`);
  await exports.default({ module_or_path: module });
  return exports[name];
}

/**
 * A panic has said its own words by now. A module traps without any when it gets no more memory.
 * @param {unknown} error
 */
function explain(error) {
  if (/call stack|recursion/i.test(String(error))) return "the job nests too deeply for this browser's stack";
  if (error instanceof WebAssembly.RuntimeError) return "the job needs more memory than this browser gives";
  return String(error);
}

onmessage = async ({ data }) => {
  try {
    if (data.module) entry = load(data.name, data.module);
    const serve = await entry;
    if (data.frame) {
      setToken(data.token);
      serve(data.frame);
    }
  } catch (error) {
    end(explain(error));
  }
};
