"""Compare the command with print<footprint> on stencils over flat arrays.

usage: flat_arrays.py write | compare COMMAND.json PLUGIN.json
"""

import json
import random
import re
import sys
from typing import Any

SIZES = {"xlo": 3, "xhi": 90, "ylo": 2, "yhi": 40, "zlo": 1, "zhi": 9, "nx": 70, "ny": 30, "nz": 8}


def axis(chance: random.Random, name: str) -> tuple[str, str, str]:
    """Return a loop, the length of its dimension, and the offset of its iterator in that."""
    halo = chance.choice([1, 2])
    low, high, count = f"{name}lo", f"{name}hi", f"n{name}"
    first, last, length, offset = chance.choice(
        [
            (str(halo), f"{count} + {halo - 1}", f"{count} + {2 * halo}", ""),
            ("0", f"{count} - 1", f"{count} + {2 * halo}", f" + {halo}"),
            ("1", f"{count} - 2", count, ""),
            (low, high, f"{high} - {low} + {2 * halo + 1}", f" - ({low} - {halo})"),
            (low, high, f"{high} + {2 * halo}", f" - {low} + {halo}"),
        ]
    )
    return f"for (int {name} = {first}; {name} <= {last}; {name}++)", f"({length})", offset


def function(seed: int) -> str:
    chance = random.Random(seed)
    names = "zyx"[seed % 2 :]
    loops, lengths, offsets = zip(*(axis(chance, name) for name in names))
    style = seed // 2 % 3
    setup = ""
    if style == 2:
        setup = "".join(f"int l{name} = {length}; " for name, length in zip(names, lengths))
        lengths = tuple(f"l{name}" for name in names)

    def index(moved: str, step: str) -> str:
        parts = [f"({n}{step * (n == moved)}{offset})" for n, offset in zip(names, offsets)]
        if style == 1:
            return " + ".join(" * ".join((p, *lengths[d + 1 :])) for d, p in enumerate(parts))
        text = parts[0]
        for part, length in zip(parts[1:], lengths[1:]):
            text = f"({length} * {text} + {part})"
        return text

    reads = " + ".join(f"in[{index(chance.choice(names), step)}]" for step in (" - 1", " + 1"))
    sizes = ", ".join(f"int {name}" for name in SIZES)
    values = ", ".join(map(str, SIZES.values()))
    nest = "\n".join(loops)
    return (
        f"void f{seed}({sizes}, double *out, const double *in) {{\n"
        f"{setup}\n{nest}\nout[{index('', '')}] = {reads};\n}}\n"
        f"void call{seed}(double *out, const double *in) {{ f{seed}({values}, out, in); }}"
    )


def figures(region: dict[str, Any]) -> Any:
    arrays = {array["name"]: array["footprint_bytes_value"] for array in region["arrays"]}
    return arrays, [(cache["accesses"], cache["compulsory"]) for cache in region["caches"]]


def compare(paths: list[str]) -> None:
    command, plugin = (json.load(open(path, encoding="utf-8")) for path in paths)
    assert not command["skipped"] and not plugin["skipped"], (command["skipped"], plugin["skipped"])
    for one, other in zip(command["regions"], plugin["regions"], strict=True):
        assert figures(one) == figures(other), (one["function"], figures(one), figures(other))
        for reference in other["references"]:
            assert re.fullmatch(r"(in|out)(\[[xyz](-[xyz]lo)?([-+]\d)?\])+", reference["text"])
    print(len(plugin["regions"]), "regions agree")


if sys.argv[1] == "write":
    print("\n".join(map(function, range(12))))
else:
    compare(sys.argv[2:])
