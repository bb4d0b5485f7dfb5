#!/usr/bin/env python3
"""Runs `memloupe memtest` and the `cuda_memtest` on PATH over as much memory, and prints a Markdown table.

cuda_memtest runs its tests 1, 2 and 4 once: own address, and moving inversions with ones and zeros and with a random
pattern. Exits with status 1 if a target is missed: 30 times sooner from start to exit, no fewer passes over memory, and
85 % of the card's rated bandwidth.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from statistics import median

# How often each test writes or reads all of the memory. A moving inversion writes, reads and writes, and reads;
# test 2 does that for zeros and again for ones.
PEER_PASSES: dict[int, int] = {1: 2, 2: 8, 4: 4}
LEAST_SPEEDUP: float = 30
LEAST_SHARE: float = 0.85


def timed(command: list[str]) -> tuple[str, float]:
    """All that it printed, and its seconds from start to exit."""
    start = time.perf_counter()
    run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    seconds = time.perf_counter() - start
    if run.returncode != 0:
        sys.exit(f"{' '.join(command)} ended with status {run.returncode}\n{run.stdout}")
    return run.stdout, seconds


def peer_seconds(mib: int) -> float:
    tests = [word for number in PEER_PASSES for word in ("--enable_test", str(number))]
    command = ["cuda_memtest", "--device", "0", "--disable_all", *tests, "--num_passes", "1"]
    log, seconds = timed([*command, "--max_num_blocks", str(mib)])
    # It takes less than it was asked for if it must, and carries on after an error.
    expected = [f"Allocated {mib} MB", *(f"Test{number} finished" for number in PEER_PASSES)]
    if "ERROR" in log or not all(words in log for words in expected):
        sys.exit(f"cuda_memtest did not pass all three tests on {mib} MiB:\n{log}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memloupe", default="target/release/memloupe")
    parser.add_argument("--gib", type=int, default=64)
    parser.add_argument("--runs", type=int, default=3, help="of memloupe, before cuda_memtest and again after it")
    args = parser.parse_args()
    if not shutil.which("cuda_memtest"):
        sys.exit("cuda_memtest is not on PATH.")
    command = [args.memloupe, "memtest", "--device", "0", "--size", f"{args.gib} GiB", "--json"]
    runs = [timed(command) for _ in range(args.runs)]
    theirs = peer_seconds(args.gib * 1024)
    runs += [timed(command) for _ in range(args.runs)]

    times = [seconds for _, seconds in runs]
    documents = [json.loads(output) for output, _ in runs]
    passes = documents[0]["passes"]
    gb_per_s = median(document["gb_per_s"] for document in documents)
    share = gb_per_s / documents[0]["machine"]["memory_ceiling_gb_per_s"]
    speedup = theirs / median(times)
    print(f"{documents[0]['machine']['card']}, {args.gib} GiB\n")
    print("| | memloupe | cuda_memtest |\n| --- | --: | --: |")
    print(f"| Seconds, start to exit | {median(times):.2f} ({min(times):.2f} to {max(times):.2f}) | {theirs:.1f} |")
    print(f"| Passes over memory | {passes} | {sum(PEER_PASSES.values())} |")
    print(f"\n{speedup:.1f} times sooner. The kernels moved {gb_per_s:,.0f} GB/s, {100 * share:.0f} % of the rated.")
    if speedup < LEAST_SPEEDUP or passes < sum(PEER_PASSES.values()) or share < LEAST_SHARE:
        sys.exit("A target is missed.")


if __name__ == "__main__":
    main()
