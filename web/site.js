// What the page gets from its own site: its modules, its large assets, and the files that `?open=` names.

/** @type {Map<string, Promise<WebAssembly.Module>>} */
const compiled = new Map();

/**
 * A module, fetched once. It is stored packed, so that it is small whether or not the server compresses.
 * @param {string} name
 */
export function compile(name) {
  const module = compiled.get(name) ?? fetchModule(name);
  compiled.set(name, module);
  module.catch(() => compiled.delete(name));
  return module;
}

/** @param {string} name */
async function fetchModule(name) {
  const packed = await get(new URL(`${name}.wasm.gzip`, import.meta.url));
  const unpacked = packed.pipeThrough(new DecompressionStream("gzip"));
  const headers = { "Content-Type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(unpacked, { headers }));
}

/**
 * @param {string} name A path inside `assets/`.
 * @param {(bytes: Uint8Array, problem?: string) => void} answer
 */
export function fetchAsset(name, answer) {
  const failure = (/** @type {unknown} */ error) =>
    `Cannot fetch ${name}: ${causeOf(error)}. Reload the page to try again.`;
  get(new URL(`assets/${name}`, import.meta.url))
    .then((body) => readAll(body, Infinity))
    .then(answer, (error) => answer(new Uint8Array(), failure(error)));
}

/**
 * @param {string} path From the page, or from the site's root.
 * @param {number} mostBytes
 */
export async function fetchFile(path, mostBytes) {
  const address = new URL(path, location.href);
  if (address.protocol !== location.protocol || address.host !== location.host) {
    throw new Error("only files on this site can be opened this way");
  }
  const name = decodeURIComponent(address.pathname).split("/").at(-1);
  if (!name) throw new Error("it names no file");
  // A lecturer may have replaced it since the last visit.
  return { name, bytes: await readAll(await get(address, "no-cache"), mostBytes) };
}

/**
 * The mode also refuses a redirection to another site.
 * @param {URL} address
 * @param {RequestCache} cache
 */
async function get(address, cache = "default") {
  const response = await fetch(address, { mode: "same-origin", cache }).catch(() => {
    throw new Error("the site did not answer, or pointed to another site");
  });
  if (!response.ok || !response.body) throw new Error(`the site answered with status ${response.status}`);
  return response.body;
}

/**
 * @param {ReadableStream<Uint8Array<ArrayBuffer>>} body
 * @param {number} mostBytes
 */
async function readAll(body, mostBytes) {
  let bytes = 0;
  const counter = new TransformStream({
    transform(piece, out) {
      bytes += piece.length;
      out.enqueue(piece);
      if (bytes > mostBytes) out.terminate();
    },
  });
  const all = await new Response(body.pipeThrough(counter)).arrayBuffer();
  if (bytes > mostBytes) throw tooLarge(mostBytes);
  return new Uint8Array(all);
}

/** @param {number} mostBytes */
export function tooLarge(mostBytes) {
  return new Error(`it is larger than the ${mostBytes >> 20} MiB that a page opens`);
}

/**
 * The words for a failure, to follow a colon.
 * @param {unknown} error
 */
export function causeOf(error) {
  return (error instanceof Error ? error.message || error.name : String(error)).replace(/\.$/, "");
}

/** Whether the user has asked the browser to fetch no more than is needed. */
export function savesData() {
  return Reflect.get(navigator, "connection")?.saveData === true;
}
