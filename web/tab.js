// The browser's tab around the canvas: what a desktop's window manager would see to.

/** @param {string} title */
export function setTitle(title) {
  document.title = title;
}

/**
 * Presenting goes on inside the tab where the browser refuses.
 * @param {boolean} isFull
 */
export function setFullScreen(isFull) {
  const change = isFull ? document.documentElement.requestFullscreen?.() : document.exitFullscreen?.();
  change?.catch(() => {});
}

/** After this, a reload takes up the user's work instead of opening the link or the file again. */
export function forgetAddress() {
  history.replaceState(history.state, "", location.pathname);
}

/**
 * The tab's history entry outlasts a reload, and no other tab sees it.
 * @param {string} origin Where its scenes can be had again, or empty.
 */
export function rememberScenes(origin) {
  history.replaceState({ scenes: origin }, "");
}

/** @returns {string | undefined} */
export function rememberedScenes() {
  return history.state?.scenes || undefined;
}

/**
 * A page that came over plain HTTP lacks the clipboard interface that egui uses.
 * @param {string} text
 */
export function copyOnPlainHttp(text) {
  if (isSecureContext) return;
  const fill = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("copy", fill, { capture: true });
  document.execCommand("copy");
  removeEventListener("copy", fill, { capture: true });
}

/**
 * Hides the canvas behind a sentence.
 * @param {string} sentence
 */
export function cover(sentence) {
  const cover = /** @type {HTMLElement} */ (document.getElementById("cover"));
  cover.querySelector("p")?.replaceChildren(sentence);
  cover.dataset.isFinal = "";
  cover.hidden = false;
}

/** Shows the canvas, unless the app has failed meanwhile. */
export function uncover() {
  document.querySelector("#cover:not([data-is-final])")?.setAttribute("hidden", "");
}

/** @param {string} cause */
export function showCrash(cause) {
  forgetAddress();
  cover(`memloupe stopped on an internal error (${cause}). Reload the page: drafts and scenes are kept.`);
}
