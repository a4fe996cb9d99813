"""Choosing kernels, ours or those in any folder, running footprint on them, and tables."""

import argparse
import fnmatch
import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from catalog import COMMENT, Entry, Shape, select
from tools import Failure, Json, Run, execute

# A name, its parameters with up to two inner levels of parentheses, and a body.
DEFINITION = re.compile(r"\b(\w+)\s*\((?:[^(){};]|\((?:[^(){};]|\([^(){};]*\))*\))*\)\s*\{")
KEYWORDS = {"if", "for", "while", "switch"}


@dataclass(frozen=True)
class Kernel:
    name: str
    path: Path
    function: str | None = None
    entry: Entry | None = None
    shape: Shape = ()


@dataclass(frozen=True)
class Level:
    """The counts of one cache, summed over a kernel's regions."""

    label: str
    misses: int
    compulsory: int
    write_backs: int
    error: float
    write_back_error: float
    miss_range: tuple[int, int]
    write_back_range: tuple[int, int]
    ways: int
    exact: bool


@dataclass(frozen=True)
class Footprint:
    """The command, with the compiler flags and sizes that every kernel gets."""

    program: str
    flags: tuple[str, ...]
    params: tuple[str, ...]
    timeout: float

    def arguments(self, kernel: Kernel, options: Sequence[str]) -> list[str]:
        function = [f"--function={kernel.function}"] if kernel.function else []
        params = [f"--param={param}" for param in self.params]
        return ["--format=json", *function, *params, *options, "--", *self.flags]

    def run(self, command: str, kernel: Kernel, options: Sequence[str]) -> Run:
        path, arguments = kernel.path.absolute(), self.arguments(kernel, options)
        run = execute(self.program, command, path, *arguments, timeout=self.timeout)
        if not run.report["regions"]:
            reasons = [skipped["reason"] for skipped in run.report["skipped"]]
            raise Failure(f"no region: {reasons[0] if reasons else 'no loops'}")
        return run

    def sizes(self, kernel: Kernel) -> Json:
        """The value, or None, of each parameter of the kernel's regions."""
        regions = self.run("analyze", kernel, ["--cache=L1=32K:full"]).report["regions"]
        return {name: value for region in regions for name, value in region["parameters"].items()}

    def suited_to(self, kernel: Kernel) -> "Footprint":
        """Without the sizes that this kernel lacks, which footprint would refuse."""
        known = replace(self, params=()).sizes(kernel) if self.params else {}
        return replace(self, params=tuple(p for p in self.params if p.partition("=")[0] in known))


def functions_in(path: Path, pattern: str) -> list[str]:
    """The functions that the file defines and that match the glob, or start with the prefix."""
    glob = pattern if re.search(r"[*?[]", pattern) else pattern + "*"
    code = COMMENT.sub(" ", path.read_text(errors="replace"))
    return fnmatch.filter(sorted(set(DEFINITION.findall(code)) - KEYWORDS), glob)


def find_kernels(
    roots: Sequence[Path], function: str | None, excluded: Sequence[str]
) -> list[Kernel]:
    """A kernel is a C file or, given a pattern, each function that matches it."""
    paths: set[Path] = set()
    for root in roots:
        for path in root.rglob("*.c") if root.is_dir() else [root]:
            relative = path.relative_to(root)
            if not any(
                part.match(glob) for part in (relative, *relative.parents) for glob in excluded
            ):
                paths.add(path)
    stems = Counter(path.stem for path in paths)
    kernels = []
    for path in paths:
        name = path.stem if stems[path.stem] == 1 else str(path.with_suffix(""))
        if function:
            found = functions_in(path, function)
            kernels += [Kernel(name if len(found) == 1 else f"{name}:{f}", path, f) for f in found]
        else:
            kernels.append(Kernel(name, path))
    return sorted(kernels, key=lambda kernel: kernel.name)


def add_kernel_options(parser: argparse.ArgumentParser, has_functions: bool = False) -> None:
    add = parser.add_argument
    add("kernels", nargs="*", metavar="KERNELS",
        help="a folder, searched recursively, a file, or a glob of our names and tags (default: ours)")
    add("--exclude", action="append", default=[], metavar="GLOB", help="skip these")
    parser.set_defaults(function=None)
    if has_functions:
        add("--function", metavar="GLOB", help="only functions that match, or start with, this")


