"""Run random programs before and after optimising, through either route, and compare every bit.

Programs are compiled in batches. Each runs with empty, tiny and larger sizes, and with overlapping
arrays. Equal output proves nothing if the new code never ran, so both branches of each check are
counted. A batch that fails is split until the program at fault stands alone. See docs/testing.md.
"""

import argparse
import re
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import builds
import random_arithmetic
import random_kernels
import random_nests
import random_sequence
from builds import Build
from program import Program
from trial import INPUTS, Failure, Tools, Trial

COLUMNS = ["programs", "rewritten", "new code ran", "fell back", "failed"]
# Rewritten source may stop another build with a message. That is counted, but is no failure.
ALLOWED = "refused build"


@dataclass
class Tally:
    """What some batches found."""

    counts: Counter[tuple[str, str, str]] = field(default_factory=Counter)  # route, row, column
    failures: Counter[str] = field(default_factory=Counter)
    milliseconds: Counter[str] = field(default_factory=Counter)

    def count(self, program: Program, build: Build, columns: list[str]) -> None:
        rows = ["all", *program.dimensions, *build.dimensions]
        self.counts.update((build.route, row, c) for row in rows for c in ["programs", *columns])

    def add(self, other: "Tally") -> None:
        self.counts.update(other.counts)
        self.failures.update(other.failures)
        self.milliseconds.update(other.milliseconds)

    def show(self, routes: list[str]) -> None:
        for route in routes:
            print(f"\n{route:42}" + "".join(f"{column:>14}" for column in COLUMNS))
            for row in sorted({row for each, row, _ in self.counts if each == route}, key=order):
                print(f"  {row:40}" + "".join(f"{self.counts[route, row, c]:14}" for c in COLUMNS))
        total = sum(self.counts[route, "all", "programs"] for route in routes)
        slowest = self.milliseconds.most_common()
        stages = ", ".join(f"{name} {ms / total:.0f}" for name, ms in slowest)
        print(f"\nprocessor time: {self.milliseconds.total() / total:.0f} ms a program ({stages})")
        print("failures:", ", ".join(f"{kind} {n}" for kind, n in self.failures.items()) or "none")


def order(row: str) -> tuple[bool, str]:
    return row != "all", row


def columns_of(output: str) -> list[str]:
    """Return the columns that a program counts in, from the branches that its runs took."""
    overlapping = [run for run in output.split("run ")[1:] if re.match(r"\d+ \d+ \d+", run)]
    columns = ["rewritten"] * ("took" in output) + ["new code ran"] * ("took new" in output)
    return columns + ["fell back"] * any("took original" in run for run in overlapping)


def generate(generator: str, seed: int, batch: int, build: Build) -> Program:
    """Under "all", 29 batches hold six of arithmetic, three of arbitrary nests, one of sequences."""
    if generator == "all":
        others = {4: "random-nest", 10: "random-nest", 18: "sequences", 22: "random-nest"}
        others.update(dict.fromkeys(range(1, 29, 5), "arithmetic"))
        generator = "kernels" if build.is_c89 else others.get(batch % 29, "kernels")
    if generator == "kernels":
        return random_kernels.program(seed, build)
    if generator == "arithmetic":
        return random_arithmetic.program(seed)
    if generator == "sequences":
        return random_sequence.program(seed)
    return random_nests.program(generator, seed)


def is_from_contraction(trial: Trial) -> bool:
    """Return whether the programs agree once no product is fused with a sum."""
    build = replace(trial.build, compiler=[*trial.build.compiler, "-ffp-contract=off"])
    try:
        return not replace(trial, build=build, directory=trial.directory / "unfused").compare()[1]
    except Failure:
        return False


def report(trial: Trial, failure: Failure, tally: Tally) -> None:
    """Count a failure, and save its files with the commands that show it."""
    kind, seeds = failure.kind, [program.seed for program in trial.programs]
    if kind == "difference" and is_from_contraction(trial):
        kind = "difference in contraction"
    tally.failures[kind] += 1
    if kind == ALLOWED:
        return
    name = "-".join(map(str, sorted({seeds[0], seeds[-1]})))
    saved = trial.tools.driver.parent / f"failed-{trial.build.route}-{name}"
    shutil.rmtree(saved, ignore_errors=True)
    shutil.copytree(trial.directory, saved, ignore=shutil.ignore_patterns("unfused", "part"))
    commands = "\n".join([f"cd {shlex.quote(str(saved))}", *trial.commands])
    (saved / "commands.sh").write_text(f"{commands}\n")
    about = ", ".join(trial.programs[0].dimensions) if len(seeds) == 1 else "only together"
    details = f"{failure.evidence[:1500].strip()}\n{commands}".replace("\n", "\n  ")
    print(f"FAILED seed {name}: {kind} ({about})\n  {details}", flush=True)


