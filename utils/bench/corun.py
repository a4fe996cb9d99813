"""Measures 'footprint corun' against interleaved simulation, over all pairs of the kernels.

  alone, paired  the simulated miss ratio by itself, and its mean over the pairs
  mean, worst    errors of the predicted miss ratio in the pairs
  if alone       the mean error of taking the miss ratio alone: how much the programs contend
  covered        the predictions within their stated error
  share          the mean error of the share of the cache
  in group       the error of the miss ratio when all the kernels run together
"""

import argparse
from dataclasses import dataclass

from sharing import Bench, add_sharing_options, mean
from suite import Table
from tools import Failure, Json


@dataclass(frozen=True)
class Outcome:
    """One program in one group."""

    program: int
    alone: float
    simulated: float
    error: float
    is_covered: bool
    share_error: float


def members(report: Json) -> dict[tuple[int, int], Json]:
    """By the program and its partner, which is itself for the whole group."""
    found = {(index, index): program for index, program in enumerate(report["programs"])}
    for pair in report["pairs"]:
        for own, other in (pair["programs"], reversed(pair["programs"])):
            found[own["index"], other["index"]] = own
    return found


def access_scales(predicted: Json, simulated: Json) -> list[float]:
    """A compiled program may make fewer or more accesses than its source shows."""
    programs = zip(predicted["programs"], simulated["programs"])
    return [ours["accesses"] / theirs["accesses"] for ours, theirs in programs]


def judge(predicted: Json, simulated: Json) -> dict[tuple[int, int], Outcome]:
    scales = access_scales(predicted, simulated)
    truths = members(simulated)
    outcomes = {}
    for (own, other), member in members(predicted).items():
        truth = truths[own, other]
        ratio = truth["miss_ratio"]["simulated"]
        error = abs(scales[own] * member["miss_ratio"]["value"] - ratio)
        outcomes[own, other] = Outcome(
            program=own,
            alone=simulated["programs"][own]["alone"]["simulated"],
            simulated=ratio,
            error=error,
            is_covered=error <= scales[own] * member["miss_ratio"]["error"],
            share_error=abs(member["share"]["value"] - truth["share"]["simulated"]),
        )
    return outcomes


def figures(pairs: list[Outcome], group: list[Outcome]) -> list[str]:
    ratios = [
        mean([each.alone for each in pairs]),
        mean([each.simulated for each in pairs]),
        mean([each.error for each in pairs]),
        max(each.error for each in pairs),
        mean([abs(each.simulated - each.alone) for each in pairs]),
    ]
    return [
        *(f"{ratio:.4f}" for ratio in ratios),
        f"{mean([each.is_covered for each in pairs]):.0%}",
        f"{mean([each.share_error for each in pairs]):.3f}",
        f"{mean([each.error for each in group]):.4f}",
    ]


def show(table: Table, bench: Bench, kind: str, predicted: Json, simulated: Json) -> None:
    outcomes = judge(predicted, simulated)
    pairs = [each for (own, other), each in outcomes.items() if own != other]
    group = [each for (own, other), each in outcomes.items() if own == other]
    for index, kernel in enumerate(bench.kernels):
        own_pairs = [each for each in pairs if each.program == index]
        table.row(kernel.name, kind, *figures(own_pairs, [outcomes[index, index]]))
    table.row("all", kind, *figures(pairs, group))


def rates_option(rates: list[float]) -> str:
    return "--rates=" + ":".join(map(str, rates))


def add_options(parser: argparse.ArgumentParser) -> None:
    add_sharing_options(parser)
    parser.add_argument("--spread", type=float, default=1, help="the last rate over the first")


def run(options: argparse.Namespace) -> bool:
    bench = Bench(options, "corun")
    count = len(bench.kernels)
    if count < 2:
        raise Failure("it takes two kernels or more")
    rates = [options.spread ** (index / (count - 1)) for index in range(count)]
    sources = [bench.source(kernel) for kernel in bench.kernels]
    simulated = bench.run("corun", "--simulate", rates_option(rates), *sources).report
    headings = ("from", "alone", "paired", "mean", "worst", "if alone", "covered", "share")
    table = Table(bench.kernels, *headings, "in group")
    show(table, bench, "source", simulated, simulated)
    if options.profiles:
        profiles = [bench.profile(kernel) for kernel in bench.kernels]
        scales = access_scales(bench.run("corun", *profiles).report, simulated)
        same_pace = rates_option([rate * scale for rate, scale in zip(rates, scales)])
        show(table, bench, "profile", bench.run("corun", same_pace, *profiles).report, simulated)
    return True
