"""Simulates the memory traffic of each build of kernels that memory bounds, beside the prediction.

Callgrind counts the lines that a 2 MiB cache fetches and writes back in the last call of "kernel".
Ours run on a sixteenth of the data that they are timed with, which is still many times that cache.
"""

import argparse
import re
import statistics

from builds import BASELINE, BUILDS, Program, as_program
from suite import Kernel, Table, add_kernel_options, choose_kernels
from tools import Failure, add_build_options, execute

LINE = 64
CACHES = ["cache=L1=32K:8", "cache=L2=256K:8", "cache=L3=2M:16"]
SIMULATOR = ["valgrind", "--tool=callgrind", "--simulate-wb=yes", "--zero-before=kernel"]
SIMULATOR += ["--toggle-collect=kernel", f"--D1=32768,8,{LINE}", f"--LL=2097152,16,{LINE}"]
EVENTS = ("DLmr", "DLmw", "DLdmr", "DLdmw")
# Valgrind has no AVX-512, and the plugin needs debug information for the names of sizes.
FLAGS = ["-march=x86-64-v3", "-gdwarf-4", "-Rpass=footprint"]
SIZE = r"(?:about )?([\d.]+) ([KMG])iB"
CHANGES = {
    "plugin": re.compile(f"data moved falls from {SIZE} to {SIZE}"),
    "source": re.compile(f"memory traffic: {SIZE} before, {SIZE} after"),
}


def simulate(each: Program, arguments: list[object], timeout: float) -> tuple[int, str]:
    """Return the bytes, and the checksum that the program printed."""
    profile = each.path.with_suffix(".out")
    command = [*SIMULATOR, f"--callgrind-out-file={profile}", each.path, *arguments]
    printed = execute(*command, timeout=timeout)
    fields = dict(re.findall(r"^(events|totals): (.*)", profile.read_text(), re.MULTILINE))
    totals = dict(zip(fields["events"].split(), fields["totals"].split()))
    return LINE * sum(int(totals.get(event, 0)) for event in EVENTS), printed.output.split()[1]


def analyze(kernel: Kernel, settings: list[str], options: argparse.Namespace) -> int:
    """Return the original's predicted bytes, which are 0 unless it is affine."""
    command = [options.build.command, "analyze", kernel.path, "--format=json", "--function=kernel"]
    command += [*(f"--{each}" for each in settings), "--", *FLAGS, *options.flags]
    regions = execute(*command, timeout=options.timeout).report["regions"]
    last = [region["caches"][-1] for region in regions]
    return LINE * sum(int(cache["misses"]) + int(cache["write_backs"]) for cache in last)


def saving(name: str, messages: str) -> float:
    def size(number: str, unit: str) -> float:
        return float(number) * (1 << 10 * ("KMG".index(unit) + 1))

    return sum(size(*each[:2]) - size(*each[2:]) for each in CHANGES[name].findall(messages))


def measure(kernel: Kernel, options: argparse.Namespace, table: Table) -> dict[str, float]:
    """Print a row, and return each build's share of the traffic of -O3."""
    settings = [*CACHES, *(kernel.entry.settings(kernel.shape) if kernel.entry else [])]
    before = analyze(kernel, settings, options)
    builder, arguments = as_program(kernel, options, [])
    builds = {name: builder.build(name, [*FLAGS, *options.flags], settings) for name in BUILDS}
    results = {name: simulate(each, arguments, options.timeout) for name, each in builds.items()}
    if len({checksum for _, checksum in results.values()}) > 1:
        raise Failure("the builds print different results")
    shares = {name: moved / results[BASELINE][0] for name, (moved, _) in results.items()}
    errors = [
        f"{(before - saving(name, builds[name].messages)) / results[name][0] - 1:+.1%}"
        if before
        else "not affine"
        for name in CHANGES
    ]
    cells = [f"{shares[name]:.2f}" for name in BUILDS[1:]]
    table.row(kernel.name, f"{results[BASELINE][0] / (1 << 20):.1f}", *cells, *errors)
    return shares


def add_options(parser: argparse.ArgumentParser) -> None:
    add_kernel_options(parser)
    add_build_options(parser)


def run(options: argparse.Namespace) -> bool:
    kernels = choose_kernels(options, "traffic")
    table = Table(kernels, "O3 MiB", *BUILDS[1:], *(f"{name} error" for name in CHANGES))
    rows = []
    for kernel in kernels:
        try:
            rows.append(measure(kernel, options, table))
        except Failure as failure:
            table.fail(kernel, failure)
    if rows:
        means = [statistics.geometric_mean(row[name] for row in rows) for name in BUILDS[1:]]
        table.row("geomean", "", *(f"{mean:.2f}" for mean in means))
    return not table.failures
