#!/usr/bin/env python3
"""Measures every experiment, every example, the check, the hierarchy and the memory test on this machine's card, for assets/recordings.

Use a release build on an idle machine, then build again to bundle the new files.
"""

import argparse
import json
import re
import subprocess
from pathlib import Path
from typing import Any

# The commands that make one recording each.
ALONE: list[str] = ["check", "hierarchy", "memtest"]
# The program computes these again when it reads a recording.
COMPUTED: set[str] = {"headline", "derived", "gb_per_s", "predicted_gb_per_s", "share_percent", "rate", "levels"}
# These say which machine it was.
PRIVATE: set[str] = {"host", "pci_bus_id", "uuid", "serial"}


def trimmed(value: Any, dropped: set[str]) -> Any:
    """Drops those keys, and digits far below any clock's resolution."""
    if isinstance(value, dict):
        return {key: trimmed(item, dropped) for key, item in value.items() if key not in dropped}
    if isinstance(value, list):
        return [trimmed(item, dropped) for item in value]
    return float(f"{value:.6g}") if isinstance(value, float) else value


def names(memloupe: str, command: str) -> list[str]:
    """The experiments or the examples, from the one list that the program has of them."""
    refusal = subprocess.run([memloupe, command, "?"], capture_output=True, text=True).stderr
    listed: str = re.findall(r"\[possible values: (.*?)\]", refusal, re.DOTALL)[0]
    return listed.replace(",", " ").split()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memloupe", default="target/release/memloupe")
    parser.add_argument("--into", type=Path, default=Path(__file__).resolve().parent.parent / "assets/recordings")
    parser.add_argument("--only", choices=[*ALONE, "bench", "kernels"], help="record only this command")
    args = parser.parse_args()
    commands = {name: [name] for name in ALONE}
    commands |= {name: ["bench", name, "--full"] for name in names(args.memloupe, "bench")}
    commands |= {f"kernels/{name}": ["kernels", name, "--full"] for name in names(args.memloupe, "kernels")}
    for name, command in commands.items():
        if args.only not in (None, command[0]):
            continue
        # With no card named, `kernels` would fall back on the old recording.
        run = subprocess.run([args.memloupe, *command, "--device", "0", "--json"], stdout=subprocess.PIPE, check=True)
        document = json.loads(run.stdout)
        print(f"{name}: {document['headline']}", flush=True)
        kept = document["speeds"] if command[0] == "kernels" else document
        # In the hierarchy these two are measurements: `host` is host memory.
        dropped = (COMPUTED | PRIVATE) - ({"gb_per_s", "host"} if name == "hierarchy" else set())
        target = args.into / f"{name}.json"
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(json.dumps(trimmed(kept, dropped), separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
