"""Times a grid of tile sizes, asked for by pragma, against the tiles that the model chooses.

Each point of the grid runs once. The fastest few then take turns with the model's choice.
"""

import argparse
import itertools

from builds import NATIVE, REMARKS, Builder, best_seconds, compile_driver
from catalog import Entry, select
from tools import add_build_options, positive

FINALISTS = 4
# For each depth of nest, the sizes to try for each loop, outermost first.
GRIDS: dict[int, list[tuple[int, ...]]] = {
    2: [(8, 32, 128, 512), (8, 32, 128, 512)],
    3: [(24, 96, 384), (64, 256, 512), (24, 96, 240)],
}


def search(entry: Entry, options: argparse.Namespace) -> None:
    shape = entry.cube(options.size) if options.size else entry.shapes("tiles")[0]
    link, source = [compile_driver("once", entry, options)], options.scratch / "requested.c"
    flags, settings = [NATIVE, *REMARKS], entry.settings(shape)
    model = Builder(options, entry.path, link).build("plugin", flags, settings)
    requested, points = Builder(options, source, link), []
    grid = [options.sides or own for own in GRIDS[entry.text.count("for (")]]
    for index, point in enumerate(itertools.product(*grid)):
        pragma = f"#pragma footprint tile({', '.join(map(str, point))})\n"
        source.write_text(entry.text.replace("  for (", f"{pragma}  for (", 1))
        points.append(
            requested.build("plugin", [*flags, "-Werror=pass-failed"], settings, str(index))
        )
    ranked = sorted(zip(best_seconds(points, entry, shape, 1), points), key=lambda pair: pair[0])
    finalists = [program for _, program in ranked[:FINALISTS]]
    chosen, *times = best_seconds([model, *finalists], entry, shape, options.rounds)
    seconds, best = min(zip(times, (each.tiles() for each in finalists)))
    print(
        f"{entry.name:<19}{model.tiles():<20}{chosen:>8.4f}  {best:<20}{seconds:>8.4f}"
        f"{chosen / seconds:>14.2f}",
        flush=True,
    )


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("kernels", nargs="*", metavar="GLOB", help="of names or tags (default: all)")
    add("--size", type=positive, help="of every loop (default: 1200; 3000 for two loops)")
    add("--sides", type=positive, nargs="+", help="sizes to try for every loop")
    add("--rounds", type=positive, default=5, help="timed runs of each finalist")
    add_build_options(parser)


def run(options: argparse.Namespace) -> bool:
    entries = select("tiles", options.kernels)
    print(f"{'kernel':<19}{'model':<20}{'seconds':>8}  {'grid':<20}{'seconds':>8}  model / grid")
    for entry in entries:
        search(entry, options)
    return True
