"""What the benchmarks of shared caches have in common."""

import argparse
from collections.abc import Sequence

from suite import Kernel, add_kernel_options, choose_kernels
from tools import Run, add_command_option, execute

MAIN = "void kernel(void);\nint main(void) { kernel(); }\n"


class Bench:
    """The kernels, and footprint with the options that every run gets."""

    def __init__(self, options: argparse.Namespace, use: str) -> None:
        self.options = options
        self.kernels = choose_kernels(options, use, fix_sizes=True)
        self.cache = f"--cache=L2={options.cache}"

    def source(self, kernel: Kernel) -> str:
        return f"{kernel.path.absolute()}{':' + kernel.function if kernel.function else ''}"

    def run(self, command: str, *words: str) -> Run:
        line = [self.options.footprint, command, "--format=json", self.cache, *words]
        return execute(*line, "--", *self.options.flags)

    def profile(self, kernel: Kernel) -> str:
        """Build the file's function "kernel" into a program, and return the path of its profile."""
        tool, scratch = self.options.footprint, self.options.scratch
        program, main = scratch / str(self.kernels.index(kernel)), scratch / "main.c"
        main.write_text(MAIN)
        execute(tool, "cc", "-O1", *self.options.flags, kernel.path, main, "-o", program)
        execute(tool, "profile", self.cache, "-o", f"{program}.profile", "--", program)
        return f"{program}.profile"


def add_sharing_options(parser: argparse.ArgumentParser) -> None:
    add_kernel_options(parser, has_functions=True)
    add_command_option(parser)
    add = parser.add_argument
    add("--cache", default="192K:12:64", metavar="SIZE:WAYS:LINE", help="default: %(default)s")
    add("--profiles", action="store_true", help="also predict from a profile of each kernel()")


def mean(values: Sequence[float]) -> float:
    return sum(values) / max(len(values), 1)
