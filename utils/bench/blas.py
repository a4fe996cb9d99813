"""Times rewritten matrix products against OpenBLAS on one thread. It needs libopenblas-dev.

The kernels see their size only at run time. OpenBLAS falls back to old kernels on a processor that
it does not know: check the name that is printed, and set OPENBLAS_CORETYPE if it is wrong.
"""

import argparse
import os

from builds import BASELINE, NATIVE, Builder, best_seconds, compile_driver, once_arguments
from catalog import DRIVERS, KERNELS, Entry
from tools import add_build_options, execute, pin_to_one_core, positive

# How the library is to read the second operand of each product.
PRODUCTS = {"product": "NoTrans", "product-transposed": "Trans", "product-flat": "NoTrans"}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sizes", type=positive, nargs="+", default=[1000, 1501], help="of n")
    parser.add_argument("--rounds", type=positive, default=5, help="timed runs of each program")
    add_build_options(parser)


def run(options: argparse.Namespace) -> bool:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    pin_to_one_core()
    print(f"{'product':<19}{'n':>6}{'OpenBLAS GFLOP/s':>18}{'plugin':>8}{'source':>8}")
    for name, operand in PRODUCTS.items():
        entry = Entry(KERNELS / f"{name}.c")
        driver = compile_driver("once", entry, options)
        dgemm = Builder(options, DRIVERS / "dgemm.c", [driver, "-lopenblas"])
        library = dgemm.build(BASELINE, [f"-DOPERAND=Cblas{operand}"])
        builder = Builder(options, entry.path, [driver])
        programs = [library, *(builder.build(way, [NATIVE]) for way in ("plugin", "source"))]
        for size in options.sizes:
            theirs, *ours = best_seconds(programs, entry, entry.cube(size), options.rounds)
            shares = "".join(f"{theirs / seconds:>8.0%}" for seconds in ours)
            print(f"{name:<19}{size:>6}{2e-9 * size**3 / theirs:>18.1f}{shares}", flush=True)
    arguments = once_arguments(entry, entry.cube(1), True)
    said = execute("env", "OPENBLAS_VERBOSE=2", library.path, *arguments).messages
    print("\nOpenBLAS ran its kernels for", said.partition("Core: ")[2].partition("\n")[0])
    return True
