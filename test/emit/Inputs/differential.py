"""Run random nests or sequences before and after optimising, through either output, and compare every bit.

Nests are compiled in batches. Each runs with empty, tiny and larger sizes, and with overlapping
arrays. Some get narrow or unsigned iterators, or iterators that are read after the loops. Equal
output proves nothing if the new code never ran, so both branches of each check are counted.
"""

import argparse
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import random_sequence

# Masks of the features in test/unit/random_nest.h: each has three levels and transposed subscripts.
BASE = 1 | 1 << 11
FEATURES = [
    BASE,
    BASE | 1 << 1 | 1 << 9,  # imperfect, with accumulators
    BASE | 1 << 3 | 1 << 4 | 1 << 10,  # triangular, min and max, shifted
    BASE | 1 << 5 | 1 << 6 | 1 << 12,  # strided, downward, reversed
    BASE | 1 << 2 | 1 << 15 | 1 << 16,  # sequences, flat, mixed types
    BASE | 1 << 1 | 1 << 3 | 1 << 7 | 1 << 8,  # imperfect, triangular, conditions
    (1 << 17) - 1,
]
GOES_NEGATIVE = 1 << 4 | 1 << 6 | 1 << 10
SIGNED = ["int", "int", "short", "signed char", "long"]
UNSIGNED = ["int", "unsigned", "unsigned char", "unsigned long", "short"]
SEPARATE = ["0 0", "0 70", "1 1", "2 5", "7 3", "67 73", "101 64"]
OVERLAPPING = ["9 8 0", "70 65 3"]
CACHES = ["L1=2K:8", "L2=16K:8"]
COMPILERS = [["clang", "-O2"], ["gcc", "-O1"]]
FLAGS = ["-ffp-contract=off", "-Wall", "-Wextra", "-Wshadow"]

POLLY_CHECK = re.compile(r"F: kernel.*?RTC: (-?\d+) Overflow: (-?\d+)\n.*\n.*\n")
FORK = re.compile(r"(\} else\n(?:#undef .*\n)*#endif\n\s*\{)")
STATEMENT = re.compile(r"^( +)(s|[A-E]\[[^=]*\])( [-+]?= .*;)$", re.MULTILINE)
PRELUDE = "extern long after[3];\nvoid took(const char *branch);\n"
DRIVER = """
long after[3];
void took(const char *branch) { printf("took %s\\n", branch); }
static void run(int (*program)(int, char **), int seed, const char *layout, char **argv)
{
  printf("run %d with %s arrays at %s %s\\n", seed, layout, argv[1], argv[2]);
  fflush(stdout);
  program(argv[3] ? 4 : 3, argv);
  printf("%ld %ld %ld\\n", after[0], after[1], after[2]);
}
"""


