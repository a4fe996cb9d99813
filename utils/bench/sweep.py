"""Times each kernel, rewritten by each route, over shapes and compiler flags.

A figure is the time of the same compiler's plain build over that of the route. "same" is equal
code, which counts as 1. Parentheses mean that the guard takes the original loops. The routes of
--beside end in "~". The exit status is 1 if a build fails or computes other bits.
"""

import argparse
import json
import re
import statistics
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path

from catalog import KERNELS, Entry, Shape, parse_shape, select, shape_text
from tools import BESIDE, LOSS, Build, Failure, add_build_options, execute, pin_to_one_core, positive
from variants import PREDICTION, Store, Variant

Options = argparse.Namespace

FLAG_SETS = {
    "O2": ["-O2"],
    "native": ["-O3", "-march=native"],
    "avx2": ["-O3", "-march=x86-64-v3"],
    "fast": ["-O3", "-march=native", "-ffast-math"],
}
ROUTES = ("plugin", "source", "gcc")
LISTED_SHAPES = ("tiny", "skinny", "ordinary", "powers", "main")
STABLE, MOST_REPEATS = 0.02, 6
CLOSE_PREDICTION = 1.5


@dataclass
class Job:
    """One kernel under one set of flags, with or without its main sizes given."""

    entry: Entry
    flags: str
    is_given_sizes: bool
    driver: Path = Path()
    routes: dict[str, tuple[Variant, Variant]] = field(default_factory=dict)  # plain, rewritten
    failure: str = ""


@dataclass
class Result:
    kernel: str
    flags: str
    kind: str
    shape: str
    route: str
    is_same: bool
    runs_new_loops: bool | None
    remarks: str
    plain_seconds: float = 0
    seconds: float = 0
    speed_up: float = 1
    predicted: float | None = None

    def cell(self) -> str:
        text = "same" if self.is_same else f"{self.speed_up:.2f}"
        if self.predicted:
            return f"{text}/{self.predicted:.1f}"
        return f"({text})" if self.runs_new_loops is False and not self.is_same else text


def route_names(options: Options) -> list[str]:
    return [*options.routes, *(route + BESIDE for route in options.routes if options.beside)]


def build_route(job: Job, name: str, options: Options) -> tuple[Variant, Variant]:
    store, entry, route = options.store, job.entry, name.rstrip(BESIDE)
    compiler = options.gcc if route == "gcc" else options.clang
    flags = [*FLAG_SETS[job.flags], *options.flags]
    # As footprint advises: under GCC's own contraction the new loops would not run.
    if route == "gcc" and job.flags in ("native", "avx2"):
        flags.append("-ffp-contract=off")
    settings = entry.settings(entry.shapes("main")[0]) if job.is_given_sizes else []
    rewrite = store.by_plugin if route == "plugin" else store.by_source
    build = options.build if name == route else options.beside
    plain = store.compiled(compiler, entry.path, flags)
    return plain, rewrite(build, compiler, entry, flags, [*options.option, *settings])


def build_job(job: Job, options: Options) -> None:
    try:
        job.driver = options.store.driver(options.clang, job.entry)
        job.routes = {name: build_route(job, name, options) for name in route_names(options)}
    except Failure as failure:
        job.failure = str(failure)


def list_shapes(job: Job, wanted: Sequence[str]) -> dict[Shape, str]:
    """Each with its kind."""
    if job.is_given_sizes:
        return {job.entry.shapes("main")[0]: "given"}
    known = [shape for kind in reversed(LISTED_SHAPES) for shape in job.entry.shapes(kind)]
    ours = [pair[1] for name, pair in job.routes.items() if not name.endswith(BESIDE)]
    shapes: dict[Shape, str] = {}
    for kind in wanted:
        if kind == "guard":
            found = [s for each in ours for guard in each.guards for s in guard.least_shapes(known)]
        else:
            found = job.entry.shapes(kind) if kind in LISTED_SHAPES else [parse_shape(kind)]
        for shape in found:
            if len(shape) == len(job.entry.sizes):
                shapes.setdefault(shape, kind if kind.isalpha() else "asked")
    return shapes


