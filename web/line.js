// A Web Worker's own end of `connection.js`, for `src/worker/serve/messages.rs`.

let token = "";

/** @param {string} address What the page revokes to cancel the job that now starts. */
export function setToken(address) {
  token = address;
}

export function isCancelled() {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", token, false);
    request.send();
    return false;
  } catch {
    return true;
  }
}

/** @param {Uint8Array} bytes They are copied, since they lie in the module's memory. */
export function post(bytes) {
  const frame = bytes.slice();
  postMessage(frame, { transfer: [frame.buffer] });
}

/**
 * Has the page end this worker.
 * @param {string} cause A clause.
 */
export function end(cause) {
  postMessage(cause);
}
