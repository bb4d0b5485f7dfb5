#!/usr/bin/env python3
"""Prints the licences of the crates that are compiled into memloupe, each text once.

The argument, if any, is a Rust target to use in place of this platform.
"""

import json
import subprocess
import sys
from pathlib import Path

NOTICE_NAMES = ("licen", "copying", "copyright", "notice", "unlicense")
TARGET = sys.argv[1] if len(sys.argv) > 1 else "host-tuple"


def cargo(*arguments: str) -> str:
    return subprocess.run(["cargo", *arguments, "--locked"], check=True, stdout=subprocess.PIPE, text=True).stdout


def linked_crates() -> set[tuple[str, str]]:
    """Names and versions, without memloupe itself."""
    lines = cargo("tree", "--edges", "normal,no-proc-macro", "--prefix", "none", "--target", TARGET).splitlines()[1:]
    return {(name, version.removeprefix("v")) for name, version, *_ in map(str.split, lines)}


def notices(folder: Path) -> list[str]:
    files = sorted(file for file in folder.iterdir() if file.is_file() and file.name.lower().startswith(NOTICE_NAMES))
    return [file.read_text(errors="replace").strip() for file in files]


def main() -> None:
    linked = linked_crates()
    crates_by_text: dict[str, list[str]] = {}
    for crate in json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", TARGET))["packages"]:
        if (crate["name"], crate["version"]) in linked:
            unwritten = f"Licensed as {crate['license']}. The text is at {crate['repository']}."
            for text in notices(Path(crate["manifest_path"]).parent) or [unwritten]:
                crates_by_text.setdefault(text, []).append(f"{crate['name']} {crate['version']}")
    for text, crates in crates_by_text.items():
        print("=" * 80, ", ".join(crates), "", text, "", sep="\n")


if __name__ == "__main__":
    main()
