"""Measures footprint's miss predictions on folders of C kernels.

  accuracy  analyze against simulate (the default)
  speed     time and peak memory of whole analyze processes, on one core
  scaling   how that time changes with the sizes

The mode comes first. The exit status is 1 if a kernel fails, or a number that should be exact is not.
"""

import argparse
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

from accuracy import accuracy
from suite import Footprint, add_kernel_options, choose_kernels, random_kernels
from timing import read_reference, scaling, speed
from tools import Failure, add_command_option, positive

MODES = ("accuracy", "speed", "scaling")
FULL, EIGHT_WAY = "32K:full,512K:full", "32K:8,512K:8"


def caches(text: str) -> list[str]:
    """Each level is named after its geometry, which then labels its rows."""
    return [f"--cache={level if '=' in level else f'{level}={level}'}" for level in text.split(",")]


def add_options(parser: argparse.ArgumentParser) -> None:
    add_kernel_options(parser, has_functions=True)
    add_command_option(parser)
    add = parser.add_argument
    add("-I", action="append", default=[], metavar="DIR", help="search DIR for headers")
    add("-D", action="append", default=[], metavar="NAME[=VALUE]", help="define a macro")
    add("--param", action="append", default=[], metavar="NAME=N", help="for kernels that have it")
    add("--caches", action="append", dest="machines", type=caches, metavar="SIZE:WAYS,...",
        help=f"the levels of one machine (default: {FULL}, and for accuracy also {EIGHT_WAY})")
    add("--machine", action="append", dest="machines", type=lambda name: [f"--machine={name}"],
        metavar="FILE|PRESET", help="a machine description")
    add("--beside", metavar="PROGRAM", help="accuracy, speed: measure another build too")
    add("--random", type=positive, metavar="N",
        help="add the nests of seeds 1 to N, from the random-nest beside the command")
    add("--timeout", type=positive, default=600, help="seconds for each process")
    add("--store", type=Path, metavar="DIR",
        help="accuracy: keep simulate's and the other build's results here, and reuse them")
    add("--repeat", type=positive, default=1, metavar="N", help="speed, scaling: the best of N runs")
    add("--reference", type=Path, metavar="TSV", help="speed: another tool's times and counts")
    add("--against", type=shlex.split, metavar="FLAGS",
        help="scaling: the second run's flags in place of -D, as in --against=-DN=5000")
    add("--against-param", action="append", metavar="NAME=N", help="scaling: the second run's sizes")
    add("--factor", type=positive, metavar="N",
        help="scaling: multiply every size of the second run (default: 10, without --against...)")


def run(options: argparse.Namespace) -> bool:
    mode = options.kernels.pop(0) if options.kernels and options.kernels[0] in MODES else MODES[0]
    if not (program := shutil.which(options.footprint)):
        raise Failure(f"cannot run {options.footprint}: build it, or give --footprint")
    is_only_random = options.random and not options.kernels
    kernels = [] if is_only_random else choose_kernels(options, "predict", fix_sizes=True)
    generator = str(Path(program).with_name("random-nest"))
    kernels += random_kernels(generator, options.random or 0, options.scratch)
    common = (*(f"-I{folder}" for folder in options.I), *options.flags)
    macros = tuple(f"-D{macro}" for macro in options.D)
    tool = Footprint(options.footprint, common + macros, tuple(options.param), options.timeout)

    if mode == "accuracy":
        machines = options.machines or [caches(FULL), caches(EIGHT_WAY)]
        return accuracy(tool, kernels, machines, options.store, options.beside)
    machine, *others = options.machines or [caches(FULL)]
    if others:
        raise Failure(f"{mode} takes one machine")
    if mode == "speed":
        if options.reference and machine != caches(FULL):
            raise Failure(f"a reference is for the caches {FULL}")
        reference = read_reference(options.reference) if options.reference else {}
        return speed(tool, kernels, machine, options.repeat, reference, options.beside)
    second = replace(
        tool,
        flags=common + tuple(options.against or macros),
        params=tuple(options.against_param or tool.params),
    )
    factor = options.factor or (1 if options.against or options.against_param else 10)
    return scaling((tool, second), kernels, machine, options.repeat, factor)
