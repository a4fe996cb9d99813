"""analyze against simulate."""

import hashlib
import json
import shutil
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from suite import Footprint, Kernel, Level, Table, accesses, levels, relative
from tools import Failure, Json

COUNTS = ("accesses", "misses", "compulsory", "capacity", "conflict", "write_backs")


@dataclass(frozen=True)
class Comparison:
    kernel: str
    predicted: Level
    simulated: Level
    same_accesses: bool
    exact_is_equal: bool

    @property
    def same_compulsory(self) -> bool:
        return self.predicted.compulsory == self.simulated.compulsory

    @property
    def miss_error(self) -> float:
        return relative(self.predicted.misses, self.simulated.misses)

    @property
    def write_back_error(self) -> float:
        return relative(self.predicted.write_backs, self.simulated.write_backs)

    @property
    def is_covered(self) -> bool:
        low, high = self.predicted.miss_range
        return low <= self.simulated.misses <= high

    @property
    def are_write_backs_covered(self) -> bool:
        low, high = self.predicted.write_back_range
        return low <= self.simulated.write_backs <= high

    @property
    def miss_width(self) -> float:
        return self.predicted.error / max(self.simulated.misses, 1)

    @property
    def write_back_width(self) -> float:
        return self.predicted.write_back_error / max(self.simulated.write_backs, 1)

    @property
    def is_sound(self) -> bool:
        return self.same_accesses and self.same_compulsory and self.exact_is_equal

    def verdict(self, is_covered: bool) -> str:
        if not self.exact_is_equal:
            return "NOT EXACT"
        return "exact" if self.predicted.exact else "covered" if is_covered else "OUTSIDE"


def stored(
    tool: Footprint, command: str, kernel: Kernel, machine: Sequence[str], store: Path | None
) -> Json:
    """Any build's simulation will do, but a prediction has to be this build's."""
    if not store:
        return tool.run(command, kernel, machine).report
    key = hashlib.sha256(json.dumps(tool.arguments(kernel, machine)).encode())
    if command != "simulate":
        program = Path(shutil.which(tool.program) or tool.program).resolve()
        key.update(f"{program} {program.stat().st_mtime_ns}".encode())
    machine_files = [Path(option.removeprefix("--machine=")) for option in machine]
    for path in [kernel.path, *sorted(kernel.path.parent.glob("*.h")), *machine_files]:
        key.update(path.read_bytes() if path.is_file() else b"")
    saved = store / f"{kernel.path.stem}-{key.hexdigest()[:16]}.json"
    if not saved.exists():
        text = json.dumps(tool.run(command, kernel, machine).report)
        store.mkdir(parents=True, exist_ok=True)
        partial = saved.with_suffix(".partial")
        partial.write_text(text)
        partial.replace(saved)
    report: Json = json.loads(saved.read_text())
    return report


def exact_is_equal(predicted: Json, simulated: Json, inherited: bool = False) -> bool:
    """For a cache, and its references and arrays, which are exact if it is or they say so."""
    exact = predicted.get("exact", inherited)
    if exact and any(
        int(predicted[key]) != int(simulated[key]) for key in COUNTS if key in predicted
    ):
        return False
    for parts, key in (("references", "id"), ("arrays", "name")):
        truths = {part[key]: part for part in simulated.get(parts, [])}
        if not all(exact_is_equal(p, truths[p[key]], exact) for p in predicted.get(parts, [])):
            return False
    return True


def compare(kernel: Kernel, predicted: Json, simulated: Json) -> Iterator[Comparison]:
    same_accesses = accesses(predicted) == accesses(simulated)
    regions = list(zip(predicted["regions"], simulated["regions"]))
    for i, (ours, truth) in enumerate(zip(levels(predicted), levels(simulated), strict=True)):
        equal = all(exact_is_equal(p["caches"][i], s["caches"][i]) for p, s in regions)
        yield Comparison(kernel.name, ours, truth, same_accesses, equal)


