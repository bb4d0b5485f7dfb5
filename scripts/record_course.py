#!/usr/bin/env python3
"""Records the pictures of the bundled course: each `$ memloupe` line of assets/course/NAME.md, into NAME.loupe.

A picture that is recorded already is kept, so only a new or changed command needs a card. The words are read from
the outline when the course is opened, and need no recording at all.
"""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "assets" / "course"
PROMPT = "$ memloupe "


def run(command: list[str]) -> str:
    done = subprocess.run(command, cwd=FOLDER, capture_output=True, text=True, check=False)
    # Status 1 is a finding, which many slides are about.
    if done.returncode not in (0, 1):
        sys.exit(f"{shlex.join(command)} failed:\n{done.stderr}")
    return done.stdout


def recorded_commands(memloupe: str, capture: Path) -> list[str]:
    if not capture.exists() or capture.stat().st_size == 0:
        return []
    return [scene["caption"] for scene in json.loads(run([memloupe, "show", str(capture), "--json"]))["scenes"]]


def record(memloupe: str, outline: Path, device: str, afresh: bool) -> None:
    capture = outline.with_suffix(".loupe")
    known = [] if afresh else recorded_commands(memloupe, capture)
    lines = outline.read_text(encoding="utf-8").splitlines()
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder) / capture.name
        for command in dict.fromkeys(line.removeprefix(PROMPT) for line in lines if line.startswith(PROMPT)):
            if command in known:
                arguments = ["show", str(capture), "--scene", str(known.index(command) + 1)]
            else:
                print(f"{outline.stem}: {command}", flush=True)
                arguments = [*shlex.split(command), "--device", device]
            run([memloupe, *arguments, "--add-scene", str(draft), "--caption", command])
        shutil.copyfile(draft, capture)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memloupe", default="memloupe", help="the binary, by its name or its absolute path")
    parser.add_argument("--device", default="0", help="a card's number, or sim for a rehearsal")
    parser.add_argument("--afresh", action="store_true", help="record every picture again")
    options = parser.parse_args()
    for outline in sorted(FOLDER.glob("*.md")):
        record(options.memloupe, outline, options.device, options.afresh)


if __name__ == "__main__":
    main()
