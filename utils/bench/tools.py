"""Running programs, finding a build's parts, and the options that most commands share."""

import argparse
import functools
import json
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

HERE = Path(__file__).resolve().parent
LLVM = (HERE.parents[1] / "cmake/llvm-version").read_text().strip()
BESIDE = "~"  # ends the name of a route that another build of Footprint takes
LOSS = 0.95


class Failure(Exception):
    """One kernel has no result, and the others still run; or the command cannot start."""


@dataclass(frozen=True)
class Run:
    output: str
    messages: str
    seconds: float
    cpu_seconds: float
    megabytes: float

    @functools.cached_property
    def report(self) -> Json:
        return dict(json.loads(self.output))


def execute(*command: object, timeout: float = 3600) -> Run:
    words = [str(word) for word in command]
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(words, stdout=output, stderr=errors)
        timer = threading.Timer(timeout, process.kill)
        timer.daemon = True
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        timer.cancel()
        output.seek(0)
        errors.seek(0)
        printed, messages = (each.read().decode(errors="replace") for each in (output, errors))
    name = Path(words[0]).name
    if process.returncode and seconds >= timeout:
        raise Failure(f"{name} took over {timeout:g} s")
    if process.returncode:
        message = messages.strip().partition("\n")[0]
        raise Failure(f"{name} ended with status {process.returncode}: {message}")
    return Run(printed, messages, seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def pin_to_one_core(core: int | None = None) -> None:
    """Children inherit it."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0)) if core is None else core})


class Build:
    """A build folder of Footprint, or the prefix of an installation."""

    def __init__(self, folder: str) -> None:
        self.folder = Path(os.path.abspath(folder))
        self.command = self.folder / "bin/footprint"
        installed = self.folder / "lib/footprint/footprint.so"
        self.plugin = installed if installed.exists() else self.folder / "lib/footprint.so"

    def plugin_flags(self, settings: Sequence[str]) -> list[str]:
        """A setting is one of footprint's options, such as "fuse=off"."""
        return [f"-fplugin={self.plugin}", *(f"-fplugin-arg-footprint-{s}" for s in settings)]


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return int(text)


def add_build_options(parser: argparse.ArgumentParser) -> None:
    default = str(HERE.parents[1] / "build")
    parser.add_argument("--build", type=Build, default=default, metavar="DIR", help="of Footprint")
    parser.add_argument("--clang", default=f"clang-{LLVM}", metavar="PROGRAM")
    parser.add_argument("--timeout", type=float, default=600, help="seconds for each process")


def add_command_option(parser: argparse.ArgumentParser) -> None:
    default = str(HERE.parents[1] / "build/bin/footprint")
    parser.add_argument("--footprint", default=default, metavar="PROGRAM", help="the command")
