"""Building the kernels in matrix/ with the plugin, and timing them."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

from suite import LLVM

HERE = Path(__file__).resolve().parent
PARTS = HERE / "matrix"
KERNELS = {path.stem: path for path in sorted((PARTS / "kernels").glob("*.c"))}


def run(command: list[str], core: int | None = None) -> subprocess.CompletedProcess[str]:
    pinned = command if core is None else ["taskset", "-c", str(core), *command]
    done = subprocess.run(pinned, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stderr}")
    return done


def compile_parts(names: list[str], options: argparse.Namespace, folder: Path) -> list[str]:
    objects = [str(folder / f"{name}.o") for name in names]
    for name, target in zip(names, objects):
        run([options.clang, "-O2", "-c", str(PARTS / f"{name}.c"), "-o", target])
    return objects


def build(
    source: Path, flags: list[str], parts: list[str], program: Path, options: argparse.Namespace
) -> str:
    """Return the tiles that the plugin made, such as "i=32,j=256"."""
    plugin = [f"-fplugin={options.build / 'lib/footprint.so'}", "-g", "-Rpass=footprint"]
    command = [options.clang, "-O3", *plugin, *flags, "-c", str(source), "-o", f"{program}.o"]
    tiles = re.search(r"tiled ([\w, ]+) by ([\d, ]*\d)", run(command).stderr)
    run([options.clang, f"{program}.o", *parts, "-o", str(program)])
    if not tiles:
        return "none"
    sides = sorted(zip(tiles[1].split(", "), tiles[2].split(", ")))
    return ",".join(f"{loop}={size}" for loop, size in sides)


def settings(**values: object) -> list[str]:
    return [f"-fplugin-arg-footprint-{name}={value}" for name, value in values.items()]


def best_seconds(programs: list[Path], size: int, rounds: int, core: int | None) -> list[float]:
    """The programs take turns, so that a slow spell of the machine hits them all."""
    times = [
        [float(run([str(program), str(size)], core).stdout) for program in programs]
        for _ in range(rounds)
    ]
    return [min(own) for own in zip(*times)]


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return int(text)


def add_common_options(parser: argparse.ArgumentParser, kernels: list[str]) -> None:
    parser.add_argument("--kernels", nargs="+", choices=KERNELS, default=kernels)
    add_build_options(parser)


def add_build_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rounds", type=positive, default=5, help="timed runs of each program")
    parser.add_argument("--clang", default=f"clang-{LLVM}")
    parser.add_argument(
        "--build", type=lambda text: Path(os.path.abspath(text)), default=HERE.parents[1] / "build"
    )
