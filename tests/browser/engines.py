"""The desktop's worker and the browser's, given the same frames of their protocol."""

import base64
import subprocess
import time
from abc import ABC, abstractmethod
from typing import Any

import msgpack
from playwright.sync_api import Page

from served import BINARY, Served


class Ended(Exception):
    """The worker died of a job."""


class Engine(ABC):
    # What the last job took, from its frame to the answer.
    seconds = 0.0
    runs = 0

    @abstractmethod
    def exchange(self, frame: bytes) -> bytes:
        """Gives the frame that answers this one."""

    @abstractmethod
    def close(self) -> None: ...

    def ask(self, request: dict[str, Any]) -> Any:
        body = msgpack.packb(request)
        return msgpack.unpackb(self.exchange(len(body).to_bytes(4, "little") + body)[4:])

    def open(self) -> None:
        self.runs = 0
        assert "Ok" in self.ask({"Open": {"Simulator": {}}})["Opened"]

    def run(self, text: str, **source: Any) -> dict[str, Any]:
        """Runs a program, and gives all that is known of the run."""
        job = msgpack.packb({"source": {"text": text, **source}, "faults": "Predict", "will_step": False})
        self.runs += 1
        outcome = self.ask({"Run": {"id": self.runs, "name": "program.run", "job": job}})["Done"]["outcome"]
        assert "Ok" in outcome, outcome
        run: dict[str, Any] = msgpack.unpackb(outcome["Ok"], strict_map_key=False)
        return run


class Desktop(Engine):
    def __init__(self) -> None:
        self.process = subprocess.Popen([BINARY, "worker"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdout and self.process.stdout.readline().startswith(b"memloupe worker")
        self.open()

    def exchange(self, frame: bytes) -> bytes:
        assert self.process.stdin and self.process.stdout
        start = time.perf_counter()
        self.process.stdin.write(frame)
        self.process.stdin.flush()
        while length := self.process.stdout.read(4):
            body = self.process.stdout.read(int.from_bytes(length, "little"))
            if b"Done" in body[:8] or b"Opened" in body[:8]:
                self.seconds = time.perf_counter() - start
                return length + body
        raise Ended("its output closed")

    def close(self) -> None:
        self.process.communicate()


class WebWorker(Engine):
    def __init__(self, served: Served, page: Page | None = None) -> None:
        """It shares its compiled module with `page`, or else is in a profile of its own."""
        self.build = served.build
        if page is None:
            page = served.visitor().new_page()
            page.goto(served.address + "OFL.txt")
        self.page = page
        self.open()

    def exchange(self, frame: bytes) -> bytes:
        answer = self.page.evaluate("args => probe.ask(...args)", [base64.b64encode(frame).decode(), self.build])
        if "ended" in answer:
            if self.runs > 0:
                self.open()
            raise Ended(answer["ended"])
        self.seconds = answer["seconds"]
        return base64.b64decode(answer["base64"])

    def close(self) -> None:
        self.page.context.close()