def choose_kernels(options: argparse.Namespace, use: str, fix_sizes: bool = False) -> list[Kernel]:
    """Ours come with their shape for this use, which can be written into a copy of each."""
    paths = [word for word in options.kernels if "/" in word or Path(word).exists()]
    globs = [word for word in options.kernels if word not in paths]
    if missing := [path for path in paths if not Path(path).exists()]:
        raise Failure(f"no such folder: {missing[0]}")
    kernels = find_kernels([Path(path) for path in paths], options.function, options.exclude)
    for entry in select(use, globs) if globs or not paths else []:
        path, shape = entry.path, next(iter(entry.shapes(use)), ())
        if fix_sizes and shape:
            path = options.scratch / path.name
            path.write_text(entry.with_fixed_sizes(shape))
        if not entry.matches(options.exclude):
            kernels.append(Kernel(entry.name, path, None, entry, shape))
    if not kernels:
        raise Failure("no kernel found")
    return kernels


def random_kernels(generator: str, count: int, folder: Path) -> list[Kernel]:
    """Write the nests of the first seeds, each with sizes that give it up to a million trips."""
    kernels = []
    for seed in range(1, count + 1):
        path = folder / f"random-{seed}.c"
        text = execute(generator, seed).output.partition("#include")[0]
        limit = 96 if "int k" in text else 640
        n, m = (limit // 2 + random.Random(2 * seed + i).randrange(limit // 2 + 1) for i in (0, 1))
        # Every fourth has rows of a power of two, or near one, which conflict most.
        if seed % 4 == 0:
            n = m = (1 << limit.bit_length() - 1) - seed // 4 % 2
        sizes = f"enum {{ n = {n}, m = {m} }};\nvoid kernel("
        path.write_text(text.replace("void kernel(int n, int m, ", sizes))
        kernels.append(Kernel(path.stem, path))
    return kernels


def accesses(report: Json) -> int:
    for region in report["regions"]:
        if "accesses" not in region or not region.get("caches"):
            raise Failure(f"no counts for the region at line {region['line']}")
    return sum(int(region["accesses"]) for region in report["regions"])


def interval(caches: Sequence[Json], count: str, error: str) -> tuple[int, int]:
    """The least and the most that the sum of a count can be."""
    ends = [
        (
            int(cache.get(f"{count}_low", int(cache[count]) - int(cache.get(error, 0)))),
            int(cache.get(f"{count}_high", int(cache[count]) + int(cache.get(error, 0)))),
        )
        for cache in caches
    ]
    return sum(low for low, _ in ends), sum(high for _, high in ends)


def levels(report: Json) -> list[Level]:
    accesses(report)
    return [
        Level(
            label=caches[0]["name"],
            misses=sum(int(cache["misses"]) for cache in caches),
            compulsory=sum(int(cache["compulsory"]) for cache in caches),
            write_backs=sum(int(cache["write_backs"]) for cache in caches),
            error=sum(float(cache.get("error", 0)) for cache in caches),
            write_back_error=sum(float(cache.get("write_backs_error", 0)) for cache in caches),
            miss_range=interval(caches, "misses", "error"),
            write_back_range=interval(caches, "write_backs", "write_backs_error"),
            ways=int(caches[0]["ways"]),
            exact=all(cache["exact"] for cache in caches),
        )
        for caches in zip(*(region["caches"] for region in report["regions"]))
    ]


def relative(value: float, truth: float) -> float:
    return (value - truth) / max(truth, 1)


class Table:
    """Prints each row as it comes, since a run can take minutes."""

    def __init__(self, kernels: Sequence[Kernel | Entry], *headings: str) -> None:
        self.name_width = max(len("kernel"), *(len(kernel.name) for kernel in kernels))
        self.widths = [max(len(heading), 9) for heading in headings]
        self.failures = 0
        self.row("kernel", *headings)

    def row(self, name: str, *cells: str) -> None:
        padded = (cell.rjust(width) for cell, width in zip(cells, self.widths))
        print(name.ljust(self.name_width), *padded, sep="  ", flush=True)

    def fail(self, kernel: Kernel, failure: Failure) -> None:
        self.failures += 1
        self.row(kernel.name, f"FAILED: {failure}")
