"""Times the planning of one function of many consecutive nests, each a stencil on the one before.

The plugin's figure includes Polly's analysis and code generation, and none of LLVM's other passes.
"""

import argparse

from tools import LLVM, add_build_options, execute

ARRAYS = 5


def function(count: int) -> str:
    arrays = ", ".join(f"double a{k}[restrict n][n]" for k in range(ARRAYS))
    text = f"void sweeps(int n, {arrays})\n{{\n"
    for k in range(count):
        old, new = f"a{k % ARRAYS}", f"a{(k + 1) % ARRAYS}"
        text += "  for (int i = 1; i < n - 1; i++)\n    for (int j = 1; j < n - 1; j++)\n"
        text += f"      {new}[i][j] += 0.{k + 1} * ({old}[i - {k % 2}][j] + {old}[i][j + 1]);\n"
    return text + "}\n"


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("counts", nargs="*", type=int, default=[10, 25, 50, 100])
    add_build_options(parser)


def run(options: argparse.Namespace) -> bool:
    def cells(*command: object) -> str:
        done = execute(*command, timeout=options.timeout)
        return f"{done.cpu_seconds:10.2f}{done.messages.count(' loops along '):9}"

    source, code = options.scratch / "sweeps.c", options.scratch / "sweeps.bc"
    emit = [options.clang, "-O1", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c"]
    opt = [f"opt-{LLVM}", f"-load-pass-plugin={options.build.plugin}", "-passes=footprint"]
    print("nests  source s  fusions  plugin s  fusions")
    for count in options.counts:
        source.write_text(function(count))
        execute(*emit, source, "-o", code)
        own = cells(options.build.command, "optimize", source)
        plugin = cells(*opt, "-pass-remarks=footprint", "-disable-output", code)
        print(f"{count:5}{own}{plugin}", flush=True)
    return True
