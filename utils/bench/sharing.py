"""What the benchmarks of shared caches have in common."""

import argparse
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from suite import Failure, Kernel, Run, find_kernels, measure

HERE = Path(__file__).resolve().parent
TIMEOUT = 1800


class Bench:
    """The kernels, and footprint with the options that every run gets."""

    def __init__(self, options: argparse.Namespace, flags: list[str], scratch: Path) -> None:
        self.options = options
        self.flags = flags
        self.scratch = scratch
        self.kernels = find_kernels(options.folders, options.function, options.exclude)
        self.cache = f"--cache=L2={options.cache}"

    def source(self, kernel: Kernel) -> str:
        return f"{kernel.path.absolute()}{':' + kernel.function if kernel.function else ''}"

    def run(self, command: str, *words: str) -> Run:
        line = [self.options.footprint, command, "--format=json", self.cache, *words]
        return measure([*line, "--", *self.flags], TIMEOUT)

    def profile(self, kernel: Kernel) -> str:
        """Build the file's function "kernel" into a program, and return the path of its profile."""
        program = str(self.scratch / str(self.kernels.index(kernel)))
        sources = [str(kernel.path), str(HERE / "sharing-main.c")]
        build = ["cc", "-O1", *self.flags, *sources, "-o", program]
        run = ["profile", self.cache, "-o", f"{program}.profile", "--", program]
        for words in (build, run):
            done = subprocess.run([self.options.footprint, *words], capture_output=True, text=True)
            if done.returncode:
                raise Failure(f"{words[0]}: {done.stderr.strip()}")
        return f"{program}.profile"


def make_parser(description: str | None, folder: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        usage="%(prog)s [OPTIONS] [FOLDER...] [-- CLANG-FLAGS]",
        description=description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("folders", nargs="*", type=Path, default=[HERE / folder], help=f"default: {folder}/")
    add("--function", metavar="GLOB", help="only functions that match, or start with, this")
    add("--exclude", action="append", default=[], metavar="GLOB", help="skip these files")
    add("--cache", default="192K:12:64", metavar="SIZE:WAYS:LINE", help="default: %(default)s")
    add("--profiles", action="store_true", help="also predict from a profile of each kernel()")
    add("--footprint", default=str(HERE.parent.parent / "build/bin/footprint"), metavar="PROGRAM")
    return parser


def main(parser: argparse.ArgumentParser, run: Callable[[Bench], bool]) -> int:
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    options = parser.parse_intermixed_args(words[:end])
    try:
        with TemporaryDirectory() as scratch:
            bench = Bench(options, words[end + 1 :], Path(scratch))
            if not bench.kernels:
                raise Failure("no kernel found")
            return 0 if run(bench) else 1
    except (OSError, Failure) as problem:
        print(f"{parser.prog}: {problem}", file=sys.stderr)
        return 2


def mean(values: Sequence[float]) -> float:
    return sum(values) / max(len(values), 1)
