"""Compares 'footprint predict' with a profile of the size that it predicts.

A program takes its size as its argument, and its header comment has a line such as
" * extrapolate: 10 20 40 320". The last size is predicted from the others.
"""

import argparse
from pathlib import Path

from catalog import Entry
from suite import Table, add_kernel_options, choose_kernels
from tools import Failure, Json, Run, add_build_options, execute


def footprint(options: argparse.Namespace, *words: object) -> Run:
    return execute(options.build.command, *words, timeout=options.timeout)


def profile(options: argparse.Namespace, source: Path, folder: Path) -> tuple[list[Path], int]:
    """Return the profiles, with the target's last, and the target's size."""
    if not (sizes := [shape[0] for shape in Entry(source).shapes("extrapolate")]):
        raise Failure("its header comment has no line 'extrapolate:'")
    paths = [folder / f"{source.stem}-{size}.profile" for size in sizes]
    if not all(path.exists() for path in paths):
        program = folder / source.stem
        footprint(options, "cc", "-O2", source, "-o", program, "-lm")
        for size, path in zip(sizes, paths):
            footprint(options, "profile", *options.caches, f"--param=n={size}", "-o", path, "--",
                      program, size)
    return paths, sizes[-1]


def compare(options: argparse.Namespace, source: Path, folder: Path) -> tuple[list[str], bool]:
    """Return a row of the table, and whether all its predictions are within 10%."""
    def answer(*words: object) -> Json:
        return footprint(options, *words, *options.caches, "--format=json").report

    (*training, target), size = profile(options, source, folder)
    truth, largest = answer("report", target), answer("report", training[-1])
    lines = truth["caches"][-1]["compulsory"]
    named = answer("predict", *training, f"--param=n={size}")
    unnamed = answer("predict", *training, f"--data-size={lines * named['caches'][-1]['line_bytes']}")
    row, worst = [f"{lines / largest['caches'][-1]['compulsory']:.1f}"], 0.0
    for level, cache in enumerate(truth["caches"]):
        before = largest["caches"][level]["misses"] / largest["accesses"]
        errors = [guess["caches"][level]["misses"] / cache["misses"] - 1 for guess in (named, unnamed)]
        worst = max([worst, *(abs(error) for error in errors)])
        row += [f"{before:.2%} > {cache['misses'] / truth['accesses']:.2%}",
                *(f"{error:+.1%}" for error in errors),
                f"{named['caches'][level]['error'] / cache['misses']:.0%}"]
    return row, worst <= 0.1


def add_options(parser: argparse.ArgumentParser) -> None:
    add_kernel_options(parser)
    add_build_options(parser)
    parser.add_argument("--cache", action="append", help="default: L1=32K:8 and L2=1M:8")
    parser.add_argument("--store", type=Path, help="keep the profiles in this folder, and reuse them")


def run(options: argparse.Namespace) -> bool:
    caches = options.cache or ["L1=32K:8", "L2=1M:8"]
    options.caches = [f"--cache={cache}" for cache in caches]
    kernels = choose_kernels(options, "extrapolate")
    table = Table(kernels, "data x", *(heading for cache in caches for heading in (
        f"{cache.split('=')[0]} ratio, run > target", "by name", "by data", "stated")))
    close = 0
    folder = (options.store or options.scratch).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    for kernel in kernels:
        try:
            row, is_close = compare(options, kernel.path, folder)
            table.row(kernel.name, *row)
            close += is_close
        except Failure as failure:
            table.fail(kernel, failure)
    print(f"{close} of {len(kernels)} within 10% in every cache")
    return not table.failures