def take_turns(job: Job, shape: Shape, results: Sequence[Result], options: Options) -> None:
    """Time the routes once more, and keep the least times."""
    libraries = {each.code: each.library for r in results for each in job.routes[r.route]}
    words = [*job.entry.arguments(shape), options.rounds, int("drifts" in job.entry.tags)]
    lines = execute(job.driver, *words, *libraries.values(), timeout=options.timeout).output
    printed = dict(zip(libraries, map(str.split, lines.splitlines())))
    for result in results:
        plain, own = (printed[each.code] for each in job.routes[result.route])
        if plain[1] != own[1] and job.flags != "fast":
            raise Failure(f"{result.route} computes other bits")
        result.plain_seconds = min(float(plain[0]), result.plain_seconds or float("inf"))
        result.seconds = min(float(own[0]), result.seconds or float("inf"))
        result.speed_up = result.plain_seconds / result.seconds


def time_until_stable(job: Job, shape: Shape, results: Sequence[Result], options: Options) -> None:
    """A loss stands once two more runs in a row have left it as it was."""
    history: dict[str, list[float]] = {result.route: [] for result in results}
    while results:
        take_turns(job, shape, results, options)
        for result in results:
            history[result.route].append(result.speed_up)
        results = [r for r in results if r.speed_up < LOSS and not is_stable(history[r.route])]


def is_stable(ratios: Sequence[float]) -> bool:
    last = ratios[-3:]
    return len(ratios) > MOST_REPEATS or (len(last) == 3 and max(last) < min(last) * (1 + STABLE))


def measure(job: Job, shape: Shape, kind: str, options: Options) -> list[Result]:
    results, untimed = [], {}
    for route, (plain, own) in job.routes.items():
        runs = any(guard.holds(shape) for guard in own.guards) if own.guards else None
        case = (job.entry.name, job.flags, kind, shape_text(shape), route)
        result = Result(*case, plain.code == own.code, runs, own.remarks)
        if job.is_given_sizes and (gains := PREDICTION.findall(own.remarks)):
            result.predicted = statistics.geometric_mean(map(float, gains))
        results.append(result)
        kept = options.store.path([plain.code, own.code, shape]).with_suffix(".times")
        if options.reuse_times and kept.exists():
            result.plain_seconds, result.seconds, result.speed_up = json.loads(kept.read_text())
        elif not result.is_same:
            untimed[route] = result, kept
    time_until_stable(job, shape, [result for result, _ in untimed.values()], options)
    for result, kept in untimed.values():
        kept.write_text(json.dumps([result.plain_seconds, result.seconds, result.speed_up]))
    return results


def print_row(kernel: str, flags: str, kind: str, shape: str, *cells: str) -> None:
    print(f"{kernel:<19}{flags:<7}{kind:<9}{shape:<15}", *(f"{c:>10}" for c in cells), flush=True)


def run_job(job: Job, options: Options, results: list[Result]) -> int:
    """Return the number of failures."""
    if job.failure:
        print_row(job.entry.name, job.flags, "", "", f"FAILED: {job.failure}")
        return 1
    failures = 0
    for shape, kind in list_shapes(job, options.shapes).items():
        try:
            own = measure(job, shape, kind, options)
            plain = next((f"{1e9 * r.plain_seconds:.0f}" for r in own if r.plain_seconds), "-")
            cells = [plain, *(result.cell() for result in own)]
            results += own
        except Failure as failure:
            cells = [f"FAILED: {failure}"]
            failures += 1
        print_row(job.entry.name, job.flags, kind, shape_text(shape), *cells)
    return failures


