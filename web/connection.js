// The page's end of a Web Worker, for `src/worker/transport/web_worker.rs`.
//
// A worker gets no message while it runs a job, and sharing memory with it would need special headers. So each frame
// goes with the address of an empty blob. The page revokes it to cancel, and the job looks now and then if it is there.

import { download } from "./files.js";
import { causeOf, compile } from "./site.js";

export class Connection {
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  #token = "";
  /** @type {Promise<unknown>} */
  #started;
  #isOpen = true;

  /**
   * @param {string} name The module to run.
   * @param {(frame: Uint8Array) => void} onFrame It also gets empty ones, while the module is on its way.
   * @param {(cause: string) => void} onEnd
   */
  constructor(name, onFrame, onEnd) {
    const end = (/** @type {string} */ cause) => {
      if (!this.#isOpen) return;
      this.close();
      onEnd(cause);
    };
    this.#worker.onmessage = ({ data }) => {
      if (typeof data === "string") end(data);
      else if (data instanceof Uint8Array) onFrame(data);
      else download(data.name, data.bytes);
    };
    this.#worker.onerror = (event) => end(event.message || "its script did not load");
    const signOfLife = setInterval(() => this.#isOpen && onFrame(new Uint8Array()), 5000);
    this.#started = compile(name)
      .finally(() => clearInterval(signOfLife))
      .then((module) => this.#worker.postMessage({ name, module }))
      .catch((error) => end(causeOf(error)));
  }

  /** @param {Uint8Array} bytes They are copied, since they may lie in a module's memory. */
  send(bytes) {
    const frame = bytes.slice();
    this.cancel();
    const token = (this.#token = URL.createObjectURL(new Blob()));
    this.#started.then(() => this.#worker.postMessage({ frame, token }, [frame.buffer]));
  }

  /** Cancels the job that was sent last. */
  cancel() {
    URL.revokeObjectURL(this.#token);
  }

  close() {
    this.#isOpen = false;
    this.cancel();
    this.#worker.onmessage = null;
    this.#worker.terminate();
  }
}
