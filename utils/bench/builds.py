"""The ways to build a program: -O3, Polly, the plugin, and footprint's rewritten source."""

import argparse
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from catalog import DRIVERS, Entry, Shape
from suite import Kernel
from tools import BESIDE, execute

BASELINE = "O3"
BUILDS = (BASELINE, "polly", "greedy", "plugin", "source")
NATIVE = "-march=native"
REMARKS = ["-g", "-Rpass=footprint"]


@dataclass
class Program:
    path: Path
    compile_seconds: float
    code: bytes
    messages: str
    runs: list[float] = field(default_factory=list)
    seconds: float = 0

    def tiles(self) -> str:
        """Those in the remarks, such as "i=32,j=256"."""
        tiles = re.search(r"tiled ([\w, ]+) by ([\d, ]*\d)", self.messages)
        sides = sorted(zip(tiles[1].split(", "), tiles[2].split(", "))) if tiles else []
        return ",".join(f"{loop}={size}" for loop, size in sides) or "none"


class Builder:
    """Builds one source in several ways, and links each with the same files."""

    def __init__(self, options: argparse.Namespace, source: Path, link: Sequence[object]) -> None:
        self.options, self.source, self.link = options, source.absolute(), link

    def build(
        self, way: str, flags: Sequence[str], settings: Sequence[str] = (), label: str = ""
    ) -> Program:
        """A setting is one of footprint's options. A label tells apart builds of one way."""
        options, source = self.options, self.source
        program = options.scratch / f"{source.stem}-{way}{label}"
        tool = options.beside if way.endswith(BESIDE) else options.build
        flags = ["-O3", f"-I{source.parent}", *flags]
        steps: list[list[object]] = []
        if way in ("polly", "greedy"):
            flags += ["-mllvm", "-polly"]
            flags += ["-mllvm", "-polly-loopfusion-greedy"] if way == "greedy" else []
        elif way.startswith("plugin"):
            flags += tool.plugin_flags(settings)
        elif way.startswith("source"):
            source = options.scratch / self.source.name
            own = [f"--{each}" for each in settings]
            steps.append([tool.command, "optimize", self.source, *own, "-o", source, "--", *flags])
        code = Path(f"{program}.o")
        steps.append([options.clang, *flags, "-c", source, "-o", code])
        runs = [execute(*step, timeout=options.timeout) for step in steps]
        execute(options.clang, "-O2", code, *self.link, "-lm", "-o", program)
        seconds, messages = sum(r.cpu_seconds for r in runs), "".join(r.messages for r in runs)
        return Program(program, seconds, code.read_bytes(), messages)


def compile_driver(name: str, entry: Entry, options: argparse.Namespace) -> Path:
    target: Path = options.scratch / f"{entry.name}-{name}.o"
    execute(options.clang, "-O2", *entry.driver_flags(), "-c", DRIVERS / f"{name}.c", "-o", target)
    return target


def once_arguments(entry: Entry, shape: Shape, is_packed: bool) -> list[object]:
    """A first call takes the page faults of a kernel's own scratch arrays."""
    return [*entry.arguments(shape), int(is_packed), int("scratch" in entry.tags)]


def as_program(
    kernel: Kernel, options: argparse.Namespace, link: Sequence[object]
) -> tuple[Builder, list[object]]:
    """Return its builder and its arguments. Ours get a main, and any other must have one."""
    if not kernel.entry:
        return Builder(options, kernel.path, link), []
    driver = compile_driver("once", kernel.entry, options)
    arguments = once_arguments(kernel.entry, kernel.shape, False)
    return Builder(options, kernel.path, [driver, *link]), arguments


def best_seconds(
    programs: Sequence[Program], entry: Entry, shape: Shape, rounds: int
) -> list[float]:
    """The programs take turns, so that a slow spell of the machine hits them all."""
    arguments = once_arguments(entry, shape, True)
    times = [
        [float(execute(each.path, *arguments).output.split()[0]) for each in programs]
        for _ in range(rounds)
    ]
    return [min(own) for own in zip(*times)]
