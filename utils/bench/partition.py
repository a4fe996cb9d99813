"""Measures 'footprint partition' against a simulated sector cache, for each kernel's first region.

  cells        every set of arrays with every split of the ways
  mean, worst  their errors
  covered      the cells within their stated error
  gain         of the choice, simulated
  regret       how many more misses the choice has than the best cell, or than no division
"""

import argparse

from sharing import Bench, add_sharing_options, mean
from suite import Table, relative
from tools import Failure, Json


def simulated_cells(region: Json) -> dict[tuple[frozenset[str], int], int]:
    """Each division is listed from both of its sides."""
    everything = frozenset(array["name"] for array in region["arrays"])
    cells = {}
    for row in region["table"]:
        arrays, all_ways = frozenset(row["arrays"]), len(row["misses"]) + 1
        for ways, misses in enumerate(row["misses"], 1):
            cells[arrays, ways] = cells[everything - arrays, all_ways - ways] = misses["simulated"]
    return cells


def judge(predicted: Json, simulated: Json) -> list[str]:
    truth = simulated_cells(simulated)
    undivided = simulated["undivided"]["simulated"]
    everything = frozenset(array["name"] for array in simulated["arrays"])
    pairs = [(predicted["undivided"], undivided)] + [
        (misses, truth[key])
        for row in predicted["table"]
        for ways, misses in enumerate(row["misses"], 1)
        if (key := (everything & set(row["arrays"]), ways)) in truth
    ]
    errors = [abs(relative(misses["value"], count)) for misses, count in pairs]
    covered = [abs(misses["value"] - count) <= misses["error"] for misses, count in pairs]
    best = predicted["best"]
    chosen = truth[everything & set(best["arrays"]), best["ways"]] if best else undivided
    return [
        str(len(pairs)),
        f"{mean(errors):.2%}",
        f"{max(errors):.2%}",
        f"{mean(covered):.1%}",
        f"{1 - chosen / undivided:.1%}",
        f"{relative(chosen, min([undivided, *truth.values()])):.2%}",
    ]


def add_options(parser: argparse.ArgumentParser) -> None:
    add_sharing_options(parser)


def run(options: argparse.Namespace) -> bool:
    bench = Bench(options, "partition")
    table = Table(
        bench.kernels, "from", "cells", "mean", "worst", "covered", "gain", "regret", "seconds"
    )
    for kernel in bench.kernels:
        try:
            source = bench.source(kernel)
            report = bench.run("partition", source, "--simulate", "--details").report
            simulated = report["regions"][0]
            if len(simulated["table"]) < simulated["sets_searched"] or not simulated["exhaustive"]:
                raise Failure("too many arrays to simulate every set")
            inputs = {"source": source}
            if options.profiles:
                inputs["profile"] = bench.profile(kernel)
            for kind, path in inputs.items():
                done = bench.run("partition", path, "--details")
                figures = judge(done.report["regions"][0], simulated)
                table.row(kernel.name, kind, *figures, f"{done.seconds:.2f}")
        except Failure as failure:
            table.fail(kernel, failure)
    return not table.failures