def run(*command: object) -> "subprocess.CompletedProcess[str]":
    """Run a command, and stop if it fails."""
    words = [str(word) for word in command]
    result = subprocess.run(words, check=False, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{result.stdout[-200:]}{result.stderr[-2000:]}")
    return result


def vary(kernel: str, seed: int, features: int) -> str:
    """Change the iterators' type; let some nests test data, and some use iterators afterwards."""
    types = SIGNED if features & GOES_NEGATIVE else UNSIGNED
    name = types[seed % len(types)]
    if seed % 3 == 0:
        kernel = STATEMENT.sub(r"\1{ if (\2 > 0.3) \2\3 }", kernel)
    if seed % 2:
        return kernel.replace("for (int ", f"for ({name} ")
    kernel = kernel.replace("for (int ", "for (")
    kernel = kernel.replace(")\n{\n", f")\n{{\n  {name} i = 5, j = 6, k = 7;\n", 1)
    return kernel[: kernel.rindex("}")] + "  after[0] = i, after[1] = j, after[2] = k;\n}\n"


def nest_program(generator: str, seed: int) -> tuple[str, str]:
    """Return a random nest's kernel, and the code that runs it."""
    features = FEATURES[seed % len(FEATURES)]
    program = run(generator, seed, features).stdout
    program = re.sub(r"\b(kernel|main)\b", rf"\g<1>{seed}", program)
    kernel, include, main_text = program.partition("\n#include")
    head = kernel[kernel.index("void kernel") : kernel.index("\n{")]
    return vary(kernel, seed, features), f"{head};{include}{main_text}"


def write_batch(args: argparse.Namespace, seeds: range) -> None:
    """Write the kernels to one file, and the code that runs them to another."""
    kernels, mains, calls = PRELUDE, "", ""
    is_sequence = args.generator == "sequences"
    if is_sequence:
        kernels, mains = random_sequence.KERNEL_PRELUDE + PRELUDE, random_sequence.MAIN_PRELUDE
    for seed in seeds:
        kernel, main_text = (
            random_sequence.program(seed) if is_sequence else nest_program(args.generator, seed)
        )
        kernels += kernel
        mains += main_text
        for sizes in [*SEPARATE, *OVERLAPPING]:
            layout = "separate" if sizes in SEPARATE else "overlapping"
            words = ", ".join(f'"{word}"' for word in sizes.split())
            calls += f'  run(main{seed}, {seed}, "{layout}", (char *[]){{"", {words}, 0}});\n'
    (args.directory / "kernels.c").write_text(kernels)
    (args.directory / "main.c").write_text(f"{mains}{DRIVER}int main(void)\n{{\n{calls}}}\n")


def build_and_run(directory: Path, source: str, *compiler: object) -> tuple[list[str], set[str]]:
    """Return what each run prints, and the kinds of warning that the compiler gave."""
    program = directory / "program"
    log = run(*compiler, *FLAGS, directory / source, directory / "main.o", "-o", program).stderr
    return run(program).stdout.split("run ")[1:], set(re.findall(r"\[-W[\w=-]+\]", log))


def through_source(args: argparse.Namespace, compiler: list[str]) -> tuple[list[str], set[str]]:
    """Run what 'footprint optimize' writes."""
    options = [f"--{option}" for option in args.option]
    text = run(args.footprint, "optimize", args.directory / "kernels.c", *options).stdout
    marked = FORK.sub(r'took("new"); \1 took("original");', text)
    (args.directory / "rewritten.c").write_text(marked)
    return build_and_run(args.directory, "rewritten.c", *compiler)


def through_plugin(args: argparse.Namespace) -> tuple[list[str], set[str]]:
    """Run what the plugin builds, and report its checks as the rewritten source does."""
    options = [f"-fplugin-arg-footprint-{option}" for option in args.option]
    options += [f"-fplugin={args.plugin}", "-mllvm", "-polly-codegen-emit-rtc-print"]
    runs, warnings = build_and_run(args.directory, "kernels.c", "clang", "-O2", *options)
    return [
        POLLY_CHECK.sub(lambda m: f"took {'original' if '0' in m.groups() else 'new'}\n", text)
        for text in runs
    ], warnings


def compare(output: str, expected: list[str], runs: list[str], counts: Counter[str]) -> bool:
    """Return whether the runs agree, and count the nests in which each branch was taken."""
    agree = True
    taken = set()
    for wanted, text in zip(expected, runs, strict=True):
        seed, _, layout = text.split()[:3]
        taken |= {(seed, layout, branch) for branch in re.findall(r"took (\w+)\n", text)}
        if re.sub(r"took \w+\n", "", text) != wanted:
            print(f"DIFFERENT through {output}: seed {text.splitlines()[0]}", flush=True)
            agree = False
    counts.update(f"{output}, {layout} arrays, {branch} code" for _, layout, branch in taken)
    return agree


def check_batch(args: argparse.Namespace, seeds: range, counts: Counter[str]) -> bool:
    """Return whether a batch gives the same results through each output."""
    write_batch(args, seeds)
    compiler = args.compiler or COMPILERS[seeds.start // args.batch % len(COMPILERS)]
    run("clang", "-w", "-c", args.directory / "main.c", "-o", args.directory / "main.o")
    expected, known = build_and_run(args.directory, "kernels.c", compiler[0], "-O0")
    agree = True
    if args.footprint:
        runs, warnings = through_source(args, compiler)
        if warnings - known:
            print(f"NEW WARNINGS in {seeds}: {sorted(warnings - known)}", flush=True)
        agree = compare("source", expected, runs, counts) and warnings <= known
    if args.plugin:
        runs, warnings = through_plugin(args)
        agree &= compare("plugin", expected, runs, counts)
        # A refused pragma is reported in the same group.
        has_pragmas = "#pragma footprint" in (args.directory / "kernels.c").read_text()
        if not has_pragmas and any("pass-failed" in warning for warning in warnings):
            print(f"NEW WARNINGS in {seeds}: the plugin asks for what LLVM cannot do", flush=True)
            agree = False
    return agree


def main() -> int:
    """Compare a range of seeds."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("generator", help="the random-nest program, or 'sequences'")
    parser.add_argument("directory", type=Path, help="for the files of the current batch")
    parser.add_argument("--footprint", type=Path, help="test this command's source output")
    parser.add_argument("--plugin", type=Path, help="test this plugin")
    parser.add_argument("--seeds", type=int, nargs=2, metavar=("FIRST", "END"), required=True)
    parser.add_argument("--batch", type=int, default=25, help="nests in one compilation")
    parser.add_argument(
        "--compiler", type=str.split, help="and its flags, for the source output in every batch"
    )
    parser.add_argument("--option", action="append", default=[], help="such as fuse=force")
    args = parser.parse_args()
    args.option += [f"cache={cache}" for cache in CACHES]
    outputs = [name for name, on in (("source", args.footprint), ("plugin", args.plugin)) if on]
    if not outputs:
        parser.error("give --footprint, --plugin or both")
    args.directory.mkdir(parents=True, exist_ok=True)
    first, end = args.seeds
    counts: Counter[str] = Counter()
    results = [
        check_batch(args, range(start, min(start + args.batch, end)), counts)
        for start in range(first, end, args.batch)
    ]
    for branch, count in sorted(counts.items()):
        print(f"{branch}: {count} of {end - first} nests")
    wanted = ("separate arrays, new code", "overlapping arrays, original code")
    ran = all(counts[f"{output}, {branch}"] for output in outputs for branch in wanted)
    return 0 if all(results) and ran else 1


if __name__ == "__main__":
    sys.exit(main())
