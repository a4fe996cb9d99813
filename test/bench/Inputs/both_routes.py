"""Fail if one route predicts a large gain on a kernel that the other leaves alone."""

import re
import subprocess
import sys
from pathlib import Path

FLAGS = ["-O3", "--target=x86_64-linux-gnu", "-march=haswell", "-ffp-contract=off"]
# Smaller gains lie near the planner's threshold, and either route may round them away.
LARGE_GAIN = 2


def best_gain(command: list[str]) -> float:
    said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return max(map(float, re.findall(r"predicted ([0-9.]+) times", said)), default=0)


def main(plugin: str, folder: str) -> bool:
    agreed, failed = 0, False
    for kernel in sorted(Path(folder).glob("*.c")):
        optimize = ["footprint", "optimize", str(kernel), "--machine", "zen3", "-o", "/dev/null"]
        clang = ["clang", str(kernel), "-S", "-emit-llvm", "-o", "/dev/null", "-Rpass=footprint"]
        source = best_gain([*optimize, "--", *FLAGS])
        plugged = best_gain(
            [*clang, f"-fplugin={plugin}", "-fplugin-arg-footprint-machine=zen3", *FLAGS]
        )
        agreed += min(source, plugged) > 0
        if min(source, plugged) == 0 and max(source, plugged) >= LARGE_GAIN:
            print(f"{kernel.name}: {source} in source, {plugged} in the plugin", file=sys.stderr)
            failed = True
    print(agreed, "kernels gain by both routes")
    return failed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
