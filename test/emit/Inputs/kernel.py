"""A C function under construction: its arrays, loops and statements, and the code that runs it.

A shape (kernel_shapes.py) writes the loops. Before that, traits (kernel_traits.py) change how
things are spelt and declared. In all text, `@` stands for the suffix that makes a name unique.
Iterators stay `margin` away from the ends of their sizes, so subscripts may add that much.
"""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from builds import Build
from program import Program, Sizes

T = TypeVar("T")
SPARE_ROWS = 3  # a pointer that walks down a column ends beyond the last row


@dataclass(frozen=True)
class Array:
    """Its extents are "n" or "m". It is a "parameter", a "global", or a "static" temporary."""

    name: str
    sizes: tuple[str, ...]
    storage: str


@dataclass(frozen=True)
class Store:
    """The element that a shape's main statement writes, which is array[row][column]."""

    array: Array
    row: str
    column: str


class Kernel:
    """The choices for one program, and the text so far."""

    def __init__(self, seed: int, build: Build) -> None:
        self.seed, self.build, is_c89 = seed, build, build.is_c89
        self.random = random.Random(seed)
        self.layouts = ["flat", "flat", "fixed", "global", "rows"] + ["variable"] * 4 * (not is_c89)
        self.layout = ""
        self.element = self.pick(*["double"] * 6, "float", "float", "unsigned", "unsigned char")
        self.element_name = self.scalar_name = self.pick("", "", "real@")
        self.iterator_name = self.pick(*["int"] * 8, "long")
        self.declares_first = is_c89 or self.chance(0.25)
        self.margin = self.pick(0, 0, 1)
        self.extents = {"n": 0, "m": 0}  # the largest sizes
        self.sizes = {"i": "n", "j": "m", "k": self.pick("n", "m")}
        self.bounds = {"n": "n", "m": "m"}
        self.step = "++"  # of j
        self.offset = ""  # for the first subscript of each input
        self.specifiers = self.qualifier = self.array_attribute = ""
        self.is_old_style = self.is_restrict = False
        self.arrays: list[Array] = []
        self.iterators: set[str] = set()
        self.renamed: dict[str, str] = {}
        # Lines, in the order of the file. `inner` opens a block around the loops.
        self.types: list[str] = []
        self.helpers: list[str] = []
        self.locals: list[str] = []
        self.inner: list[str] = []
        self.after: list[str] = []
        self.end: list[str] = []
        self.support: list[str] = []
        # What traits do to the main statement: add to its value, pass that on, and test first.
        self.terms: list[Callable[[Store], str]] = []
        self.wrappers: list[str] = []
        self.guards: list[Callable[[Store], str]] = []
        self.beside: list[Callable[[Store], str]] = []  # declarations in a block around it

    def pick(self, *choices: T) -> T:
        return self.random.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    @property
    def is_floating(self) -> bool:
        return self.element in ("double", "float")

    @property
    def real(self) -> str:
        return self.element_name or self.element

    @property
    def has_fixed_extents(self) -> bool:
        return self.layout in ("fixed", "global")

    def use_floating(self) -> None:
        self.element = self.element if self.is_floating else "double"

    def allow_layouts(self, *layouts: str) -> None:
        self.layouts = [each for each in self.layouts if each in layouts]

    def settle(self, depth: int) -> None:
        """Choose the layout, and sizes at which a nest of this depth runs in a millisecond."""
        self.layout = self.pick(*self.layouts)
        choices = (64, 70, 75) if depth == 3 else (256, 200, 270)
        self.extents = {size: self.pick(*choices) for size in "nm"}
        # With every size known, `optimize` spends most of its time predicting misses.
        if self.has_fixed_extents and self.chance(0.95):
            self.bounds["n"] += " - trim"
        elif self.has_fixed_extents:
            self.bounds["m"] = self.bounds["m"].replace("m", "COLUMNS@", 1)

    def array(self, *iterators: str, storage: str = "parameter") -> Array:
        """Declare an array that these iterators can index."""
        if storage == "parameter" and self.layout == "global":
            storage = "global"
        name = "ABCDEFGHIJKL"[len(self.arrays)] + ("" if storage == "parameter" else "@")
        self.arrays.append(Array(name, tuple(self.sizes[each] for each in iterators), storage))
        return self.arrays[-1]

    def at(self, array: Array, *subscripts: str) -> str:
        if self.layout == "flat" and array.storage == "parameter" and len(subscripts) == 2:
            row, column = (each if each.isalpha() else f"({each})" for each in subscripts)
            return f"{array.name}[{row} * {array.sizes[1]} + {column}]"
        return array.name + "".join(f"[{each}]" for each in subscripts)

    def near(self, iterator: str, chance: float = 1) -> str:
        by = self.random.randint(-self.margin, self.margin) if self.chance(chance) else 0
        return f"{iterator} {'-' if by < 0 else '+'} {abs(by)}" if by else iterator

    def input(self, *iterators: str) -> str:
        """Return an element of a new array, which may be transposed."""
        iterators = iterators[::-1] if self.chance(0.3) else iterators
        subscripts = [self.near(each, 0.2) for each in iterators]
        if self.offset:
            subscripts[0] = f"{iterators[0]} + {self.offset}"
        return self.at(self.array(*iterators), *subscripts)

    def scalar(self, name: str) -> str:
        """Return how a statement that starts a block sets this scalar."""
        declaration = f"{self.scalar_name or self.element} {name}"
        if not self.declares_first:
            return declaration
        self.locals.append(f"{declaration} = 0;")
        if self.chance(0.3):
            self.after.append(f"keep({name});")
        return name

    def number(self, largest: float = 0.3) -> str:
        """Return a coefficient whose products round."""
        if not self.is_floating:
            return f"{self.random.randrange(3, 12, 2)}u"
        suffix = "f" if self.element == "float" and self.chance(0.8) else ""
        return f"{largest * self.random.uniform(0.3, 1):.3g}{suffix}"

    def sum(self, *terms: str) -> str:
        text = f"{self.number()} * {terms[0]}"
        for term in terms[1:]:
            text += f" {self.pick('+', '+', '-')} {self.number()} * {term}"
        return text

    def loop(self, name: str, *body: str, low: str = "", high: str = "") -> str:
        """Return a loop from low up to high, or over all of the iterator's size."""
        low = low or str(self.margin)
        high = high or self.bounds[self.sizes[name]] + f" - {self.margin}" * (self.margin > 0)
        self.iterators.add(name)
        start = name if self.declares_first else f"{self.iterator_name} {name}"
        head = self.pick(
            *[f"{low}; {name} < {high}; {name}{self.step if name == 'j' else '++'}"] * 16,
            f"{low}; {name} <= {high} - 1; ++{name}",
            f"{high} - 1; {name} >= {low}; {name}--",
        )
        lines = "\n".join(body).replace("\n", "\n  ")
        return f"for ({start} = {head}) {{\n  {lines}\n}}"

    def nest(self, order: str, *body: str) -> str:
        """Return a perfect nest, with the first iterator outermost."""
        return self.loop(order[0], *([self.nest(order[1:], *body)] if order[1:] else body))

    def main_statement(self, store: Store, operator: str, value: str, target: str = "") -> str:
        """Return the assignment that the traits act on. A shape makes exactly one."""
        for term in self.terms:
            value += f" + {self.number(0.01)} * {term(store)}"
        for wrapper in self.wrappers:
            value = f"{wrapper}({value})"
        text = f"{target or self.at(store.array, store.row, store.column)} {operator} {value};"
        tests = " && ".join(guard(store) for guard in self.guards)
        text = f"if ({tests})\n  {text}" if tests else text
        declarations = "".join(f"{declare(store)} " for declare in self.beside)
        return f"{{ {declarations}{text} }}" if declarations else text

    def extents_of(self, array: Array) -> list[str]:
        if array.storage == "parameter" and not self.has_fixed_extents:
            return [f"[{size}]" for size in array.sizes]
        return ["[ROWS@]" if size == "n" else "[COLUMNS@]" for size in array.sizes]

    def pointer(self, array: Array, name: str = "") -> str:
        """Declare what an array decays to."""
        if len(array.sizes) == 1 or self.layout == "flat":
            return f"{self.real} *{name}"
        if self.layout == "rows":
            return f"{self.real} **{name}"
        return f"{self.real} (*{name}){self.extents_of(array)[1]}"

    def parameter(self, array: Array) -> str:
        if self.qualifier or self.layout in ("flat", "rows"):
            return self.pointer(array, f"{self.qualifier} {array.name}".strip())
        return f"{self.real} {array.name}{''.join(self.extents_of(array))}"

    def function(self, loops: str) -> str:
        arrays = [each for each in self.arrays if each.storage == "parameter"]
        parameters = ["int n", "int m", "int trim", *map(self.parameter, arrays)]
        head = f"kernel@({', '.join(parameters)})"
        if self.is_old_style:
            names = ", ".join(["n", "m", "trim", *(each.name for each in arrays)])
            head = f"kernel@({names}) {'; '.join(parameters)};"
        if self.declares_first:
            used = sorted(self.iterators)
            self.locals.append(f"{self.iterator_name} {', '.join(f'{it} = 0' for it in used)};")
            self.after += [f"keep({name});" for name in used if self.chance(0.2)]
        lines = [*self.inner, loops, *self.after]
        lines = [*self.locals, *(["{", *lines, "}"] if self.inner else lines)]
        body = "\n".join(lines).replace("\n", "\n  ")
        return f"{self.specifiers}void {head}\n{{\n  {body}\n  (void)n, (void)m, (void)trim;\n}}"

    def argument(self, array: Array) -> str:
        """Return the expression that makes an array for the kernel."""
        counts = [str(self.extents[s]) if self.has_fixed_extents else s for s in array.sizes]
        if self.layout == "flat" and len(counts) == 2:
            counts[0] = f"({counts[0]} + {SPARE_ROWS})"
        size = f"sizeof({self.real})"
        block = f"new_array({' * '.join(counts)}, {size}, {self.is_floating:d}, gap)"
        if self.layout == "rows" and len(counts) == 2:
            return f"new_rows({block}, {counts[0]}, {counts[1]} * {size}, gap)"
        return block

    def main(self) -> str:
        """The sizes come from another file. A volatile pointer keeps the kernel from inlining."""
        lines = ["int n = argument(argc, argv, 1), m = argument(argc, argv, 2);"]
        arrays = [each for each in self.arrays if each.storage == "parameter"]
        lines += ["int gap = argument(argc, argv, 3);"] * bool(arrays)
        lines += [f"void *{each.name} = {self.argument(each)};" for each in arrays]
        callee = "kernel@" if "inline" in self.specifiers else "run"
        lines += ["__typeof__(kernel@) *volatile run = kernel@;"] * (callee == "run")
        for name in (each.name for each in self.arrays if each.storage == "global"):
            lines.append(f"fill({name}, sizeof {name}, sizeof({self.real}), {self.is_floating:d});")
        arguments = [f"({self.pointer(each)})" * self.is_old_style + each.name for each in arrays]
        lines += [f"{callee}({', '.join(['n', 'm', 'm & 1', *arguments])});", "return 0;"]
        return "int main@(int argc, char **argv)\n{\n  " + "\n  ".join(lines) + "\n}"

    def runs(self) -> list[Sizes]:
        n, m = self.extents["n"], self.extents["m"]
        any_size = self.random.randint
        runs = [Sizes(n, m), Sizes(any_size(20, n), any_size(20, m)), Sizes(any_size(1, 9), m)]
        runs += [Sizes(any_size(20, 60), any_size(1, 9)), Sizes(int(self.layout == "variable"), 1)]
        if not self.is_restrict and self.layout != "global":
            runs.append(Sizes(any_size(50, 64), any_size(50, 64), self.pick(0, 1, 3, 63, 200)))
        return runs

    def program(self, loops: str, dimensions: list[str]) -> Program:
        sizes = f"ROWS@ = {self.extents['n']}", f"COLUMNS@ = {self.extents['m']}"
        macros = "\n".join(f"#define {size.replace(' =', '')}" for size in sizes)
        lines = [self.pick(macros, f"enum {{ {', '.join(sizes)} }};")]
        lines += self.types
        if not any("real@" in line for line in self.types):
            lines.append(f"typedef {self.element} real@;")
        for array in (each for each in self.arrays if each.storage != "parameter"):
            declarator = f"{array.name}{''.join(self.extents_of(array))}{self.array_attribute}"
            lines.append(f"{'static ' * (array.storage == 'static')}{self.real} {declarator};")
        text = "\n".join([*lines, *self.helpers, self.function(loops), self.main(), *self.end, ""])
        for old, new in self.renamed.items():
            text = re.sub(rf"\b{old}\b(?!@)", new, text)
        support = "\n".join([*self.support, ""])
        text, support = text.replace("@", str(self.seed)), support.replace("@", str(self.seed))
        return Program(self.seed, text, support, self.runs(), dimensions)
