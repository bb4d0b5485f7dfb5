"""The built site on loopback, and Chromium to open it."""

import filecmp
import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Browser, BrowserContext, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
SITE = ROOT / "target/web"
# The desktop's build of the same source, to compare with.
BINARY = Path(os.environ.get("MEMLOUPE", ROOT / "target/debug/memloupe"))
# A site need not lie at its server's root.
PREFIX = "/course/memloupe/"
FLAGS = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"]


@dataclass
class Served:
    address: str
    browser: Browser
    # More files beside the page, by name.
    extra: dict[str, bytes]
    # The path of every request.
    requests: list[str]

    @property
    def build(self) -> str:
        return self.address + next(SITE.glob("build-*")).name

    @property
    def is_quick(self) -> bool:
        """A quick build has one module under every name."""
        folder = next(SITE.glob("build-*"))
        return filecmp.cmp(folder / "page.js", folder / "engine.js")

    def visitor(self, saves_data: bool = True) -> BrowserContext:
        """A browser profile that has never been here. Saving data spares each of its pages the rehearsal."""
        context = self.browser.new_context(
            viewport={"width": 1280, "height": 800}, permissions=["clipboard-read", "clipboard-write"]
        )
        context.set_default_timeout(60_000)
        context.add_init_script(path=Path(__file__).with_name("probe.js"))
        if saves_data:
            context.add_init_script("Object.defineProperty(navigator.connection, 'saveData', { value: true })")
        return context


@contextmanager
def serve() -> Iterator[Served]:
    extra: dict[str, bytes] = {}
    requests: list[str] = []

    class Plain(SimpleHTTPRequestHandler):
        """It compresses nothing, and names no type but those that every server knows."""

        def do_GET(self) -> None:
            name = self.path.partition("?")[0].removeprefix(PREFIX) or "index.html"
            file = SITE / name
            is_on_site = file.resolve().is_relative_to(SITE) and file.is_file()
            body = file.read_bytes() if is_on_site else extra.get(name)
            requests.append(self.path)
            types = {".html": "text/html", ".js": "text/javascript", ".txt": "text/plain"}
            self.send_response(404 if body is None else 200)
            self.send_header("Content-Type", types.get(file.suffix, "application/octet-stream"))
            self.end_headers()
            self.wfile.write(body or b"")

        def log_message(self, format: str, *args: object) -> None:
            pass

    chromium = shutil.which("chromium")
    if chromium is None or not SITE.is_dir():
        raise SystemExit("This needs chromium on the PATH, and the site that scripts/web builds.")
    with ThreadingHTTPServer(("127.0.0.1", 0), Plain) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        try:
            yield Served(f"http://127.0.0.1:{server.server_port}{PREFIX}", browser, extra, requests)
        finally:
            browser.close()
            server.shutdown()
