// The page's files, for `src/files/browser.rs`. All are in memory, and follow into IndexedDB to outlast the page.

import { causeOf, tooLarge } from "./site.js";

/** As much as a capture may have. */
export const MOST_BYTES = 256 << 20;
/** Of the files that were opened or saved, the newest are kept up to this. The user has the originals. */
const COPIES_BYTES = 64 << 20;
const STATE = "/state/";
const UNSAVED = "/state/unsaved/";
/** A page that is being reloaded lets go of its files within this time. */
const HANDOVER_MILLISECONDS = 250;

/** @typedef {{ name: string, bytes: Uint8Array<ArrayBuffer>, time: number }} Kept */

/** @type {Map<string, Kept>} */
const files = new Map();
/** @type {Set<string>} */
const held = new Set();
/** Unsaved work that the database does not have yet. @type {Set<string>} */
const atRisk = new Set();
/** @type {Promise<IDBDatabase>} */
let database;
/** Changes reach the database one by one, in order. @type {Promise<unknown>} */
let changes = Promise.resolve();
/** @type {(sentence: string) => void} */
let report;
let hasWarned = false;

/**
 * Reads what earlier visits left. A browser that keeps nothing is reported only once there is work to lose.
 * @param {typeof report} showProblem
 */
export async function load(showProblem) {
  report = showProblem;
  database = new Promise((resolve, reject) => {
    const opening = indexedDB.open(`memloupe ${new URL(".", location.href).pathname}`);
    opening.onupgradeneeded = () => opening.result.createObjectStore("files", { keyPath: "name" });
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error);
  });
  /** @type {Kept[]} */
  const found = await inDatabase((store) => store.getAll()).catch(() => []);
  const areOurs = await Promise.all(found.map((file) => !file.name.startsWith(UNSAVED) || hold(file.name)));
  let room = COPIES_BYTES;
  for (const file of found.filter((_, index) => areOurs[index]).sort((a, b) => b.time - a.time)) {
    const isState = file.name.startsWith(STATE);
    const bytes = isState ? 0 : file.bytes.length;
    if (bytes <= room) {
      room -= bytes;
      files.set(file.name, file);
    } else {
      remove(file.name);
    }
  }
}

/**
 * @template T
 * @param {(store: IDBObjectStore) => IDBRequest<T>} ask
 * @returns {Promise<T>}
 */
async function inDatabase(ask) {
  const transaction = (await database).transaction("files", "readwrite");
  const request = ask(transaction.objectStore("files"));
  // The page may be about to go.
  transaction.commit();
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

/**
 * Marks a file as this tab's until it closes. Gives false if it is another's. Plain HTTP has no such marks.
 * @param {string} name
 * @returns {Promise<boolean>}
 */
export function hold(name) {
  if (!isSecureContext || held.has(name)) return Promise.resolve(true);
  held.add(name);
  return new Promise((answer) => {
    const forEver = () => new Promise(() => answer(true));
    const signal = AbortSignal.timeout(HANDOVER_MILLISECONDS);
    navigator.locks.request(name, { signal }, forEver).catch(() => answer(false));
  });
}

export const names = () => [...files.keys()];
export const read = (/** @type {string} */ name) => files.get(name)?.bytes;
export const sizeOf = (/** @type {string} */ name) => files.get(name)?.bytes.length;
export const timeOf = (/** @type {string} */ name) => files.get(name)?.time;
export const isWorkAtRisk = () => atRisk.size > 0;

/**
 * @param {string} name
 * @param {Uint8Array} bytes They are copied, since they may lie in a module's memory.
 */
export function keep(name, bytes) {
  const file = { name, bytes: bytes.slice(), time: Date.now() };
  files.set(name, file);
  if (name.startsWith(UNSAVED)) atRisk.add(name);
  const isKept = () => files.get(name) === file && atRisk.delete(name);
  const warn = (/** @type {unknown} */ error) => {
    if (!atRisk.has(name) || hasWarned) return;
    hasWarned = true;
    const warning = "Scenes and edits will be lost with this page unless you save them.";
    report(`${warning} The browser would not keep them: ${causeOf(error)}.`);
  };
  changes = changes.then(() => inDatabase((store) => store.put(file))).then(isKept, warn);
}

/** @param {string} name */
export function remove(name) {
  files.delete(name);
  atRisk.delete(name);
  // Work from an earlier visit stays unless its successor is safe.
  const removeIfSafe = () => (hasWarned && isWorkAtRisk()) || inDatabase((store) => store.delete(name));
  changes = changes.then(removeIfSafe).catch(() => {});
}

/**
 * Takes in files that the user gave, and gives their names.
 * @param {File[]} given
 */
export async function take(given) {
  const taken = [];
  for (const file of given) {
    try {
      if (file.size > MOST_BYTES) throw tooLarge(MOST_BYTES);
      keep(file.name, new Uint8Array(await file.arrayBuffer()));
      taken.push(file.name);
    } catch (error) {
      const isUnreadable = error instanceof DOMException;
      report(`Cannot open ${file.name}: ${isUnreadable ? "it is a folder, or cannot be read" : causeOf(error)}.`);
    }
  }
  return taken;
}

/**
 * Shows the browser's picker.
 * @param {string} accept Extensions, as in `.cu,.loupe`.
 * @param {(names: string[]) => void} answer
 */
export function choose(accept, answer) {
  const picker = Object.assign(document.createElement("input"), { type: "file", multiple: true, accept });
  picker.onchange = () => take([...(picker.files ?? [])]).then(answer);
  picker.oncancel = () => answer([]);
  picker.click();
}

/**
 * @param {string} name
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
export function download(name, bytes) {
  // An export is made in a worker, whose connection brings it here again on the page.
  if (typeof document === "undefined") return postMessage({ name, bytes: bytes.slice() });
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
