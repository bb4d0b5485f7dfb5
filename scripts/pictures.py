#!/usr/bin/env python3
"""Regenerates docs/pictures from the real window: `xvfb-run -s "-screen 0 1600x1000x24" scripts/pictures.py`.

Needs xdotool and xwd. The pictures show card 0 if there is one, else the simulator and the recordings.
"""

import argparse
import json
import os
import struct
import subprocess
import tempfile
import time
import zlib
from pathlib import Path

ROOT: Path = Path(__file__).resolve().parent.parent
# Each tab in order, with the seconds that it needs to settle on a card.
TABS: dict[str, float] = {
    "layout": 3,
    "copies": 2,
    "mapping": 4,
    "transfers": 7,
    "kernels": 4,
    "program": 4,
    "trace": 4,
    "device": 4,
}
# Where Layout offers its second example, the kernel that ignores the pitch.
NEXT_EXAMPLE: tuple[str, str] = ("120", "101")
# The pictures that a command exports.
FIGURES: dict[str, list[str]] = {
    "closeup": ["run", f"{ROOT}/tests/programs/closeup/transpose.cu", "--line", "10"],
    "hierarchy": ["hierarchy", "--recorded"],
    "memtest": ["memtest", "--device", "sim", "--plant", "stuck,coupled"],
}


def xdotool(*args: str) -> str:
    return subprocess.run(["xdotool", *args], check=True, capture_output=True, text=True, timeout=60).stdout.strip()


def png_from_xwd(dump: bytes) -> bytes:
    """Converts a dump whose pixels are 32 bits, blue first."""
    header_bytes, _, _, _, width, height, *_, row_bytes = struct.unpack(">13I", dump[:52])
    (colours,) = struct.unpack(">I", dump[76:80])
    pixels = dump[header_bytes + 12 * colours :]
    rows = bytearray()
    for y in range(height):
        source, row = pixels[y * row_bytes :][: 4 * width], bytearray(3 * width)
        for channel in range(3):
            row[channel::3] = source[2 - channel :: 4]
        rows += b"\0" + row

    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    shape = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", shape) + chunk(b"IDAT", zlib.compress(rows, 9)) + chunk(b"IEND", b"")


def photograph(process_id: int, folder: Path) -> None:
    window = xdotool("search", "--sync", "--onlyvisible", "--pid", str(process_id))
    xdotool("windowfocus", "--sync", window)
    for number, (tab, seconds) in enumerate(TABS.items(), start=1):
        xdotool("key", f"ctrl+{number}")
        if tab == "layout":
            time.sleep(seconds)
            xdotool("mousemove", "--window", window, *NEXT_EXAMPLE, "sleep", "0.3", "click", "1")
        time.sleep(seconds)
        # Only Layout is shown with a tooltip.
        xdotool("mousemove", "--window", window, *(("760", "340") if tab == "layout" else ("900", "4")))
        time.sleep(1.5)
        dump = subprocess.run(["xwd", "-silent", "-id", window], check=True, capture_output=True).stdout
        (folder / f"{tab}.png").write_bytes(png_from_xwd(dump))
        print(f"wrote {tab}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memloupe", type=Path, default=ROOT / "target/release/memloupe")
    parser.add_argument("--into", type=Path, default=ROOT / "docs/pictures")
    args = parser.parse_args()
    args.into.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        # Settings that exist already keep the course from being offered.
        settings = Path(home, "memloupe/settings.json")
        settings.parent.mkdir()
        settings.write_text(json.dumps({"dark": True}))
        environment = os.environ | {"XDG_CONFIG_HOME": home, "XDG_STATE_HOME": home}
        with subprocess.Popen([args.memloupe], env=environment) as app:
            try:
                photograph(app.pid, args.into)
            finally:
                app.kill()
    for name, command in FIGURES.items():
        export = ["--theme", "dark", "--scale", "1.5", "--export", args.into / f"{name}.png"]
        # A planted fault that is found ends its command with status 1.
        if subprocess.run([args.memloupe, *command, *export], stdout=subprocess.DEVNULL).returncode > 1:
            raise SystemExit(f"{name}.png was not written")


if __name__ == "__main__":
    main()
