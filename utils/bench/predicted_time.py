"""Calibrates this machine, then compares predicted times with measured ones.

Each kernel runs again and again on data that lies in each cache level and in memory, on
one thread and on more. A measured time is the median of several visits' medians. Needs libomp.
"""

import argparse
import json
import math
import os
import statistics
from dataclasses import dataclass, field
from pathlib import Path

from catalog import DRIVERS, Entry, select
from suite import Table
from tools import Failure, Json, add_build_options, execute, positive

CORE_BOUNDS = ("arithmetic", "dependences", "fork-join")


@dataclass
class Case:
    kernel: Entry
    level: str
    threads: int
    n: int
    predicted: float = 0
    bound: str = ""
    visits: list[float] = field(default_factory=list)

    def error(self) -> float:
        return self.predicted / statistics.median(self.visits) - 1


def footprints(machine: Json, threads: int) -> dict[str, float]:
    """Bytes for all threads. They are not sizes that calibration measures."""
    sizes: dict[str, float] = {}
    for cache in machine["caches"]:
        whole = cache["bytes"] * math.ceil(threads / cache["shared_by"])
        sizes[cache["name"]] = whole * (0.3 if sizes else 0.6)
    return {**sizes, "memory": 5 * whole}


def list_cases(entry: Entry, machine: Json, options: argparse.Namespace) -> list[Case]:
    swept = [array for array in entry.arrays if "n" in array.extents]
    rank = len(swept[0].extents)
    return [
        Case(entry, level, threads, int((size / 8 / len(swept)) ** (1 / rank)) // 8 * 8)
        for threads in options.threads
        for level, size in footprints(machine, threads).items()
    ]


def program(entry: Entry, is_serial: bool, options: argparse.Namespace) -> str:
    return f"{options.scratch}/{entry.name}-{'serial' if is_serial else 'threads'}"


def compile_kernel(entry: Entry, machine: Json, options: argparse.Namespace) -> None:
    """One thread runs without OpenMP's run-time, as the model's one thread does."""
    width = f"-mprefer-vector-width={8 * machine['calibration']['vector_bytes']}"
    for is_serial in {threads == 1 for threads in options.threads}:
        openmp = "-fopenmp-simd" if is_serial else "-fopenmp"
        compiler = [options.clang, "-O3", "-march=native", width, openmp]
        target = program(entry, is_serial, options)
        execute(*compiler, "-c", entry.path, "-o", f"{target}.o")
        driver = [*entry.driver_flags(), DRIVERS / "steady.c", "-O1"]
        execute(*compiler, *driver, f"{target}.o", "-o", target)


def visit(case: Case, options: argparse.Namespace) -> None:
    os.environ.update(OMP_NUM_THREADS=str(case.threads), OMP_PLACES="cores", OMP_PROC_BIND="close")
    command = [program(case.kernel, case.threads == 1, options), *case.kernel.arguments((case.n,))]
    samples = execute(*command, options.seconds, timeout=options.timeout).output.split()
    case.visits.append(statistics.median(map(float, samples)))


def predict(case: Case, machine: Path, options: argparse.Namespace) -> None:
    command = [options.build.command, "analyze", case.kernel.path, "--format=json"]
    command += [f"--machine={machine}", f"--param=n={case.n}", f"--threads={case.threads}"]
    regions = execute(*command, timeout=options.timeout).report["regions"]
    if len(regions) != 1 or "time" not in regions[0]:
        raise Failure(f"{case.kernel.name}: expected one region with a time")
    warm = regions[0]["time"]["teams"][-1]["warm"]
    case.predicted, case.bound = warm["seconds"], warm["bound"]


def summarize(label: str, cases: list[Case]) -> None:
    errors = sorted(abs(case.error()) for case in cases)
    if errors:
        within = sum(error < 0.25 for error in errors)
        print(
            f"{label}: median error {statistics.median(errors):.1%}, worst {errors[-1]:.0%}, "
            f"{within} of {len(errors)} within 25%"
        )


def report(cases: list[Case]) -> None:
    headings = ("data in", "threads", "n", "predicted us", "measured us", "error", " limited by")
    table = Table([case.kernel for case in cases], *headings)
    for case in cases:
        times = (f"{1e6 * each:.4g}" for each in (case.predicted, statistics.median(case.visits)))
        sizes = (case.level, str(case.threads), str(case.n))
        table.row(case.kernel.name, *sizes, *times, f"{case.error():+.0%}", case.bound)
    print()
    for level in dict.fromkeys(case.level for case in cases):
        summarize(f"data in {level}", [case for case in cases if case.level == level])
    for threads in dict.fromkeys(case.threads for case in cases):
        summarize(f"threads: {threads}", [case for case in cases if case.threads == threads])
    summarize("limited by data", [case for case in cases if case.bound not in CORE_BOUNDS])
    summarize("all", cases)


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("kernels", nargs="*", metavar="GLOB", help="of names (default: all)")
    add("--threads", type=positive, nargs="+", default=[1, 2])
    add("--visits", type=positive, default=3, help="of each case")
    add("--seconds", type=float, default=0.05, help="of each visit")
    add("--keep", type=Path, help="write the machine file here")
    add_build_options(parser)


def run(options: argparse.Namespace) -> bool:
    entries = select("time", options.kernels)
    if max(options.threads) > len(os.sched_getaffinity(0)):
        raise Failure("it needs a processor for each thread")
    path = options.keep or options.scratch / "machine.json"
    calibrate = ["machine", "--calibrate", f"--threads={max(options.threads)}", "-o", path]
    execute(options.build.command, *calibrate, timeout=options.timeout)
    machine = json.loads(path.read_text())
    cases = [case for entry in entries for case in list_cases(entry, machine, options)]
    for entry in entries:
        compile_kernel(entry, machine, options)
    for _ in range(options.visits):
        for case in cases:
            visit(case, options)
    for case in cases:
        predict(case, path, options)
    report(cases)
    return True
