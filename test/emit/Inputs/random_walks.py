#!/usr/bin/env python3
"""Random nests that move pointers and counters, checked against their own runs.

Each nest is rewritten under a tile pragma, and must leave the same arrays, pointers and counters.
Its model must also give the accesses and misses of the addresses that it touches when it runs.
"""
import argparse
import json
import random
import re
import subprocess
import sys
from pathlib import Path

SIZES = [(0, 3), (4, 0), (1, 1), (5, 7), (9, 4), (12, 12)]
TRACED = (5, 7)
CACHE_ELEMENTS = 8
SIGNATURE = "(int n, int m, double *a, double *b, double *c)"


class Nest:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def loop(self, i: str, size: str, body: str, pragma: str = "") -> str:
        """Return a loop that runs about `size` times, in one of many spellings."""
        forms = [
            ("", f"for ({i} = 0; {i} < {size}; {i}++) {{ {body} }}"),
            ("", f"for ({i} = {size} - 1; {i} >= 0; {i}--) {{ {body} }}"),
            ("", f"for ({i} = {size}; {i}--;) {{ {body} }}"),
            ("", f"for ({i} = {size}; {i}-- > 0;) {{ {body} }}"),
            ("", f"for ({i} = 0; {i} < {size};) {{ {body} {i} += 2; }}"),
            (f"{i} = 0;", f"while ({i} < {size}) {{ {body} {i}++; }}"),
            (f"{i} = 0;", f"for (; {i} != {size}; ++{i}) {{ {body} }}"),
            (f"{i} = {size};", f"while ({i}--) {{ {body} }}"),
            (f"{i} = {size};", f"while (--{i} >= 0) {{ {body} }}"),
            (f"{i} = {size};", f"while (({i} -= 2) >= 0) {{ {body} }}"),
            (f"{i} = 0;", f"do {{ {body} }} while (++{i} < {size});"),
            (f"{i} = {size};", f"do {{ {body} }} while ({i}-- > 0);"),
        ]
        if "continue" in body and i == "j":
            forms = [form for form in forms if form[1].count(f"{body} {i}") == 0]
        before, loop = self.random.choice(forms)
        return f"{before}\n{pragma}{loop}"

    def inner_loop(self) -> str:
        value = self.pick("R(*q++)", "R(q[1])", "R(*++q)", "R(b[k++])", "R(b[u++])",
                          "R(b[k]) + k", "i + k")
        target = self.pick("R(*p++)", "R(*p)", "R(a[i * 16 + j])", "R(p[j])", "R(c[j * 16 + i])")
        body = self.pick("", "", "", "if (j == 2) continue;", "k = j - 1; if (k < 0) k = 0;")
        body += f" {target} = {value} * 0.5 + j; "
        body += self.pick("", "", "", "p += 16;", "q++;", "k += 2;", "p++, q--;", "q += 2;")
        if self.random.random() < 0.8:
            return self.loop("j", "m", body)
        return self.pick(
            f"for (e = p + m; p < e; p++) R(*p) = {value};",
            f"e = p + m; while (p != e) R(*p++) = {value};",
            f"for (double *w = a + i * 16; w < a + i * 16 + m; w += 2) R(*w) = {value};",
            f"p += i; for (j = i; j < m; j++) R(*p++) = {value};",
        )

    def text(self) -> str:
        before = self.pick("", "p = a + i * 16;", "q = b + i;", "k = i;",
                           "p = a + i, q = b;", "u = 2;")
        after = self.pick("", "", "p += 3;", "q -= 1;", "k++;", "p += m;", "u += n;", "k = 1;")
        nest = self.loop("i", "n", f"{before} {self.inner_loop()} {after}",
                         "#pragma footprint tile(2, 3)\n")
        kept = self.random.sample(["i", "j", "k", "u", "p - a", "q - b"], self.random.randint(0, 6))
        shown = "".join(f' printf(" %ld", (long)({name}));' for name in kept)
        return ("{ double *p = a, *q = b, *e = a; int i = 0, j = 0, k = 4; unsigned u = 1;\n"
                f"{nest}\n{shown} }}\n")


