#!/usr/bin/env python3
"""Runs `memloupe check` and the `nvbandwidth` on PATH in turns, and prints their medians as a Markdown table.

Exits with status 1 if a target is missed: each figure within 3 % of nvbandwidth's or inside its range (a kernel
copy may be faster), in at most a tenth of its time.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from statistics import median
from typing import Any

FIGURES: list[str] = [
    "host_to_device_memcpy_ce",
    "device_to_host_memcpy_ce",
    "host_to_device_bidirectional_memcpy_ce",
    "device_to_host_bidirectional_memcpy_ce",
    "host_to_device_memcpy_sm",
    "device_to_host_memcpy_sm",
    "device_local_copy",
    "host_device_latency_sm",
]
KERNEL_COPY: str = "device_kernel_read_write"
SECONDS: str = "seconds"
TOLERANCE: float = 0.03

Run = dict[str, float]


def timed(command: list[str]) -> tuple[Any, float]:
    start = time.perf_counter()
    run = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    seconds = time.perf_counter() - start
    if run.returncode != 0:
        sys.exit(f"{' '.join(command)} ended with status {run.returncode}")
    return json.loads(run.stdout), seconds


def run_memloupe(program: str) -> Run:
    document, seconds = timed([program, "check", "--json"])
    return {figure["id"]: figure["value"] for figure in document["figures"]} | {SECONDS: seconds}


def run_nvbandwidth() -> Run:
    document, seconds = timed(["nvbandwidth", "--json", "--testcase", *FIGURES])
    cases = document["nvbandwidth"]["testcases"]
    return {case["name"]: float(case["bandwidth_matrix"][0][0]) for case in cases} | {SECONDS: seconds}


def cell(values: list[float]) -> str:
    digits = 0 if median(values) >= 1000 else 2
    return f"{median(values):,.{digits}f} ({min(values):,.{digits}f} to {max(values):,.{digits}f})"


def judge(name: str, ours: float, theirs: list[float]) -> str:
    if name == SECONDS:
        return "met" if ours <= median(theirs) / 10 else "MISSED"
    if abs(ours / median(theirs) - 1) <= TOLERANCE:
        return "within 3 %"
    if min(theirs) <= ours <= max(theirs):
        return "inside its range"
    return "faster" if name.endswith("memcpy_sm") and ours > median(theirs) else "MISSED"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memloupe", default="target/release/memloupe")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    if not shutil.which("nvbandwidth"):
        sys.exit("nvbandwidth is not on PATH. With several cards, also set CUDA_VISIBLE_DEVICES to one.")
    # The driver compiles memloupe's kernels on their first use, and caches them.
    print(f"First check, not counted: {run_memloupe(args.memloupe)[SECONDS]:.2f} s\n", flush=True)
    pairs = [(run_memloupe(args.memloupe), run_nvbandwidth()) for _ in range(args.runs)]

    print("| figure | memloupe | nvbandwidth | difference | target |\n| --- | --: | --: | --: | --- |")
    verdicts: list[str] = []
    for name in [*FIGURES, SECONDS]:
        ours, theirs = [pair[0][name] for pair in pairs], [pair[1][name] for pair in pairs]
        verdicts.append(judge(name, median(ours), theirs))
        difference = 100 * (median(ours) / median(theirs) - 1)
        print(f"| `{name}` | {cell(ours)} | {cell(theirs)} | {difference:+.1f} % | {verdicts[-1]} |")
    print(f"\n`{KERNEL_COPY}`: {cell([ours[KERNEL_COPY] for ours, _ in pairs])} GB/s")
    print(f"Default size sweep: {cell([timed([args.memloupe, 'bench', '--json'])[1] for _ in range(3)])} s")
    sys.exit("MISSED" in verdicts)


if __name__ == "__main__":
    main()