def summarize(route: str, results: Sequence[Result]) -> None:
    def place(result: Result) -> str:
        return f"{result.speed_up:.2f} {result.kernel} {result.flags} {result.kind} {result.shape}"

    ranked = sorted(results, key=lambda result: result.speed_up)
    losses = [result for result in ranked if result.speed_up < LOSS]
    mean = statistics.geometric_mean(result.speed_up for result in results)
    print(f"{route}: geomean {mean:.2f}, {len(losses)} of {len(results)} below {LOSS}", end=", ")
    print(f"worst {place(ranked[0])}")
    for result in [] if route.endswith(BESIDE) else losses:
        print(f"    {place(result)}")
    if errors := [result.predicted / result.speed_up for result in results if result.predicted]:
        close = sum(1 / CLOSE_PREDICTION <= error <= CLOSE_PREDICTION for error in errors)
        print(
            f"{route}: {close} of {len(errors)} predictions ({close / len(errors):.0%}) within a "
            f"factor of {CLOSE_PREDICTION}, predicted / measured "
            f"{statistics.geometric_mean(errors):.2f} in the geomean"
        )


def shape_or_kind(text: str) -> str:
    if text not in (*LISTED_SHAPES, "guard") and not re.fullmatch(r"[1-9]\d*(x[1-9]\d*)*", text):
        raise argparse.ArgumentTypeError(f"'{text}' is neither a kind of shape nor sizes")
    return text


def add_options(parser: argparse.ArgumentParser) -> None:
    add, kinds = parser.add_argument, [*LISTED_SHAPES, "guard"]
    add("kernels", nargs="*", metavar="GLOB", help="of names or tags (default: all)")
    add("--held-out", action="store_true", help="include the kernels that are kept out of tuning")
    add("--shapes", nargs="*", type=shape_or_kind, default=kinds, metavar="SHAPE",
        help=f"any of {', '.join(kinds)}, or sizes such as 100x100x3")
    add("--flags", nargs="+", choices=FLAG_SETS, default=list(FLAG_SETS), dest="flag_sets")
    add("--routes", nargs="+", choices=ROUTES, default=ROUTES, help="gcc compiles rewritten source")
    add("--predictions", action="store_true",
        help="also build with the main sizes given, and show measured/predicted")
    add("--beside", type=Build, metavar="DIR", help="measure another build too")
    add("--option", action="append", default=[], help="for footprint, such as fuse=off")
    add("--store", type=Path, metavar="DIR", help="keep what is compiled here, and reuse it")
    add("--reuse-times", action="store_true", help="time only code that the store has no times for")
    add("--rounds", type=positive, default=5, help="the most samples of a build in one run")
    add("--json", type=Path, metavar="FILE", help="write every result, with its remarks")
    add("--folder", type=Path, default=KERNELS, metavar="DIR", help="of kernels in the same format")
    add("-j", type=positive, default=1, metavar="N", help="processes that build")
    add("--gcc", default="gcc", metavar="PROGRAM")
    add_build_options(parser)


def run(options: Options) -> bool:
    entries = select("main", options.kernels, options.folder)
    if not (entries := [e for e in entries if options.held_out or "held-out" not in e.tags]):
        raise Failure("these kernels are held out of tuning: give --held-out")
    options.store = Store(options.store or options.scratch)
    givens = [False] * bool(options.shapes) + [True] * options.predictions
    jobs = [Job(e, flags, given) for e in entries for flags in options.flag_sets for given in givens]
    jobs = [job for job in jobs if not (job.is_given_sizes and "not-affine" in job.entry.tags)]
    with ThreadPoolExecutor(options.j) as pool:
        list(pool.map(lambda job: build_job(job, options), jobs))
    pin_to_one_core()
    print_row("kernel", "flags", "kind", "shape", "plain ns", *route_names(options))
    results: list[Result] = []
    failures = sum(run_job(job, options, results) for job in jobs)
    print()
    for route in route_names(options) if results else []:
        summarize(route, [result for result in results if result.route == route])
    if options.json:
        options.json.write_text(json.dumps([asdict(result) for result in results], indent=1))
    return not failures