MAIN = """
static double memory[3 * 8192];
int main(void)
{
  static const int sizes[][2] = {%s};
  for (size_t f = 0; f < sizeof nests / sizeof *nests; f++)
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++)
      for (int apart = 0; apart < 2; apart++) {
        double sum = 0, *a = memory + 2048;
        for (int i = 0; i < 3 * 8192; i++)
          memory[i] = i %% 5;
        printf("%%zu %%d %%d %%d:", f, sizes[s][0], sizes[s][1], apart);
        nests[f](sizes[s][0], sizes[s][1], a, a + (apart ? 8192 : 1), a + 2 * 8192);
        for (int i = 0; i < 3 * 8192; i++)
          sum += memory[i] * (i %% 1021);
        printf(" %%a\\n", sum);
      }
}
"""
HEAD = """#include <stdio.h>
#ifdef TRACE
static double *touch(double *at) { printf(" @%p", (void *)at); return at; }
#define R(x) (*touch(&(x)))
#else
#define R(x) x
#endif
"""


def run(*command: object) -> str:
    return subprocess.run([str(part) for part in command], check=True, text=True, timeout=120,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout


def output_of(source: Path, *flags: str) -> list[str]:
    run("clang", "-w", "-ffp-contract=off", *flags, source, "-o", source.with_suffix(".out"))
    return run(source.with_suffix(".out")).splitlines()


def count_misses(addresses: list[str]) -> int:
    stack: list[str] = []
    misses = 0
    for address in addresses:
        misses += address not in stack[:CACHE_ELEMENTS]
        stack = [address] + [other for other in stack if other != address]
    return misses


def check_models(footprint: str, source: Path, names: list[str]) -> int:
    """Return how many nests are modelled whole and exactly."""
    traces = [re.findall(r"@\S+", line) for line in output_of(source, "-DTRACE")
              if re.match(r"\d+ %d %d 1:" % TRACED, line)]
    checked = 0
    for name, trace in zip(names, traces):
        try:
            report = json.loads(run(footprint, "simulate", source, "--function", name, "--line", 8,
                                    "--cache", f"L1={8 * CACHE_ELEMENTS}:full", "--format", "json",
                                    "--param", f"n={TRACED[0]}", "--param", f"m={TRACED[1]}"))
        except subprocess.CalledProcessError:
            continue  # Sizes outside the model, or an inner loop's sizes are missing.
        if report["skipped"] or len(report["regions"]) != 1:
            continue
        region = report["regions"][0]
        found = (region["accesses"], region["caches"][0]["misses"])
        if found != (len(trace), count_misses(trace)):
            sys.exit(f"{name}: the model gives {found}, the run {len(trace), count_misses(trace)}")
        checked += 1
    return checked


def check_rewriting(footprint: str, source: Path) -> int:
    """Return how many nests ran new loops."""
    text = run(footprint, "optimize", source, "--cache", "L1=32K:8")
    rewritten = source.with_suffix(".new.c")
    rewritten.write_text(re.sub(r"\} else\n#", 'printf("new"); } else\n#', text))
    lines = output_of(rewritten)
    for before, after in zip(output_of(source), lines, strict=True):
        if before != after.replace("new", ""):
            sys.exit(f"before: {before}\nafter:  {after}")
    return len({line.split()[0] for line in lines if "new" in line})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the C file to write")
    parser.add_argument("--footprint", default="footprint")
    parser.add_argument("--seeds", type=int, nargs=2, default=[0, 20], metavar=("FIRST", "END"))
    options = parser.parse_args()
    seeds = range(*options.seeds)
    names = [f"nest{seed}" for seed in seeds]
    options.source.write_text(
        HEAD + "".join(f"void nest{seed}{SIGNATURE}\n{Nest(seed).text()}" for seed in seeds)
        + f"void (*nests[]){SIGNATURE} = {{{', '.join(names)}}};"
        + MAIN % ", ".join("{%d, %d}" % size for size in SIZES))
    print(check_rewriting(options.footprint, options.source), "nests ran new loops")
    print(check_models(options.footprint, options.source, names), "models match their runs")


if __name__ == "__main__":
    main()
