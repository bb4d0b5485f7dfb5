// Starts the page, and passes on what the browser brings: an address, dropped files, and its leaving.

import * as files from "./files.js";
import init, * as app from "./page.js";
import * as site from "./site.js";
import * as tab from "./tab.js";

/** The app's keys that a browser would otherwise act on too. */
const PLAIN_KEYS = /^F(1|2|[5-9]|10)$/;
const KEYS_WITH_CONTROL = /^(Key[DE]|Digit[1-9])$/;

/** Those that the app has yet to take in, which it does with its next frame. */
let unseenEdits = 0;

async function start() {
  const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
  // The first picture needs the labs too. Its worker reports a failure.
  site.compile("labs").catch(() => {});
  await init({ module_or_path: site.compile("page") });
  await files.load(app.showProblem);
  await app.start(canvas, location.origin + location.pathname, tab.rememberedScenes());
  await openAddress();
  tab.uncover();
  canvas.focus();

  addEventListener("hashchange", openLink);
  addEventListener("keydown", claimKey, { capture: true });
  addEventListener("drop", openDropped, { capture: true });
  // A browser keeps the Escape that ends full screen to itself.
  addEventListener("fullscreenchange", () => document.fullscreenElement || app.stopPresenting());
  addEventListener("visibilitychange", app.keepWork);
  for (const kind of ["input", "paste", "cut", "keydown"]) addEventListener(kind, noteEdit, { capture: true });
  addEventListener("beforeunload", (event) => {
    app.keepWork();
    if (files.isWorkAtRisk() || unseenEdits > 0) event.preventDefault();
  });
}

async function openAddress() {
  const names = [];
  for (const path of new URLSearchParams(location.search).getAll("open")) {
    try {
      const file = await site.fetchFile(path, files.MOST_BYTES);
      files.keep(file.name, file.bytes);
      names.push(file.name);
    } catch (error) {
      app.showProblem(`Cannot open ${path.slice(0, 200)}: ${site.causeOf(error)}.`);
    }
  }
  if (names.length > 0) app.openFiles(names);
  openLink();
}

function openLink() {
  if (location.hash) app.openLink(location.href);
}

/** @param {Event} event */
function noteEdit(event) {
  // The keys that reload or close the page are no edit.
  if (event instanceof KeyboardEvent && (event.ctrlKey || event.metaKey || event.altKey)) return;
  unseenEdits++;
  requestAnimationFrame(() => requestAnimationFrame(() => unseenEdits--));
}

/** @param {DragEvent} event */
async function openDropped(event) {
  event.preventDefault();
  event.stopPropagation();
  app.openFiles(await files.take([...(event.dataTransfer?.files ?? [])]));
}

/** @param {KeyboardEvent} event */
function claimKey(event) {
  const hasControl = (event.ctrlKey || event.metaKey) && !event.altKey;
  const isCopyLink = event.shiftKey && event.code === "KeyL";
  if (hasControl ? isCopyLink || KEYS_WITH_CONTROL.test(event.code) : PLAIN_KEYS.test(event.code)) {
    event.preventDefault();
  }
}

start().catch((error) => {
  const needs = "It needs a current browser with WebAssembly and WebGL.";
  tab.cover(`memloupe could not start: ${site.causeOf(error)}. ${needs}`);
});
