"""The time and memory of whole analyze processes."""

import csv
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from suite import Footprint, Kernel, Table, accesses, levels, relative
from tools import Failure, Run, pin_to_one_core

REFERENCE_COLUMNS = ("seconds", "accesses", "compulsory", "misses_32K", "misses_512K")
Reference = dict[str, list[float]]


def read_reference(path: Path) -> Reference:
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    rows = csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t")
    try:
        return {row["kernel"]: [float(row[key]) for key in REFERENCE_COLUMNS] for row in rows}
    except (KeyError, TypeError, ValueError) as problem:
        columns = " ".join(REFERENCE_COLUMNS)
        raise Failure(f"{path}: expected tab-separated columns: kernel {columns}") from problem


def fastest(
    tools: Sequence[Footprint], kernel: Kernel, machine: Sequence[str], repeat: int
) -> list[Run]:
    """Taking turns spreads the machine's changing load over all."""
    turns = [[tool.run("analyze", kernel, machine) for tool in tools] for _ in range(repeat)]
    return [min((turn[i] for turn in turns), key=lambda r: r.seconds) for i in range(len(tools))]


def beside(run: Run, theirs: Sequence[float]) -> list[str]:
    caches = levels(run.report)
    ours = [accesses(run.report), caches[0].compulsory, *(cache.misses for cache in caches)]
    differences = [f"{relative(value, truth):+.2%}" for value, truth in zip(ours, theirs[1:])]
    return [f"{theirs[0]:.2f}", f"{theirs[0] / run.seconds:.1f}x", *differences]


def speed(
    tool: Footprint,
    kernels: Sequence[Kernel],
    machine: Sequence[str],
    repeat: int,
    reference: Reference,
    other: str | None,
) -> bool:
    pin_to_one_core()
    extra = ("reference", "faster", *REFERENCE_COLUMNS[1:]) if reference else ()
    table = Table(kernels, "seconds", "MB", *(("other", "ratio") if other else ()), *extra)
    others: list[Run] = []
    runs: dict[str, Run] = {}
    for kernel in kernels:
        try:
            suited = tool.suited_to(kernel)
            tools = [suited, replace(suited, program=other)] if other else [suited]
            run, *rest = fastest(tools, kernel, machine, repeat)
            accesses(run.report)  # a run that predicts nothing is not worth timing
            cells = beside(run, reference[kernel.name]) if kernel.name in reference else []
            if rest:
                cells[:0] = f"{rest[0].seconds:.3f}", f"{run.seconds / rest[0].seconds:.2f}"
            others += rest
            table.row(kernel.name, f"{run.seconds:.3f}", f"{run.megabytes:.0f}", *cells)
            runs[kernel.name] = run
        except Failure as failure:
            table.fail(kernel, failure)
    print(
        f"\n{len(runs)} in {sum(r.seconds for r in runs.values()):.2f} s, {table.failures} failed"
    )
    if runs:
        slowest = max(runs, key=lambda name: runs[name].seconds)
        largest = max(runs, key=lambda name: runs[name].megabytes)
        print(f"slowest: {slowest}, {runs[slowest].seconds:.2f} s")
        print(f"largest: {largest}, {runs[largest].megabytes:.0f} MB")
    if others:
        clock = sum(r.seconds for r in runs.values()) / sum(r.seconds for r in others)
        cpu = sum(r.cpu_seconds for r in runs.values()) / sum(r.cpu_seconds for r in others)
        print(f"ratio to the other build: {clock:.2f} by the clock, {cpu:.2f} in processor time")
    if shared := runs.keys() & reference.keys():
        ours = sum(runs[name].seconds for name in shared)
        theirs = sum(reference[name][0] for name in shared)
        print(
            f"reference: {len(shared)} in {theirs:.2f} s against {ours:.2f} s, {theirs / ours:.1f}x"
        )
    return not table.failures


def multiplied(tool: Footprint, kernel: Kernel, factor: int) -> Footprint:
    sizes = tool.sizes(kernel).items()
    return replace(tool, params=tuple(f"{n}={int(v) * factor}" for n, v in sizes if v is not None))


def scaling(
    tools: tuple[Footprint, Footprint],
    kernels: Sequence[Kernel],
    machine: Sequence[str],
    repeat: int,
    factor: int,
) -> bool:
    """Time the first of "tools" against the second, whose sizes are multiplied by "factor"."""
    pin_to_one_core()
    table = Table(kernels, "seconds", "then", "time", "accesses")
    ratios: dict[str, float] = {}
    for kernel in kernels:
        try:
            first, second = (tool.suited_to(kernel) for tool in tools)
            second = second if factor == 1 else multiplied(second, kernel, factor)
            small, large = fastest((first, second), kernel, machine, repeat)
            growth = accesses(large.report) / max(accesses(small.report), 1)
            ratios[kernel.name] = large.seconds / small.seconds
            table.row(
                kernel.name,
                f"{small.seconds:.3f}",
                f"{large.seconds:.3f}",
                f"{ratios[kernel.name]:.2f}x",
                f"{growth:.4g}x",
            )
        except Failure as failure:
            table.fail(kernel, failure)
    within = sum(ratio <= 2 for ratio in ratios.values())
    print(f"\n{within} of {len(ratios)} take at most twice the time, {table.failures} failed")
    if ratios:
        worst = max(ratios, key=lambda name: ratios[name])
        print(f"worst: {worst}, {ratios[worst]:.2f}x")
    return not table.failures
