"""Times 'footprint profile' beside Cachegrind, and compares sampled miss ratios with exact ones.

Cachegrind runs the plain -O2 build of each program. Times are on the clock, for whole commands.
A program's last argument is the number of rounds that it is to run.
"""

import argparse
from pathlib import Path

from suite import Kernel, Table, add_kernel_options, choose_kernels
from tools import Failure, add_build_options, execute, positive

MODES = ("exact", "approximate", "sampled")
SIMULATED = ["--cache=L1=32K:8", "--cache=L2=1M:8", "--cache=L3=32M:16"]
CURVE = [[f"--cache={2**k}K={2**k}K:full" for k in sizes] for sizes in (range(2, 9), range(9, 16))]
CACHEGRIND = ["valgrind", "--tool=cachegrind", "--cache-sim=yes", "--D1=32768,8,64",
              "--LL=33554432,16,64", "--cachegrind-out-file=/dev/null"]


def miss_ratios(tool: Path, profile: Path) -> tuple[int, dict[str, float]]:
    """Return the accesses, and the ratios of the simulated caches and along the curve."""
    reports = [execute(tool, "report", profile, "--format=json", *caches).report
               for caches in (SIMULATED, *CURVE)]
    accesses = reports[0]["accesses"]
    return accesses, {cache["name"]: cache["misses"] / accesses
                      for report in reports for cache in report["caches"]}


def compare(kernel: Kernel, options: argparse.Namespace) -> list[str]:
    tool, folder, arguments = options.build.command, options.scratch, [*kernel.shape, options.rounds]
    execute(options.clang, "-O2", kernel.path, "-o", folder / "plain")
    theirs = execute(*CACHEGRIND, folder / "plain", *arguments, timeout=options.timeout)
    speeds = []
    for mode in MODES:
        ours = execute(tool, "profile", f"--mode={mode}", *SIMULATED, "-o", folder / mode, "--",
                       folder / "profiled", *arguments, timeout=options.timeout)
        if ours.output != theirs.output:
            raise Failure(f"the output changed in {mode} mode")
        clock, processors = theirs.seconds / ours.seconds, theirs.seconds / ours.cpu_seconds
        speeds.append(f"{clock:.1f}x ({processors:.1f})")
    accesses, exact = miss_ratios(tool, folder / "exact")
    sampled = miss_ratios(tool, folder / "sampled")[1]
    errors = sorted(((abs(sampled[name] - exact[name]), name) for name in exact), reverse=True)
    return [f"{accesses / 1e6:.0f}", f"{theirs.seconds:.2f}", *speeds,
            *(f"{error:.4f} at {name}" for error, name in errors[:2])]


def memory(kernel: Kernel, options: argparse.Namespace) -> list[str]:
    """Accesses and peak memory in exact mode, for a run and for one ten times as long."""
    tool, folder, cells = options.build.command, options.scratch, []
    for rounds in (options.rounds, 10 * options.rounds):
        done = execute(tool, "profile", *SIMULATED, "-o", folder / "exact", "--",
                       folder / "profiled", *kernel.shape, rounds, timeout=options.timeout)
        cells += [f"{miss_ratios(tool, folder / 'exact')[0] / 1e6:.0f}", f"{done.megabytes:.0f}"]
    return cells


def add_options(parser: argparse.ArgumentParser) -> None:
    add_kernel_options(parser)
    add_build_options(parser)
    parser.set_defaults(timeout=3600)
    parser.add_argument("--rounds", type=positive, default=10)
    parser.add_argument("--memory", action="store_true", help="measure memory against run length")


def run(options: argparse.Namespace) -> bool:
    kernels = choose_kernels(options, "profiler")
    speeds = ["Cachegrind s", *(f"{m} (CPU)" for m in MODES), "worst sampling error", "second worst"]
    table = Table(kernels, "M accesses", *(["MB", "M accesses", "MB"] if options.memory else speeds))
    for kernel in kernels:
        try:
            profiled = options.scratch / "profiled"
            execute(options.build.command, "cc", "-O2", kernel.path, "-o", profiled)
            table.row(kernel.name, *(memory if options.memory else compare)(kernel, options))
        except Failure as failure:
            table.fail(kernel, failure)
    return not table.failures
