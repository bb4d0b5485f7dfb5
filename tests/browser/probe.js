// Goes into every page before its own scripts. It notes the traffic with the workers, and can drive one by itself.

/** @typedef {import("../../web/connection.js").Connection} Connection */

/** How each frame starts. @type {string[]} */
const traffic = [];
/** How many answers each worker owes. One that has no module yet owes that too. @type {Map<Worker, number>} */
const owed = new Map();
const isIdle = () => [...owed.values()].every((count) => count === 0);
const startOf = (/** @type {Uint8Array} */ frame) => String.fromCharCode(...frame.subarray(0, 60));

globalThis.Worker = class extends Worker {
  /** @param {ConstructorParameters<typeof Worker>} args */
  constructor(...args) {
    super(...args);
    owed.set(this, 1);
    this.addEventListener("message", ({ data }) => {
      if (!(data instanceof Uint8Array)) return;
      traffic.push(startOf(data));
      if (/Done|Opened/.test(startOf(data))) this.#owe(-1);
    });
  }

  /** @param {number} more */
  #owe(more) {
    const count = owed.get(this);
    if (count !== undefined) owed.set(this, count + more);
  }

  /**
   * @param {{ frame?: Uint8Array }} message
   * @param {any} transfer
   */
  postMessage(message, transfer = []) {
    if (message.frame) traffic.push(startOf(message.frame));
    this.#owe(message.frame ? 1 : -1);
    super.postMessage(message, transfer);
  }

  terminate() {
    owed.delete(this);
    super.terminate();
  }
};

/** @type {Connection | undefined} */
let connection;
/** @type {(answer: Uint8Array | string) => void} */
let answer;

/**
 * Sends a frame to the engine, and gives the one that ends the matter, or the words that the worker ended with.
 * @param {string} base64
 * @param {string} build The site's folder of scripts.
 */
async function ask(base64, build) {
  /** @type {typeof import("../../web/connection.js")} */
  const { Connection } = await import(`${build}/connection.js`);
  const onEnd = (/** @type {string} */ cause) => {
    connection = undefined;
    answer(cause);
  };
  connection ??= new Connection("engine", (frame) => frame.length > 0 && isIdle() && answer(frame), onEnd);
  const frame = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const start = performance.now();
  /** @type {Uint8Array | string} */
  const result = await new Promise((resolve) => {
    answer = resolve;
    connection?.send(frame);
  });
  const seconds = (performance.now() - start) / 1000;
  if (typeof result === "string") return { ended: result };
  return { seconds, base64: btoa(Array.from(result, (byte) => String.fromCharCode(byte)).join("")) };
}

/**
 * @param {Record<string, string>} texts By their files' names.
 */
function drop(texts) {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of Object.entries(texts)) dataTransfer.items.add(new File([text], name));
  document.querySelector("canvas")?.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}

/**
 * Whether the browser's database has a file with these words.
 * @param {string} words
 */
async function isStored(words) {
  const resultOf = (/** @type {IDBRequest} */ request) =>
    new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const [{ name = "" }] = await indexedDB.databases();
  /** @type {IDBDatabase} */
  const database = await resultOf(indexedDB.open(name));
  /** @type {{ bytes: Uint8Array }[]} */
  const files = await resultOf(database.transaction("files").objectStore("files").getAll());
  database.close();
  return files.some((file) => new TextDecoder().decode(file.bytes).includes(words));
}

/** Resolves once some frames have been drawn in a row with no worker at work. */
async function settle() {
  for (let idle = 0; idle < 6; idle = isIdle() ? idle + 1 : 0) {
    await new Promise((next) => setTimeout(() => requestAnimationFrame(next), 70));
  }
}

Object.assign(globalThis, { probe: { traffic, ask, drop, isStored, settle } });
