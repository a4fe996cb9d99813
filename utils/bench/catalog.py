"""The kernels of kernels/: their header comments, their parameters, and drivers that call them."""

import fnmatch
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools import HERE, Failure

Shape = tuple[int, ...]

KERNELS = HERE / "kernels"
DRIVERS = HERE / "drivers"
COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
SIGNATURE = re.compile(r"^void kernel\((.*?)\)\n\{", re.DOTALL | re.MULTILINE)
PARAMETER = re.compile(r"(const )?([\w ]+?) (?:\*(?:restrict )?)?(\w+)(?: /\* )?(\[.*\])?(?: \*/)?")
BYTES = {"double": 8, "float": 4, "int": 4, "unsigned": 4, "short": 2, "char": 1}


@dataclass(frozen=True)
class Array:
    name: str
    element: str
    extents: list[str]
    is_written: bool


def parse_shape(text: str) -> Shape:
    return tuple(int(size) for size in text.split("x"))


def shape_text(shape: Shape) -> str:
    return "x".join(map(str, shape))


class Entry:
    """One file of the catalog. README.md describes the format."""

    def __init__(self, path: Path) -> None:
        self.path, self.name, self.text = path, path.stem, path.read_text()
        lines = re.findall(r"^ \* ([\w-]+): (.*)", self.text.partition("*/")[0], re.MULTILINE)
        self.fields: dict[str, list[str]] = {field: words.split() for field, words in lines}
        self.tags = self.fields.get("tags", [])
        self.sizes: list[str] = []
        self.arrays: list[Array] = []
        signature = SIGNATURE.search(self.text)
        for parameter in signature[1].split(",") if signature and signature[1] != "void" else []:
            self.add_parameter(" ".join(parameter.split()))

    def add_parameter(self, text: str) -> None:
        found = PARAMETER.fullmatch(text)
        if found and found[4]:
            extents = re.findall(r"\[(?:restrict )?(.*?)\]", found[4])
            self.arrays.append(Array(found[3], found[2], extents, not found[1]))
        elif found and text == f"int {found[3]}" and not self.arrays:
            self.sizes.append(found[3])
        else:
            raise Failure(f"{self.path}: '{text}' is not a leading size, or an array with extents")

    def shapes(self, field: str) -> list[Shape]:
        return [parse_shape(word) for word in self.fields.get(field, [])]

    def values(self, shape: Shape) -> dict[str, int]:
        if len(shape) != len(self.sizes):
            raise Failure(f"{self.name}: {shape_text(shape)} is not {' x '.join(self.sizes)}")
        return dict(zip(self.sizes, shape))

    def cube(self, size: int) -> Shape:
        return (size,) * len(self.sizes)

    def with_fixed_sizes(self, shape: Shape) -> str:
        """The source with constants for its sizes, and global arrays for its other parameters."""
        lines = [f"#define {name} {value}" for name, value in self.values(shape).items()]
        lines += [f"{a.element} {a.name}[{']['.join(a.extents)}];" for a in self.arrays]
        return SIGNATURE.sub("\n".join([*lines, "void kernel(void)", "{"]), self.text)

    def matches(self, globs: Sequence[str]) -> bool:
        return any(fnmatch.filter([self.name, *self.tags], glob) for glob in globs)

    def settings(self, shape: Shape) -> list[str]:
        """The options that tell footprint the sizes."""
        return [f"param={name}={value}" for name, value in self.values(shape).items()]

    def driver_flags(self) -> list[str]:
        """What drivers/arguments.h needs to call the kernel."""
        sizes = [f"sizes[{i}]" for i in range(len(self.sizes))]
        arrays = [f"arrays[{i}]" for i in range(len(self.arrays))]
        return [
            f"-DSIZE_COUNT={len(sizes)}",
            f"-DARRAY_COUNT={len(arrays)}",
            f"-DPARAMETERS={','.join(['int'] * len(sizes) + ['void *'] * len(arrays))}",
            f"-DARGUMENTS={','.join(sizes + arrays)}",
        ]

    def arguments(self, shape: Shape) -> list[str]:
        """The start of a driver's command line."""
        words = [str(size) for size in shape]
        for array in self.arrays:
            extents = [eval(extent, {}, self.values(shape)) for extent in array.extents]
            width = BYTES.get(array.element.split()[-1]) or int(self.fields["bytes"][0])
            kind = array.element[0] if array.element in ("double", "float") else "b"
            order = extents[0] if array.name in self.fields.get("dominant", []) else 0
            words.append(f"{kind}:{width * math.prod(extents)}:{array.is_written:d}:{order}")
        return words


def select(use: str, globs: Sequence[str] = (), folder: Path = KERNELS) -> list[Entry]:
    """The entries that have "use" as a field or a tag, and whose name or tags match a glob."""
    entries = [Entry(path) for path in sorted(folder.glob("*.c"), key=lambda path: path.stem)]
    entries = [entry for entry in entries if use in (*entry.fields, *entry.tags)]
    for glob in globs or ["*"]:
        if not any(entry.matches([glob]) for entry in entries):
            raise Failure(f"no kernel of this command matches '{glob}'")
    return [entry for entry in entries if entry.matches(globs or ["*"])]