def add_row(table: Table, c: Comparison) -> None:
    table.row(
        c.kernel,
        c.simulated.label,
        "equal" if c.same_accesses else "DIFFER",
        "equal" if c.same_compulsory else "DIFFER",
        str(c.simulated.misses),
        str(c.predicted.misses),
        f"{c.miss_error:+.2%}",
        f"{c.miss_width:.2%}",
        c.verdict(c.is_covered),
        f"{c.write_back_error:+.2%}",
        f"{c.write_back_width:.2%}",
        c.verdict(c.are_write_backs_covered),
    )


def coverage(covered: Sequence[bool], widths: Sequence[float]) -> str:
    ninth = sorted(widths)[len(widths) * 9 // 10]
    return f"{statistics.mean(covered):8.1%}{statistics.median(widths):8.2%}{ninth:9.2%}"


def print_coverage(builds: dict[str, list[Comparison]]) -> None:
    """Over the levels that any build only estimates, so that all are measured on the same."""
    rows = [row for row in zip(*builds.values()) if not all(c.predicted.exact for c in row)]
    print(f"\n{'':25}{'errors of misses':>25}{'of write-backs':>25}")
    print(f"{'ways':>6} {'build':8}{'estimates':>10}" + f"{'hold':>8}{'median':>8}{'90%':>9}" * 2)
    for ways in [*sorted({row[0].simulated.ways for row in rows}), None] if rows else []:
        for index, build in enumerate(builds):
            own = [row[index] for row in rows if ways in (None, row[0].simulated.ways)]
            print(
                f"{ways or 'any':>6} {build:8}{len(own):10}"
                + coverage([c.is_covered for c in own], [c.miss_width for c in own])
                + coverage(
                    [c.are_write_backs_covered for c in own], [c.write_back_width for c in own]
                )
            )


def summary(results: Sequence[Comparison]) -> str:
    worst = max(results, key=lambda c: abs(c.miss_error))
    within = [sum(abs(c.miss_error) <= limit for c in results) for limit in (0.01, 0.05)]
    return (
        f"of {len(results)}, {within[0]} within 1%, {within[1]} within 5%"
        f" (worst {worst.kernel} {worst.miss_error:+.2%}),"
        f" {sum(c.is_covered for c in results)} within the stated error,"
        f" {sum(c.predicted.exact for c in results)} exact,"
        f" write-backs {sum(abs(c.write_back_error) <= 0.05 for c in results)} within 5%,"
        f" {sum(not c.is_sound for c in results)} wrong"
    )


def accuracy(
    tool: Footprint,
    kernels: Sequence[Kernel],
    machines: Sequence[Sequence[str]],
    store: Path | None,
    other: str | None,
) -> bool:
    """True if every kernel ran, and every number that should be exact is."""
    table = Table(
        kernels,
        "cache",
        "accesses",
        "compulsory",
        "  simulated",
        "  predicted",
        "misses",
        "stated",
        "verdict",
        "write-backs",
        "stated",
        "verdict",
    )
    by_level: dict[tuple[int, str], list[Comparison]] = {}
    builds: dict[str, list[Comparison]] = {"this": [], "other": []} if other else {"this": []}
    for kernel in kernels:
        try:
            suited = tool.suited_to(kernel)
            for index, machine in enumerate(machines):
                simulated = stored(suited, "simulate", kernel, machine, store)
                predicted = suited.run("analyze", kernel, machine).report
                ours = list(compare(kernel, predicted, simulated))
                if other:
                    rival = replace(suited, program=other)
                    theirs = stored(rival, "analyze", kernel, machine, store)
                    builds["other"] += compare(kernel, theirs, simulated)
                builds["this"] += ours
                for comparison in ours:
                    add_row(table, comparison)
                    by_level.setdefault((index, comparison.simulated.label), []).append(comparison)
        except Failure as failure:
            table.fail(kernel, failure)
    print()
    for (_, label), results in by_level.items():
        print(f"{label}: {summary(results)}")
    everything = [comparison for results in by_level.values() for comparison in results]
    print(f"all: {summary(everything) if everything else 'no results'}, {table.failures} failed")
    print_coverage(builds)
    return not table.failures and all(comparison.is_sound for comparison in everything)
