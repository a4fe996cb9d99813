"""Programs from the random-nest command. Their dependences are arbitrary, so many stay as they are.

Some get narrow or unsigned iterators, conditions on data, or iterators that are read afterwards.
"""

import re
import subprocess

from program import RUNS, Program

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
STATEMENT = re.compile(r"^( +)(s|[A-E]\[[^=]*\])( [-+]?= .*;)$", re.MULTILINE)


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
    return kernel[: kernel.rindex("}")] + "  keep(i), keep(j), keep(k);\n}\n"


def program(command: str, seed: int) -> Program:
    """Return what the command prints, with its main in the other file."""
    features = FEATURES[seed % len(FEATURES)]
    text = subprocess.check_output([command, str(seed), str(features)], text=True)
    text = re.sub(r"\b(kernel|main)\b", rf"\g<1>{seed}", text)
    kernel, include, main = text.partition("\n#include")
    head = kernel[kernel.index("void kernel") : kernel.index("\n{")]
    support = f"{head};{include}{main}"
    return Program(seed, vary(kernel, seed, features), support, RUNS, ["shape: arbitrary nest"])
