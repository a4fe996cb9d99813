"""What every generator of random programs gives to differential.py."""

from dataclasses import dataclass
from typing import NamedTuple


class Sizes(NamedTuple):
    """The arguments of one run. With a gap, each array starts that far after the one before."""

    n: int
    m: int
    gap: int | None = None


@dataclass(frozen=True)
class Program:
    """Two pieces of C, whose names at file scope end in the seed so that programs can share files.

    One of them defines `int mainSEED(int argc, char **argv)`, which takes the sizes as arguments
    and prints all that the kernel could have changed.
    """

    seed: int
    kernel: str  # for the file that is optimised
    support: str  # for another file, which the optimiser never sees
    runs: list[Sizes]
    dimensions: list[str]  # the rows of the summary that it counts in


# For generators whose arrays suit any sizes up to 101.
RUNS = [
    *(Sizes(n, m) for n, m in [(0, 0), (0, 70), (1, 1), (2, 5), (7, 3), (67, 73), (101, 64)]),
    Sizes(9, 8, 0),
    Sizes(70, 65, 3),
]
