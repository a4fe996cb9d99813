"""Checks the #include lines below ROOT: layers.py ROOT.

A folder may use only those that come before it in the CMake files. Headers must not include each
other. Nor may two modules (a header with the source of its name).
"""

import graphlib
import re
import sys
from pathlib import Path


def folders_in_order(root: Path) -> list[str]:
    layers = re.findall(r"^footprint_add_layer\((.*)\)", (root / "lib/CMakeLists.txt").read_text(), re.M)
    passes = re.findall(r"^set\(folders (.*)\)", (root / "passes/CMakeLists.txt").read_text(), re.M)
    order = ["runtime/profile", "runtime/reorder"]
    for layer, *parts in map(str.split, layers):
        order += [f"lib/{layer}/{part}" for part in parts] or [f"lib/{layer}"]
    order += [f"passes/{name}" for name in [*passes[0].split(), "instrument"]]
    return [*order, "tools/footprint"]


def includes_of(root: Path, file: Path) -> list[Path]:
    names = re.findall(r'^#include "(.*)"', file.read_text(), re.M)
    paths = [base / name for name in names for base in (file.parent, root / "lib", root)]
    return [path.relative_to(root) for path in paths if path.is_file()]


def circles(uses: dict[Path, set[Path]]) -> list[str]:
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        return ["a circle: " + " -> ".join(map(str, reversed(error.args[1])))]
    return []


def faults(root: Path) -> list[str]:
    order = folders_in_order(root)
    rank = {Path(folder): index for index, folder in enumerate(order)}
    found = []
    files: dict[Path, set[Path]] = {}
    modules: dict[Path, set[Path]] = {}
    for path in sorted(p for top in ("runtime", "lib", "passes", "tools") for p in (root / top).rglob("*")):
        file = path.relative_to(root)
        if file.suffix not in (".c", ".cpp", ".h"):
            continue
        if file.parent not in rank:
            found.append(f"{file} is in no layer")
            continue
        files[file] = set(includes_of(root, path))
        found += [
            f"{file} includes {used}, from a later folder"
            for used in sorted(files[file])
            if rank.get(used.parent, 0) > rank[file.parent]
        ]
        used_modules = {used.with_suffix("") for used in files[file]} - {file.with_suffix("")}
        modules.setdefault(file.with_suffix(""), set()).update(used_modules)
    return found + circles(files) + circles(modules)


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
