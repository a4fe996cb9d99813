"""Sweeps each size of each kernel through simulation, and holds cliffs and regimes against it.

  formulas  sweeps of a region that has them
  cliffs    sharp cliffs that lie within 10% of a jump in the miss ratio
  jumps     jumps of 25% or more that lie within 10% of a cliff, or in a gradual rise
  regimes   sizes, 10% or more from any rise, at which the regime's formula is within 15%
  rising    sizes left out of that because they lie in a gradual rise
"""

import argparse
from concurrent.futures import ThreadPoolExecutor

from suite import Kernel, Table, add_kernel_options, choose_kernels
from tools import Failure, add_build_options, execute, positive

SCORES = ("formulas", "cliffs", "jumps", "regimes")
# NEST_OFFSETS_AND_STRIDES of test/unit/random_nest.h.
OFFSETS_AND_STRIDES = "0x32c67"
RANDOM_SIZES = ["param=n=44", "param=m=36"]


def add_options(parser: argparse.ArgumentParser) -> None:
    add_kernel_options(parser, has_functions=True)
    add_build_options(parser)
    add = parser.add_argument
    add("--random", type=int, default=0, metavar="N", help="N random nests, in place of folders")
    add("--first-seed", type=int, default=0, metavar="N")
    add("--features", default=OFFSETS_AND_STRIDES, metavar="MASK", help="of the random nests")
    add("--caches", default="8K,32K", metavar="SIZE,...", help="fully associative (default: %(default)s)")
    add("--accesses", default="4e6", metavar="N", help="at which a sweep ends (default: %(default)s)")
    add("--faults", action="store_true", help="list what is wrong")
    add("-j", type=positive, default=1, metavar="N", help="processes")


def random_kernels(options: argparse.Namespace) -> list[Kernel]:
    kernels = []
    for seed in range(options.first_seed, options.first_seed + options.random):
        program = execute(options.build.folder / "bin/random-nest", seed, options.features).output
        path = options.scratch / f"{seed}.c"
        # Without its main, which would give the sizes values and take time to parse.
        start = program.index("void kernel")
        macros = [line for line in program[:start].splitlines() if line.startswith("#define")]
        path.write_text("\n".join([*macros, program[start : program.index("\n}\n", start) + 3]]))
        kernels.append(Kernel(f"seed {seed}", path, "kernel"))
    return kernels


def sweep(kernel: Kernel, options: argparse.Namespace) -> tuple[list[int], str]:
    """Return the counts, right and all for each score and then rising, and the faults."""
    command = [options.build.folder / "bin/sweep-sizes", kernel.path, options.accesses]
    command += [f"cache={size}={size}:full" for size in options.caches.split(",")]
    command += [f"function={kernel.function}"] if kernel.function else []
    sizes = [size for size in RANDOM_SIZES if options.random]
    try:
        done = execute(*command, *sizes, "--", *options.flags, timeout=options.timeout)
    except Failure as failure:
        return [0, 1] + [0] * 7, str(failure)
    counts, _, faults = done.output.partition("\n")
    return [int(count) for count in counts.split()], faults


def cells(counts: list[int]) -> list[str]:
    return [*(f"{counts[2 * i]}/{counts[2 * i + 1]}" for i in range(len(SCORES))), str(counts[-1])]


def run(options: argparse.Namespace) -> bool:
    kernels = random_kernels(options) or choose_kernels(options, "predict", fix_sizes=True)
    with ThreadPoolExecutor(options.j) as pool:
        table = Table(kernels, *SCORES, "rising")
        totals = [0] * (2 * len(SCORES) + 1)
        clean = 0
        results = pool.map(lambda kernel: sweep(kernel, options), kernels)
        for kernel, (counts, faults) in zip(kernels, results):
            totals = [total + count for total, count in zip(totals, counts)]
            clean += not faults
            if faults or not options.random:
                table.row(kernel.name, *cells(counts))
            for fault in faults.splitlines() if options.faults else []:
                print(f"    {fault}")
        table.row("all", *cells(totals))
    print(f"{clean} of {len(kernels)} kernels have no fault")
    return True
