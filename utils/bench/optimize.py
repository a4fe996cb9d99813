"""Times programs built by -O3, by Polly, by the plugin and from footprint's rewritten source.

A program is a C file with a main that prints its kernel's seconds first. Whatever else
it prints must be the same for all builds. The exit status is 1 if a build fails or prints
something else. The build "greedy" is Polly with its greedy fusion. Those of --beside end in "~".

A build's time is that of its fastest run. Kernels under a millisecond are averaged instead,
and run for up to ten times --seconds, until each mean has a standard error of 1%.
A build whose object file equals that of -O3 shares its runs. It shows as "same", and counts as 1.
"""

import argparse
import statistics
import time

from builds import BASELINE, BUILDS, NATIVE, Program, as_program
from samples import estimate, is_settled
from suite import Kernel, Table, add_kernel_options, choose_kernels
from tools import BESIDE, LOSS, Build, Failure, add_build_options, execute, pin_to_one_core

Builds = dict[str, Program]

PATIENCE = 10


def time_builds(builds: Builds, arguments: list[object], options: argparse.Namespace) -> None:
    """The builds take turns, so that a slow spell of the machine hits them all."""
    for each in builds.values():
        if each.code == builds[BASELINE].code:
            each.runs = builds[BASELINE].runs
    start, outputs = time.monotonic(), {}
    while True:
        for name, each in builds.items():
            printed = execute(each.path, *arguments, timeout=options.timeout).output
            seconds, *rest = printed.split() or [""]
            try:
                each.runs.append(float(seconds))
            except ValueError as problem:
                raise Failure(f"{name} printed '{seconds}', not its seconds") from problem
            outputs[name] = " ".join(rest)
            if outputs[name] != outputs[BASELINE]:
                raise Failure(f"{name} printed '{outputs[name]}', not '{outputs[BASELINE]}'")
        elapsed = time.monotonic() - start
        if elapsed >= PATIENCE * options.seconds or (
            elapsed >= options.seconds and is_settled([each.runs for each in builds.values()])
        ):
            break
    for each, own in zip(builds.values(), estimate([each.runs for each in builds.values()])):
        each.seconds = own
    if not all(each.seconds > 0 for each in builds.values()):
        raise Failure("too short for its own clock")


def summarize(results: dict[str, Builds], names: list[str]) -> None:
    base_compile = sum(builds[BASELINE].compile_seconds for builds in results.values())
    print(f"\n{BASELINE}: {len(results)} programs compile in {base_compile:.1f} s")
    for name in names:
        gains = {k: builds[BASELINE].seconds / builds[name].seconds for k, builds in results.items()}
        worst = min(gains, key=gains.__getitem__)
        added = sum(builds[name].compile_seconds for builds in results.values()) - base_compile
        print(
            f"{name}: geomean {statistics.geometric_mean(gains.values()):.2f}, "
            f"{sum(gain < LOSS for gain in gains.values())} below {LOSS} "
            f"(worst {worst}, {gains[worst]:.2f}), adds {added:.1f} s of compile time"
        )


def speed_up(each: Program, baseline: Program) -> str:
    return "same" if each.code == baseline.code else f"{baseline.seconds / each.seconds:.2f}"


def measure(kernel: Kernel, names: list[str], options: argparse.Namespace) -> Builds:
    link = [f"-I{kernel.path.parent}", *options.flags, *options.link]
    builder, arguments = as_program(kernel, options, link)
    flags = [NATIVE, *options.flags]
    builds = {name: builder.build(name, flags, options.option) for name in (BASELINE, *names)}
    time_builds(builds, arguments, options)
    return builds


def add_options(parser: argparse.ArgumentParser) -> None:
    add_kernel_options(parser)
    add_build_options(parser)
    add = parser.add_argument
    add("--link", action="append", default=[], metavar="FILE", help="link every program with this")
    add("--builds", default="polly,plugin,source", help="(default: %(default)s) or greedy")
    add("--beside", type=Build, metavar="DIR", help="add another build's plugin and source")
    add("--option", action="append", default=[], help="for footprint, such as fuse=off")
    add("--seconds", type=float, default=2, help="repeat a program's runs for so long (default: 2)")
    add("--core", type=int, help="run on this one")


def run(options: argparse.Namespace) -> bool:
    if unknown := set(options.builds.split(",")) - set(BUILDS):
        raise Failure(f"unknown build '{unknown.pop()}': choose from {', '.join(BUILDS)}")
    names = [name for name in BUILDS[1:] if name in options.builds.split(",")]
    names += [name + BESIDE for name in ("plugin", "source") if options.beside and name in names]
    kernels = choose_kernels(options, "optimize")
    pin_to_one_core(options.core)
    table, results = Table(kernels, " O3 seconds", *names), {}
    for kernel in kernels:
        try:
            results[kernel.name] = builds = measure(kernel, names, options)
            gains = (speed_up(builds[name], builds[BASELINE]) for name in names)
            table.row(kernel.name, f"{builds[BASELINE].seconds:.8f}", *gains)
        except Failure as failure:
            table.fail(kernel, failure)
    if results:
        summarize(results, names)
    return not table.failures
