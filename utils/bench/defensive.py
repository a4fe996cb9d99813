"""Compares the plugin's solo and defensive tiles, alone and beside a streaming program.

"simulated" runs the compiled kernels' loads and stores through two simulated cores.
"real" times them on two cores of this machine.
"""

import argparse
import json
import os
import subprocess
from pathlib import Path

from builds import NATIVE, REMARKS, Builder, best_seconds, compile_driver
from catalog import DRIVERS, Entry, select
from tools import Failure, add_build_options, execute, pin_to_one_core, positive

DEFAULT_KERNELS = ["distances", "product", "product-triangular"]
# Only 8-byte accesses have a hook: any that escaped it would fail to link.
TRACING = [
    "-fsanitize-coverage=func,trace-loads,trace-stores",
    *("-mllvm", "-force-vector-width=1", "-mllvm", "-force-vector-interleave=1"),
    *("-fno-slp-vectorize", "-fno-builtin-memcpy", "-fno-builtin-memmove", "-fno-builtin-memset"),
]


def describe_machine(is_inclusive: bool, options: argparse.Namespace, path: Path) -> None:
    private = {"name": "L1", "bytes": options.private * 1024, "line_bytes": 64, "ways": 8}
    shared = {"name": "L2", "bytes": options.shared * 1024, "line_bytes": 64, "ways": 16}
    shared |= {"shared_by": 2, "inclusive": is_inclusive}
    path.write_text(json.dumps({"version": 1, "caches": [private, shared]}))


def simulate(entries: list[Entry], options: argparse.Namespace) -> None:
    machine = options.scratch / "machine.json"
    hierarchy = compile_driver("hierarchy", entries[0], options)
    drivers = [compile_driver("traced", entry, options) for entry in entries]
    row = "{:<19}{:<14}{:>3}  {:<19}" + "{:>10}" * 6
    print(f"{'':57}{'alone':^30}{'beside the stream':^30}".rstrip())
    headings = ["L1 misses", "L2 misses", "victims"] * 2
    print(row.format("kernel", "shared cache", "G", "tiles", *headings))
    for is_inclusive in (True, False):
        describe_machine(is_inclusive, options, machine)
        kind = "inclusive" if is_inclusive else "non-inclusive"
        caches = [options.private * 1024, options.shared * 1024, int(is_inclusive), options.pace]
        for entry, driver in zip(entries, drivers):
            shape = entry.cube(options.size or 400)
            builder = Builder(options, entry.path, [driver, hierarchy])
            for level in options.levels:
                settings = [f"machine={machine}", f"defensiveness={level}", *entry.settings(shape)]
                program = builder.build("plugin", [*TRACING, *REMARKS], settings)
                output = execute(program.path, *entry.arguments(shape), *caches).output
                counts = [count for line in output.splitlines() for count in line.split()[1:]]
                print(row.format(entry.name, kind, level, program.tiles(), *counts), flush=True)


def corun(entry: Entry, streamer: list[str], options: argparse.Namespace) -> None:
    builder = Builder(options, entry.path, [compile_driver("once", entry, options)])
    flags, shape = [NATIVE, *REMARKS], entry.cube(options.size or 1500)
    programs = [builder.build("plugin", flags, [f"defensiveness={g}"], g) for g in options.levels]
    alone = best_seconds(programs, entry, shape, options.rounds)
    with subprocess.Popen(streamer, stdout=subprocess.PIPE) as stream:
        try:
            assert stream.stdout is not None
            stream.stdout.read()
            beside = best_seconds(programs, entry, shape, options.rounds)
            if stream.poll() is not None:
                raise Failure("the streaming program ended early")
        finally:
            stream.kill()
    for level, program, first, second in zip(options.levels, programs, alone, beside):
        print(f"{entry.name:<19}{level:>3}  {program.tiles():<19}{first:>10.4f}{second:>12.4f}")


def measure(entries: list[Entry], options: argparse.Namespace) -> None:
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        raise Failure("a real co-run needs two cores")
    pin_to_one_core(cores[0])
    stream = options.scratch / "stream"
    execute(options.clang, "-O2", DRIVERS / "stream.c", "-o", stream)
    print(f"{'kernel':<19}{'G':>3}  {'tiles':<19}{'alone (s)':>10}{'beside (s)':>12}")
    for entry in entries:
        corun(entry, ["taskset", "-c", str(cores[-1]), str(stream)], options)


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("mode", choices=["simulated", "real"])
    add("kernels", nargs="*", default=DEFAULT_KERNELS, metavar="GLOB", help="among those of tiles")
    add("--levels", nargs="+", default=["1", "4", "16"], metavar="G")
    add("--size", type=positive, help="of every loop (default: 400 simulated, 1500 real)")
    add("--private", type=positive, default=32, metavar="KIB")
    add("--shared", type=positive, default=512, metavar="KIB")
    add("--pace", type=positive, default=8, help="accesses for each streamed line")
    add("--rounds", type=positive, default=5, help="timed runs of each program")
    add_build_options(parser)


def run(options: argparse.Namespace) -> bool:
    (simulate if options.mode == "simulated" else measure)(select("tiles", options.kernels), options)
    return True
