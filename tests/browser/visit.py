"""One tab with memloupe in it, used as a person would: by keys, files and the clipboard."""

import base64
import json
import re
import zlib
from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree

from playwright.sync_api import BrowserContext, Dialog

from served import ROOT

SCREENSHOTS = ROOT / "target/web-screenshots"
TABS = ["Layout", "Copies", "Mapping", "Transfers", "Kernels", "Program", "Trace", "Device"]


def unpacked(address: str) -> Any:
    """What a link holds, read as `docs/web.md` describes."""
    data = address.partition("#")[2].split(".")[1]
    return json.loads(zlib.decompress(base64.urlsafe_b64decode(data + "=="), wbits=-15))


def packed(content: Any) -> str:
    """The fragment of a link, written as `docs/web.md` describes."""
    data = base64.urlsafe_b64encode(zlib.compress(json.dumps(content).encode(), wbits=-15)).rstrip(b"=")
    return f"#v1.{data.decode()}.{zlib.crc32(data):08x}"


class Visit:
    def __init__(self, visitor: BrowserContext, address: str) -> None:
        self.page = visitor.new_page()
        self.errors: list[str] = []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        # The kind of each question that the browser has asked, such as whether to leave.
        self.questions: list[str] = []
        self.agrees = True
        self.page.on("dialog", self.answer)
        self.page.goto(address)
        self.wait_for_the_picture()

    def answer(self, question: Dialog) -> None:
        self.questions.append(question.type)
        if self.agrees:
            question.accept()
        else:
            question.dismiss()

    def reload(self) -> None:
        self.page.reload()
        self.wait_for_the_picture()

    def wait_for_the_picture(self) -> None:
        self.page.wait_for_selector("#cover", state="hidden")
        self.settle()

    def settle(self) -> None:
        self.page.evaluate("probe.settle()")
        assert not self.errors and self.page.is_hidden("#cover"), self.errors

    def wait_until(self, what: str, holds: Callable[[], bool]) -> None:
        for _ in range(600):
            if holds():
                return
            self.page.wait_for_timeout(100)
        raise AssertionError(f"Waited in vain until {what}.")

    def frames(self, pattern: str) -> int:
        """How many frames to or from the workers have matched so far."""
        return sum(bool(re.search(pattern, frame, re.DOTALL)) for frame in self.page.evaluate("probe.traffic"))

    def touch(self) -> None:
        """Moves the pointer, and waits for the rehearsal that this starts."""
        self.page.mouse.move(600, 4)
        self.wait_until("the rehearsal starts", lambda: self.frames("Run.*program.run") > 0)
        self.settle()

    def is_full_screen(self) -> bool:
        return bool(self.page.evaluate("document.fullscreenElement !== null"))

    def press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def go_to(self, tab: str) -> None:
        self.press(f"Control+{TABS.index(tab) + 1}")

    def append_to_the_source(self, text: str) -> None:
        self.page.mouse.click(300, 200)
        self.settle()
        self.press("Control+End")
        self.page.keyboard.type(text)
        self.settle()
        self.press("Escape")

    def copy_link(self) -> str:
        self.page.evaluate("navigator.clipboard.writeText('')")
        self.press("Control+Shift+L")
        return str(self.page.evaluate("navigator.clipboard.readText()"))

    def source(self) -> str:
        return str(unpacked(self.copy_link())["settings"]["document"]["text"])

    def download(self, keys: str, name: str) -> bytes:
        """Opens a dialog, and has it write a file of this name."""
        self.press(keys, "Control+A")
        self.page.keyboard.insert_text(name)
        self.settle()
        with self.page.expect_download() as started:
            self.page.keyboard.press("Enter")
        assert started.value.suggested_filename == name
        self.settle()
        return started.value.path().read_bytes()

    def figure_text(self) -> str:
        """All the words of the picture, by way of its export."""
        return text_of(self.download("Control+E", "figure.svg"))

    def screenshot(self, name: str) -> None:
        self.page.screenshot(path=SCREENSHOTS / f"{name}.png")


def text_of(svg: bytes) -> str:
    texts = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return " ".join(" ".join("".join(text.itertext()) for text in texts).split())