def attempt(trial: Trial, tally: Tally) -> tuple[Failure | None, list[list[Program]]]:
    """Count the programs that pass. Return any failure, and the groups in which to look for it."""
    try:
        outputs, differences = trial.compare()
    except Failure as failure:
        named = set(re.findall(r"[A-Za-z_](\d+)\b", failure.evidence))
        suspects = [[each] for each in trial.programs if str(each.seed) in named]
        rest = [each for each in trial.programs if str(each.seed) not in named]
        half = 0 if suspects else len(rest) // 2
        return failure, [part for part in (*suspects, rest[:half], rest[half:]) if part]
    for program in trial.programs:
        if program.seed not in differences:
            tally.count(program, trial.build, columns_of(outputs[program.seed]))
    evidence = "\n".join(f"seed {seed} at sizes {where}" for seed, where in differences.items())
    wrong = [[each] for each in trial.programs if each.seed in differences]
    return Failure("difference", evidence) if wrong else None, wrong


def check(trial: Trial, tally: Tally) -> bool:
    """Count every program, report each failure with as few as show it, and say if all passed."""
    failure, parts = attempt(trial, tally)
    if failure and len(trial.programs) == 1:
        report(trial, failure, tally)
        tally.count(trial.programs[0], trial.build, [] if failure.kind == ALLOWED else ["failed"])
    elif failure:
        within = trial.directory / "part"
        passed = [check(replace(trial, programs=part, directory=within), tally) for part in parts]
        if all(passed) and not failure.is_cumulative:
            report(trial, failure, tally)
    return not failure


def check_batch(args: argparse.Namespace, tools: Tools, batch: int) -> Tally:
    """A seed's batch decides its build, so it repeats with any range that has the same --batch."""
    first = max(args.seeds[0], batch * args.batch)
    end = min(args.seeds[1], (batch + 1) * args.batch)
    build = builds.choose(batch, args.routes, args.compiler)
    build = replace(build, options=[*build.options, *args.option])
    if args.generator not in ("all", "kernels"):
        build = build.without_c89()
    programs = [generate(args.generator, seed, batch, build) for seed in range(first, end)]
    programs = [each for each in programs if re.search(args.only, ", ".join(each.dimensions))]
    tally = Tally()
    directory = args.directory / f"batch-{batch}"
    if programs:
        check(Trial(programs, build, tools, directory, tally.milliseconds), tally)
    if not args.keep:
        shutil.rmtree(directory, ignore_errors=True)
    return tally


def located(name: str) -> Path:
    """Commands run in other directories."""
    return Path(shutil.which(name) or name).absolute()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("generator", help="'kernels', 'arithmetic', 'sequences', 'all', or a nest program")
    parser.add_argument("directory", type=lambda name: Path(name).absolute(), help="for the files")
    parser.add_argument("--footprint", type=located, help="test this command's source output")
    parser.add_argument("--plugin", type=located, help="test this plugin")
    parser.add_argument("--seeds", type=int, nargs=2, metavar=("FIRST", "END"), required=True)
    parser.add_argument("--batch", type=int, default=25, help="programs in one compilation")
    parser.add_argument("-j", "--jobs", type=int, default=1, help="batches at a time")
    parser.add_argument("--time-limit", type=int, default=20, metavar="SECONDS",
                        help="of processor time for each command; more is a stall")
    parser.add_argument("--compiler", type=str.split, help="and its flags, for every batch")
    parser.add_argument("--option", action="append", default=[], help="such as fuse=force")
    parser.add_argument("--only", default="", metavar="REGEX", help="of the summary's row names")
    parser.add_argument("--keep", action="store_true", help="keep the files of batches that pass")
    args = parser.parse_args()
    args.routes = [name for name, on in (("source", args.footprint), ("plugin", args.plugin)) if on]
    if not args.routes:
        parser.error("give --footprint, --plugin or both")
    if args.seeds[0] >= args.seeds[1]:
        parser.error("the range of seeds is empty")
    return args


def main() -> int:
    """Compare a range of seeds."""
    args = parse_arguments()
    args.directory.mkdir(parents=True, exist_ok=True)
    tools = Tools(args.footprint, args.plugin, args.directory / "driver.o", args.time_limit)
    subprocess.run(["gcc", "-O2", "-c", INPUTS / "driver.c", "-o", tools.driver], check=True)
    batches = range(args.seeds[0] // args.batch, (args.seeds[1] - 1) // args.batch + 1)
    tally = Tally()
    with ProcessPoolExecutor(args.jobs) as pool:
        for each in pool.map(partial(check_batch, args, tools), batches):
            tally.add(each)
    routes = [route for route in args.routes if tally.counts[route, "all", "programs"]]
    if not routes:
        sys.exit("no program matches --only")
    tally.show(routes)
    is_idle = not all(tally.counts[route, "all", "new code ran"] for route in routes)
    if is_idle:
        print("no new code ran on one route, so the comparison shows nothing")
    return int(is_idle or any(kind != ALLOWED for kind in tally.failures))


if __name__ == "__main__":
    sys.exit(main())
